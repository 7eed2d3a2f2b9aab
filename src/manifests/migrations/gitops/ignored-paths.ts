import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { movePath, type PathSyntax } from '../apis/moved-fields.ts';
import type { RemovedType } from '../kustomize/old-types.ts';
import type { Upgrade } from '../migration.ts';

/**
 * Moves a list of ignored paths with their fields. A path that an object lacks has no effect, so the old one stays next
 * to the new one while the running cluster serves both versions, or if the rule is for other kinds too.
 */
export function moveIgnoredPaths(
  upgrade: Upgrade,
  object: KubeObject,
  list: Cursor,
  syntax: PathSyntax,
  types: readonly RemovedType[],
): void {
  const isShared = new Set(types.map(({ kind }) => kind)).size > 1;
  for (const at of list.items().toReversed()) {
    const { text = '' } = at;
    const type = types.find((candidate) => movePath(candidate, text, syntax)?.path !== text);
    if (type?.next === undefined) continue;
    const moved = movePath(type, text, syntax)?.path;
    const isDue = upgrade.target.from >= type.removedIn && !isShared;
    const reason = `A ${type.kind} of ${type.next.apiVersion} has no field at ${text}.`;
    if (moved === undefined) {
      const fix = 'Rewrite the path for the new fields, or the differences in them are no longer ignored.';
      if (!isShared) upgrade.report(isDue ? 'error' : 'warning', 'target-outdated', object, at, reason, fix);
      continue;
    }
    const isListed = list.items().some((other) => other.text === moved);
    if (isListed && !isDue) continue;
    if (isListed) at.remove();
    else if (isDue) at.set(moved);
    else list.append(moved);
    const message = isDue ? `Changed an ignored path to ${moved}.` : `Added the ignored path ${moved}.`;
    upgrade.reportChange('reference-outdated', object, at, message, reason);
  }
}

/** Updates the paths of one of Argo CD's rules for ignoring differences. */
export function updateIgnoredPaths(
  upgrade: Upgrade,
  object: KubeObject,
  rule: Cursor,
  types: readonly RemovedType[],
): void {
  moveIgnoredPaths(upgrade, object, rule.at('jsonPointers'), 'pointer', types);
  moveIgnoredPaths(upgrade, object, rule.at('jqPathExpressions'), 'jq', types);
}
