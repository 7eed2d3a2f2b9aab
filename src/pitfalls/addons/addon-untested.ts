import { listChosenAddons } from '../../addons/chosen.ts';
import { minorName } from '../../model/cluster.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

export const addonUntested: Pitfall = {
  id: 'addon-untested',
  title: 'No release of the CNI or ingress is tested against this Kubernetes version yet',
  predict: (cluster) =>
    listChosenAddons(cluster).flatMap(({ label, releases, version }): Forecast[] => {
      const last = releases?.find((release) => release.version === version)?.to;
      if (last === undefined || cluster.release.minor <= last) return [];
      return [
        {
          outlook: 'risk',
          message: `${label} ${version} is tested only up to Kubernetes ${minorName(last)}.`,
          fix: `For a tested combination, choose Kubernetes ${minorName(last)}.`,
          avoid: `${label} is not tested with later versions`,
        },
      ];
    }),
};
