import type { Command } from './command.ts';

/** One of kubeusher's own small scripts. The name is its `$0`, and so stands in its messages. */
export function ownScript(name: string, text: string, args: readonly string[], root = true): Command {
  return { argv: ['sh', '-c', text, name, ...args], root };
}
