import { posix } from 'node:path';
import detectManager from '../../../templates/find-package-manager.sh?raw';
import prelude from '../../../templates/prelude.sh?raw';
import folders from '../../../templates/prelude-folders.sh?raw';
import noProxy from '../../../templates/prelude-no-proxy.sh?raw';
import packages from '../../../templates/prelude-packages.sh?raw';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { fillTemplate } from '../../manifests/draft/template.ts';
import { type Cluster, getNodeFilePath, type Node } from '../../model/cluster.ts';
import {
  type Action,
  asRoot,
  type Condition,
  NODE_DIR,
  planFileInstall,
  type Step,
  succeeds,
  type Undo,
} from '../../model/step.ts';
import { keepWholeScript, shortenScript } from './shorten-script.ts';

const RUN_UNDO_LOG = '[ ! -e "$1" ] || { sh -ec "$(tac "$1")" >/dev/null && rm "$1"; }';

/** A script that runs on a node, and records there the commands that undo exactly what it has changed. */
export interface HostScript {
  file: string;
  text: string;
  change: Change;
  undo: Undo;
  /** Met unless a run of the script was interrupted. */
  isFinished: Condition;
  run(...args: string[]): Action;
}

export function buildShellCondition(line: string, ...args: string[]): Condition {
  return succeeds(['sh', '-c', line, ...(args.length > 0 ? ['sh', ...args] : [])], { root: true });
}

/** Returns the program that installs the node's packages, `none`, or `undefined` if that is not known. */
export function findPackageManager({ facts }: Node): string | undefined {
  const manager = facts?.os.packageManager ?? undefined;
  return manager === 'apt' ? 'apt-get' : manager;
}

/** A script can also be run manually, on a host that is not the one it was shortened for. */
function formatKnownManager(manager: string): string {
  const message = `This script is for a host with ${manager}. Correct the node's os or facts, and run kubeusher generate.`;
  return manager === 'none' ? 'manager=none' : `manager='${manager}'\nhas ${manager} || fail "${message}"`;
}

interface ScriptOptions {
  /** These replace some of the values in a script that is shortened. */
  shortValues?: Readonly<Record<string, string>>;
  /** Set for a script that is a step's input, because the step runs again when its input changes. */
  isKeptWhole?: boolean;
}

/**
 * The script holds only what the node's package manager needs, unless that is unknown. `values` are inserted without
 * quoting, so each must come from the catalog or a validated field.
 */
export function buildHostScript(
  { artifacts }: Cluster,
  node: Node,
  name: string,
  template: string,
  values: Readonly<Record<string, string>> = {},
  { shortValues, isKeptWhole }: ScriptOptions = {},
): HostScript {
  const file = getNodeFilePath(node, `${name}.sh`);
  const fill = (findManager: string, overrides: typeof values = {}): string =>
    fillTemplate(template, {
      prelude: fillTemplate(prelude, { state: NODE_DIR, name }).trimEnd(),
      packages: fillTemplate(packages, { isAirGapped: String(artifacts !== undefined), findManager }).trimEnd(),
      folders: folders.trimEnd(),
      noProxy: noProxy.trimEnd(),
      ...values,
      ...overrides,
    });
  const manager = isKeptWhole ? undefined : findPackageManager(node);
  const fullText = keepWholeScript(fill(detectManager.trimEnd()));
  const text =
    manager === undefined ? fullText : shortenScript(fill(formatKnownManager(manager), shortValues), manager);
  const undo = { command: asRoot('sh', '-c', RUN_UNDO_LOG, 'sh', `${NODE_DIR}/${name}.undo`) };
  return {
    file,
    text,
    change: { op: 'text', file, text, fullText },
    undo,
    isFinished: succeeds(['test', '!', '-e', `${NODE_DIR}/${name}.unfinished`], { root: true }),
    run: (...args) => ({ kind: 'script', file, ...(args.length > 0 && { args }), undo }),
  };
}

type ScriptStep = Pick<Step, 'title' | 'conditions'> & Partial<Step>;

/** Adds the script to the folder, with a step that runs it. The default phase is `host`. */
export function buildHostScriptChanges(node: Node, script: HostScript, step: ScriptStep): Change[] {
  const id = posix.basename(script.file);
  const conditions = [...step.conditions, script.isFinished];
  return [script.change, addStep({ id, phase: 'host', node: node.name, actions: [script.run()], ...step, conditions })];
}

/** Adds a script that stays installed on the node. With the argument `check`, it fails if there is work to do. */
export function buildInstalledScriptChanges(
  node: Node,
  script: HostScript,
  step: Pick<Step, 'id' | 'title' | 'phase'>,
): Change[] {
  const to = `${NODE_DIR}/${posix.basename(script.file)}`;
  const { conditions, actions } = planFileInstall({ file: script.file, to });
  return [
    script.change,
    addStep({
      ...step,
      node: node.name,
      conditions: [...conditions, succeeds(['sh', to, 'check'], { root: true })],
      actions: [...actions, { kind: 'run', command: asRoot('sh', to), undo: script.undo }],
    }),
  ];
}
