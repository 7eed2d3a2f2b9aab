import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { shellLine } from '../../src/model/command.ts';
import { edit, read } from '../support/folders.ts';
import { startLoneCluster } from './lone-cluster.ts';

const KUBECTL = '/var/lib/rancher/rke2/bin/kubectl --kubeconfig /etc/rancher/rke2/rke2.yaml --namespace kube-system';
const MANIFESTS = '/var/lib/rancher/rke2/server/manifests';

test('a HelmChartConfig follows the spec until the user has their own', { timeout: 600_000 }, async (context) => {
  const nodes = { controlPlane: true, devices: { eth0: '10.0.2.15', eth1: '192.0.2.11' } };
  const spec = { distro: 'rke2', kubernetes: '1.34' } as const;
  const lab = await startLoneCluster(context, { ...nodes, node: { address: '192.0.2.11' } }, spec);
  const { node, folder, workstation } = lab;
  // These calls go to the node's real API server.
  workstation.when(/^kubectl .*(helmchartconfigs|helm\/rke2-)/, async ({ argv }) => {
    const words = argv.slice(3);
    const file = words.find((word) => word.startsWith('helm/'));
    const line = `${KUBECTL} ${shellLine(words.map((word) => (word === file ? '-' : word)))}`;
    const { exitCode, stdout, stderr } = await node.attempt(line, file && read(folder, file));
    return { exitCode, stdout, stderr };
  });
  const apply = async () => (await lab.apply()).findings.filter(({ id }) => id === 'chart-config-kept');
  const readValues = () => node.run(`${KUBECTL} get helmchartconfig rke2-canal -o 'jsonpath={.spec.valuesContent}'`);
  const addWorker = (address: string) =>
    edit(join(folder, 'kubeusher.yaml'), (text) => {
      const now = parse(text);
      return stringify({ ...now, nodes: [...now.nodes, { name: `w${now.nodes.length}`, role: 'worker', address }] });
    });

  expect(await apply()).toEqual([]);
  expect(await readValues()).toContain('--iface=192.0.2.11');
  // Left there, the file would be applied over the user's changes at every start.
  expect((await node.attempt(`grep -rl HelmChartConfig ${MANIFESTS}`)).stdout).toBe('');

  addWorker('192.0.2.12');
  expect(await apply()).toEqual([]);
  expect(await readValues()).toContain('--iface=192.0.2.12');

  const own = 'flannel: { iface: eth1 }';
  const patch = JSON.stringify({ spec: { valuesContent: own } });
  await node.run(`${KUBECTL} patch helmchartconfig rke2-canal --type merge --patch '${patch}'`);
  addWorker('192.0.2.13');
  expect(await apply()).toMatchObject([{ severity: 'warning', fix: expect.stringContaining('helm/rke2-canal.yaml') }]);
  expect(await readValues()).toBe(own);
});
