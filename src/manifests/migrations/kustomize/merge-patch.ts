import { isMap } from '../../../model/spec.ts';

const getName = (item: unknown): unknown => (isMap(item) ? item.name : undefined);

/** Applies as much of a strategic merge patch as the checks need: it merges maps, and lists of named items. */
export function applyMergePatch(base: unknown, patch: unknown): unknown {
  if (isMap(patch)) {
    const { $patch: directive, ...fields } = patch;
    if (directive === 'delete') return null;
    const kept = isMap(base) && directive !== 'replace' ? base : {};
    const entries = Object.entries(fields).map(([key, value]) => [key, applyMergePatch(kept[key], value)]);
    const all = Object.entries({ ...kept, ...Object.fromEntries(entries) });
    return Object.fromEntries(all.filter(([, value]) => value !== null));
  }
  if (!Array.isArray(base) || !Array.isArray(patch) || !patch.every(getName)) return patch;
  // kustomize puts the patch's items first.
  const findInBase = (item: unknown): unknown => base.find((other) => getName(other) === getName(item));
  const others = base.filter((item) => !patch.some((other) => getName(other) === getName(item)));
  return [...patch.map((item) => applyMergePatch(findInBase(item), item)).filter((item) => item !== null), ...others];
}
