import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { InputError } from '../model/errors.ts';
import type { Report, Terminal } from '../ui/terminal.ts';
import type { MenuEntry } from '../ui/wizard/menu-entry.ts';
import { didYouMean } from '../util/text.ts';
import type { Example } from './command.ts';
import { COMMANDS } from './commands.ts';

const PROGRAM_EXAMPLES: readonly Example[] = [
  ['Open the wizard', ''],
  ['Write the files without the wizard', 'generate --preset k3s-single'],
  ['Preview the steps that set up the cluster', 'apply -f k3s --dry-run'],
  ["See a command's flags and examples", 'generate --help'],
];

/** Formats the examples of a command, or those of the program itself. */
export function formatExamples(name: string): string[] {
  const examples = COMMANDS.find((command) => command.name === name)?.examples ?? PROGRAM_EXAMPLES;
  return examples.flatMap(([purpose, args]) => [`# ${purpose}`, `kubeusher ${args}`.trimEnd()]);
}

export const listMenuEntries = (): MenuEntry[] => COMMANDS.flatMap(({ menu = [] }) => menu);

/** Defines the command line. The command that runs passes its report to `onReport`. */
export function defineProgram(terminal: Terminal, onReport: (report: Report) => void): Command {
  const program = new Command('kubeusher')
    .description('Sets up a Kubernetes cluster that works on this host, with SELinux and AppArmor left on.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText('afterAll', ({ command }) => ['\nExamples:', ...formatExamples(command.name())].join('\n  '));
  const commands = { menuEntries: listMenuEntries(), run: runProgram };
  for (const { name, description, define, run } of COMMANDS) {
    const command = define(program.command(name, { isDefault: name === 'init' }).description(description));
    command.action(async () =>
      onReport(await run({ args: command.args, flags: command.opts(), terminal, program, commands })),
    );
  }
  return program;
}

/** Returns `undefined` if the help or the version was requested, and has already been printed. */
export async function runProgram(args: readonly string[], terminal: Terminal): Promise<Report | undefined> {
  let report: Report | undefined;
  const program = defineProgram(terminal, (result) => {
    report = result;
  });
  // Otherwise a mistyped command would be taken for an argument of the wizard.
  const [word = '-'] = args;
  const names = program.commands.map((command) => command.name());
  if (!word.startsWith('-') && word !== 'help' && !names.includes(word)) {
    throw new InputError('usage', `There is no command ${JSON.stringify(word)}.`, didYouMean(word, names));
  }
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError) || error.exitCode !== 0) throw error;
  }
  return report;
}
