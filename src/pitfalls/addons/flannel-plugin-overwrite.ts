import { installsFlannel, locateInFlannelPod } from '../../addons/flannel.ts';
import { append } from '../../manifests/draft/change.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const id = 'flannel-plugin-overwrite';
const BINARY = '/opt/cni/bin/flannel';

export const flannelPluginOverwrite: Pitfall = {
  id,
  title: `flannel needs ${BINARY}, and its init container overwrites one that a package owns`,
  predict(cluster, distro): Prediction[] {
    if (!installsFlannel(cluster)) return [];
    const lacking =
      distro.provider === 'containers'
        ? cluster.nodes[0]
        : cluster.nodes.find(({ facts }) => facts?.cniPlugins?.includes('flannel') === false);
    if (cluster.skip.includes(id) && lacking !== undefined) {
      const message = `${lacking.name} has no ${BINARY}, and with ${id} in skip nothing supplies it.`;
      return [{ kind: 'impossible', message, fix: `Remove ${id} from skip.` }];
    }
    const container = {
      name: 'install-cni-plugin',
      image: cluster.cni?.images?.plugin,
      command: ['cp', '-f', '/flannel', BINARY],
      volumeMounts: [{ name: 'cni-plugin', mountPath: '/opt/cni/bin' }],
    };
    const optOut = lacking === undefined ? ` To keep your own copy, add ${id} to skip.` : '';
    return [
      {
        kind: 'prevented',
        message: `flannel needs the binary ${BINARY} on every node.`,
        resolution: `Added an init container that installs ${BINARY}, which flannel needs on every node.`,
        fix: `The init container overwrites any existing copy.${optOut}`,
        remedy: {
          reason: `Overwrites ${BINARY} at every start.`,
          changes: () => [append(locateInFlannelPod('initContainers'), container)],
        },
      },
    ];
  },
};
