import type { OriginFlags } from '../../operations/doctor/origin.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { addOriginOptions, JSON_OPTION } from '../options.ts';

export const explainCommand: CommandDefinition<OriginFlags> = {
  name: 'explain',
  description: 'say what a pitfall is and how to mend it',
  examples: [
    ['List the pitfalls', 'explain'],
    ['One of them, with the fix for a distribution', 'explain swap-on --distro kubeadm'],
  ],
  define: (command) =>
    addOriginOptions(command)
      .argument('[id]', 'as a finding gives it in brackets (default: list them all)')
      .option(...JSON_OPTION),
  async run({ args: [id], flags }): Promise<Report> {
    const { explain } = await import('../../operations/explain.ts');
    const { reportExplain } = await import('../../ui/reports/explain.ts');
    return reportExplain(explain(id, flags));
  },
};
