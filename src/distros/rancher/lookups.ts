import type { Node } from '../../model/cluster.ts';
import type { Command } from '../../model/command.ts';
import type { Secret } from '../../model/step.ts';

/** A value of config.yaml that only its node can tell. The file has the placeholder, and `apply` fills it in. */
export interface Lookup {
  placeholder: string;
  source: Secret;
}

export function lookUpOnNode(node: Node, name: string, command: Command): Lookup {
  return { placeholder: `{{${name}}}`, source: { from: 'node', node: node.name, command, isPublic: true } };
}
