import type { OriginFlags } from '../../operations/doctor/origin.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { addOriginOptions, JSON_OPTION } from '../options.ts';

export const explainCommand: CommandDefinition<OriginFlags> = {
  name: 'explain',
  description: 'explain a pitfall and how to fix it',
  examples: [
    ['List the pitfalls', 'explain'],
    ['Explain one pitfall, with the fix for a distribution', 'explain swap-on --distro kubeadm'],
  ],
  define: (command) =>
    addOriginOptions(command)
      .argument('[id]', 'the id that a finding shows in brackets (default: list all pitfalls)')
      .option(...JSON_OPTION),
  async run({ args: [id], flags }): Promise<Report> {
    const { explain } = await import('../../operations/explain.ts');
    const { reportExplain } = await import('../../ui/reports/explain.ts');
    return reportExplain(explain(id, flags));
  },
};
