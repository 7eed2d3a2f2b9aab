import type { DetectOptions } from '../../operations/detect.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { JSON_OPTION } from '../options.ts';

export const detectCommand: CommandDefinition<DetectOptions> = {
  name: 'detect',
  description: "show a host's facts",
  examples: [
    ['Inspect this machine', 'detect'],
    ["Save another machine's facts, for --facts", 'detect --host admin@192.0.2.10 --json > node.json'],
  ],
  define: (command) =>
    command
      .option('--root <dir>', 'read a copied file tree, and run nothing')
      .option('--host <destination>', 'inspect another machine over ssh')
      .option(...JSON_OPTION),
  async run({ flags, terminal }): Promise<Report> {
    const { detectHost } = await import('../../operations/detect.ts');
    const { reportFacts } = await import('../../ui/reports/facts.ts');
    return reportFacts(await detectHost(flags, terminal));
  },
};
