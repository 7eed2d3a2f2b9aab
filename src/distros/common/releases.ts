import { atLeast, minorOf } from '../../catalog/versions.ts';
import type { Release } from '../../model/cluster.ts';

export function releasesOf(tags: readonly string[]): Release[] {
  return tags.map((tag) => ({ minor: minorOf(tag), tag }));
}

/** For a change that was made on several lines at once: `firsts` names its first release on each, oldest first. */
export function since({ minor, tag }: Release, ...firsts: string[]): boolean {
  const first = firsts.find((candidate) => minorOf(candidate) === minor);
  if (first !== undefined) return tag === null || atLeast(tag, first);
  return firsts.every((candidate) => minorOf(candidate) < minor);
}

/** For a distribution that finds a minor's newest release by itself, and takes any tag of the right form. */
export function resolvedUpstream(listed: readonly Release[], tagForm: RegExp): (asked: string) => Release | undefined {
  return (asked) => {
    const minor = minorOf(asked);
    if (listed.every((release) => minor < release.minor)) return undefined;
    if (!asked.startsWith('v')) return { minor, tag: null };
    return tagForm.test(asked) ? { minor, tag: asked } : undefined;
  };
}

/** The first release of this line with a fix, if this release is older. */
export function fixedIn(release: Release, ...firsts: string[]): string | undefined {
  return since(release, ...firsts) ? undefined : firsts.find((first) => minorOf(first) === release.minor);
}
