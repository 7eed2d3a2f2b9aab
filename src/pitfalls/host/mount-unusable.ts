import { needsMountLabels } from '../../distros/kind/mounts.ts';
import type { Cluster, Mount } from '../../model/cluster.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

function predictMount(cluster: Cluster, { path, state }: Mount): Omit<Prediction, 'at'> | undefined {
  if (state === 'file')
    return {
      kind: 'impossible',
      message: `${path} is not a folder.`,
      fix: 'Mount the folder that it is in.',
      hasNoAlternative: true,
    };
  if (state !== 'shared' || !needsMountLabels(cluster)) return undefined;
  return {
    kind: 'impossible',
    message: `Under SELinux, ${path} would get the label for containers, and other programs would lose access to it.`,
    fix: "Mount a project's own folder instead.",
    hasNoAlternative: true,
  };
}

export const mountUnusable: Pitfall = {
  id: 'mount-unusable',
  title: 'A path under `mounts` is no folder, or must not be labelled for containers, or the distribution is not kind',
  predict(cluster, distro): Prediction[] {
    if (cluster.mounts.length > 0 && distro.provider !== 'containers') {
      const message = 'mounts is only for kind, whose nodes are containers on this machine.';
      return [
        {
          kind: 'impossible',
          message,
          fix: 'Remove mounts. For volumes, add a storage add-on.',
          at: ['mounts'],
          hasNoAlternative: true,
        },
      ];
    }
    return cluster.mounts.flatMap((mount, index) => {
      const prediction = predictMount(cluster, mount);
      return prediction === undefined ? [] : { ...prediction, at: ['mounts', index, 'path'] };
    });
  },
};
