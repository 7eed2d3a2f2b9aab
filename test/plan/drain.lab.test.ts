// The hosts are simulated in memory, but kubectl's calls about Nodes go to a real API server.
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Spec } from '../../src/model/spec.ts';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { addNode } from '../lab/kubelet.ts';
import { buildNodeSpecs, buildRaspberryPiFacts, requireReboot, startCluster } from '../support/running-cluster.ts';

const NAMES = ['a', 'w1', 'w2'];
const SPEC: Spec = { distro: 'k3s', kubernetes: '1.34', nodes: buildNodeSpecs(...NAMES), timeouts: { step: '60s' } };
const READY = [{ type: 'Ready', status: 'True' }];

describe('a drain with the real kubectl and a real 1.34 API server', () => {
  const server = useComponent('the API server', () => startControlPlane(34));
  const patchStatus = (object: string, status: object) =>
    server().kubectl(['patch', object, '--subresource=status', '--type=merge', '--patch', JSON.stringify({ status })]);
  const listPodsOn = async (node: string) =>
    (await server().list('pods', '--field-selector', `spec.nodeName=${node}`)).map(({ metadata }) => metadata.name);
  const listCordoned = async () =>
    (await server().list('nodes')).filter(({ spec }) => spec.unschedulable).map(({ metadata }) => metadata.name);

  /** Each node has a ready pod of a controller that the controller manager does not know, and so leaves alone. */
  async function start() {
    const lab = await startCluster(SPEC, buildRaspberryPiFacts('debian-13'));
    const seen: string[] = [];
    onTestFinished(async () => void (await server().kubectl(['delete', 'pods,pdb,nodes', '--all'])));
    for (const name of NAMES) {
      const host = lab.host(name);
      const report = (nodeInfo: object) => patchStatus(`node/${name}`, { nodeInfo });
      await addNode(server(), name);
      await report({ bootID: `boot-${host.boots}`, kubeletVersion: lab.api.nodes.get(name) });
      const owner = { apiVersion: 'example.com/v1', kind: 'App', name: 'app', uid: 'app', controller: true };
      await server().create({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: `app-${name}`, labels: { on: name }, ownerReferences: [owner] },
        spec: { nodeName: name, terminationGracePeriodSeconds: 0, containers: [{ name: 'app', image: 'app' }] },
      });
      await patchStatus(`pod/app-${name}`, { phase: 'Running', conditions: READY });
      host.when(/systemctl (reboot|restart)/, async () => {
        seen.push(`${name} goes with pods [${await listPodsOn(name)}], cordoned [${await listCordoned()}]`);
        return undefined;
      });
    }
    // A kubelet's new status appears only after the old status has been read once more.
    const reported = new Map<string, string>();
    lab.workstation.when(/^kubectl .* (get nodes|drain|cordon|uncordon)/, async ({ argv }) => {
      const limit = argv.includes('drain') ? ['--timeout=10s'] : [];
      const { exitCode, stdout, stderr } = await server().attempt([...argv.slice(3), ...limit]);
      for (const name of NAMES) {
        const nodeInfo = { bootID: `boot-${lab.host(name).boots}`, kubeletVersion: lab.api.nodes.get(name) };
        if (reported.get(name) === JSON.stringify(nodeInfo)) continue;
        if (reported.has(name)) seen.push(`${name} reports after ${argv[3]}`);
        reported.set(name, JSON.stringify(nodeInfo));
        await patchStatus(`node/${name}`, { nodeInfo });
      }
      return { exitCode, stdout, stderr };
    });
    return { ...lab, seen };
  }

  test("empties each node before its reboot, awaits its new status, and leaves the user's cordon", async () => {
    const lab = await start();
    await server().kubectl(['cordon', 'w2']);
    requireReboot(lab, 'w1', 'w2');
    expect((await lab.apply()).errors).toEqual([]);
    expect(lab.seen).toEqual([
      'w1 goes with pods [], cordoned [w1,w2]',
      'w1 reports after get',
      'w2 goes with pods [], cordoned [w2]',
      'w2 reports after get',
    ]);
    expect([await listCordoned(), await listPodsOn('a')]).toEqual([['w2'], ['app-a']]);
  });

  test("leaves the user's cordon in an upgrade", async () => {
    const lab = await start();
    await server().kubectl(['cordon', 'w1']);
    lab.change((spec) => Object.assign(spec, { kubernetes: '1.35' }));
    expect([(await lab.apply()).errors, await listCordoned()]).toEqual([[], ['w1']]);
    expect(lab.seen).toContain('w2 goes with pods [], cordoned [w1,w2]');
  });

  test('stops at a disruption budget, with the pod running and the node uncordoned', async () => {
    const lab = await start();
    await server().kubectl(['create', 'pdb', 'app', '--selector', 'on=w1', '--min-available', '1']);
    requireReboot(lab, 'w1');
    expect((await lab.apply()).errors.at(-1)?.message).toMatch(/"Drain w1" failed/);
    expect([lab.seen, await listPodsOn('w1'), await listCordoned()]).toEqual([[], ['app-w1'], []]);
  });
});
