import type { Command } from './command.ts';

/** Builds the command that runs one of kubeusher's inline scripts. `name` is its `$0`, which error messages show. */
export function buildScriptCommand(name: string, text: string, args: readonly string[], root = true): Command {
  return { argv: ['sh', '-c', text, name, ...args], root };
}
