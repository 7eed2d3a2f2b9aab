import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { FILE_OPTION, JSON_OPTION } from '../options.ts';

export const checkCommand: CommandDefinition<{ file?: string }> = {
  name: 'check',
  description: 'check the nodes and test the ports between them, without changing anything',
  examples: [
    ['Check whether the cluster in ./k3s would work on its hosts', 'check -f k3s'],
    ['Print the result as JSON, for a script', 'check -f k3s --json'],
  ],
  define: (command) => command.option(...FILE_OPTION).option(...JSON_OPTION),
  menu: [
    {
      value: 'check',
      label: 'Check',
      hint: 'Test whether the cluster can work on its hosts',
      listArguments: ({ specFlag }) => ['check', ...specFlag],
    },
  ],
  async run({ flags, terminal }): Promise<Report> {
    const { check } = await import('../../operations/check.ts');
    const { reportCheck } = await import('../../ui/reports/check.ts');
    return reportCheck(await check(flags, terminal));
  },
};
