import type { SpecFlags } from '../../operations/folder/inputs.ts';
import type { Report } from '../../ui/terminal.ts';
import type { CommandDefinition } from '../command.ts';
import { addSpecOptions, JSON_OPTION } from '../options.ts';

export const generateCommand: CommandDefinition<SpecFlags & { check?: boolean }> = {
  name: 'generate',
  description: 'write the files, without asking questions or contacting other machines',
  examples: [
    ['Three nodes in containers, written to ./kind', 'generate --distro kind --workers 2'],
    ['For a host that you cannot reach from here', 'generate --distro rke2 --os rocky-9 --pod-security restricted'],
    ['With volumes and a shared address for the API', 'generate --preset k3s-ha --addon longhorn --vip 192.168.1.100'],
    ['Change one setting, and keep your edits to the files', 'generate -f k3s --ingress nginx'],
    ['In CI, fail if the committed files are stale', 'generate -f k3s --check'],
  ],
  define: (command) =>
    addSpecOptions(command)
      .option('--check', 'write nothing, and exit 1 if a file is stale')
      .option(...JSON_OPTION),
  async run({ flags, terminal }): Promise<Report> {
    if (flags.check) {
      const { checkFolder } = await import('../../operations/generate/check-folder.ts');
      const { reportFolderCheck } = await import('../../ui/reports/folder-check.ts');
      return reportFolderCheck(await checkFolder(flags, terminal));
    }
    const { generate } = await import('../../operations/generate.ts');
    const { reportGenerate } = await import('../../ui/reports/generate.ts');
    return reportGenerate(await generate(flags, terminal));
  },
};
