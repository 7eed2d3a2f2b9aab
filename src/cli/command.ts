import type { Command } from 'commander';
import type { Report, Terminal } from '../ui/terminal.ts';
import type { MenuEntry } from '../ui/wizard/menu-entry.ts';

/** What an example is for, and its arguments. */
export type Example = readonly [purpose: string, args: string];

/** One call of a command. */
export interface Invocation<Flags> {
  args: string[];
  flags: Flags;
  terminal: Terminal;
  program: Command;
  /** What all commands offer in the wizard's menu. */
  menuEntries: readonly MenuEntry[];
}

export interface CommandDefinition<Flags = object> {
  name: string;
  description: string;
  /** They end its `--help` and stand in docs/commands.md, and the tests run them. */
  examples: readonly Example[];
  /** Adds its arguments and flags. */
  define(command: Command): Command;
  /** Loads its operation and its report with `import()`, so that no command pays for another's code. */
  run(invocation: Invocation<Flags>): Promise<Report>;
  /** Its entries in the wizard's last menu. Each runs the command on the written folder, with these flags. */
  menu?: readonly (Omit<MenuEntry, 'run'> & { flags: object })[];
}
