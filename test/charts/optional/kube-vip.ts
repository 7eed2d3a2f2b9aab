import { expect } from 'vitest';
import type { StandIn } from '../cluster.ts';
import { API_SERVER } from '../server.ts';
import { type Entry, isRunning } from './entry.ts';

const ADDRESS = '192.0.2.100';

/** The API server answers at the address only once kube-vip has a pod. */
function makeHolder(): StandIn {
  let isHeld = false;
  return async (server, pods) => {
    if (isHeld || !isRunning(pods, 'kube-vip')) return;
    await server.relay({ host: ADDRESS, port: 6443 }, API_SERVER);
    isHeld = true;
  };
}

export default {
  // On kubeadm it is a static pod, which never passes through the API server.
  distros: ['k3s'],
  settings: { api: { vip: ADDRESS } },
  previous: 'v1.2.2',
  makeStandIns: () => [makeHolder()],
  simulateHost(host) {
    host.when(/find-address-holder/, { stdout: 'nobody' });
    host.when(/^ip -brief/, {});
  },
  async check({ api }) {
    const mayUpdate = async (group: string, resource: string) => {
      const resourceAttributes = { namespace: 'kube-system', verb: 'update', group, resource };
      const spec = { user: 'system:serviceaccount:kube-system:kube-vip', resourceAttributes };
      return (await api.send('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status.allowed;
    };
    expect([await mayUpdate('coordination.k8s.io', 'leases'), await mayUpdate('', 'secrets')]).toEqual([true, false]);
  },
} satisfies Entry;
