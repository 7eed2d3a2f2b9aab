import { type Menu, menu } from './prompts.ts';

export type Ending = 'write' | 'apply' | 'step';

/** Why the files cannot be written, or the steps not run, where that is so. */
export interface Obstacles {
  toWriting?: string;
  toApplying?: string;
}

export function endingMenu(folder: string, { toWriting, toApplying }: Obstacles): Menu {
  const unavailable = toWriting ?? toApplying;
  return menu(
    'What now?',
    [
      {
        value: 'write',
        label: 'Only write the files',
        hint: `Into ${folder}; nothing else changes`,
        unavailable: toWriting,
      },
      { value: 'apply', label: 'Apply', hint: 'Write them, then set the cluster up', unavailable },
      { value: 'step', label: 'Apply step by step', hint: 'The same, asking before each step', unavailable },
    ],
    ['write'],
  );
}
