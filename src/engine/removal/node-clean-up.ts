import listNetwork from '../../../templates/list-network.sh?raw';
import tracesPrelude from '../../../templates/prelude-traces.sh?raw';
import removePodNetwork from '../../../templates/remove-pod-network.sh?raw';
import spareOthers from '../../../templates/spare-others.sh?raw';
import type { CniLeftovers } from '../../addons/addon.ts';
import { ADDONS } from '../../addons/addons.ts';
import type { UninstallPlan } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import { fillTemplate } from '../../manifests/draft/template.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { type Command, formatShellLine } from '../../model/command.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import { type Action, GUARDS_DIR, NODE_DIR } from '../../model/step.ts';
import { parseCidr } from '../../util/cidr.ts';
import type { NodeRecord } from '../state/node-record.ts';

/** What kube-proxy, the kubelet, containerd and Kubernetes-only add-ons leave on a node. */
const KUBERNETES_LEFTOVERS: CniLeftovers = {
  devices: ['kube-ipvs0', 'nodelocaldns'],
  chains: ['KUBE-'],
  comments: ['KUBE-ROUTER'],
  files: ['00-multus.conf', 'multus.d', 'whereabouts.d'].map((name) => `/etc/cni/net.d/${name}`),
  networks: ['cni-loopback'],
};

/** Saves a listing of the node's network. It runs once, before anything is installed on the node. */
export const LIST_NETWORK: Command = buildScriptCommand(
  'list-network',
  fillTemplate(listNetwork, { state: NODE_DIR }),
  [],
);

/** The actions with which `destroy` removes the cluster's leftovers from a node, and preserves everything else. */
export interface NodeCleanUp {
  setAside: Action;
  removeNetwork: Action;
  restore: Action;
}

/** Uses the node's record, because the spec may have changed. A CNI that the user installed can be any known one. */
function listLeftovers({ distro, cni }: Cluster, { fixed }: NodeRecord): CniLeftovers[] {
  const known = ADDONS.flatMap(({ name, leftovers = [] }) =>
    fixed.cni === name || fixed.cni === 'none' ? leftovers : [],
  );
  // k3s keeps the config of its own flannel in its data folder.
  const isInProcess = DISTROS[distro].addons.cniInProcess === true && cni?.bundled === true;
  const withoutConfig = (leftovers: CniLeftovers): CniLeftovers => ({
    ...leftovers,
    files: leftovers.files.filter((path) => !path.startsWith('/etc/')),
  });
  return [KUBERNETES_LEFTOVERS, ...known.map((leftovers) => (isInProcess ? withoutConfig(leftovers) : leftovers))];
}

export function planNodeCleanUp(
  cluster: Cluster,
  { deletedConfig }: UninstallPlan,
  node: Node,
  record: NodeRecord,
): NodeCleanUp {
  const allLeftovers = listLeftovers(cluster, record);
  const join = (key: keyof CniLeftovers, separator: string): string =>
    [...new Set(allLeftovers.flatMap((leftovers) => leftovers[key]))].join(separator);
  const podCidr = record.fixed['network.podCidr']?.split(',')[0] ?? cluster.network.podCidr;
  const { network, prefix = 32 } = parseCidr(podCidr) ?? {};
  const first = network?.toByteArray().reduce((sum, byte) => sum * 256 + byte) ?? 0;
  const range = { first: String(first), last: String(first + 2 ** (32 - prefix) - 1) };
  // The stored facts list the plugins that existed before the first `apply`. Without that list, all plugins are kept.
  const plugins = node.facts?.cniPlugins?.map((name) => `/opt/cni/bin/${name}`) ?? ['/opt/cni/bin'];
  const values = {
    state: NODE_DIR,
    guards: GUARDS_DIR,
    traces: fillTemplate(tracesPrelude, {
      state: NODE_DIR,
      networks: join('networks', ' '),
      files: join('files', ' '),
      ...range,
    }),
    podCidr: formatShellLine([podCidr]),
    devices: join('devices', ' '),
    chains: join('chains', '|'),
    comments: join('comments', '|'),
    folders: deletedConfig?.folders.join(' ') ?? '',
    own: deletedConfig?.clusterFiles.join(' | ') ?? "''",
    plugins: formatShellLine(plugins),
  };
  const script = (name: string, template: string, args: string[] = []): Action => ({
    kind: 'own-script',
    name,
    text: fillTemplate(template, values),
    args,
  });
  return {
    setAside: script('spare-others', spareOthers, [
      'set-aside',
      ...record.changes.flatMap(({ file }) => file?.path ?? []),
    ]),
    removeNetwork: script('remove-pod-network', removePodNetwork),
    restore: script('spare-others', spareOthers, ['put-back']),
  };
}
