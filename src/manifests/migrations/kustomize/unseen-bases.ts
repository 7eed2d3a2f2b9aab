import type { Family } from './families.ts';
import type { Kustomization, UnseenBase } from './kustomization.ts';

/** Returns a function that says whether a kustomization applies to objects that are not in the files, and of what sort. */
export function createUnseenBaseFinder({
  kustomizations,
  listedBy,
}: Family): (kustomization: Kustomization) => UnseenBase | undefined {
  const byFile = new Map(kustomizations.map((kustomization) => [kustomization.file, kustomization]));
  const combine = (all: (UnseenBase | undefined)[]): UnseenBase | undefined =>
    all.includes('external') ? 'external' : all.find(Boolean);
  const memoize = (compute: (kustomization: Kustomization) => UnseenBase | undefined): typeof compute => {
    const results = new Map<Kustomization, UnseenBase | undefined>();
    return (kustomization) => {
      // The placeholder ends a circle of kustomizations.
      if (!results.has(kustomization)) results.set(kustomization, undefined).set(kustomization, compute(kustomization));
      return results.get(kustomization);
    };
  };
  const findBelow = memoize(({ unseen, resources, components }): UnseenBase | undefined => {
    const inner = [...resources, ...components].flatMap((file) => byFile.get(file) ?? []);
    return combine([unseen, ...inner.map(findBelow)]);
  });
  const find = memoize((kustomization): UnseenBase | undefined => {
    if (kustomization.root.at('kind').text !== 'Component') return findBelow(kustomization);
    // A component patches the resources of whatever lists it.
    const users = listedBy.get(kustomization.file) ?? [];
    return users.length === 0 ? (findBelow(kustomization) ?? 'generated') : combine(users.map(find));
  });
  return find;
}
