import { flannelPod, hasOwnFlannel } from '../../addons/flannel.ts';
import { append } from '../../manifests/draft/change.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

const id = 'flannel-plugin-overwrite';
const PROGRAM = '/opt/cni/bin/flannel';

export const flannelPluginOverwrite: Pitfall = {
  id,
  title: `flannel needs ${PROGRAM}, and its init container overwrites one that a package owns`,
  predict(cluster, distro): Forecast[] {
    if (!hasOwnFlannel(cluster)) return [];
    const lacking =
      distro.provider === 'containers'
        ? cluster.nodes[0]
        : cluster.nodes.find(({ facts }) => facts?.cniPlugins?.includes('flannel') === false);
    if (cluster.skip.includes(id) && lacking !== undefined) {
      const message = `${lacking.name} has no ${PROGRAM}, and with ${id} in skip nothing supplies it.`;
      return [{ outlook: 'impossible', message, fix: `Remove ${id} from skip.` }];
    }
    const container = {
      name: 'install-cni-plugin',
      image: cluster.cni?.images?.plugin,
      command: ['cp', '-f', '/flannel', PROGRAM],
      volumeMounts: [{ name: 'cni-plugin', mountPath: '/opt/cni/bin' }],
    };
    const decline = lacking === undefined ? ` To keep your own, add ${id} to skip.` : '';
    return [
      {
        outlook: 'prevented',
        message: `flannel needs the program ${PROGRAM} on every node.`,
        fix: `An init container puts it there, and overwrites any that is there already.${decline}`,
        remedy: {
          reason: `Overwrites ${PROGRAM} at every start.`,
          changes: () => [append(flannelPod('initContainers'), container)],
        },
      },
    ];
  },
};
