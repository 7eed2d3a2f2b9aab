import { describe, expect, test } from 'vitest';
import { KUBERNETES } from '../../src/catalog/kubernetes.ts';
import { HELM_CHECKSUMS, KIND_CHECKSUMS, KUBECTL_CHECKSUMS } from '../../src/catalog/tool-checksums.ts';
import { chooseKubectlVersion } from '../../src/catalog/tools.ts';
import { parseMinor } from '../../src/catalog/versions.ts';
import { type Facts, TOOLS } from '../../src/model/facts.ts';
import { listMissingTools } from '../../src/operations/phases/tools.ts';
import { hostFacts, type Patch } from '../support/facts.ts';
import { scratch } from '../support/folders.ts';
import { type Answers, findingFor, planned } from '../support/plans.ts';

const BARE = Object.fromEntries(TOOLS.map((tool) => [tool, { installed: tool === 'curl' }]));
const REMOTE: Answers['nodes'] = [{ name: 'a', role: 'control-plane', host: 'admin@a' }];
const MAC = { os: { family: 'macos' }, arch: 'arm64' } as const;

async function offered(answers: Answers, patch: Patch<Facts> = {}) {
  const workstation = hostFacts('debian-13', { tools: BARE, ...patch });
  const { cluster } = planned(answers, hostFacts('debian-13'), { workstation });
  return listMissingTools(cluster, { folder: '.', env: { HOME: scratch() } });
}

describe('what is offered', () => {
  test.each<[Answers, string[]]>([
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
  ])('%j: %j', async (answers, names) => {
    expect((await offered(answers)).map(({ name }) => name)).toEqual(names);
  });

  test("is the release's own program, and for Intel where Apple silicon has no build", async () => {
    const urls = async (kubernetes: string) =>
      (await offered({ distro: 'rke', kubernetes, nodes: REMOTE }, MAC)).map(({ url }) => url);
    expect(await urls('1.31')).toEqual([
      'https://github.com/rancher/rke/releases/download/v1.7.3/rke_darwin-amd64',
      'https://dl.k8s.io/release/v1.31.14/bin/darwin/arm64/kubectl',
    ]);
    expect((await urls('1.20'))[1]).toBe('https://dl.k8s.io/release/v1.20.15/bin/darwin/amd64/kubectl');
  });

  test('replaces an older kind, and leaves a newer one', async () => {
    const withKind = (version: string) =>
      offered({ distro: 'kind', kubernetes: 'v1.33.12' }, { tools: { kind: { version } } });
    expect(await withKind('v0.31.0')).toMatchObject([{ name: 'kind', version: 'v0.32.0' }]);
    expect(await withKind('v0.33.0')).toEqual([]);
  });

  test('changes no generated file', () => {
    const files = (tools = {}) =>
      planned({ distro: 'kind' }, hostFacts('debian-13'), { workstation: hostFacts('debian-13', { tools }) }).files;
    expect(files(BARE)).toEqual(files());
  });
});

test.each<[string, Answers, Patch<Facts>, fix: string]>([
  ['tool-missing', { distro: 'kind' }, { tools: { ...BARE, curl: { installed: false } } }, 'Install curl'],
  ['tool-missing', { distro: 'existing' }, { tools: BARE, arch: 'riscv64' }, 'Install it'],
  ['tool-missing', { distro: 'kind', kubernetes: '1.17' }, { tools: BARE }, 'Install it'],
  [
    'kind-release-mismatch',
    { distro: 'kind', kubernetes: '1.37' },
    { tools: { kind: { version: 'v0.31.0' }, curl: { installed: false } } },
    'Update kind',
  ],
])('what cannot be downloaded and verified stops apply: %s %j', (id, answers, patch, fix) => {
  expect(findingFor(id, answers, hostFacts('debian-13', patch), { applying: true })).toMatchObject({
    severity: 'error',
    fix: expect.stringContaining(fix),
  });
});

test('every minor has its kubectl, and no two downloads share a checksum', () => {
  for (const { minor } of KUBERNETES) expect(parseMinor(chooseKubectlVersion(minor))).toBe(minor);
  const sums = [HELM_CHECKSUMS, KIND_CHECKSUMS, KUBECTL_CHECKSUMS].flatMap(Object.values).flatMap(Object.values);
  expect([...new Set(sums)].filter((sum) => /^[0-9a-f]{64}$/.test(sum))).toEqual(sums);
});
