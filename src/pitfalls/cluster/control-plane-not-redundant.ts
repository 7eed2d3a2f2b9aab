import { controlPlanes } from '../../model/cluster.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

export const controlPlaneNotRedundant: Pitfall = {
  id: 'control-plane-not-redundant',
  title: 'Several control planes still fail together: an even number, or no stable address',
  providers: ['machines', 'containers'],
  predict(cluster, distro): Forecast[] {
    const count = controlPlanes(cluster).length;
    if (count < 2) return [];
    const forecasts: Forecast[] = [];
    if (count % 2 === 0) {
      const message = `etcd needs a majority, so ${count} control planes survive no more failures than ${count - 1}.`;
      forecasts.push({ outlook: 'risk', message, fix: `Use ${count - 1} or ${count + 1}.` });
    }
    if (distro.provider === 'machines' && cluster.api.endpoint === undefined) {
      const message = `With no stable address for the API, clients and new nodes depend on ${cluster.nodes[0].name}.`;
      forecasts.push({
        outlook: 'risk',
        message,
        fix: 'Set api.endpoint to a name or address that leads to all control planes.',
      });
    }
    return forecasts;
  },
};
