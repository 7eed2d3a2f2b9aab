import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ADDONS, CNIS, getAddon, INGRESSES, OPTIONAL_ADDONS } from '../../src/addons/addons.ts';
import { getTypicalFacts, TYPICAL_HOSTS } from '../../src/host/facts/typical.ts';
import { hasErrors } from '../../src/model/finding.ts';
import type { Plan } from '../../src/model/plan.ts';
import { DISTRO_IDS, isMap, POD_SECURITY_LEVELS } from '../../src/model/spec.ts';
import { plan } from '../../src/plan/plan.ts';
import { formatStepCommands } from '../../src/plan/render/describe.ts';
import { parseLock } from '../../src/spec/lock.ts';
import { parseSpec } from '../../src/spec/parse-spec.ts';
import { overlap } from '../../src/util/cidr.ts';
import { read } from '../support/folders.ts';
import { buildTestInput, parseYamlDocuments } from '../support/plans.ts';
import { getSharedPath } from '../support/shared-data.ts';

const ANSWERS = {
  os: fc.option(fc.constantFrom(...TYPICAL_HOSTS.map(({ id }) => id)), { nil: undefined }),
  distro: fc.constantFrom(...DISTRO_IDS),
  kubernetes: fc.option(
    fc.integer({ min: 13, max: 40 }).map((minor) => `1.${minor}`),
    { nil: undefined },
  ),
  cni: fc.constantFrom(...CNIS),
  podSecurity: fc.constantFrom(...POD_SECURITY_LEVELS),
  ingress: fc.constantFrom(...INGRESSES),
  workers: fc.integer({ min: 0, max: 2 }),
};

const toInput = ({ os, ...answers }) => buildTestInput(answers, os === undefined ? undefined : getTypicalFacts(os));
const sometimes = <T>(value: T, times: number) => fc.constantFrom(value, ...Array(times - 1).fill(undefined));
const POOL = ['192.0.2.200-192.0.2.220'];

const combination = fc.record(ANSWERS).map(toInput);

/** Most add-ons need a recent Kubernetes, and each would otherwise be refused for the sake of another answer. */
const combinationWithAddons = fc
  .record({
    ...ANSWERS,
    kubernetes: fc.option(
      fc.integer({ min: 29, max: 36 }).map((minor) => `1.${minor}`),
      { nil: undefined },
    ),
    addons: fc
      .subarray([...OPTIONAL_ADDONS], { minLength: 1, maxLength: 4 })
      .map((addons) =>
        Object.fromEntries(addons.map(({ name }) => [name, name === 'metallb' ? { addresses: POOL } : {}])),
      ),
    api: sometimes({ vip: '192.0.2.100' }, 4),
    network: sometimes({ podCidr: ['10.77.0.0/16', 'fd00:77::/56'] }, 3),
  })
  .map(({ os, ...answers }) => toInput({ os, ...JSON.parse(JSON.stringify(answers)) }));

const SEEDED = { seed: 20261225, numRuns: 600 };
const getFileText = ({ files }: Plan, path: string) => files.find((file) => file.path === path)?.text ?? '';

function expectValidFiles(result: Plan) {
  const { files, steps, cluster } = result;
  const paths = files.map(({ path }) => path);
  expect(new Set(paths).size).toBe(paths.length);
  for (const { path, text } of files) {
    expect(text, path).not.toMatch(
      /undefined|\[object|\{\{|\{\?|setenforce|(disable|stop|mask) (--now )?(firewalld|ufw|nftables|apparmor)|ufw disable/,
    );
    if (/\.(json|conflist)$/.test(path)) JSON.parse(text);
    for (const document of /\.(ya?ml|lock)$/.test(path) ? parseYamlDocuments(text) : []) {
      if (!path.startsWith('manifests/')) continue;
      expect(document).toMatchObject({
        apiVersion: expect.any(String),
        kind: expect.any(String),
        metadata: { name: expect.any(String) },
      });
      if (cluster.release.minor >= 25) expect(document.apiVersion).not.toMatch(/^(\w+|.*\.k8s\.io)\/.*beta/);
    }
  }
  const named =
    steps
      .flatMap(formatStepCommands)
      .join(' ')
      .match(/(?<= )(nodes|manifests|helm)\/\S+(?<![,.])/g) ?? [];
  expect(paths).toEqual(expect.arrayContaining(named));
  for (const path of paths.filter((name) => /^(manifests|helm)\//.test(name))) expect(named).toContain(path);

  const { podCidr, serviceCidr } = cluster.network;
  expect(overlap(podCidr, serviceCidr)).toBe(false);
  const ranges = files
    .filter(({ path }) => !path.endsWith('.md'))
    .flatMap(({ text }) => text.match(/\b10\.[\d.]+\/\d+/g) ?? []);
  expect(ranges.filter((range) => range !== podCidr && range !== serviceCidr)).toEqual([]);

  const hasPspOn = files.some(({ text }) => /,PodSecurityPolicy|pod_security_policy/.test(text));
  if (hasPspOn) expect(paths).toContain('manifests/10-pod-security-policies.yaml');
}

function expectConsistentAddons({ cluster, files, steps }: Plan) {
  const values = files.filter(({ path }) => path.startsWith('helm/')).map(({ text }) => text);
  const storage = cluster.addons.filter(({ role }) => role === 'storage');
  const defaults = values.filter((text) => /defaultClass: true/.test(text)).length;
  // kind always has its own class, which stays the default.
  const hasBundled = cluster.distro === 'kind' || storage.some(({ bundled }) => bundled);
  if (storage.length > 0) expect(defaults + Number(hasBundled)).toBe(1);

  const namespaces = files
    .filter(({ path }) => path.startsWith('manifests/'))
    .flatMap(({ text }) => parseYamlDocuments(text));
  for (const { name, version } of cluster.addons.filter(({ bundled }) => !bundled)) {
    const { installer, releases } = getAddon(name);
    expect(version === undefined, `${name} is locked`).toBe(releases === undefined);
    if (installer.chart) expect(steps.map(({ installs }) => installs?.name)).toContain(installer.chart.name);
    if (cluster.podSecurity === 'privileged' || [undefined, 'kube-system'].includes(installer.namespace?.name))
      continue;
    const { metadata } = namespaces.find(
      (object) => object.kind === 'Namespace' && object.metadata.name === installer.namespace.name,
    );
    expect(metadata.labels['pod-security.kubernetes.io/enforce']).toBe(installer.namespace.podSecurity);
  }
}

/** Returns the add-ons that were installed at least once. */
function checkCombinations(inputs: typeof combination) {
  const installed = new Set<string>();
  const counts = { refused: 0, written: 0 };
  fc.assert(
    fc.property(inputs, (input) => {
      const result = plan(input);
      if (result.cluster === null || hasErrors(result.findings)) {
        counts.refused++;
        const suggestion = /closest alternative that works is (.*)\.$/.exec(result.findings[0].fix)?.[1];
        if (suggestion === undefined) return void expect(result.findings[0].fix).toMatch(/\w{3}.*\.$/);
        const answers = Object.fromEntries(suggestion.split(/, | and /).map((pair) => pair.split(': ')));
        return void expect(hasErrors(plan({ ...input, spec: { ...input.spec, ...answers } }).findings)).toBe(false);
      }
      counts.written++;
      expectValidFiles(result);
      expectConsistentAddons(result);
      for (const { name, bundled } of result.cluster.addons) if (!bundled) installed.add(name);
      const source = parseSpec(getFileText(result, 'kubeusher.yaml'), 'kubeusher.yaml', ADDONS);
      const lock = parseLock(getFileText(result, 'kubeusher.lock'), 'kubeusher.lock', ADDONS);
      expect(
        (plan({ ...input, spec: { ...source.spec, distro: input.spec.distro }, source, lock }) as Plan).files,
      ).toEqual(result.files);
    }),
    SEEDED,
  );
  expect(Math.min(counts.refused, counts.written)).toBeGreaterThan(100);
  return installed;
}

test('each combination gives a refusal that names what works, or valid files that its own spec and lock reproduce', () => {
  checkCombinations(combination);
});

test('so does each combination with add-ons, a shared address or two families', () => {
  const expected = ADDONS.filter(({ slot, installer }) => slot === undefined && installer).map(({ name }) => name);
  expect([...checkCombinations(combinationWithAddons)].sort()).toEqual(expected.sort());
});

/** Lists the dotted paths of a value's keys, as deep as the known keys go. */
function listKeyPaths(value: unknown, known: string[], prefix = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => listKeyPaths(item, known, prefix.replace(/\.$/, '[].')));
  if (!isMap(value) || !known.some((key) => key.startsWith(prefix))) return [];
  return Object.entries(value).flatMap(([key, item]) => [
    prefix + key,
    ...listKeyPaths(item, known, `${prefix}${key}.`),
  ]);
}

test('every key for k3s, RKE2 and RKE is a real one, since they ignore the others', (context) => {
  const readKeyList = (distro: string) => JSON.parse(read(getSharedPath(context, `facts/${distro}-keys.json`)));
  const keyLists = { k3s: readKeyList('k3s'), rke2: readKeyList('rke2'), rke: readKeyList('rke') };
  const checked = new Set<string>();
  for (const input of fc.sample(combination, SEEDED)) {
    const result = plan(input);
    const { distro } = input.spec;
    if (result.cluster === null || !(distro === 'k3s' || distro === 'rke2' || distro === 'rke')) continue;
    const { keys } = keyLists[distro];
    for (const { path, text } of result.files.filter((file) => /(\/config\.yaml|cluster\.yml)$/.test(file.path))) {
      for (const key of listKeyPaths(parseYamlDocuments(text)[0], Object.keys(keys))) {
        expect(keys[key], `${distro} ${key}`).toBeDefined();
        if (distro !== 'rke') expect(keys[key].roles, key).toContain(path.includes('worker') ? 'agent' : 'server');
        checked.add(`${distro} ${key}`);
      }
    }
  }
  expect(checked.size).toBeGreaterThan(40);
});
