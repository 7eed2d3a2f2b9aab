import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { getAddon } from '../../src/addons/addons.ts';
import { CNI_PLUGINS, RKE_CNI_PLUGINS_IMAGE } from '../../src/catalog/cni-plugins.ts';
import { IMAGE_LIMITS } from '../../src/catalog/image-limits.ts';
import { K3S_RELEASES } from '../../src/catalog/k3s.ts';
import k3s from '../../src/catalog/keys/k3s.json';
import kind from '../../src/catalog/keys/kind.json';
import kubeadm from '../../src/catalog/keys/kubeadm.json';
import rke from '../../src/catalog/keys/rke.json';
import rke2 from '../../src/catalog/keys/rke2.json';
import { KIND_IMAGES } from '../../src/catalog/kind.ts';
import { CATALOG_DATE, KUBERNETES } from '../../src/catalog/kubernetes.ts';
import { RKE_DOCKER, RKE_RELEASES } from '../../src/catalog/rke.ts';
import { RKE2_RELEASES } from '../../src/catalog/rke2.ts';
import { findAddonRelease, isAtLeast, parseMinor } from '../../src/catalog/versions.ts';

const SHA256 = /^[0-9a-f]{64}$/;
const IMAGE = /^[a-z0-9.-]+(\/[a-z0-9-]+)+:v\d[\w.-]+$/;
const MINORS = KUBERNETES.map((entry) => entry.minor);

function countDown(from: number, to: number): number[] {
  return Array.from({ length: from - to + 1 }, (_, index) => from - index);
}

/** The entries that are not older than the one before them. */
function listOutOfOrder(versions: readonly string[]): string[] {
  return versions.filter((version, index) => index > 0 && isAtLeast(version, versions[index - 1] ?? ''));
}

function listDefaults<T extends { tag: string }>(rows: readonly T[]): T[] {
  return rows.filter((row) => rows.find((other) => parseMinor(other.tag) === parseMinor(row.tag)) === row);
}

describe('Kubernetes minors', () => {
  it('each have a tag of their own minor', () => {
    expect(KUBERNETES.map((entry) => parseMinor(entry.tag))).toEqual(MINORS);
  });

  it('end on real days, newer ones later', () => {
    const days = KUBERNETES.map((entry) => entry.endOfLife);
    for (const day of [CATALOG_DATE, ...days]) expect(new Date(day).toISOString().slice(0, 10)).toBe(day);
    expect(listOutOfOrder(days)).toEqual([]);
  });
});

describe.each([
  { name: 'Kubernetes', tags: KUBERNETES.map((entry) => entry.tag), form: /^v1\.\d+\.\d+$/, oldest: 15 },
  { name: 'kind', tags: KIND_IMAGES.map((image) => image.tag), form: /^v1\.\d+\.\d+$/, oldest: 15 },
  { name: 'k3s', tags: K3S_RELEASES, form: /^v1\.\d+\.\d+\+k3s\d+$/, oldest: 19 },
  { name: 'RKE2', tags: RKE2_RELEASES, form: /^v1\.\d+\.\d+\+rke2r\d+$/, oldest: 18 },
  { name: 'RKE', tags: RKE_RELEASES.map((release) => release.tag), form: /^v1\.\d+\.\d+-rancher\d+-\d+$/, oldest: 15 },
])('$name tags', ({ tags, form, oldest }) => {
  it("have upstream's form", () => {
    expect(tags.filter((tag) => !form.test(tag))).toEqual([]);
  });

  it(`run from the newest minor down to 1.${oldest} without a gap`, () => {
    const runs = tags.map(parseMinor).filter((minor, index, all) => minor !== all[index - 1]);
    expect(runs).toEqual(countDown(Math.max(...runs), oldest));
  });

  it('name no patch that Kubernetes has not released', () => {
    const isReleased = (tag: string): boolean =>
      KUBERNETES.some((entry) => entry.minor === parseMinor(tag) && isAtLeast(entry.tag, tag.replace(/[+-].*/, '')));
    expect(tags.filter((tag) => !isReleased(tag))).toEqual([]);
  });
});

it.each([
  ['k3s', K3S_RELEASES],
  ['RKE2', RKE2_RELEASES],
])('%s has one tag for each minor', (_, tags) => {
  expect(new Set(tags.map(parseMinor)).size).toBe(tags.length);
});

describe('kind images', () => {
  it('are ordered by tag, then by kind release', () => {
    expect(listOutOfOrder(KIND_IMAGES.map((image) => `${image.tag} ${image.kind}`))).toEqual([]);
  });

  it('have a digest that no other tag has', () => {
    for (const image of KIND_IMAGES) {
      expect(image.digest).toMatch(SHA256);
      expect(image.kind).toMatch(/^v0\.\d+\.\d+$/);
      expect(KIND_IMAGES.filter((other) => other.digest === image.digest && other.tag !== image.tag)).toEqual([]);
    }
  });

  it('default to a kind release that reads only v1alpha4', () => {
    expect(listDefaults(KIND_IMAGES).filter((image) => !isAtLeast(image.kind, 'v0.9.0'))).toEqual([]);
  });

  it('default from 1.21 to images that a current kind runs on cgroup v1', () => {
    const recent = listDefaults(KIND_IMAGES).filter((image) => parseMinor(image.tag) >= 21);
    expect(recent.filter((image) => !isAtLeast(image.kind, 'v0.20.0'))).toEqual([]);
  });
});

describe('RKE releases', () => {
  it('list each tag once, with well-formed rke and provider releases', () => {
    expect(new Set(RKE_RELEASES.map((release) => release.tag)).size).toBe(RKE_RELEASES.length);
    for (const release of RKE_RELEASES) {
      expect(release.rke).toMatch(/^v1\.\d+\.\d+$/);
      if (release.provider !== null) expect(release.provider).toMatch(/^1\.\d+\.\d+$/);
    }
  });

  it('default to a free tag', () => {
    expect(listDefaults(RKE_RELEASES).filter((release) => release.paid)).toEqual([]);
  });

  it('default to a tag that a provider supports, except on 1.32, which none does', () => {
    const without = listDefaults(RKE_RELEASES).filter((release) => release.provider === null);
    expect(without.map((release) => parseMinor(release.tag))).toEqual([32]);
  });

  it('default from 1.23 to an rke that can configure Pod Security admission', () => {
    const recent = listDefaults(RKE_RELEASES).filter((release) => parseMinor(release.tag) >= 23);
    expect(recent.filter((release) => !isAtLeast(release.rke, 'v1.4.4'))).toEqual([]);
  });

  it('accept more Docker versions as the minors rise', () => {
    for (const [index, row] of RKE_DOCKER.entries()) {
      expect(listOutOfOrder(row.versions.toReversed())).toEqual([]);
      expect(row.to).toBeGreaterThan(RKE_DOCKER[index - 1]?.to ?? 0);
      expect(row.versions).toEqual(expect.arrayContaining([...(RKE_DOCKER[index - 1]?.versions ?? [])]));
    }
  });
});

describe.each([
  { name: 'flannel', releases: getAddon('flannel').releases, prefix: 'v', oldest: 15 },
  { name: 'Calico', releases: getAddon('calico').releases, prefix: 'v', oldest: 22 },
  { name: 'Cilium', releases: getAddon('cilium').releases, prefix: '', oldest: 16 },
  { name: 'Traefik', releases: getAddon('traefik').releases, prefix: '', oldest: 16 },
  { name: 'ingress-nginx', releases: getAddon('nginx').releases, prefix: '', oldest: 15 },
])('$name releases', ({ releases, prefix, oldest }) => {
  it('are newest first and spelled as upstream spells them', () => {
    expect(listOutOfOrder(releases.map((release) => release.version))).toEqual([]);
    for (const release of releases) expect(release.version).toMatch(new RegExp(`^${prefix}\\d+\\.\\d+\\.\\d+$`));
  });

  it('have ranges of known minors that never rise for an older release', () => {
    for (const [index, release] of releases.entries()) {
      const newer = releases[index - 1] ?? release;
      expect(MINORS).toEqual(expect.arrayContaining([release.from, release.to]));
      expect(release.from).toBeLessThanOrEqual(Math.min(release.to, newer.from));
      expect(release.to).toBeLessThanOrEqual(newer.to);
    }
  });

  it(`serve every minor from 1.${oldest}, and none before`, () => {
    expect(MINORS.filter((minor) => findAddonRelease(releases, minor))).toEqual(countDown(Math.max(...MINORS), oldest));
  });
});

it.each(['calico', 'cilium'])("the image limits have every line of %s's releases", (name) => {
  const { label, releases } = getAddon(name);
  const lines = releases.map(({ version, to }) => ({ version: version.replace(/^v|\.\d+$/g, ''), to }));
  expect(IMAGE_LIMITS.find((limits) => limits.label === label)?.lines.slice(0, -1)).toEqual(lines);
});

describe('CNI binaries', () => {
  it('have a checksum for each architecture', () => {
    expect(CNI_PLUGINS.sha256.amd64).toMatch(SHA256);
    expect(CNI_PLUGINS.sha256.arm64).toMatch(SHA256);
    expect(CNI_PLUGINS.sha256.amd64).not.toBe(CNI_PLUGINS.sha256.arm64);
  });

  it('come in images with a fixed tag', () => {
    expect(RKE_CNI_PLUGINS_IMAGE).toMatch(IMAGE);
    for (const release of getAddon('flannel').releases) {
      expect(release.images.plugin).toMatch(IMAGE);
      expect(release.images.main).toMatch(IMAGE);
      expect(release.images.main.split(':')[1]).toBe(release.version);
    }
  });
});

describe('config keys', () => {
  it.each(Object.entries({ k3s, rke2 }))('of %s have a type and roles', (_, keys) => {
    const form = /^(string|int|bool|list) (server|agent|server,agent)$/;
    expect(Object.entries(keys).filter(([, entry]) => !form.test(entry))).toEqual([]);
  });

  it.each(Object.entries({ kind, kubeadm, rke }))('of %s have a type and a parent that can hold them', (_, keys) => {
    const types = new Map<string, string>(Object.entries(keys));
    for (const [path, type] of types) {
      expect(type, path).toMatch(/^(string|int|bool|list|map|any)$/);
      const [, parent, item] = /^(.+?)(?:(\[\])|\.\*)?\.[^.]+$/.exec(path) ?? [];
      if (parent !== undefined) expect(types.get(parent), path).toBe(item ? 'list' : 'map');
    }
  });

  it('of kubeadm fill all five kinds', () => {
    const kinds = Object.keys(kubeadm).filter((path) => !path.includes('.'));
    expect(kinds).toHaveLength(5);
    for (const name of kinds) expect(Object.keys(kubeadm).some((path) => path.startsWith(`${name}.`))).toBe(true);
  });

  it('of kubeadm leave extra arguments open, since v1beta4 turns the map into a list', () => {
    const types = Object.entries(kubeadm).flatMap(([path, type]) => (/extraArgs/i.test(path) ? [type] : []));
    expect(new Set(types)).toEqual(new Set(['any']));
  });

  it.for(Object.entries({ k3s, rke2, rke }))('of %s are those read from upstream', ([name, keys], { skip }) => {
    const path = `../shared/facts/${name}-keys.json`;
    const file = new URL(`../../${path}`, import.meta.url);
    skip(!existsSync(file), `${path} is absent`);
    const upstream: { keys: object } = JSON.parse(readFileSync(file, 'utf8'));
    expect(Object.keys(keys).sort()).toEqual(Object.keys(upstream.keys).sort());
  });
});
