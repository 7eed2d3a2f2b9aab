import uninstallScript from '../../../templates/rancher-uninstall.sh?raw';
import type { Cluster, Node } from '../../model/cluster.ts';
import { asRoot, GUARDS_DIR, NODE_DIR, type Step, succeeds } from '../../model/step.ts';
import type { UninstallPlan } from '../distro.ts';
import { getConfigPath, getDataFolder } from './config.ts';
import { listServiceFiles } from './install.ts';
import type { RancherProduct } from './paths.ts';
import { RANCHER_PATHS } from './paths.ts';

export const RKE2_PATH = 'PATH="$PATH:/opt/rke2/bin"';

export function hasEmbeddedDatastore({ config, nodes }: Cluster): boolean {
  return (nodes[0].config?.['datastore-endpoint'] ?? config['datastore-endpoint']) === undefined;
}

/**
 * Before 1.21, `etcd-snapshot` has no `save`, and reads no flag after that word. The snapshot is taken before an
 * upgrade, so the running release is one minor older than the plan's.
 */
export function chooseSnapshotVerb({ release }: Cluster): string {
  return release.minor > 21 ? 'save' : '';
}

function buildUninstallStep(cluster: Cluster, node: Node, product: RancherProduct, uninstaller: string): Step {
  const env = { [`${product.toUpperCase()}_DATA_DIR`]: getDataFolder(product, cluster, node) };
  const args = ['uninstall', uninstaller, `${NODE_DIR}/uninstall.sh`, GUARDS_DIR];
  return {
    id: 'uninstall',
    title: `Run ${uninstaller}`,
    phase: 'start',
    node: node.name,
    conditions: [succeeds(['sh', '-c', `${RKE2_PATH}; ! command -v "$1" && ! test -e "$2"`, ...args], { root: true })],
    actions: [{ kind: 'run', command: { ...asRoot('sh', '-c', uninstallScript, ...args), env } }],
  };
}

/** `getUninstaller` returns the name of a node's uninstall script. */
export function planRancherRemoval(
  product: RancherProduct,
  cluster: Cluster,
  getUninstaller: (node: Node) => string,
): UninstallPlan {
  const data = getDataFolder(product, cluster, cluster.nodes[0]);
  return {
    dataLost: [
      `The datastore and its snapshots, in ${data}`,
      product === 'k3s'
        ? `The data of all local-path volumes, in ${data}/storage`
        : 'Everything that pods store in /var/lib/kubelet',
    ],
    deletedConfig: {
      folders: [RANCHER_PATHS[product].service.configFolder],
      clusterFiles: [`${product}.yaml`, 'rke2-pss.yaml', `${product}*.env`].map((name) => getConfigPath(product, name)),
    },
    scriptFiles: ['k3s', 'k3s-agent'].flatMap((service) => listServiceFiles(product, service)),
    steps: cluster.nodes.toReversed().map((node) => buildUninstallStep(cluster, node, product, getUninstaller(node))),
  };
}
