import { expect } from 'vitest';
import { parse } from 'yaml';
import { HOST_POD, workload } from '../../lab/kubelet.ts';
import type { Api } from '../api.ts';
import type { StandIn } from '../cluster.ts';
import { type Entry, isRunning } from './entry.ts';
import { CLASSES, listDefaultClasses } from './storage.ts';

const NAMESPACE = 'longhorn-system';
const [CORE, APPS, OWN] = ['/api/v1', '/apis/apps/v1', '/apis/longhorn.io/v1beta2'].map(
  (group) => `${group}/namespaces/${NAMESPACE}`,
);
const LEASES = `/apis/coordination.k8s.io/v1/namespaces/${NAMESPACE}/leases`;
const FLAG = 'deleting-confirmation-flag';

/** What longhorn-manager creates when it starts, from its app/daemon.go, app/driver.go and its ConfigMap controller. */
async function start(api: Api) {
  const { data } = await api.get(`${CORE}/configmaps/longhorn-storageclass`);
  await api.send('POST', CLASSES, parse(data['storageclass.yaml']));
  const setting = { apiVersion: 'longhorn.io/v1beta2', kind: 'Setting', metadata: { name: FLAG }, value: 'false' };
  await api.send('POST', `${OWN}/settings`, setting);
  await api.send('POST', `${CORE}/secrets`, { metadata: { name: 'longhorn-webhook-ca' } });
  await api.send('POST', LEASES, { metadata: { name: 'longhorn-webhook-cert-rotation' } });
  const pod = { ...HOST_POD, tolerations: [{ operator: 'Exists' }] };
  await api.send('POST', `${APPS}/daemonsets`, workload('DaemonSet', NAMESPACE, 'longhorn-csi-plugin', pod));
}

/** What the chart's delete hook does, from longhorn-manager's controller/uninstall_controller.go. */
async function uninstall(api: Api) {
  if ((await api.get(`${OWN}/settings/${FLAG}`))?.value !== 'true')
    throw new Error(`The delete hook fails: ${FLAG} is not set.`);
  const paths = [
    `${OWN}/settings/${FLAG}`,
    ...['longhorn-manager', 'longhorn-csi-plugin'].map((name) => `${APPS}/daemonsets/${name}`),
    `${APPS}/deployments/longhorn-driver-deployer`,
    `${CLASSES}/longhorn`,
    `${CORE}/secrets/longhorn-webhook-ca`,
  ];
  for (const path of paths) await api.send('DELETE', path);
}

function makeManager(): StandIn {
  let state: 'new' | 'started' | 'removed' = 'new';
  return async ({ api }, pods) => {
    // The manager waits until its CRDs are served.
    if (state === 'new' && isRunning(pods, 'longhorn-manager') && (await api.get(`${OWN}/settings`))) {
      await start(api);
      state = 'started';
    } else if (state === 'started' && pods.some(({ metadata }) => metadata.name.startsWith('longhorn-uninstall'))) {
      await uninstall(api);
      state = 'removed';
    }
  };
}

export default {
  distros: ['existing', 'kubeadm', 'k3s'],
  source: (version) => ({ tag: `v${version}`, paths: ['chart'] }),
  simulateHost: (host) => host.when(/^sh -c .*for program; /, {}),
  makeStandIns: () => [makeManager()],
  async check({ api }) {
    expect(await listDefaultClasses(api)).toEqual(['longhorn']);
    // The cluster has one node.
    expect((await api.get(`${CLASSES}/longhorn`)).parameters.numberOfReplicas).toBe('1');
  },
} satisfies Entry;
