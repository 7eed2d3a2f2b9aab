import { resolve } from 'node:path';
import type { Spec } from '../model/spec.ts';
import { type FieldParser, parsePath } from '../spec/fields.ts';
import { expandHome } from '../util/expand-home.ts';
import { checkWithPlan } from './check-choice.ts';
import { HELP } from './help.ts';
import { buildMenu } from './prompts.ts';
import type { Question } from './question.ts';
import { getChosenPreset } from './start.ts';

const [NEW_FOLDER, OWN_FOLDER, NO_FOLDER] = ['new', 'own', 'none'];

export const mountQuestion: Question = {
  id: 'mount',
  label: 'Mount',
  applies: (context) =>
    getChosenPreset(context) !== undefined &&
    context.spec.mounts?.length === 1 &&
    context.wizard.initialSpec.mounts === undefined,
  prompt: ({ spec }) =>
    buildMenu(
      { title: 'Which source folder should pods be able to mount?', help: HELP.mount },
      [
        { value: NEW_FOLDER, label: 'A new one', hint: `${spec.mounts?.[0]?.path}, inside the cluster's folder` },
        { value: OWN_FOLDER, label: 'One of mine', hint: 'Pods that mount it can read and change its files' },
        { value: NO_FOLDER, label: 'None', hint: 'Adding one later means creating the cluster again' },
      ],
      [NEW_FOLDER],
    ),
  answer: ({ spec }, value) => (value === NO_FOLDER ? { ...spec, mounts: undefined } : spec),
};

const withPath = (spec: Partial<Spec>, path: string): Partial<Spec> => ({
  ...spec,
  mounts: spec.mounts?.map((mount) => ({ ...mount, path })),
});

/** A typed path starts in the working folder, and a path in the spec starts in a folder that is not chosen yet. */
const parseTypedPath: FieldParser = (text) => parsePath(text === '' ? text : resolve(expandHome(text)));

export const mountPathQuestion: Question = {
  id: 'mountPath',
  label: 'Folder',
  applies: ({ asked, answers }) => asked.includes(mountQuestion.id) && answers[mountQuestion.id] === OWN_FOLDER,
  prompt: ({ wizard, spec }) => ({
    kind: 'text',
    title: 'Which folder?',
    hint: 'Destroying the cluster leaves its files as they are.',
    initial: process.cwd(),
    check: checkWithPlan(wizard, ['mounts'], parseTypedPath, (path) => withPath(spec, path)),
  }),
  answer: ({ spec }, value) => withPath(spec, value),
};
