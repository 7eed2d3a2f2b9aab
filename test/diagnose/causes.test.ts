import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { DENIALS } from '../../src/diagnose/denials.ts';
import { buildFix } from '../../src/diagnose/diagnosis.ts';
import { SYMPTOMS } from '../../src/diagnose/symptoms.ts';
import type { KindCluster } from '../../src/distros/kind/names.ts';
import { OS_FAMILIES } from '../../src/model/facts.ts';
import { DISTRO_IDS } from '../../src/model/spec.ts';
import { PITFALLS } from '../../src/pitfalls/pitfalls.ts';

const CAUSES = PITFALLS.filter(({ logSignature }) => logSignature?.patterns.length);
const CONTEXTS = [null, ...DISTRO_IDS].flatMap((distro) =>
  [null, ...OS_FAMILIES].map((family) => ({ distro, family, captured: {} })),
);
const FIXES = [...CAUSES, ...DENIALS, ...SYMPTOMS].flatMap(({ id, logSignature }) =>
  logSignature === undefined ? [] : CONTEXTS.map((context) => ({ id, ...buildFix(logSignature, context) })),
);
const listIds = (items: { id: string }[]) => [...new Set(items.map(({ id }) => id))];

test('at least 75 causes can be recognised in a log', () => expect(CAUSES.length).toBeGreaterThanOrEqual(75));

test('each cause cites its source', () => {
  const isCited = (sources: readonly string[] = []) =>
    sources.length > 0 && sources.every((source) => /^https:\/\/\S+$/.test(source));
  expect(listIds(CAUSES.filter(({ sources }) => !isCited(sources)))).toEqual([]);
});

test('each cause says why it happens', () =>
  expect(listIds(CAUSES.filter(({ logSignature }) => !logSignature?.why))).toEqual([]));

test('each cause follows only from other causes that can be recognised in a log', () => {
  const isValid = (id: string, other: string) => other !== id && listIds(CAUSES).includes(other);
  expect(
    listIds(CAUSES.filter(({ id, logSignature }) => logSignature?.follows?.some((other) => !isValid(id, other)))),
  ).toEqual([]);
});

test('on every distribution and OS family, each fix is complete and its commands parse', () => {
  expect(listIds(FIXES.filter(({ fix }) => /^$|undefined|\[object|:$/.test(fix)))).toEqual([]);
  const input = [...new Set(FIXES.flatMap(({ commands }) => commands))].join('\n');
  expect(spawnSync('sh', ['-n'], { input, encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
});

test("no fix for kind assumes kind's default cluster name, or uses the wrong container engine", () => {
  const listCommands = (kindCluster?: KindCluster) =>
    CAUSES.flatMap(({ logSignature }) =>
      logSignature ? buildFix(logSignature, { distro: 'kind', family: null, captured: {}, kindCluster }).commands : [],
    );
  expect(listCommands().filter((line) => line.includes('kind-control-plane'))).toEqual([]);
  const onPodman = listCommands({ name: 'shop', engine: 'podman', container: 'shop-control-plane' });
  expect(onPodman.filter((line) => /docker (exec|cp|network)|--name CLUSTER|docker-image/.test(line))).toEqual([]);
});

test('no fix turns SELinux, AppArmor or a firewall off', () => {
  const turnsOff =
    /setenforce (0|permissive)|semanage permissive -a|SELINUX=(disabled|permissive)|\b(selinux|apparmor|enforcing)=0|aa-(teardown|disable|complain)|ufw disable|(stop|disable|mask)( --now)? (firewalld|ufw|apparmor|nftables)/i;
  expect(listIds(FIXES.filter(({ fix }) => turnsOff.test(fix)))).toEqual([]);
});
