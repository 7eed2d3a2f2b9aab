import { HOST_POD, workload } from '../lab/kubelet.ts';
import type { Api } from './api.ts';

const INSTALLATION = '/apis/operator.tigera.io/v1/installations/default';
const NAMESPACE = 'calico-system';

/**
 * Stands in for Calico's operator, once it has a running pod. Like tigera/operator it makes a privileged namespace
 * with the DaemonSet calico-node (pkg/render/namespaces.go and node.go), and writes its defaults into the pools of the
 * Installation (pkg/controller/ippool/pool_controller.go). It does not touch the CRDs.
 */
export class CalicoOperator {
  private isInstalled = false;

  async sync(api: Api, pods: readonly object[]) {
    const isRunning = pods.some(
      ({ metadata, status }) => metadata.labels?.name === 'tigera-operator' && status.phase === 'Running',
    );
    if (!isRunning && !this.isInstalled) return;
    const installation = await api.get(INSTALLATION);
    if (installation === undefined) {
      // The garbage collector would do this, but it takes up to 30 seconds to learn of a new kind of owner.
      if (this.isInstalled) await api.send('DELETE', `/api/v1/namespaces/${NAMESPACE}`);
      this.isInstalled = false;
      return;
    }
    const pools = installation.spec.calicoNetwork?.ipPools ?? [];
    if (pools.some(({ blockSize }) => blockSize === undefined)) {
      const ipPools = pools.map((pool) => ({ blockSize: 26, nodeSelector: 'all()', ...pool }));
      const { resourceVersion } = installation.metadata;
      const patch = { metadata: { resourceVersion }, spec: { calicoNetwork: { ipPools } } };
      await api.send('PATCH', `${INSTALLATION}?fieldManager=operator`, patch);
    }
    if (this.isInstalled) return;
    const labels = { 'pod-security.kubernetes.io/enforce': 'privileged' };
    await api.send('POST', '/api/v1/namespaces', { metadata: { name: NAMESPACE, labels } });
    const volumes = [{ name: 'config', hostPath: { path: '/etc/cni/net.d' } }];
    const pod = { ...HOST_POD, volumes, tolerations: [{ operator: 'Exists' }] };
    const node = workload('DaemonSet', NAMESPACE, 'calico-node', pod);
    await api.send('POST', `/apis/apps/v1/namespaces/${NAMESPACE}/daemonsets`, node);
    this.isInstalled = true;
  }
}
