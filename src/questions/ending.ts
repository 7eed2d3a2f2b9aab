import { buildMenu, type Choice, type Menu } from './prompts.ts';

/** The choice in the wizard's last menu: `write`, or the value of an operation to run on the generated folder. */
export type Ending = string;

/** The reasons, if any, why the files cannot be written or the steps cannot run. */
export interface EndingObstacles {
  toWriting?: string;
  toApplying?: string;
}

export function buildEndingMenu(
  folder: string,
  { toWriting, toApplying }: EndingObstacles,
  operations: readonly Choice[],
): Menu {
  const unavailable = toWriting ?? toApplying;
  return buildMenu(
    'What now?',
    [
      {
        value: 'write',
        label: 'Only write the files',
        hint: `Into ${folder}; nothing else changes`,
        unavailable: toWriting,
      },
      ...operations.map(({ value, label, hint }) => ({ value, label, hint, unavailable })),
    ],
    ['write'],
  );
}
