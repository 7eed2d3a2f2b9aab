import { listControlPlanes } from '../../model/cluster.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

export const controlPlaneNotRedundant: Pitfall = {
  id: 'control-plane-not-redundant',
  title: 'Several control planes are not redundant, because their number is even or they have no stable address',
  providers: ['machines', 'containers'],
  predict(cluster, distro): Prediction[] {
    const count = listControlPlanes(cluster).length;
    if (count < 2) return [];
    const predictions: Prediction[] = [];
    if (count % 2 === 0) {
      const message = `etcd needs a majority, so ${count} control planes survive no more failures than ${count - 1}.`;
      predictions.push({ kind: 'risk', message, fix: `Use ${count - 1} or ${count + 1} control planes.` });
    }
    if (distro.provider === 'machines' && cluster.api.endpoint === undefined) {
      const message = `With no stable address for the API, clients and new nodes depend on ${cluster.nodes[0].name}.`;
      predictions.push({
        kind: 'risk',
        message,
        fix: `Set api.endpoint to a name or address that leads to all control planes${distro.addons.getContext(cluster).controlPlanes ? ', or api.vip to a free address in their network' : ''}.`,
      });
    }
    return predictions;
  },
};
