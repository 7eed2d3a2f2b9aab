import { isDeepStrictEqual } from 'node:util';
import { isMap } from '../../../model/spec.ts';
import { joinWords } from '../../../util/text.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { listRemovedTypes, type RemovedType } from '../kustomize/old-types.ts';
import { splitApiVersion } from '../kustomize/selection.ts';
import type { Upgrade } from '../migration.ts';

/** Argo CD names kinds by group, and this is the only group that kinds have moved out of. */
export const OLD_GROUP = 'extensions';

export function matchesGlob(pattern: string, value: string): boolean {
  const source = pattern
    .replace(/[^\w*?]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`).test(value);
}

/** Lists the removed types that Argo CD's patterns for a group and a kind match. */
export function listTypesInGroup({ target }: Upgrade, group: string, kind: string): RemovedType[] {
  return listRemovedTypes(
    target,
    (type) => matchesGlob(group, splitApiVersion(type.apiVersion).group) && matchesGlob(kind, type.kind),
  );
}

export interface MovedKind {
  kind: string;
  group: string;
  /** Whether the running cluster (--from) still serves it in the old group, so that rules must cover both. */
  hasBothGroups: boolean;
}

export function listMovedKinds(upgrade: Upgrade, kindPattern: string): MovedKind[] {
  return listTypesInGroup(upgrade, OLD_GROUP, kindPattern).flatMap(({ kind, next, removedIn }) => {
    // The catalog has these in the rows of related kinds, but they were never in the old group.
    if (next === undefined || kind === 'IngressClass' || kind === 'StatefulSet') return [];
    const { group } = splitApiVersion(next.apiVersion);
    return { kind, group, hasBothGroups: upgrade.target.from < removedIn };
  });
}

/** Whether an entry of the list has the same settings, for a group and a kind that include these. */
function isCovered(list: Cursor, { group, kind, ...settings }: Record<string, unknown>): boolean {
  return list.items().some(({ value }) => {
    const { group: groups = '', kind: kinds, ...others } = isMap(value) ? value : {};
    const isMatch = matchesGlob(String(groups), String(group)) && matchesGlob(String(kinds || '*'), String(kind));
    return isMatch && isDeepStrictEqual(others, settings);
  });
}

/** Makes a list of Argo CD's `group` and `kind` entries cover the kinds that it covered in the old group. */
export function updateGroupKinds(upgrade: Upgrade, object: KubeObject, list: Cursor): void {
  // Of the kinds that left the old group, only PodSecurityPolicy is cluster-scoped.
  const isForCluster = String(list.path.at(-1)).startsWith('cluster');
  for (const entry of list.items().toReversed()) {
    const [at, { value }] = [entry.at('group'), entry];
    if (at.text !== OLD_GROUP || !isMap(value)) continue;
    const pattern = entry.at('kind').text || '*';
    const moved = listMovedKinds(upgrade, pattern).filter(({ kind }) => !isForCluster || kind === 'PodSecurityPolicy');
    const missing = moved.filter(({ group, kind }) => !isCovered(list, { ...value, group, kind }));
    const report = (message: string): void =>
      upgrade.reportChange('reference-outdated', object, at, message, 'Argo CD matches the entry by group.');
    const [first] = moved;
    if (first?.kind === pattern && !first.hasBothGroups) {
      if (missing.length > 0) at.set(first.group);
      else entry.remove();
      report(`Changed the group of Argo CD's entry for ${pattern} from ${OLD_GROUP} to ${first.group}.`);
    } else if (missing.length > 0) {
      for (const { group, kind } of missing) list.append({ ...value, group, kind });
      report(`Added Argo CD entries for ${joinWords(missing.map(({ group, kind }) => `${group}/${kind}`))}.`);
    }
  }
}
