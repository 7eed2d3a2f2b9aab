import { atLeast, minorOf } from '../../catalog/versions.ts';
import type { Release } from '../../model/cluster.ts';

export function releasesOf(tags: readonly string[]): Release[] {
  return tags.map((tag) => ({ minor: minorOf(tag), tag }));
}

/**
 * Whether a release has a change that was backported. `firstTags` has its first release in each minor, oldest first.
 */
export function since({ minor, tag }: Release, ...firstTags: string[]): boolean {
  const first = firstTags.find((candidate) => minorOf(candidate) === minor);
  if (first !== undefined) return tag === null || atLeast(tag, first);
  return firstTags.every((candidate) => minorOf(candidate) < minor);
}

/** For a distribution whose installer finds a minor's newest release itself, and accepts any well-formed tag. */
export function resolvedUpstream(
  listed: readonly Release[],
  tagPattern: RegExp,
): (requested: string) => Release | undefined {
  return (requested) => {
    const minor = minorOf(requested);
    if (listed.every((release) => minor < release.minor)) return undefined;
    if (!requested.startsWith('v')) return { minor, tag: null };
    return tagPattern.test(requested) ? { minor, tag: requested } : undefined;
  };
}

/** Returns the first release of the same minor that has a fix, or `undefined` if this release has it or none does. */
export function fixedIn(release: Release, ...firstTags: string[]): string | undefined {
  return since(release, ...firstTags) ? undefined : firstTags.find((first) => minorOf(first) === release.minor);
}
