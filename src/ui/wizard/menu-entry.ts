import type { Choice } from '../../questions/prompts.ts';
import type { Report, Terminal } from '../terminal.ts';

/** An operation that the wizard offers to run on the folder once it is written. */
export interface MenuEntry extends Pick<Choice, 'value' | 'label' | 'hint'> {
  run(specFile: string, terminal: Terminal): Promise<Report>;
}
