import { CATALOG_DATE, KUBERNETES } from './kubernetes.ts';
import type { AddonRelease, Minor } from './types.ts';

function listNumbers(version: string): number[] {
  return (version.match(/\d+/g) ?? []).map(Number);
}

/** Returns the minor of a version such as `1.36` or `v1.36.3+k3s1`. */
export function parseMinor(version: string): Minor {
  return listNumbers(version)[1] ?? 0;
}

/**
 * Compares number by number. Semantic versioning would not do: it ignores `+k3s2`
 * and puts `-rancher1-1` before the release that it is built on.
 */
export function isAtLeast(version: string, minimum: string): boolean {
  const actual = listNumbers(version);
  for (const [index, number] of listNumbers(minimum).entries()) {
    const compared = actual[index] ?? 0;
    if (compared !== number) return compared > number;
  }
  return true;
}

/** Returns the day on which upstream support ended, or `undefined` if it had not ended by the catalog's date. */
export function findEndOfLife(minor: Minor): string | undefined {
  const day = KUBERNETES.find((entry) => entry.minor === minor)?.endOfLife;
  return day !== undefined && day < CATALOG_DATE ? day : undefined;
}

/** Finds the newest release tested against this minor. A minor newer than all of them gets the newest release. */
export function findAddonRelease<T extends AddonRelease>(releases: readonly T[], minor: Minor): T | undefined {
  const tested = releases.find((release) => release.from <= minor && minor <= release.to);
  return tested ?? (releases.every((release) => release.to < minor) ? releases[0] : undefined);
}
