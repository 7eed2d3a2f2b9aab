import type { DestroyOptions } from '../../operations/destroy.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { FILE_OPTION, JSON_OPTION } from '../options.ts';

export const destroyCommand: CommandDefinition<DestroyOptions> = {
  name: 'destroy',
  description:
    'remove the cluster and revert the host changes; with distro: existing, remove only what this folder installed',
  examples: [["List what would be lost, and ask for the cluster's name", 'destroy -f k3s']],
  define: (command) =>
    command
      .option(...FILE_OPTION)
      .option('-y, --yes', "do not ask for the cluster's name")
      .option(...JSON_OPTION),
  menu: [
    {
      value: 'destroy',
      label: 'Destroy',
      hint: 'Remove what this folder set up; asks first',
      listArguments: ({ specFlag, isSetUp }) => isSetUp && ['destroy', ...specFlag],
    },
  ],
  async run({ flags, terminal }): Promise<Report> {
    const { destroy } = await import('../../operations/destroy.ts');
    const { reportDestroy, watchDestroy } = await import('../../ui/reports/destroy.ts');
    const { formatResumeCommand, withResumeCommand } = await import('../../ui/progress/resume.ts');
    const resume = formatResumeCommand('destroy', flags);
    return reportDestroy(await withResumeCommand(resume, destroy(flags, watchDestroy(terminal, flags))));
  },
};
