import { setTimeout as sleep } from 'node:timers/promises';
import type { ControlPlane } from './control-plane.ts';

const READY = [{ type: 'Ready', status: 'True' }];
export const CAPACITY = { cpu: '2', memory: '4Gi', 'ephemeral-storage': '20Gi', pods: '110' };

export async function addNode(
  lab: ControlPlane,
  name: string,
  { isReady = true, podCIDR = undefined as string | undefined } = {},
) {
  const metadata = { name, labels: { 'kubernetes.io/os': 'linux' } };
  await lab.create({
    apiVersion: 'v1',
    kind: 'Node',
    metadata,
    spec: { podCIDR },
    status: { conditions: isReady ? READY : [], capacity: CAPACITY },
  });
  await lab.kubectl(['patch', 'node', name, '--patch', '{"spec":{"taints":null}}']);
}

/** Sets a node's Ready condition, as its kubelet would. */
export async function reportNodeReady(lab: ControlPlane, name: string, condition: object) {
  const patch = JSON.stringify({ status: { conditions: [{ type: 'Ready', ...condition }] } });
  await lab.kubectl(['patch', 'node', name, '--subresource=status', '--patch', patch]);
}

/** Reports every admitted pod as ready, as a kubelet would, for as long as the work takes. */
export async function withKubelet<T>(lab: ControlPlane, work: () => Promise<T>) {
  let isWorking = true;
  const reporting = (async () => {
    while (isWorking) {
      for (const pod of await lab.list('pods', '--all-namespaces', '--field-selector', 'status.phase=Pending')) {
        const path = `/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}/status`;
        await lab.attempt(['replace', '--raw', path, '-f', '-'], {
          ...pod,
          status: { ...pod.status, phase: 'Running', conditions: READY },
        });
      }
      await sleep(500);
    }
  })();
  try {
    return await work();
  } finally {
    isWorking = false;
    await reporting;
  }
}

export const HOST_POD = {
  hostNetwork: true,
  containers: [{ name: 'main', image: 'example.invalid/system', securityContext: { privileged: true } }],
};

export function workload(kind: 'Deployment' | 'DaemonSet', namespace: string, name: string, spec: object = HOST_POD) {
  const labels = { app: name };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, namespace },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

/** Creates a mirror pod, as that node's kubelet does for a static pod. */
export async function createMirrorPod(lab: ControlPlane, node: string) {
  const [{ metadata: owner }] = await lab.list('nodes', '--field-selector', `metadata.name=${node}`);
  const metadata = {
    name: `kube-apiserver-${node}`,
    namespace: 'kube-system',
    annotations: { 'kubernetes.io/config.mirror': 'hash' },
    ownerReferences: [{ apiVersion: 'v1', kind: 'Node', name: node, uid: owner.uid, controller: true }],
  };
  const asNode = ['--as', `system:node:${node}`, '--as-group', 'system:nodes', '--as-group', 'system:authenticated'];
  return lab.attempt([...asNode, 'create', '-f', '-'], {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata,
    spec: { ...HOST_POD, nodeName: node },
  });
}
