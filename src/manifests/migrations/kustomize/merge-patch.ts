import { isMap } from '../../../model/spec.ts';

const nameOf = (item: unknown): unknown => (isMap(item) ? item.name : undefined);

/** A strategic merge, as far as the checks need it: maps merge, and so do lists of named items. */
export function applyMergePatch(base: unknown, patch: unknown): unknown {
  if (isMap(patch)) {
    const { $patch: directive, ...given } = patch;
    if (directive === 'delete') return null;
    const kept = isMap(base) && directive !== 'replace' ? base : {};
    const entries = Object.entries(given).map(([key, value]) => [key, applyMergePatch(kept[key], value)]);
    const all = Object.entries({ ...kept, ...Object.fromEntries(entries) });
    return Object.fromEntries(all.filter(([, value]) => value !== null));
  }
  if (!Array.isArray(base) || !Array.isArray(patch) || !patch.every(nameOf)) return patch;
  // kustomize puts the patch's items first.
  const named = (item: unknown): unknown => base.find((other) => nameOf(other) === nameOf(item));
  const others = base.filter((item) => !patch.some((other) => nameOf(other) === nameOf(item)));
  return [...patch.map((item) => applyMergePatch(named(item), item)).filter((item) => item !== null), ...others];
}
