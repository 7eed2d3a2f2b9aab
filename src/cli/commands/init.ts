import type { Report } from '../../ui/terminal.ts';
import type { WizardFlags } from '../../ui/wizard/run-wizard.ts';
import type { CommandDefinition } from '../command.ts';
import { addAnswerOptions } from '../options.ts';

export const initCommand: CommandDefinition<WizardFlags> = {
  name: 'init',
  description: 'the wizard, which also runs when no command is given',
  examples: [
    ['Start from some answers', '--distro rke2 --pod-security restricted'],
    ['Ask line by line, as for a screen reader', 'init --plain'],
  ],
  define: (command) => addAnswerOptions(command).option('--plain', 'ask one prompt after another, without screens'),
  async run({ flags, terminal, menuEntries }): Promise<Report> {
    const { runWizard } = await import('../../ui/wizard/run-wizard.ts');
    return runWizard(flags, terminal, menuEntries);
  },
};
