import { type Action, isAfter, NODE_DIR, type Step } from '../../model/step.ts';
import { isExplicitPath } from '../../util/explicit-path.ts';
import type { GuardedStep } from './node-setup.ts';

type Install = Extract<Action, { kind: 'install' }>;

/** A path, from the generated folder, that a step reads. */
export interface StepFile {
  path: string;
  /** `manifests` is a file, a folder or a URL for `kubectl -f`. A `text` is a file whose secrets are filled in. */
  form: 'text' | 'manifests' | 'kustomization' | 'chart' | 'artifact';
  install?: Install;
  /** The file is written to its real path before the script runs. */
  isPlaced?: boolean;
}

/**
 * A static pod must not start before its step, and a file that its step does not check for is only there for a while.
 * kubeusher's own scripts are no configs, and are smaller inside the script. A guarded step may not run at all.
 */
function canBePlaced(step: GuardedStep, { to }: Install): boolean {
  if (step.onlyIf !== undefined || isAfter(step, 'start') || to.startsWith(`${NODE_DIR}/`)) return false;
  return (
    step.phase === 'start' || step.conditions.some((condition) => condition.kind === 'installed' && condition.to === to)
  );
}

function listActionFiles(step: Step, action: Action): StepFile[] {
  if (action.kind === 'install')
    return [{ path: action.file, form: 'text', install: action, isPlaced: canBePlaced(step, action) }];
  if (action.kind === 'upload') return [{ path: action.file, form: 'artifact' }];
  const path = action.kind === 'script' ? action.file : action.kind === 'run' ? action.stdinFile : undefined;
  return path === undefined ? [] : [{ path, form: 'text' }];
}

const listCharts = (words: readonly string[]): StepFile[] =>
  words.filter(isExplicitPath).map((path) => ({ path, form: 'chart' }));

function listInstalledFiles({ installs }: Step): StepFile[] {
  if (installs === undefined) return [];
  if (installs.kind === 'chart')
    return [...listCharts(installs.source), ...installs.values.map((path): StepFile => ({ path, form: 'text' }))];
  const words = installs.from?.argv ?? installs.source;
  if (words[0] === 'helm') return listCharts(words);
  const isKustomization = words.includes('-k') || words.includes('kustomize');
  return [{ path: words.at(-1) ?? '', form: isKustomization ? 'kustomization' : 'manifests' }];
}

export function listStepFiles(step: Step): StepFile[] {
  return [
    ...[...(step.prepare ?? []), ...step.actions].flatMap((action) => listActionFiles(step, action)),
    ...listInstalledFiles(step),
    ...(step.inputs ?? []).map((path): StepFile => ({ path, form: 'text' })),
  ];
}
