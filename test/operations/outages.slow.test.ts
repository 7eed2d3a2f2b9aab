import { describe, expect, test } from 'vitest';
import { RECORD_FILE } from '../../src/engine/state/node-record.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import type { Spec } from '../../src/model/spec.ts';
import { buildHostFacts } from '../support/facts.ts';
import { read } from '../support/folders.ts';
import { applyOn } from '../support/run-apply.ts';
import {
  buildNodeSpecs,
  buildRaspberryPiFacts,
  listOutages,
  requireReboot,
  type ScriptedCluster,
  startCluster,
} from '../support/running-cluster.ts';
import { createScriptedCluster } from '../support/scripted-cluster.ts';

const K3S: Spec = {
  distro: 'k3s',
  kubernetes: '1.34',
  api: { endpoint: '192.0.2.100' },
  nodes: buildNodeSpecs('a', 'b', 'c', 'w1'),
  timeouts: { step: '2s' },
};
const PAIR: Spec = { ...K3S, nodes: buildNodeSpecs('a', 'w1') };
const RKE: Spec = { ...K3S, distro: 'rke', kubernetes: '1.30' };

const startRaspberryPis = (spec: Spec) =>
  startCluster(spec, buildRaspberryPiFacts(spec.distro === 'rke' ? 'fedora' : 'debian-13'));
const listCordons = ({ api }: ScriptedCluster) => [...api.state].filter((entry) => entry.startsWith('cordoned'));
const upgrade = (lab: ScriptedCluster, kubernetes = '1.35') =>
  lab.change((spec) => Object.assign(spec, { kubernetes }));
const listSnapshots = ({ hosts }: ScriptedCluster) =>
  hosts.flatMap(({ state }) => [...state].filter((entry) => /^snapshot/.test(entry)));

describe.for([K3S, RKE])('a reboot in a running $distro cluster', (spec) => {
  test('comes after a drain, one node at a time, also from a fresh clone', async () => {
    const lab = await startRaspberryPis(spec);
    requireReboot(lab, 'a', 'b', 'w1');
    expect((await lab.clone().apply()).errors).toEqual([]);
    expect(listOutages(lab).filter((outage) => outage !== 'rke up')).toEqual(
      ['a', 'b', 'w1'].flatMap((name) => [`drain ${name}`, `reboot ${name}`, `uncordon ${name}`]),
    );
  });

  test('does not count as finished because of a Ready status from before it, in this run or the next', async () => {
    const lab = await startRaspberryPis(spec);
    requireReboot(lab, 'a', 'w1');
    lab.api.silentNodes.add('a');
    for (const _ of ['first', 'again']) {
      expect((await lab.apply()).errors[0]?.message).toContain('a has not reported since it booted');
      expect(listOutages(lab)).toEqual(['drain a', 'reboot a']);
    }
    lab.api.bootIds.set('a', `boot-${lab.host('a').boots}`);
    expect((await lab.apply()).errors).toEqual([]);
    expect(listOutages(lab).slice(2)).toEqual(['uncordon a', 'drain w1', 'reboot w1', 'uncordon w1']);
  });

  test('waits while another node is down, unless that is the one to reboot', async () => {
    const lab = await startRaspberryPis(spec);
    lab.api.notReadyNodes.add('c');
    requireReboot(lab, 'w1');
    expect([(await lab.apply()).errors[0]?.message, listOutages(lab)]).toEqual([
      expect.stringContaining('c is not Ready'),
      [],
    ]);
    lab.host('c').when(/systemctl reboot/, () => void lab.api.notReadyNodes.clear());
    requireReboot(lab, 'c');
    expect([(await lab.apply()).errors, listOutages(lab).slice(0, 2)]).toEqual([[], ['drain c', 'reboot c']]);
  });

  test("leaves the user's cordon", async () => {
    const lab = await startRaspberryPis(spec);
    lab.api.state.add('cordoned w1');
    requireReboot(lab, 'a', 'w1');
    expect([(await lab.apply()).errors, listCordons(lab)]).toEqual([[], ['cordoned w1']]);
    expect(listOutages(lab)).toContain('drain w1');
  });
});

test('a failed drain uncordons the node, and nothing reboots', async () => {
  const lab = await startRaspberryPis(PAIR);
  requireReboot(lab, 'w1');
  lab.workstation.when(/ drain /, () => {
    lab.api.state.add('cordoned w1');
    return { exitCode: 1, stderr: 'error: cannot delete Pods that declare no controller' };
  });
  expect((await lab.apply()).errors.at(-1)?.message).toContain('no controller');
  expect([listOutages(lab), listCordons(lab)]).toEqual([['uncordon w1'], []]);
});

test('the only node is rebooted without a drain, and must report Ready afterwards', async () => {
  const lab = await startRaspberryPis({ ...K3S, nodes: buildNodeSpecs('a') });
  requireReboot(lab, 'a');
  lab.api.silentNodes.add('a');
  expect([(await lab.apply()).errors[0]?.message, listOutages(lab)]).toEqual([
    expect.stringContaining('has not reported'),
    ['reboot a'],
  ]);
});

test('a node on the workstation is drained before the user is told to reboot it', async () => {
  const lab = createScriptedCluster({
    ...PAIR,
    nodes: [{ name: 'a', role: 'control-plane', host: 'local' }, ...buildNodeSpecs('w1')],
  });
  const [machine, [os, patch]] = [lab.host('a'), buildRaspberryPiFacts('debian-13')()];
  const facts = buildHostFacts(os, { ...patch, network: { address: '192.0.2.10', addresses: ['192.0.2.10'] } });
  const apply = () => applyOn(machine, facts, lab.folder, { remotes: lab.remotes });
  machine.state.add('memory cgroup');
  expect((await apply()).errors).toEqual([]);
  requireReboot(lab, 'a');
  expect([(await apply()).errors, listCordons(lab)]).toMatchObject([[{ id: 'reboot-needed' }], ['cordoned a']]);
  machine.boot();
  machine.state.add('memory cgroup');
  expect([(await apply()).errors, listCordons(lab)]).toEqual([[], []]);
});

describe('an upgrade', () => {
  test.for([K3S, { ...K3S, nodes: buildNodeSpecs('a') }])("leaves the user's cordon: %#", async (spec) => {
    const lab = await startCluster(spec);
    lab.api.state.add('cordoned a');
    upgrade(lab);
    // The upgrade needs no root on the workstation.
    expect([(await lab.apply({ isRootGranted: false })).errors, listCordons(lab)]).toEqual([[], ['cordoned a']]);
    // With two nodes, the connectivity test could not run without this toleration.
    expect(read(lab.folder, 'proof.yaml')).toContain('node.kubernetes.io/unschedulable');
  });

  test("of RKE leaves the user's cordon, and so does any other rke up", async () => {
    const lab = await startRaspberryPis(RKE);
    lab.api.state.add('cordoned w1');
    lab.change((spec) => Object.assign(spec, { config: { ...spec.config, addon_job_timeout: 90 } }));
    expect([(await lab.apply()).errors, listCordons(lab)]).toEqual([[], ['cordoned w1']]);
    upgrade(lab, '1.31');
    lab.api.createdNodes.version = /v1\.31\.\d+/.exec((await lab.apply({ dryRun: true })).printed)?.[0];
    expect([(await lab.clone().apply()).errors, listCordons(lab)]).toEqual([[], ['cordoned w1']]);
    expect(listOutages(lab).filter((outage) => outage === 'rke up')).toHaveLength(2);
  });

  test('still saves a snapshot if a node was upgraded manually', async () => {
    const lab = await startCluster(PAIR);
    upgrade(lab);
    const release = /v1\.35\.\d+\+k3s\d/.exec((await lab.apply({ dryRun: true })).printed)?.[0];
    const { state } = lab.host('w1');
    for (const entry of state) if (entry.startsWith('version ')) state.delete(entry);
    state.add(`version ${release}`);
    expect([(await lab.apply()).errors, listOutages(lab).slice(0, 2)]).toEqual([[], ['snapshot', 'drain a']]);
  });

  test.for([
    ['before', /install-k3s/, ['snapshot', 'restart a', 'uncordon a']],
    ['after', /^systemctl restart/, ['restart a', 'snapshot', 'uncordon a']],
  ] as const)(
    'that stopped %s the install, with no snapshot recorded, saves a second one',
    async ([, failing, outages]) => {
      const lab = await startCluster(PAIR);
      const stopFailing = lab.host('a').when(failing, { exitCode: 1 });
      upgrade(lab);
      await lab.apply();
      stopFailing();
      const { snapshotFor, wasCordoned, ...record } = JSON.parse(lab.host('a').files.get(RECORD_FILE) ?? '');
      lab.host('a').files.set(RECORD_FILE, JSON.stringify(record));
      lab.api.history.length = 0;
      expect([(await lab.apply()).errors, listOutages(lab).slice(0, 3)]).toEqual([[], outages]);
      expect(listSnapshots(lab)).toHaveLength(2);
    },
  );
});

describe.for<[string, (lab: ScriptedCluster) => unknown]>([
  ['reboots', (lab) => requireReboot(lab, 'a', 'w1')],
  ['an upgrade', upgrade],
])('%s while the user has cordoned a node', ([, change]) => {
  /** Kubelets report a reboot only after two queries, and `faults` lists the nodes that went down too early. */
  async function prepare() {
    const lab = await startRaspberryPis({ ...PAIR, timeouts: { step: '1m' } });
    const faults: string[] = [];
    const queryCounts = new Map<string, number>();
    const isBack = (name: string) => lab.api.bootIds.get(name) === `boot-${lab.host(name).boots}`;
    for (const [name, other] of [
      ['a', 'w1'],
      ['w1', 'a'],
    ]) {
      lab.api.silentNodes.add(name);
      lab.host(name).when(/systemctl reboot/, () => {
        if (!lab.api.state.has(`cordoned ${name}`) || !isBack(other)) faults.push(name);
        return undefined;
      });
      lab.workstation.when(/get nodes/, () => {
        if (!isBack(name) && (queryCounts.set(name, (queryCounts.get(name) ?? 0) + 1).get(name) ?? 0) > 2)
          lab.api.bootIds.set(name, `boot-${lab.host(name).boots}`);
        return undefined;
      });
    }
    lab.api.state.add('cordoned w1');
    change(lab);
    return { ...lab, faults };
  }

  test("can be interrupted at any call, and only the user's cordon remains at the end", {
    timeout: 600_000,
  }, async () => {
    const clean = await prepare();
    let calls = 0;
    clean.api.beforeCall = async () => void calls++;
    expect([(await clean.apply({ wait: false })).errors, clean.faults, listCordons(clean)]).toEqual([
      [],
      [],
      ['cordoned w1'],
    ]);
    for (let interruptAt = 1; interruptAt <= calls; interruptAt++) {
      const [lab, controller] = [await prepare(), new AbortController()];
      let count = 0;
      // No further call reaches a host, as if the process had been killed.
      lab.api.beforeCall = async () => {
        if (++count !== interruptAt) return;
        for (const host of lab.hosts) host.isGone = true;
        controller.abort();
      };
      await lab
        .apply({ wait: false, signal: controller.signal })
        .catch((error) => expect(error).toBeInstanceOf(InterruptedError));
      for (const host of lab.hosts) host.isGone = false;
      Object.assign(lab.api, { lockAge: 100, beforeCall: async () => {} });
      const { errors } = await lab.apply({ wait: false });
      expect([interruptAt, errors, lab.faults, listCordons(lab), listSnapshots(lab)]).toEqual([
        interruptAt,
        [],
        [],
        ['cordoned w1'],
        listSnapshots(clean),
      ]);
    }
  });
});
