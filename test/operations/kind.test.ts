import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Facts } from '../../src/model/facts.ts';
import { PRESETS } from '../../src/spec/presets.ts';
import { buildEngine, buildHostFacts, type Patch } from '../support/facts.ts';
import { edit, makeTempDir, read, writeFiles } from '../support/folders.ts';
import { parseYamlDocuments } from '../support/plans.ts';
import { applyOn } from '../support/run-apply.ts';
import { buildTestKubeconfig } from '../support/scripted-api.ts';
import { ScriptedHost } from '../support/scripted-host.ts';

const ENGINES = ['docker', 'podman'] as const;

function setUpOn(name: (typeof ENGINES)[number], spec = '') {
  const [host, folder] = [new ScriptedHost(), makeTempDir({ 'kubeusher.yaml': `distro: kind\n${spec}` })];
  const facts = (patch?: Patch<Facts>) =>
    buildHostFacts('debian-13', { engines: [buildEngine({ name })], clusters: null, ...patch });
  return {
    host,
    folder,
    apply: (patch?: Patch<Facts>) => applyOn(host, facts(patch), folder),
    destroy: (patch?: Patch<Facts>) => applyOn(host, facts(patch), folder, { command: 'destroy' }),
  };
}

describe.for(ENGINES)("kind's network on %s", (name) => {
  test('is removed with the cluster that created it', async () => {
    const { host, apply, destroy } = setUpOn(name);
    await apply();
    expect(host.state).toContain('network kind');
    expect((await destroy()).findings).toEqual([]);
    expect(host.state).not.toContain('network kind');
  });

  test('stays if it was there before', async () => {
    const { host, apply, destroy } = setUpOn(name);
    host.state.add('network kind');
    await apply();
    expect((await destroy()).findings).toEqual([]);
    expect(host.state).toContain('network kind');
  });

  test('stays, with a warning, if another cluster has started to use it', async () => {
    const { host, apply, destroy } = setUpOn(name);
    await apply();
    host.state.add('kind other');
    expect((await destroy()).findings).toMatchObject([
      { id: 'not-removed', fix: expect.stringContaining(`${name} network rm kind`) },
    ]);
    expect(host.state).toContain('network kind');
  });
});

describe.for(ENGINES)('a stopped kind cluster on %s', (name) => {
  const setUp = () => setUpOn(name);
  const listChanges = ({ changes }: ScriptedHost) => changes.filter((line) => !line.includes('proof'));

  test.for([
    ['exited', 'start'],
    ['paused', 'unpause'],
  ])('is started again when %s, and gets the connectivity test', async ([state, verb]) => {
    const { host, apply } = setUp();
    await apply();
    host.changes.length = 0;
    host.state.add(`containers ${state}`);
    const { errors, states } = await apply();
    expect([errors, states.proof, listChanges(host)]).toEqual([[], 'done', [`xargs ${name} ${verb}`]]);
  });

  test('is waited for until its controller manager works', async () => {
    const { host, apply } = setUp();
    await apply();
    host.state.add('containers exited');
    host.api.callsWithoutAccount = 10;
    expect(await apply()).toMatchObject({ errors: [], states: { proof: 'done' } });
  });

  test('is not reported as ready because of statuses from before it stopped', async () => {
    const { host, apply } = setUpOn(name, 'timeouts: { step: 1s }');
    await apply();
    host.state.add('containers exited');
    host.api.beforeCall = async () => {
      if (host.api.history.at(-1)?.includes('apply -f proof')) host.api.workloads = ['coredns'];
    };
    expect((await apply()).errors).toMatchObject([{ message: expect.stringContaining('kindnet') }]);
  });

  test("stays stopped if it is someone else's", async () => {
    const { host, apply } = setUp();
    host.state.add('kind kind').add('containers exited');
    expect([(await apply()).errors, host.changes]).toMatchObject([[{ id: 'cluster-already-present' }], []]);
  });

  test("gets nothing applied if it has replaced this folder's cluster", async () => {
    const { host, apply } = setUp();
    await apply();
    host.changes.length = 0;
    host.state.add('containers exited');
    host.api.kubeconfig = buildTestKubeconfig('a stranger');
    expect([(await apply()).errors, host.changes]).toMatchObject([[{ id: 'other-cluster' }], [`xargs ${name} start`]]);
  });
});

describe('the engine of a kind cluster', () => {
  const podman = buildEngine({ name: 'podman' });

  test('stays Podman when Docker has been installed since', async () => {
    const { host, apply, destroy } = setUpOn('podman');
    await apply();
    const both = { engines: [buildEngine(), podman] };
    expect([(await apply(both)).errors, (await destroy(both)).errors]).toEqual([[], []]);
    expect(host.changes).toContainEqual(expect.stringMatching(/PROVIDER=podman kind delete/));
  });

  test('is not replaced by another engine while it does not respond', async () => {
    const { apply } = setUpOn('docker');
    await apply();
    const { errors } = await apply({ engines: [buildEngine({ state: 'stopped' }), podman] });
    expect(errors).toMatchObject([{ id: 'engine-missing', message: expect.stringContaining('docker') }]);
  });

  test('can change after it has failed to create the cluster', async () => {
    const { host, apply } = setUpOn('podman');
    host.when(/kind create/, ({ env }) => env && { exitCode: 1 });
    await apply();
    expect((await apply({ engines: [buildEngine(), podman] })).errors).toEqual([]);
  });
});

describe('a kind create that does not finish', () => {
  test.for(['first', 'later'])(
    'is not mistaken for a cluster, and can be destroyed, on the %s attempt',
    async (which) => {
      const { host, apply, destroy } = setUpOn('docker');
      if (which === 'later') {
        await apply();
        host.state.delete('kind kind');
        host.api.kubeconfig = buildTestKubeconfig('second');
      }
      const stopFailing = host.when(/kind create/, () => host.state.add('kind kind') && { exitCode: null });
      await apply();
      stopFailing();
      expect((await apply()).errors).toMatchObject([{ id: 'half-created' }]);
      expect([(await destroy()).errors, (await apply()).errors]).toEqual([[], []]);
    },
  );

  test('does not block a cluster that is then created manually, if kind has cleaned up', async () => {
    const { host, apply } = setUpOn('docker');
    host.when(/kind create/, { exitCode: 1 });
    await apply();
    host.state.add('kind kind');
    host.api.join(undefined, undefined);
    expect((await apply()).errors).toEqual([]);
  });
});

describe("the facts of kind's host", () => {
  const unprepared = { modules: { br_netfilter: false }, sysctls: { 'kernel.panic': '0' } };
  // The kubelet in a node sets this on the host's kernel.
  const prepared = { modules: { br_netfilter: true }, sysctls: { 'kernel.panic': '10' } };

  test('do not count as changed by what apply and the kubelet have set', async () => {
    const { folder, apply } = setUpOn('podman', 'cni: bridge');
    await apply(unprepared);
    const stored = read(folder, 'facts/control-plane-1.json');
    const { findings, states } = await apply(prepared);
    expect(findings.map(({ id }) => id)).not.toContain('facts-changed');
    expect([read(folder, 'facts/control-plane-1.json'), states.br_netfilter]).toEqual([stored, 'skipped']);
  });

  test.for(['', 'network: { podCidr: [10.244.0.0/16, "fd00:10:244::/56"] }'])(
    "do not count as changed by an IPv6 address, such as that of kind's network, with the spec '%s'",
    async (spec) => {
      const { apply } = setUpOn('docker', spec);
      const withAddresses = (...addresses) => ({ network: { ipv6: { enabled: true, addresses, advertisedOn: [] } } });
      expect((await apply(withAddresses())).errors).toEqual([]);
      const bridge = { address: 'fc00:f853:ccd:e793::1', prefix: 64, device: 'br-00c342bedfc5', static: true };
      expect((await apply(withAddresses(bridge))).findings.map(({ id }) => id)).not.toContain('facts-changed');
    },
  );

  test('lead to host fixes that run before a stopped node starts', async () => {
    const { host, apply } = setUpOn('podman', 'cni: bridge');
    await apply(prepared);
    host.changes.length = 0;
    host.state.add('containers exited');
    await apply(unprepared);
    const order = host.changes.filter((line) => /modprobe|xargs/.test(line));
    expect(order).toEqual(['sudo modprobe br_netfilter', 'xargs podman start']);
  });

  test('lead to a new step for a module that a reboot has unloaded', async () => {
    const { apply } = setUpOn('podman', 'cni: bridge');
    expect((await apply(prepared)).states.br_netfilter).toBeUndefined();
    expect((await apply(unprepared)).states.br_netfilter).toBe('done');
  });
});

test("a failure's fix names the folder's own node and engine", async () => {
  const { host, apply } = setUpOn('podman', 'name: shop');
  host.when(/kind create/, { exitCode: 1, stderr: 'failed to find plugin "bridge" in path [/opt/cni/bin]' });
  expect((await apply()).errors[0].fix).toContain('$ podman exec -i shop-control-plane mkdir');
});

describe('the preset kind-laptop', () => {
  const { text } = PRESETS.find(({ id }) => id === 'kind-laptop');

  function setUp() {
    const [host, folder] = [new ScriptedHost(), makeTempDir({ 'kubeusher.yaml': text })];
    const page = { text: undefined };
    host.api.workloads.push('hello');
    host.when(/^docker ps .*io\.kubeusher\.registry/, () => ({
      stdout: host.state.has('registry') ? 'laptop-registry' : '',
    }));
    host.when(/^docker (create|start) .*laptop-registry/, () => host.state.add('registry') && {});
    host.when(/io\.kubeusher\.registry=laptop$/, ({ argv }) =>
      argv[0] === 'sh' ? host.state.delete('registry') && {} : undefined,
    );
    host.when(/^test -d \.\/src$|rmdir .* \.\/src$/, {});
    host.when(/curl --fail/, () => ({
      stdout: page.text ?? parseYamlDocuments(read(folder, 'manifests/40-hello.yaml'))[0].data['index.html'],
    }));
    const listening = [{ port: 80, protocol: 'tcp' as const, address: '0.0.0.0' }];
    const facts = buildHostFacts('debian-13', { clusters: null, network: { listening } });
    return { host, folder, page, run: (options = {}) => applyOn(host, facts, folder, options) };
  }

  test('ends at a URL on a free port, with the push command, and destroy removes the registry', async () => {
    const { host, run } = setUp();
    const { errors, printed } = await run();
    expect(errors).toEqual([]);
    expect(printed).toMatch(/docker push localhost:5001\/app/);
    expect(printed).toContain('http://localhost:8080');
    expect((await run({ command: 'destroy' })).printed).toContain('The images in its registry');
    expect(host.state).not.toContain('registry');
  });

  test('fails if the URL does not show the page', async () => {
    const { folder, page, run } = setUp();
    page.text = '404 page not found';
    writeFiles(folder, { 'kubeusher.yaml': `${text}timeouts: { step: 1s }\n` });
    expect((await run()).states['hello-page']).toBe('failed');
  });

  test('the registry is still removed after the cluster was created again without it', async () => {
    const { host, folder, run } = setUp();
    await run();
    edit(join(folder, 'kubeusher.yaml'), (spec) => spec.replace(/ +registry: .*\n/, ''));
    const prompter = { confirm: async () => true };
    expect((await run({ yes: false, prompter })).errors).toEqual([]);
    await run({ command: 'destroy' });
    expect(host.state).not.toContain('registry');
  });
});
