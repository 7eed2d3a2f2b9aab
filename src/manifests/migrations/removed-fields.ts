import { isBuiltInApi } from '../../catalog/api-groups.ts';
import { REMOVED_FIELDS, REMOVED_VOLUME_PLUGINS, type RemovedField } from '../../catalog/removed-fields.ts';
import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import { findPod } from '../workloads.ts';
import type { Migration, Upgrade } from './migration.ts';

const FIELD_REMOVED = 'field-removed';

/** Reading an edited document parses it again, so a field is looked up only if the text has its words. */
const mentions = ({ root }: KubeObject, words: readonly string[]): boolean =>
  words.every((word) => word === '*' || root.document.original.includes(word));

function findFields(object: KubeObject, { kinds, path }: RemovedField): Cursor[] {
  const keys = path.split('.');
  if (![object.kind, '*', 'pod'].includes(kinds) || !mentions(object, keys)) return [];
  const pod = kinds === object.kind ? undefined : findPod(object);
  // A pod template has metadata too.
  const hasOwnPod = pod !== undefined && (kinds === 'pod' || object.kind !== 'Pod');
  const starts = [...(kinds === 'pod' ? [] : [object.root]), ...(hasOwnPod ? [pod] : [])];
  return keys
    .reduce((cursors, key) => cursors.flatMap((at) => (key === '*' ? at.items() : at.at(key))), starts)
    .filter(({ exists }) => exists);
}

const isEmpty = (value: unknown): boolean =>
  typeof value === 'object' ? Object.values(value ?? {}).every(isEmpty) : value === '' || value === false;

function dropOrReportField(upgrade: Upgrade, object: KubeObject, field: RemovedField, at: Cursor): void {
  const { path, removedIn, fix } = field;
  const name = path.replace(/.*\*\./, '');
  if (fix === undefined || isEmpty(at.value)) {
    at.remove();
    const reason = `Kubernetes 1.${removedIn} and later do not have the field.`;
    upgrade.reportChange(FIELD_REMOVED, object, at, `Removed ${name}, which had no effect.`, reason);
  } else if (upgrade.checkAvailable(removedIn, object, at, `Replacing ${name}`)) {
    const message = `${name} was removed in 1.${removedIn}. kubectl rejects the field, and other clients drop it.`;
    upgrade.report('error', FIELD_REMOVED, object, at, message, fix);
  }
}

function reportVolumePlugins(upgrade: Upgrade, object: KubeObject): void {
  const { root, kind } = object;
  for (const { field, provisioner, removedIn } of REMOVED_VOLUME_PLUGINS) {
    if (removedIn > upgrade.target.to || !mentions(object, [kind === 'StorageClass' ? provisioner : field])) continue;
    const volumes = kind === 'PersistentVolume' ? [root.at('spec')] : findPod(object)?.at('spec', 'volumes').items();
    const places = volumes?.map((volume) => volume.at(field)).filter(({ isSet }) => isSet) ?? [];
    if (kind === 'StorageClass' && root.at('provisioner').text === provisioner) places.push(root.at('provisioner'));
    const message = `From 1.${removedIn}, ${field} volumes do not work, although the API server accepts them.`;
    const fix = 'Move the data to a volume of a CSI driver before you upgrade the cluster.';
    for (const at of places) upgrade.report('error', 'volume-removed', object, at, message, fix);
  }
}

/** Removes the fields that the target does not have if they had no effect, and reports the others. */
export const dropRemovedFields: Migration = (upgrade) => {
  const fields = REMOVED_FIELDS.filter(({ removedIn }) => removedIn <= upgrade.target.to);
  for (const object of upgrade.objects) {
    const { apiVersion, isRemoved } = object;
    if (isRemoved || apiVersion === '' || !isBuiltInApi(apiVersion)) continue;
    reportVolumePlugins(upgrade, object);
    for (const field of fields)
      for (const at of findFields(object, field)) dropOrReportField(upgrade, object, field, at);
  }
};
