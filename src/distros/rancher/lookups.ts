import type { Node } from '../../model/cluster.ts';
import type { Command } from '../../model/command.ts';
import type { Secret } from '../../model/step.ts';

/** A value in config.yaml that must be looked up on its node. The file has a placeholder, which `apply` fills in. */
export interface NodeLookup {
  placeholder: string;
  source: Secret;
}

export function lookUpOnNode(node: Node, name: string, command: Command): NodeLookup {
  return { placeholder: `{{${name}}}`, source: { from: 'node', node: node.name, command, isPublic: true } };
}
