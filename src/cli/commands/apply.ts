import type { ApplyOptions } from '../../operations/apply/job.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { FILE_OPTION, JSON_OPTION } from '../options.ts';

export const applyCommand: CommandDefinition<ApplyOptions> = {
  name: 'apply',
  description: 'update the generated files, then create, expand or upgrade the cluster',
  examples: [
    ['See every command first', 'apply -f k3s --dry-run'],
    ['Also uninstall what was removed from the spec', 'apply -f k3s --prune'],
    ['Confirm each step', 'apply -f k3s --step'],
    ['Run without a terminal, such as in CI', 'apply -f k3s --yes'],
  ],
  define: (command) =>
    command
      .option(...FILE_OPTION)
      .option('--dry-run', 'show every command, and the diff of each file and object; change nothing')
      .option('-y, --yes', 'do not ask before starting, or before a reboot')
      .option('--prune', 'also remove objects that this folder installed and no longer contains')
      .option('--claim <name...>', 'let this folder take ownership of existing objects or Helm releases')
      .option('--step', 'ask before each step')
      .option('--no-wait', 'skip waiting for nodes and workloads, and the connectivity test')
      .option(...JSON_OPTION),
  menu: [
    {
      value: 'apply',
      label: 'Apply',
      hint: 'Write the files, then set up the cluster',
      isEnding: true,
      listArguments: ({ specFlag }) => ['apply', ...specFlag],
    },
    {
      value: 'step',
      label: 'Apply step by step',
      hint: 'Show each step, and ask before it runs',
      isEnding: true,
      listArguments: ({ specFlag }) => ['apply', ...specFlag, '--step'],
    },
    {
      value: 'preview',
      label: 'Preview',
      hint: 'Show what apply would do, and change nothing',
      listArguments: ({ specFlag }) => ['apply', ...specFlag, '--dry-run'],
    },
  ],
  async run({ flags, terminal }): Promise<Report> {
    const { runApply } = await import('../../ui/progress/run-apply.ts');
    return runApply(flags, terminal);
  },
};
