import type { Command } from 'commander';
import type { Report, Terminal } from '../ui/terminal.ts';
import type { Commands, MenuEntry } from '../ui/wizard/menu-entry.ts';

/** An example's purpose and its command-line arguments. */
export type Example = readonly [purpose: string, args: string];

/** One call of a command. */
export interface Invocation<Flags> {
  args: string[];
  flags: Flags;
  terminal: Terminal;
  program: Command;
  commands: Commands;
}

export interface CommandDefinition<Flags = object> {
  name: string;
  description: string;
  /** These are shown at the end of `--help` and in docs/commands.md, and the tests run them. */
  examples: readonly Example[];
  /** Adds the command's arguments and flags. */
  define(command: Command): Command;
  /** Loads the operation and its report with `import()`, so that no command spends time loading another's code. */
  run(invocation: Invocation<Flags>): Promise<Report>;
  /** The command's entries in the wizard's menu for a generated folder. */
  menu?: readonly MenuEntry[];
}
