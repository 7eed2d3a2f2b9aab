import type { Cursor } from '../../edit/cursor.ts';
import { mapsToLists } from './argument-forms.ts';
import { type Argument, namedArguments } from './arguments.ts';
import { openEmbedded } from './embedded.ts';
import { upgradeFlags } from './flags.ts';
import { generatedFor, V1BETA4 } from './kind-versions.ts';
import { ARGUMENT_PLACES, KUBEADM_GROUP } from './kubeadm-fields.ts';
import type { Scope } from './scope.ts';

const MOVED_IN_V1BETA4 = ['/apiServer/timeoutForControlPlane', '/discovery/timeout'];

const pathOf = (operation: Cursor): string => operation.at('path').text ?? '';

/** The flag that an operation names below a map of arguments. */
function flagOf(operation: Cursor, pointer: string): string | undefined {
  const path = pathOf(operation);
  const name = path.startsWith(`${pointer}/`) ? path.slice(pointer.length + 1) : '';
  return /^[a-z]/i.test(name) ? name : undefined;
}

function argumentsOf(operations: Cursor, pointer: string): Argument[] {
  return operations.items().flatMap((at): Argument[] => {
    const value = at.at('value');
    const name = flagOf(at, pointer);
    const remove = (): void => at.remove();
    if (name !== undefined) {
      const rename = (successor: string): void => at.at('path').set(`${pointer}/${successor}`);
      return [{ name, value: value.text, at, setValue: (fresh) => value.set(fresh), rename, remove }];
    }
    if (pathOf(at) === pointer) return namedArguments(value);
    if (pathOf(at) !== `${pointer}/-`) return [];
    const [ownName, ownValue] = [value.at('name'), value.at('value')];
    const edits = { setValue: (fresh: string) => ownValue.set(fresh), rename: (fresh: string) => ownName.set(fresh) };
    return [{ name: ownName.text ?? '', value: ownValue.text, at, remove, ...edits }];
  });
}

/** In v1beta4 arguments are a list, where a path cannot name one. */
function moveToV1beta4(scope: Scope, operation: Cursor): void {
  const path = pathOf(operation);
  const value = operation.at('value');
  const pointers = ARGUMENT_PLACES.map((place) => `/${place.path.join('/')}`);
  const pointer = pointers.find((own) => flagOf(operation, own) !== undefined);
  if (pointers.includes(path) && value.isMap) {
    scope.changed('kind-patch', operation, `Turned the value for ${path} into a list of names and values.`);
    mapsToLists([value]);
  } else if (pointer !== undefined && operation.at('op').text === 'add') {
    scope.changed('kind-patch', operation, `The operation on ${path} now appends to the list of arguments.`);
    value.set({ name: flagOf(operation, pointer), value: value.text ?? '' });
    operation.at('path').set(`${pointer}/-`);
  } else if (pointer !== undefined || MOVED_IN_V1BETA4.includes(path)) {
    const fix = 'Write it as a patch in kubeadmConfigPatches, and upgrade the file again.';
    scope.report('error', 'kind-patch', operation, `${V1BETA4.apiVersion} has no ${path}.`, fix);
  }
}

function upgradeVersion(scope: Scope, version: Cursor): void {
  const [now, wanted] = [generatedFor(scope.from), generatedFor(scope.to)];
  const current = `${KUBEADM_GROUP}/${version.text}`;
  if (current === wanted.apiVersion) return;
  scope.needs(wanted.since, version, `Aiming the patch at ${wanted.apiVersion}`);
  if (current === now.apiVersion) return;
  scope.changed('kind-patch', version, `Aimed the patch at ${now.apiVersion}, which kind writes for 1.${scope.from}.`);
  version.set(now.apiVersion.slice(KUBEADM_GROUP.length + 1));
}

/** A JSON 6902 patch has to name the very version that kind generates. */
export function upgradeJsonPatches(scope: Scope, list: Cursor): void {
  const entries = list.items().map((entry) => ({
    entry,
    group: entry.at('group').text,
    kind: entry.at('kind').text,
    version: entry.at('version').text,
  }));
  const wanted = generatedFor(scope.to).apiVersion;
  for (const { entry, group, kind, version } of entries) {
    for (const field of [entry.at('name'), entry.at('namespace')].filter(({ exists }) => exists)) {
      scope.changed('kind-patch', field, `Dropped the patch's ${field.path.at(-1)}, which v1alpha4 lacks.`);
      field.remove();
    }
    // A patch that is there once for each version must not come to apply twice.
    const hasTwin = entries.some(
      (other) => other.kind === kind && other.version !== version && `${other.group}/${other.version}` === wanted,
    );
    if (group !== KUBEADM_GROUP || hasTwin) continue;
    upgradeVersion(scope, entry.at('version'));
    const text = openEmbedded(scope, entry.at('patch'));
    for (const operations of text?.roots ?? []) {
      for (const { path, component } of ARGUMENT_PLACES)
        if (component !== undefined) upgradeFlags(scope, component, argumentsOf(operations, `/${path.join('/')}`));
      if (scope.from >= V1BETA4.since) for (const operation of operations.items()) moveToV1beta4(scope, operation);
    }
    text?.save();
  }
}
