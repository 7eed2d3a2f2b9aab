import { describe, expect, it } from 'vitest';
import { CATALOG_DATE, KUBERNETES } from '../../src/catalog/kubernetes.ts';
import { findAddonRelease, findEndOfLife, isAtLeast, parseMinor } from '../../src/catalog/versions.ts';

describe('parseMinor', () => {
  it.each([
    ['1.36', 36],
    ['v1.9.11', 9],
    ['v1.36.3+k3s1', 36],
    ['v1.20.8-rancher1-1', 20],
    ['stable', 0],
  ])('reads %s as %i', (version, minor) => {
    expect(parseMinor(version)).toBe(minor);
  });
});

describe('isAtLeast', () => {
  it.each([
    ['v1.20.0', 'v1.9.9'],
    ['v1.19.16+k3s1', 'v1.19.8+k3s1'],
    ['v1.33.13+k3s2', 'v1.33.13+k3s1'],
    ['v1.30.14+rke2r4', 'v1.30.14+rke2r1'],
    ['v1.20.8-rancher1-1', 'v1.20.8'],
    ['v1.20.15-rancher2-1', 'v1.20.15-rancher1-4'],
    ['v1.21.1', '1.21'],
  ])('puts %s after %s', (newer, older) => {
    expect(isAtLeast(newer, older)).toBe(true);
    expect(isAtLeast(older, newer)).toBe(false);
  });

  it.each([
    ['v1.19.8+k3s1', 'v1.19.8+k3s1'],
    ['v0.9.0', '0.9.0'],
    ['1.21', 'v1.21.0'],
  ])('takes %s and %s as equal', (first, second) => {
    expect(isAtLeast(first, second)).toBe(true);
    expect(isAtLeast(second, first)).toBe(true);
  });
});

describe('findEndOfLife', () => {
  it('gives the day for a minor whose support is over', () => {
    expect(findEndOfLife(19)).toBe('2021-10-28');
  });

  it("gives nothing for the minors still supported on the catalog's date", () => {
    const supported = KUBERNETES.filter((entry) => new Date(entry.endOfLife) >= new Date(CATALOG_DATE));
    expect(supported).not.toEqual([]);
    for (const entry of supported) expect(findEndOfLife(entry.minor)).toBeUndefined();
  });

  it('gives nothing for a minor newer than the catalog', () => {
    expect(findEndOfLife(99)).toBeUndefined();
  });
});

describe('findAddonRelease', () => {
  const releases = [
    { version: '3', from: 30, to: 33 },
    { version: '2', from: 27, to: 30 },
    { version: '1', from: 20, to: 24 },
  ];

  it.each([
    ['the lower end of a range', 27, '2'],
    ['the upper end of a range', 24, '1'],
    ['two ranges that overlap', 30, '3'],
    ['a minor past every range', 34, '3'],
    ['a gap between ranges', 25, undefined],
    ['a minor before every range', 19, undefined],
  ])('handles %s', (_, minor, version) => {
    expect(findAddonRelease(releases, minor)?.version).toBe(version);
  });
});
