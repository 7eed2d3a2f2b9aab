import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RECORD_FILE } from '../../src/engine/state/node-record.ts';
import type { Spec } from '../../src/model/spec.ts';
import { edit, read } from '../support/folders.ts';
import { startKubeadm } from '../support/kubeadm-cluster.ts';
import { buildNodeSpecs } from '../support/running-cluster.ts';
import { createScriptedCluster } from '../support/scripted-cluster.ts';

type Lab = ReturnType<typeof createScriptedCluster>;

const nodes = buildNodeSpecs('a', 'w1');
const destroy = (lab: Lab) => lab.apply({ command: 'destroy' });
const set = (values: object) => (lab: Lab) => lab.change((spec) => Object.assign(spec, values));
const setOnWorker = (values: object) => (lab: Lab) =>
  lab.change((spec) => Object.assign(spec.nodes?.[1] ?? {}, values));

async function start(spec: Spec, os = 'debian-13', facts?: object) {
  const lab = createScriptedCluster(spec, () => [os, facts]);
  for (const host of lab.hosts) host.when(/^sh -c modprobe -r /, {});
  if (spec.distro === 'rke') lab.api.createdNodes = { names: ['a', 'w1'] };
  expect((await lab.apply()).errors).toEqual([]);
  return lab;
}

const startK3s = () => start({ distro: 'k3s', nodes, config: { 'data-dir': '/srv/k3s' } });
const startKind = () => start({ distro: 'kind', name: 'dev' });

const CLUSTERS: Record<string, () => Promise<Lab>> = {
  kind: startKind,
  k3s: startK3s,
  rke2: () => start({ distro: 'rke2', nodes, cni: 'calico' }),
  kubeadm: () => startKubeadm({}),
  rke: () =>
    start({ distro: 'rke', kubernetes: '1.30', nodes, config: { prefix_path: '/srv/rke' } }, 'fedora', {
      selinux: { mode: 'disabled' },
      firewall: 'none',
      services: [],
    }),
};

const FAULTS: Record<string, (lab: Lab) => void> = {
  'a version that does not exist': set({ kubernetes: 'v1.2.3' }),
  'a version that does not exist, and no lock': (lab) => {
    set({ kubernetes: 'v1.2.3' })(lab);
    rmSync(join(lab.folder, 'kubeusher.lock'));
  },
  'an unknown key, and values that are not allowed': set({ colour: 'blue', cni: 'weave', skip: ['no-pitfall'] }),
  'a config key that is not allowed': (lab) =>
    lab.change((spec) => Object.assign(spec, { config: { ...spec.config, 'no-such-key': '\0' } })),
  'an add-on that kubeusher no longer has': (lab) => {
    set({ ingress: 'haproxy' })(lab);
    edit(join(lab.folder, 'kubeusher.lock'), (text) =>
      text.replace(/^ingress:.*\n( .*\n)*/m, 'ingress: { name: haproxy, bundled: false }\n'),
    );
  },
};

describe.for(Object.entries(CLUSTERS))('destroy on %s', ([, startCluster]) => {
  const destroyIntact = async () => {
    const lab = await startCluster();
    return { ...(await destroy(lab)), world: lab.world() };
  };
  let intact: ReturnType<typeof destroyIntact> | undefined;

  test.for(Object.entries(FAULTS))('does the same with %s as with an intact spec', async ([, damage]) => {
    intact ??= destroyIntact();
    const faulty = await startCluster();
    damage(faulty);
    const spec = read(faulty.folder, 'kubeusher.yaml');
    const [expected, result] = [await intact, await destroy(faulty)];
    expect([expected.errors, result.errors]).toEqual([[], []]);
    expect(expected.printed).not.toContain('cannot be planned');
    expect(result.printed).toMatch(/cannot be planned[\s\S]*Destroyed \S+\. The folder was kept/);
    const withoutIds = (steps: unknown) => JSON.stringify(steps).replace(/-[0-9a-f]{8}\b/g, '');
    expect(withoutIds(result.steps)).toBe(withoutIds(expected.steps));
    expect(faulty.world()).toEqual(expected.world);
    expect(result.states.uninstall).toBe('done');
    expect(faulty.hosts.filter(({ files }) => files.has(RECORD_FILE))).toEqual([]);
    expect(read(faulty.folder, 'kubeusher.yaml')).toBe(spec);
  });
});

test("a node's invalid key is ignored, and its other keys are used", async () => {
  const lab = await startK3s();
  setOnWorker({ os: 'plan9', labels: ['gpu'] })(lab);
  expect((await destroy(lab)).errors).toEqual([]);
  expect(lab.host('w1').files.has(RECORD_FILE)).toBe(false);
});

describe('nothing is changed', () => {
  test.for<[string, () => Promise<Lab>, (lab: Lab) => void, string]>([
    ['a misspelt host', startK3s, setOnWorker({ host: undefined, hots: 'admin@w1' }), 'hots'],
    ['a host that is not valid', startK3s, setOnWorker({ host: '-x' }), 'host'],
    ['a spec of a newer format', startK3s, set({ version: 2 }), 'version'],
    ['an unknown distribution', startK3s, set({ distro: 'k0s' }), 'distro'],
    ['a misspelt name', startKind, set({ name: undefined, nmae: 'dev' }), 'nmae'],
    [
      'a folder that has set nothing up',
      async () => createScriptedCluster({ distro: 'k3s', nodes }),
      set({ cni: 'weave' }),
      'weave',
    ],
  ])('with %s, which is reported as an error', async ([, startCluster, damage, word]) => {
    const lab = await startCluster();
    damage(lab);
    const before = lab.world();
    await expect(destroy(lab)).rejects.toMatchObject({ id: 'invalid-spec', message: expect.stringContaining(word) });
    expect(lab.world()).toEqual(before);
  });

  test.for([{ kubernetes: 'v1.2.3' }, { cni: 'weave' }])("on another folder's machines, with %j", async (fault) => {
    const lab = await startK3s();
    set(fault)(lab);
    edit(join(lab.folder, '.kubeusher/cluster.json'), (text) => text.replace(/"id": ".*"/, '"id": "another"'));
    const before = lab.world();
    expect((await destroy(lab)).errors.map(({ id }) => id)).toEqual(['other-cluster', 'other-cluster']);
    expect(lab.world()).toEqual(before);
  });

  test('when the spec has none of the recorded nodes', async () => {
    const lab = await startK3s();
    set({ nodes: buildNodeSpecs('b') })(lab);
    const before = [lab.world(), read(lab.folder, '.kubeusher/cluster.json')];
    expect((await destroy(lab)).errors.map(({ id }) => id)).toEqual(['other-cluster']);
    expect([lab.world(), read(lab.folder, '.kubeusher/cluster.json')]).toEqual(before);
  });

  test('in a kind cluster of the same name that the folder did not create', async () => {
    const lab = await startKind();
    set({ kubernetes: 'v1.2.3' })(lab);
    rmSync(join(lab.folder, '.kubeusher/local'), { recursive: true });
    const before = lab.world();
    expect((await destroy(lab)).errors.map(({ id }) => id)).toEqual(['release-unavailable']);
    expect(lab.world()).toEqual(before);
  });
});
