import uninstallScript from '../../../templates/rancher-uninstall.sh?raw';
import type { Cluster, Node } from '../../model/cluster.ts';
import { asRoot, GUARDS_DIR, NODE_DIR, type Step, succeeds } from '../../model/step.ts';
import type { Removal } from '../distro.ts';
import { dataFolder, hostPath } from './config.ts';
import { serviceFiles } from './install.ts';
import type { Product } from './paths.ts';
import { RANCHER_PATHS } from './paths.ts';

export const RKE2_PATH = 'PATH="$PATH:/opt/rke2/bin"';

export function hasOwnDatastore({ config, nodes }: Cluster): boolean {
  return (nodes[0].config?.['datastore-endpoint'] ?? config['datastore-endpoint']) === undefined;
}

/**
 * Before 1.21, `etcd-snapshot` has no `save`, and reads no flag after that word. The snapshot is taken before an
 * upgrade, so the running release is one minor older than the plan's.
 */
export function chooseSnapshotVerb({ release }: Cluster): string {
  return release.minor > 21 ? 'save' : '';
}

function buildUninstallStep(cluster: Cluster, node: Node, product: Product, uninstaller: string): Step {
  const env = { [`${product.toUpperCase()}_DATA_DIR`]: dataFolder(product, cluster, node) };
  const args = ['uninstall', uninstaller, `${NODE_DIR}/uninstall.sh`, GUARDS_DIR];
  return {
    id: 'uninstall',
    title: `Run ${uninstaller}`,
    phase: 'start',
    node: node.name,
    holds: [succeeds(['sh', '-c', `${RKE2_PATH}; ! command -v "$1" && ! test -e "$2"`, ...args], { root: true })],
    actions: [{ kind: 'run', command: { ...asRoot('sh', '-c', uninstallScript, ...args), env } }],
  };
}

/** `getUninstaller` returns the name of a node's uninstall script. */
export function removalOf(product: Product, cluster: Cluster, getUninstaller: (node: Node) => string): Removal {
  const data = dataFolder(product, cluster, cluster.nodes[0]);
  return {
    loses: [
      `The datastore and its snapshots, in ${data}`,
      product === 'k3s'
        ? `The data of all local-path volumes, in ${data}/storage`
        : 'Everything that pods store in /var/lib/kubelet',
    ],
    wipes: {
      folders: [RANCHER_PATHS[product].service.configFolder],
      own: [`${product}.yaml`, 'rke2-pss.yaml', `${product}*.env`].map((name) => hostPath(product, name)),
    },
    scriptFiles: ['k3s', 'k3s-agent'].flatMap((service) => serviceFiles(product, service)),
    steps: cluster.nodes.toReversed().map((node) => buildUninstallStep(cluster, node, product, getUninstaller(node))),
  };
}
