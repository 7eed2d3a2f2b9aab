import { describe, expect, test } from 'vitest';
import { KUBERNETES } from '../../src/catalog/kubernetes.ts';
import { HELM_CHECKSUMS, KIND_CHECKSUMS, KUBECTL_CHECKSUMS } from '../../src/catalog/tool-checksums.ts';
import { chooseKubectlVersion } from '../../src/catalog/tools.ts';
import { parseMinor } from '../../src/catalog/versions.ts';
import { type Facts, TOOLS } from '../../src/model/facts.ts';
import { listMissingTools } from '../../src/operations/phases/tools.ts';
import { buildHostFacts, type Patch } from '../support/facts.ts';
import { makeTempDir } from '../support/folders.ts';
import { buildValidPlan, getPlanFinding, type TestSpec } from '../support/plans.ts';

const ONLY_CURL = Object.fromEntries(TOOLS.map((tool) => [tool, { installed: tool === 'curl' }]));
const REMOTE: TestSpec['nodes'] = [{ name: 'a', role: 'control-plane', host: 'admin@a' }];
const MAC = { os: { family: 'macos' }, arch: 'arm64' } as const;

async function listOffers(settings: TestSpec, patch: Patch<Facts> = {}) {
  const workstation = buildHostFacts('debian-13', { tools: ONLY_CURL, ...patch });
  const { cluster } = buildValidPlan(settings, buildHostFacts('debian-13'), { workstation });
  return listMissingTools(cluster, { folder: '.', env: { HOME: makeTempDir() } });
}

describe('the tools offered for download', () => {
  test.each<[TestSpec, string[]]>([
    [{ distro: 'k3s' }, []],
    [{ distro: 'k3s', ingress: 'nginx' }, ['helm']],
    [{ distro: 'k3s', nodes: REMOTE }, ['kubectl']],
    [{ distro: 'rke2', nodes: REMOTE, cni: 'cilium' }, ['kubectl']],
    [{ distro: 'kubeadm', nodes: REMOTE, cni: 'cilium' }, ['kubectl', 'helm']],
    [{ distro: 'k3s', nodes: [{ name: 'a', role: 'control-plane' }], ingress: 'nginx' }, []],
    [{ distro: 'kind' }, ['kind', 'kubectl']],
    [{ distro: 'kind', skip: ['tool-missing'] }, []],
    [{ distro: 'rke', nodes: REMOTE }, ['rke', 'kubectl']],
    [{ distro: 'existing', ingress: 'traefik' }, ['kubectl', 'helm']],
  ])('%j: %j', async (settings, names) => {
    expect((await listOffers(settings)).map(({ name }) => name)).toEqual(names);
  });

  test('match the release, and are Intel builds where Apple silicon has none', async () => {
    const urls = async (kubernetes: string) =>
      (await listOffers({ distro: 'rke', kubernetes, nodes: REMOTE }, MAC)).map(({ url }) => url);
    expect(await urls('1.31')).toEqual([
      'https://github.com/rancher/rke/releases/download/v1.7.3/rke_darwin-amd64',
      'https://dl.k8s.io/release/v1.31.14/bin/darwin/arm64/kubectl',
    ]);
    expect((await urls('1.20'))[1]).toBe('https://dl.k8s.io/release/v1.20.15/bin/darwin/amd64/kubectl');
  });

  test('include kind if the installed one is older, but not if it is newer', async () => {
    const withKind = (version: string) =>
      listOffers({ distro: 'kind', kubernetes: 'v1.33.12' }, { tools: { kind: { version } } });
    expect(await withKind('v0.31.0')).toMatchObject([{ name: 'kind', version: 'v0.32.0' }]);
    expect(await withKind('v0.33.0')).toEqual([]);
  });

  test('change no generated file', () => {
    const files = (tools = {}) =>
      buildValidPlan({ distro: 'kind' }, buildHostFacts('debian-13'), {
        workstation: buildHostFacts('debian-13', { tools }),
      }).files;
    expect(files(ONLY_CURL)).toEqual(files());
  });
});

test.each<[string, TestSpec, Patch<Facts>, fix: string]>([
  ['tool-missing', { distro: 'kind' }, { tools: { ...ONLY_CURL, curl: { installed: false } } }, 'Install curl'],
  ['tool-missing', { distro: 'existing' }, { tools: ONLY_CURL, arch: 'riscv64' }, 'Install it'],
  ['tool-missing', { distro: 'kind', kubernetes: '1.17' }, { tools: ONLY_CURL }, 'Install it'],
  [
    'kind-release-mismatch',
    { distro: 'kind', kubernetes: '1.37' },
    { tools: { kind: { version: 'v0.31.0' }, curl: { installed: false } } },
    'Update kind',
  ],
])('a tool that cannot be downloaded and verified stops apply: %s %j', (id, settings, patch, fix) => {
  expect(getPlanFinding(id, settings, buildHostFacts('debian-13', patch), { applying: true })).toMatchObject({
    severity: 'error',
    fix: expect.stringContaining(fix),
  });
});

test('every minor has its kubectl, and no two downloads share a checksum', () => {
  for (const { minor } of KUBERNETES) expect(parseMinor(chooseKubectlVersion(minor))).toBe(minor);
  const sums = [HELM_CHECKSUMS, KIND_CHECKSUMS, KUBECTL_CHECKSUMS].flatMap(Object.values).flatMap(Object.values);
  expect([...new Set(sums)].filter((sum) => /^[0-9a-f]{64}$/.test(sum))).toEqual(sums);
});
