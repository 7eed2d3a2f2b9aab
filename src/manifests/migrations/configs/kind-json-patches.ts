import type { Cursor } from '../../edit/cursor.ts';
import { convertMapsToLists } from './argument-forms.ts';
import { type Argument, listNamedArguments } from './arguments.ts';
import type { ConfigContext } from './config-context.ts';
import { openEmbeddedDocuments } from './embedded.ts';
import { upgradeFlags } from './flags.ts';
import { findGeneratedVersion, V1BETA4 } from './kind-versions.ts';
import { ARGUMENT_FIELDS, KUBEADM_GROUP } from './kubeadm-fields.ts';

const MOVED_IN_V1BETA4 = ['/apiServer/timeoutForControlPlane', '/discovery/timeout'];

const getPath = (operation: Cursor): string => operation.at('path').text ?? '';

/** Returns the name of the flag if the operation's path leads into the map of arguments at `pointer`. */
function findFlagName(operation: Cursor, pointer: string): string | undefined {
  const path = getPath(operation);
  const name = path.startsWith(`${pointer}/`) ? path.slice(pointer.length + 1) : '';
  return /^[a-z]/i.test(name) ? name : undefined;
}

function listPatchedArguments(operations: Cursor, pointer: string): Argument[] {
  return operations.items().flatMap((at): Argument[] => {
    const value = at.at('value');
    const name = findFlagName(at, pointer);
    const remove = (): void => at.remove();
    if (name !== undefined) {
      const rename = (successor: string): void => at.at('path').set(`${pointer}/${successor}`);
      return [{ name, value: value.text, at, setValue: (newValue) => value.set(newValue), rename, remove }];
    }
    if (getPath(at) === pointer) return listNamedArguments(value);
    if (getPath(at) !== `${pointer}/-`) return [];
    const [itemName, itemValue] = [value.at('name'), value.at('value')];
    const edits = {
      setValue: (newValue: string) => itemValue.set(newValue),
      rename: (newValue: string) => itemName.set(newValue),
    };
    return [{ name: itemName.text ?? '', value: itemValue.text, at, remove, ...edits }];
  });
}

/** In v1beta4, arguments are a list, so a path cannot refer to an argument by name. */
function moveToV1beta4(context: ConfigContext, operation: Cursor): void {
  const path = getPath(operation);
  const value = operation.at('value');
  const pointers = ARGUMENT_FIELDS.map((place) => `/${place.path.join('/')}`);
  const pointer = pointers.find((candidate) => findFlagName(operation, candidate) !== undefined);
  if (pointers.includes(path) && value.isMap) {
    context.reportChange('kind-patch', operation, `Turned the value for ${path} into a list of names and values.`);
    convertMapsToLists([value]);
  } else if (pointer !== undefined && operation.at('op').text === 'add') {
    context.reportChange(
      'kind-patch',
      operation,
      `Changed the operation on ${path} to append to the list of arguments.`,
    );
    value.set({ name: findFlagName(operation, pointer), value: value.text ?? '' });
    operation.at('path').set(`${pointer}/-`);
  } else if (pointer !== undefined || MOVED_IN_V1BETA4.includes(path)) {
    const fix = 'Rewrite the operation as a patch in kubeadmConfigPatches, and upgrade the file again.';
    context.report('error', 'kind-patch', operation, `${V1BETA4.apiVersion} has no ${path}.`, fix);
  }
}

function upgradeVersion(context: ConfigContext, version: Cursor): void {
  const [generated, wanted] = [findGeneratedVersion(context.from), findGeneratedVersion(context.to)];
  const current = `${KUBEADM_GROUP}/${version.text}`;
  if (current === wanted.apiVersion) return;
  context.checkDue(wanted.since, version, `Changing the patch's version to ${wanted.apiVersion}`);
  if (current === generated.apiVersion) return;
  context.reportChange(
    'kind-patch',
    version,
    `Changed the patch's version to ${generated.apiVersion}, which kind generates for 1.${context.from}.`,
  );
  version.set(generated.apiVersion.slice(KUBEADM_GROUP.length + 1));
}

/** A JSON 6902 patch must name exactly the kubeadm API version that kind generates. */
export function upgradeJsonPatches(context: ConfigContext, list: Cursor): void {
  const entries = list.items().map((entry) => ({
    entry,
    group: entry.at('group').text,
    kind: entry.at('kind').text,
    version: entry.at('version').text,
  }));
  const wanted = findGeneratedVersion(context.to).apiVersion;
  for (const { entry, group, kind, version } of entries) {
    for (const field of [entry.at('name'), entry.at('namespace')].filter(({ exists }) => exists)) {
      context.reportChange('kind-patch', field, `Dropped the patch's ${field.path.at(-1)}, which v1alpha4 lacks.`);
      field.remove();
    }
    // If a patch exists once for each version, changing its version would make it apply twice.
    const hasTargetVariant = entries.some(
      (other) => other.kind === kind && other.version !== version && `${other.group}/${other.version}` === wanted,
    );
    if (group !== KUBEADM_GROUP || hasTargetVariant) continue;
    upgradeVersion(context, entry.at('version'));
    const embedded = openEmbeddedDocuments(context, entry.at('patch'));
    for (const operations of embedded?.roots ?? []) {
      for (const { path, component } of ARGUMENT_FIELDS)
        if (component !== undefined)
          upgradeFlags(context, component, listPatchedArguments(operations, `/${path.join('/')}`));
      if (context.from >= V1BETA4.since) for (const operation of operations.items()) moveToV1beta4(context, operation);
    }
    embedded?.save();
  }
}
