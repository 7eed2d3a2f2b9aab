// Each folder here is a cluster as a release left it on in-memory hosts. Never edit one; add one for a new format.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { RECORD_FILE } from '../../src/engine/state/node-record.ts';
import { kubeusher } from '../support/cli.ts';
import { edit, read } from '../support/folders.ts';
import { createScriptedCluster } from '../support/scripted-cluster.ts';

vi.mock('node:os', async (real) => ({ ...(await real<object>()), hostname: () => 'workstation' }));

const HERE = import.meta.dirname;
const CLUSTERS = readdirSync(HERE)
  .filter((name) => /^\d/.test(name))
  .flatMap((release) => readdirSync(join(HERE, release)).map((name) => join(release, name)));

interface Machines {
  nodes: Record<string, string | null>;
  api: string[];
  hosts: Record<string, { state: string[]; files: Record<string, string> }>;
}

function restoreCluster(cluster: string) {
  const lab = createScriptedCluster({ distro: 'kind' }, (name) => [name === 'a' ? 'rocky-9' : 'debian-13']);
  cpSync(join(HERE, cluster, 'folder'), lab.folder, { recursive: true });
  const { nodes, api, hosts }: Machines = JSON.parse(read(HERE, cluster, 'machines.json'));
  for (const [name, version] of Object.entries(nodes)) lab.api.nodes.set(name, version ?? undefined);
  for (const entry of api) lab.api.state.add(entry);
  for (const host of lab.hosts) {
    for (const entry of hosts[host.name]?.state ?? []) host.state.add(entry);
    for (const [path, text] of Object.entries(hosts[host.name]?.files ?? {})) host.files.set(path, text);
  }
  return lab;
}

describe.each(CLUSTERS)('%s', (cluster) => {
  test('regenerates with its spec, its lock, its facts and an edit intact', async () => {
    const { folder } = restoreCluster(cluster);
    const facts = readdirSync(join(folder, 'facts')).map((name) => join('facts', name));
    const stored = () => ['kubeusher.yaml', 'kubeusher.lock', ...facts].map((name) => parse(read(folder, name)));
    const before = stored();
    edit(join(folder, 'proof.yaml'), (text) => `${text}# mine\n`);
    expect(await kubeusher(folder, ['generate'])).toMatchObject({ exitCode: 0 });
    expect(stored()).toMatchObject(before);
    expect(read(folder, 'proof.yaml')).toContain('# mine');
  });

  test('is recognised by apply as installed by this folder, and is not reinstalled', async () => {
    const { apply, api } = restoreCluster(cluster);
    expect((await apply()).errors).toEqual([]);
    expect(api.history.filter((change) => /install-k3s|kind create/.test(change))).toEqual([]);
  });

  test('is not restarted', async () => {
    const { apply, api } = restoreCluster(cluster);
    expect((await apply()).errors).toEqual([]);
    expect(api.history.filter((change) => /restart|reboot|write \/etc/.test(change))).toEqual([]);
  });

  test('is neither restarted nor reinstalled after generate has migrated its folder', async () => {
    const { apply, api, folder } = restoreCluster(cluster);
    expect(await kubeusher(folder, ['generate'])).toMatchObject({ exitCode: 0 });
    expect((await apply()).errors).toEqual([]);
    expect(
      api.history.filter((change) => /restart|reboot|write \/etc|install-\S+\.sh|kind create/.test(change)),
    ).toEqual([]);
  });

  test('is destroyed from its records', async () => {
    const { apply, hosts } = restoreCluster(cluster);
    const listHostsInUse = () => hosts.filter(({ state, files }) => state.has('started') || files.has(RECORD_FILE));
    expect(listHostsInUse()).not.toEqual([]);
    expect((await apply({ command: 'destroy' })).errors).toEqual([]);
    expect(listHostsInUse()).toEqual([]);
  });

  test.for([{ kubernetes: '1.2' }, { cni: 'weave' }, { podSecurity: 'strictest' }])(
    'is destroyed with %j in its spec',
    async (fault) => {
      const [intact, faulty] = [restoreCluster(cluster), restoreCluster(cluster)];
      faulty.change((spec) => Object.assign(spec, fault));
      const { steps } = await intact.apply({ command: 'destroy' });
      expect(await faulty.apply({ command: 'destroy' })).toMatchObject({
        errors: [],
        steps,
        printed: expect.stringContaining('cannot be planned'),
      });
      expect(faulty.hosts.filter(({ state, files }) => state.has('started') || files.has(RECORD_FILE))).toEqual([]);
      expect(faulty.world()).toEqual(intact.world());
    },
  );
});

test("a k3s cluster without an agent token gains a worker, and switches to the user's own token", async () => {
  const { apply, change, host, api } = restoreCluster('0.1.0/k3s');
  const tokens = () => ['w1', 'w2'].map((name) => host(name).files.get('/etc/rancher/k3s/token'));
  change(({ nodes }) => nodes?.push({ name: 'w2', role: 'worker', host: 'admin@w2' }));
  expect([(await apply()).errors, tokens()]).toEqual([[], Array(2).fill(`${api.token}\n`)]);
  host('a').files.set('/etc/rancher/k3s/agent-token', 'mine\n');
  change((spec) => Object.assign(spec, { config: { 'agent-token-file': '/etc/rancher/k3s/agent-token' } }));
  expect([(await apply()).errors, tokens()]).toEqual([[], Array(2).fill('K10::node:mine\n')]);
});
