import type { Finding } from '../../model/finding.ts';
import { getListAt, getValueAt } from '../../model/spec.ts';
import { isReady } from '../steps/readiness.ts';
import { formatObjectName, formatShortList, getFindingLocation, type ResourceObject, toObjectRef } from './objects.ts';
import { type ClusterScan, getReleaseOwnership } from './scan.ts';

/** Where runtimes look for a CNI's config: `/etc/cni/net.d`, or the same folder below a distribution's own. */
const CONFIG_FOLDER = /\/cni(\/net\.d)?\/?$/;
const WELL_KNOWN_CNI =
  /(^|\/)(kube-)?(flannel|canal|calico-node|cilium|kindnet|weave-net|antrea-agent|kube-router|aws-node)(-ds|d)?([-:@]|$)/;
/** These write into the same folder, but only extend or delegate to another CNI. */
const CHAINED_PLUGIN = /multus|istio|linkerd|kuma|consul|whereabouts|sriov/;

/** Recognizes a CNI by a well-known name or image, or else by its mount of the nodes' CNI config folder. */
export function isCni(daemonSet: ResourceObject): boolean {
  const pod = getValueAt(daemonSet, 'spec', 'template', 'spec');
  const names = [
    daemonSet.metadata.name,
    ...getListAt(pod, 'containers').map((container) => String(getValueAt(container, 'image'))),
  ];
  if (names.some((name) => WELL_KNOWN_CNI.test(name))) return true;
  const paths = getListAt(pod, 'volumes').map((volume) => String(getValueAt(volume, 'hostPath', 'path')));
  return paths.some((path) => CONFIG_FOLDER.test(path)) && !names.some((name) => CHAINED_PLUGIN.test(name));
}

/** Whether this folder has already installed the CNI that the spec asks for. */
function isInstalled(scan: ClusterScan): boolean {
  const owners = [
    ...scan.sources.flatMap((source) =>
      source.step.phase === 'network' ? getReleaseOwnership(scan.confirmed, source) : [],
    ),
    ...scan.items.flatMap(({ source, ref, ownership }) =>
      source.step.phase === 'network' && ref.kind === 'DaemonSet' ? ownership : [],
    ),
  ];
  return owners.some((owner) => owner !== 'new' && owner !== 'foreign');
}

/** Refuses to add a CNI to an existing cluster that has one, under whatever name. */
export async function checkPodNetwork(scan: ClusterScan): Promise<Finding[]> {
  const { api, cluster, isExisting, sources } = scan;
  const isUnknown = sources.some(({ step, chart, failure }) => step.phase === 'network' && !chart && failure);
  if (!isExisting || cluster.cni === null || isUnknown || isInstalled(scan)) return [];
  const finding = { id: 'second-cni', severity: 'error' } as const;
  const existingCni = (await api.get('daemonsets.apps', '--all-namespaces')).find(isCni);
  if (existingCni !== undefined) {
    const message = `The cluster already has the CNI ${formatObjectName(toObjectRef(existingCni))}, and a second CNI would break pod networking.`;
    return [
      {
        ...finding,
        message,
        fix: 'Set cni: default, or remove the existing CNI first.',
        ...getFindingLocation(toObjectRef(existingCni)),
      },
    ];
  }
  // A kubelet reports Ready only once it has a CNI config, which k3s and some clouds provide without any pod.
  const ready = (await api.get('nodes')).filter(isReady).map(({ metadata }) => metadata.name);
  const message = `The cluster already has a CNI, since it has Ready nodes (${formatShortList(ready)}), and a second CNI would break pod networking.`;
  const fix = 'Set cni: default. If you have removed that CNI, delete its files from /etc/cni/net.d on each node.';
  return ready.length === 0 ? [] : [{ ...finding, message, fix }];
}
