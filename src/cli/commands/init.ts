import type { Report } from '../../ui/terminal.ts';
import type { WizardFlags } from '../../ui/wizard/run-wizard.ts';
import type { CommandDefinition } from '../command.ts';
import { addSpecOptions } from '../options.ts';

export const initCommand: CommandDefinition<WizardFlags> = {
  name: 'init',
  description: 'run the wizard (the default command)',
  examples: [
    ['Start from some answers', '--distro rke2 --pod-security restricted'],
    ['Ask line by line, as for a screen reader', 'init --plain'],
  ],
  define: (command) => addSpecOptions(command).option('--plain', 'ask line by line, without the full-screen interface'),
  async run({ flags, terminal, commands }): Promise<Report> {
    const { runWizard } = await import('../../ui/wizard/run-wizard.ts');
    return runWizard(flags, terminal, commands);
  },
};
