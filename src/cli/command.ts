import type { Command } from 'commander';
import type { Report, Terminal } from '../ui/terminal.ts';
import type { MenuEntry } from '../ui/wizard/menu-entry.ts';

/** An example's purpose and its command-line arguments. */
export type Example = readonly [purpose: string, args: string];

/** One call of a command. */
export interface Invocation<Flags> {
  args: string[];
  flags: Flags;
  terminal: Terminal;
  program: Command;
  /** The entries that all commands contribute to the wizard's last menu. */
  menuEntries: readonly MenuEntry[];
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
  /** The command's entries in the wizard's last menu. Each runs it on the generated folder, with these flags. */
  menu?: readonly (Omit<MenuEntry, 'run'> & { flags: object })[];
}
