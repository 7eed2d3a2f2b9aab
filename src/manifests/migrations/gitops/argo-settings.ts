import { isMap } from '../../../model/spec.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { openEmbeddedFile } from '../../edit/embedded.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { hasOldFieldName } from '../apis/moved-fields.ts';
import type { Upgrade } from '../migration.ts';
import { listMovedKinds, listTypesInGroup, matchesGlob, OLD_GROUP } from './group-kinds.ts';
import { updateIgnoredPaths } from './ignored-paths.ts';

/** Edits a setting whose value is YAML in a string. */
function editSetting({ file }: KubeObject, at: Cursor, edit: (root: Cursor) => void): void {
  if (at.text === undefined) return;
  const embedded = openEmbeddedFile(at, file.path);
  embedded.file.roots.forEach(edit);
  embedded.save();
}

/** Updates one customization of a kind, such as its `health` check or its `ignoreDifferences`. */
function updateCustomization(
  upgrade: Upgrade,
  object: KubeObject,
  at: Cursor,
  name: string,
  groupKind: string[],
): void {
  const [group = '', kind = ''] = groupKind;
  const types = listTypesInGroup(upgrade, group, kind);
  if (name.startsWith('ignore'))
    return void editSetting(object, at, (rule) => updateIgnoredPaths(upgrade, object, rule, types));
  const type = types.find((candidate) => candidate.kind === kind && hasOldFieldName(candidate, at.text ?? ''));
  if (type === undefined) return;
  const message = `This customization seems to use fields that only ${type.apiVersion} ${kind} has.`;
  upgrade.report('warning', 'target-outdated', object, at, message, 'Rewrite it for the new fields.');
}

/** Moves a key that ends in the old group and a kind, unless there already is one for the new group. */
function moveKey(upgrade: Upgrade, object: KubeObject, at: Cursor, separator: string): void {
  const key = String(at.path.at(-1));
  const [, prefix, pattern] = new RegExp(`^(|.*\\.)${OLD_GROUP}${separator}([\\w*]+)$`).exec(key) ?? [];
  // A group such as `foo.extensions` is not the old one.
  if (pattern === undefined || !/^(resource\.customizations\.\w+\.)?$/.test(prefix ?? '')) return;
  for (const { group, kind, hasBothGroups } of listMovedKinds(upgrade, pattern)) {
    const newKey = `${prefix}${group}${separator}${kind}`;
    if (at.parent.at(newKey).exists) continue;
    if (kind === pattern && !hasBothGroups) at.rename(newKey);
    else at.parent.at(newKey).set(at.value, [key]);
    const message = `Gave ${group}/${kind} the customization of ${OLD_GROUP}/${pattern}.`;
    upgrade.reportChange('reference-outdated', object, at, message, 'Argo CD finds a customization by group.');
  }
}

/** Adds the moved kinds to `resource.exclusions` or `resource.inclusions`. An empty list there matches everything. */
function updateFilters(upgrade: Upgrade, object: KubeObject, filters: Cursor): void {
  const listTexts = (list: Cursor): string[] => list.items().map(({ text = '' }) => text);
  const matches = (list: Cursor, value: string): boolean =>
    list.items().length === 0 || listTexts(list).some((pattern) => matchesGlob(pattern, value));
  for (const filter of filters.items()) {
    const { value } = filter;
    if (!isMap(value) || !listTexts(filter.at('apiGroups')).includes(OLD_GROUP)) continue;
    const clusters = listTexts(filter.at('clusters')).join();
    for (const { group, kind } of listMovedKinds(upgrade, '*')) {
      const covers = (other: Cursor): boolean =>
        matches(other.at('apiGroups'), group) &&
        matches(other.at('kinds'), kind) &&
        listTexts(other.at('clusters')).join() === clusters;
      if (!matches(filter.at('kinds'), kind) || filters.items().some(covers)) continue;
      filters.append({ ...value, apiGroups: [group], kinds: [kind] });
      const message = `Added an Argo CD resource filter for ${group}/${kind}.`;
      upgrade.reportChange('reference-outdated', object, filter, message, `It was matched as ${OLD_GROUP}/${kind}.`);
    }
  }
}

/** Updates the settings in the ConfigMap `argocd-cm` that name a kind or its fields. */
export function updateArgoSettings(upgrade: Upgrade, object: KubeObject): void {
  const data = object.root.at('data');
  for (const key of data.keys()) {
    const [, name, groupKind = ''] = /^resource\.customizations\.(\w+)\.(.+_.+)$/.exec(key) ?? [];
    if (name === undefined) continue;
    updateCustomization(upgrade, object, data.at(key), name, groupKind.split('_'));
    moveKey(upgrade, object, data.at(key), '_');
  }
  editSetting(object, data.at('resource.customizations'), (all) => {
    for (const key of all.keys()) {
      for (const name of all.at(key).keys())
        updateCustomization(upgrade, object, all.at(key, name), name, key.split('/'));
      moveKey(upgrade, object, all.at(key), '/');
    }
  });
  for (const key of ['resource.exclusions', 'resource.inclusions'])
    editSetting(object, data.at(key), (filters) => updateFilters(upgrade, object, filters));
}
