import { listChosenAddons } from '../../addons/chosen.ts';
import { formatMinor } from '../../model/cluster.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

export const addonUntested: Pitfall = {
  id: 'addon-untested',
  title: 'No release of an add-on is tested against this Kubernetes version yet',
  predict: (cluster) =>
    listChosenAddons(cluster).flatMap(({ label, releases, version }): Prediction[] => {
      const last = releases?.find((release) => release.version === version)?.to;
      if (last === undefined || cluster.release.minor <= last) return [];
      return [
        {
          kind: 'risk',
          message: `${label} ${version} is tested only up to Kubernetes ${formatMinor(last)}.`,
          fix: `For a tested combination, choose Kubernetes ${formatMinor(last)}.`,
          reasonToAvoidRelease: `${label} is not tested with later versions`,
        },
      ];
    }),
};
