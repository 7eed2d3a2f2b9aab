import { isAtLeast, parseMinor } from '../../catalog/versions.ts';
import type { Release } from '../../model/cluster.ts';

export function toReleases(tags: readonly string[]): Release[] {
  return tags.map((tag) => ({ minor: parseMinor(tag), tag }));
}

/**
 * Whether a release has a change that was backported. `firstTags` has its first release in each minor, oldest first.
 */
export function isReleaseSince({ minor, tag }: Release, ...firstTags: string[]): boolean {
  const first = firstTags.find((candidate) => parseMinor(candidate) === minor);
  if (first !== undefined) return tag === null || isAtLeast(tag, first);
  return firstTags.every((candidate) => parseMinor(candidate) < minor);
}

/** For a distribution whose installer finds a minor's newest release itself, and accepts any well-formed tag. */
export function createUnlistedReleaseFinder(
  listed: readonly Release[],
  tagPattern: RegExp,
): (requested: string) => Release | undefined {
  return (requested) => {
    const minor = parseMinor(requested);
    if (listed.every((release) => minor < release.minor)) return undefined;
    if (!requested.startsWith('v')) return { minor, tag: null };
    return tagPattern.test(requested) ? { minor, tag: requested } : undefined;
  };
}

/** Returns the first release of the same minor that has a fix, or `undefined` if this release has it or none does. */
export function findReleaseWithFix(release: Release, ...firstTags: string[]): string | undefined {
  return isReleaseSince(release, ...firstTags)
    ? undefined
    : firstTags.find((first) => parseMinor(first) === release.minor);
}
