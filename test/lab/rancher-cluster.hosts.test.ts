// The stand-ins of k3s and RKE2 with a real API server and scheduler behind them, on one node.
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { startLoneNode } from './lone-node.ts';

const PATIENCE = { timeout: 60_000, interval: 500 };

test("RKE2's second Cilium operator stays pending on one node, until a HelmChartConfig asks for one", async (context) => {
  const node = await startLoneNode(context, { controlPlane: true });
  await node.write('/etc/rancher/rke2/config.yaml', 'cni: cilium\n');
  await node.run('curl -sfL https://get.rke2.io | sh - && systemctl start rke2-server');
  const kubectl = '/var/lib/rancher/rke2/bin/kubectl --kubeconfig /etc/rancher/rke2/rke2.yaml --namespace kube-system';
  const listOperators = async () =>
    (await node.run(`${kubectl} get pods -l k8s-app=cilium-operator -o jsonpath='{.items[*].status.phase}'`))
      .split(' ')
      .sort();
  await expect.poll(listOperators, PATIENCE).toEqual(['Pending', 'Running']);

  const config = {
    apiVersion: 'helm.cattle.io/v1',
    kind: 'HelmChartConfig',
    metadata: { name: 'rke2-cilium', namespace: 'kube-system' },
    spec: { valuesContent: 'operator: { replicas: 1 }' },
  };
  await node.write('/var/lib/rancher/rke2/server/manifests/mine.yaml', stringify(config));
  await expect.poll(listOperators, PATIENCE).toEqual(['Running']);
  expect(await node.readUnknownCalls()).toEqual([]);
});

test('k3s lets a node in by its role, its token and its settings', async (context) => {
  const node = await startLoneNode(context, { controlPlane: true });
  await node.run('curl -sfL https://get.k3s.io | sh -s - --token one --agent-token two');
  const [long, agents] = (await node.run('cd /var/lib/rancher/k3s/server; cat token agent-token')).split('\n');
  const join = async (words: string) =>
    (await node.attempt(`k3s ${words} --server https://192.0.2.11:6443 --data-dir /srv/k3s --node-name second`)).stderr;

  // On the first node's own machine, one that has got in ends at the kubelet's port.
  for (const token of ['two', agents, long]) expect(await join(`agent --token ${token}`)).toContain(':10250');
  for (const words of ['agent --token one', 'agent --token three', `server --token ${agents}`])
    expect(await join(words)).toContain('not authorized');
  expect(await join(`agent --token K10${'0'.repeat(64)}::node:two`)).toContain('CA hash does not match');
  const server = `server --token ${long} --agent-token two`;
  expect(await join(`${server} --cluster-cidr 10.50.0.0/16`)).toContain('mismatch between servers: cluster-cidr');
  expect(await join(server)).toContain('etcd disabled');
});
