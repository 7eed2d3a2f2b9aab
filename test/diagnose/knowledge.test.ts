import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { DENIALS } from '../../src/diagnose/denials.ts';
import { fixFor } from '../../src/diagnose/diagnosis.ts';
import { SYMPTOMS } from '../../src/diagnose/symptoms.ts';
import type { KindCluster } from '../../src/distros/kind/names.ts';
import { OS_FAMILIES } from '../../src/model/facts.ts';
import { DISTRO_IDS } from '../../src/model/spec.ts';
import { PITFALLS } from '../../src/pitfalls/pitfalls.ts';

const CAUSES = PITFALLS.filter(({ signs }) => signs?.patterns.length);
const SCENES = [null, ...DISTRO_IDS].flatMap((distro) =>
  [null, ...OS_FAMILIES].map((family) => ({ distro, family, captured: {} })),
);
const FIXES = [...CAUSES, ...DENIALS, ...SYMPTOMS].flatMap(({ id, signs }) =>
  signs === undefined ? [] : SCENES.map((scene) => ({ id, ...fixFor(signs, scene) })),
);
const idsOf = (items: { id: string }[]) => [...new Set(items.map(({ id }) => id))];

test('a log can show at least 75 causes', () => expect(CAUSES.length).toBeGreaterThanOrEqual(75));

test('each cites its source', () => {
  const isCited = (sources: readonly string[] = []) =>
    sources.length > 0 && sources.every((source) => /^https:\/\/\S+$/.test(source));
  expect(idsOf(CAUSES.filter(({ sources }) => !isCited(sources)))).toEqual([]);
});

test('each says why it happens', () => expect(idsOf(CAUSES.filter(({ signs }) => !signs?.why))).toEqual([]));

test('each follows only from other causes that a log can show', () => {
  const isSound = (id: string, other: string) => other !== id && idsOf(CAUSES).includes(other);
  expect(idsOf(CAUSES.filter(({ id, signs }) => signs?.follows?.some((other) => !isSound(id, other))))).toEqual([]);
});

test('on every distribution and system, each fix is whole and its commands parse', () => {
  expect(idsOf(FIXES.filter(({ fix }) => /^$|undefined|\[object|:$/.test(fix)))).toEqual([]);
  const input = [...new Set(FIXES.flatMap(({ commands }) => commands))].join('\n');
  expect(spawnSync('sh', ['-n'], { input, encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
});

test("no fix for kind reaches the cluster with kind's default name, or the other engine", () => {
  const commandsFor = (kindCluster?: KindCluster) =>
    CAUSES.flatMap(({ signs }) =>
      signs ? fixFor(signs, { distro: 'kind', family: null, captured: {}, kindCluster }).commands : [],
    );
  expect(commandsFor().filter((line) => line.includes('kind-control-plane'))).toEqual([]);
  const onPodman = commandsFor({ name: 'shop', engine: 'podman', container: 'shop-control-plane' });
  expect(onPodman.filter((line) => /docker (exec|cp|network)|--name CLUSTER|docker-image/.test(line))).toEqual([]);
});

test('no fix turns SELinux, AppArmor or a firewall off', () => {
  const turnsOff =
    /setenforce (0|permissive)|semanage permissive -a|SELINUX=(disabled|permissive)|\b(selinux|apparmor|enforcing)=0|aa-(teardown|disable|complain)|ufw disable|(stop|disable|mask)( --now)? (firewalld|ufw|apparmor|nftables)/i;
  expect(idsOf(FIXES.filter(({ fix }) => turnsOff.test(fix)))).toEqual([]);
});
