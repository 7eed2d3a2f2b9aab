// The stand-ins of k3s and RKE2 with a real API server and scheduler behind them, on one node.
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { startLoneNode } from './lone-node.ts';

const POLL_OPTIONS = { timeout: 60_000, interval: 500 };

test("RKE2's second Cilium operator stays pending on one node, until a HelmChartConfig asks for one", async (context) => {
  const node = await startLoneNode(context, { controlPlane: true });
  await node.write('/etc/rancher/rke2/config.yaml', 'cni: cilium\n');
  await node.run('curl -sfL https://get.rke2.io | sh - && systemctl start rke2-server');
  const kubectl = '/var/lib/rancher/rke2/bin/kubectl --kubeconfig /etc/rancher/rke2/rke2.yaml --namespace kube-system';
  const listOperators = async () =>
    (await node.run(`${kubectl} get pods -l k8s-app=cilium-operator -o jsonpath='{.items[*].status.phase}'`))
      .split(' ')
      .sort();
  await expect.poll(listOperators, POLL_OPTIONS).toEqual(['Pending', 'Running']);

  const config = {
    apiVersion: 'helm.cattle.io/v1',
    kind: 'HelmChartConfig',
    metadata: { name: 'rke2-cilium', namespace: 'kube-system' },
    spec: { valuesContent: 'operator: { replicas: 1 }' },
  };
  await node.write('/var/lib/rancher/rke2/server/manifests/mine.yaml', stringify(config));
  await expect.poll(listOperators, POLL_OPTIONS).toEqual(['Running']);
  expect(await node.readUnknownCalls()).toEqual([]);
});

test('k3s checks the role, the token and the settings of a joining node', async (context) => {
  const node = await startLoneNode(context, { controlPlane: true });
  await node.run('curl -sfL https://get.k3s.io | sh -s - --token one --agent-token two');
  const [serverToken, agentToken] = (await node.run('cd /var/lib/rancher/k3s/server; cat token agent-token')).split(
    '\n',
  );
  const join = async (args: string) =>
    (await node.attempt(`k3s ${args} --server https://192.0.2.11:6443 --data-dir /srv/k3s --node-name second`)).stderr;

  // These run on the first node's machine, so an agent that is accepted then fails on the kubelet's port.
  for (const token of ['two', agentToken, serverToken])
    expect(await join(`agent --token ${token}`)).toContain(':10250');
  for (const args of ['agent --token one', 'agent --token three', `server --token ${agentToken}`])
    expect(await join(args)).toContain('not authorized');
  expect(await join(`agent --token K10${'0'.repeat(64)}::node:two`)).toContain('CA hash does not match');
  const server = `server --token ${serverToken} --agent-token two`;
  expect(await join(`${server} --cluster-cidr 10.50.0.0/16`)).toContain('mismatch between servers: cluster-cidr');
  expect(await join(server)).toContain('etcd disabled');
});
