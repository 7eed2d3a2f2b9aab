import type { ImportOptions } from '../../operations/import.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { JSON_OPTION } from '../options.ts';

export const importCommand: CommandDefinition<ImportOptions> = {
  name: 'import',
  description: "turn another tool's config or install command into a spec",
  examples: [
    ['Keep the distribution', 'import cluster.yml -o prod'],
    ["Convert an RKE cluster's settings for a new RKE2 cluster", 'import cluster.yml --distro rke2 -o next'],
  ],
  define: (command) =>
    command
      .argument('<file>', 'a config, an install script, a Terraform folder or state, or - for stdin')
      .option('--distro <distro>', 'the distribution that the config is for; rke2 also converts an RKE config')
      .option('-o, --output <dir>', 'the folder for the spec (default: ./<name>)')
      .option(...JSON_OPTION),
  async run({ args: [file = ''], flags, terminal }): Promise<Report> {
    const { importSpec } = await import('../../operations/import.ts');
    const { reportImport } = await import('../../ui/reports/import.ts');
    const { readStandardInput } = await import('../../operations/standard-input.ts');
    const stdin = file === '-' ? await readStandardInput(terminal.signal) : undefined;
    return reportImport(importSpec(file, flags, stdin));
  },
};
