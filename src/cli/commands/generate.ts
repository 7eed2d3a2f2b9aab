import type { AnswerFlags } from '../../operations/folder/inputs.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { addAnswerOptions, JSON_OPTION } from '../options.ts';

export const generateCommand: CommandDefinition<AnswerFlags> = {
  name: 'generate',
  description: 'write the files; ask nothing, contact no other machine',
  examples: [
    ['Three nodes in containers, written to ./kind', 'generate --distro kind --workers 2'],
    ['For a host that is out of reach', 'generate --distro rke2 --os rocky-9 --pod-security restricted'],
    ['Change one answer; your edits to the files stay', 'generate -f k3s --ingress nginx'],
  ],
  define: (command) => addAnswerOptions(command).option(...JSON_OPTION),
  async run({ flags, terminal }): Promise<Report> {
    const { generate } = await import('../../operations/generate.ts');
    const { reportGenerate } = await import('../../ui/reports/generate.ts');
    return reportGenerate(await generate(flags, terminal));
  },
};
