import { CAPACITY } from '../lab/kubelet.ts';
import type { Api } from './api.ts';

const NOT_READY = { key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' };

export interface NodeSetup {
  name: string;
  minor: number;
  isTainted: boolean;
  /** Whether it has a pod network from the start. */
  isReady: boolean;
}

/** kubeadm sets the role `master` up to 1.24, and `control-plane` from 1.24. */
function listControlPlaneRoles(minor: number) {
  const roles = [...(minor <= 24 ? ['master'] : []), ...(minor >= 24 ? ['control-plane'] : [])];
  return roles.map((role) => `node-role.kubernetes.io/${role}`);
}

/** A CNI's pod is recognised by its mount of the folder in which the runtime looks for CNI configs. */
function writesCniConfig({ spec }) {
  return spec.volumes?.some(({ hostPath }) => hostPath?.path.endsWith('/cni/net.d'));
}

/**
 * Stands in for the kubelet of a cluster's only node, and for the controller that taints a node while it is not ready.
 * It runs no container. A pod that the scheduler has given it is reported as ready, or as done if it is a Job's.
 */
export class Kubelet {
  isReady: boolean;
  private started = 0;

  constructor(
    private readonly api: Api,
    private readonly node: NodeSetup,
  ) {
    this.isReady = node.isReady;
  }

  async register() {
    const { name, minor } = this.node;
    const labels = {
      'kubernetes.io/hostname': name,
      'kubernetes.io/os': 'linux',
      'kubernetes.io/arch': 'amd64',
      ...Object.fromEntries(listControlPlaneRoles(minor).map((role) => [role, ''])),
    };
    await this.api.send('POST', '/api/v1/nodes', { metadata: { name, labels }, spec: { podCIDR: '10.244.0.0/24' } });
    await this.report();
  }

  private async report() {
    const { name, minor, isTainted } = this.node;
    const roles = isTainted ? listControlPlaneRoles(minor) : [];
    const taints = [...roles.map((key) => ({ key, effect: 'NoSchedule' })), ...(this.isReady ? [] : [NOT_READY])];
    const conditions = [{ type: 'Ready', status: this.isReady ? 'True' : 'False' }];
    const status = { capacity: CAPACITY, allocatable: CAPACITY, conditions };
    await this.api.send('PATCH', `/api/v1/nodes/${name}/status`, { status });
    await this.api.send('PATCH', `/api/v1/nodes/${name}`, { spec: { taints } });
  }

  /** Makes one pass over the cluster's pods. */
  async sync(pods: readonly object[]) {
    for (const pod of pods.filter(({ spec }) => spec.nodeName === this.node.name)) {
      const { metadata, spec, status } = pod;
      const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
      if (metadata.deletionTimestamp) await this.api.send('DELETE', `${path}?gracePeriodSeconds=0`);
      else if (status.phase === 'Pending' && (this.isReady || spec.hostNetwork)) {
        const isJob = metadata.ownerReferences?.[0].kind === 'Job';
        const ready = {
          type: 'Ready',
          status: isJob ? 'False' : 'True',
          lastTransitionTime: metadata.creationTimestamp,
        };
        await this.api.send('PATCH', `${path}/status`, {
          status: {
            phase: isJob ? 'Succeeded' : 'Running',
            podIP: `10.244.0.${(this.started++ % 250) + 2}`,
            conditions: [...(status.conditions ?? []), ready],
          },
        });
        if (!this.isReady && writesCniConfig(pod)) {
          this.isReady = true;
          await this.report();
        }
      }
    }
  }
}
