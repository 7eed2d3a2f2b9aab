import { findApiRemoval, OLD_TYPES } from '../../../catalog/api-lifetimes.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { findSuccessor } from '../apis/index.ts';
import type { OldType } from '../apis/moved-fields.ts';
import type { UpgradeTarget } from '../migration.ts';
import { matchesType } from './selection.ts';

/** A kind in an API version that the target does not serve. */
export interface RemovedType extends OldType {
  removedIn: number;
  /** The API version that replaces it on the target, and the first minor that serves that one. */
  next: { apiVersion: string; since: number } | undefined;
}

export function findRemovedType({ kind, apiVersion }: OldType, target: UpgradeTarget): RemovedType | undefined {
  const removal = findApiRemoval(apiVersion, kind, target.to);
  if (removal === undefined) return undefined;
  const next = findSuccessor(apiVersion, kind, target);
  const isServed = next !== undefined && findApiRemoval(next.apiVersion, kind, target.to) === undefined;
  return { kind, apiVersion, removedIn: removal.removedIn, next: isServed ? next : undefined };
}

export function listRemovedTypes(target: UpgradeTarget, isWanted: (type: OldType) => boolean): RemovedType[] {
  return OLD_TYPES.filter(isWanted).flatMap((type) => findRemovedType(type, target) ?? []);
}

/** Lists the removed types that a selector matches. A version alone may be that of a custom kind, and matches none. */
export function listSelectedTypes(selector: Cursor, target: UpgradeTarget): RemovedType[] {
  if (!['kind', 'group', 'apiVersion'].some((key) => selector.at(key).text)) return [];
  return listRemovedTypes(target, ({ kind, apiVersion }) => matchesType(selector, kind, apiVersion));
}

/** Returns those of the types that the selector no longer matches once they have been upgraded. */
export function filterLostTypes(selector: Cursor, types: readonly RemovedType[]): RemovedType[] {
  const kept = types.filter(({ kind, next }) => next !== undefined && matchesType(selector, kind, next.apiVersion));
  // A selector such as `group: policy` is still of use, although one kind of that group is gone.
  return types.filter((type) => !kept.includes(type) && (type.next !== undefined || kept.length === 0));
}
