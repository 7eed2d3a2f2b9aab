import type { Finding } from '../../model/finding.ts';
import { listAt, valueAt } from '../../model/spec.ts';
import { isReady } from '../steps/readiness.ts';
import { formatName, listSome, locateFinding, type Resource, toRef } from './objects.ts';
import { getReleaseOwnership, type Survey } from './survey.ts';

/** Where runtimes look for a CNI's config: `/etc/cni/net.d`, or the same folder below a distribution's own. */
const CONFIG_FOLDER = /\/cni(\/net\.d)?\/?$/;
const WELL_KNOWN =
  /(^|\/)(kube-)?(flannel|canal|calico-node|cilium|kindnet|weave-net|antrea-agent|kube-router|aws-node)(-ds|d)?([-:@]|$)/;
/** These write into the same folder, but only add to a pod network or call one. */
const CHAINED = /multus|istio|linkerd|kuma|consul|whereabouts|sriov/;

/** A CNI is known by what it does, which is to put its config on each node, and failing that by its name or image. */
function isCni(daemonSet: Resource): boolean {
  const pod = valueAt(daemonSet, 'spec', 'template', 'spec');
  const names = [daemonSet.metadata.name, ...listAt(pod, 'containers').map((one) => String(valueAt(one, 'image')))];
  if (names.some((name) => WELL_KNOWN.test(name))) return true;
  const paths = listAt(pod, 'volumes').map((volume) => String(valueAt(volume, 'hostPath', 'path')));
  return paths.some((path) => CONFIG_FOLDER.test(path)) && !names.some((name) => CHAINED.test(name));
}

/** Whether the CNI that the spec asks for is the one that this folder has put there. */
function isInstalled(survey: Survey): boolean {
  const owners = [
    ...survey.sources.flatMap((source) => (source.step.phase === 'network' ? getReleaseOwnership(survey, source) : [])),
    ...survey.items.flatMap(({ source, ref, ownership }) =>
      source.step.phase === 'network' && ref.kind === 'DaemonSet' ? ownership : [],
    ),
  ];
  return owners.some((owner) => owner !== 'new' && owner !== 'foreign');
}

/** Refuses to add a CNI to an existing cluster that has one, under whatever name. */
export async function checkPodNetwork(survey: Survey): Promise<Finding[]> {
  const { api, cluster, isExisting, sources } = survey;
  const isUnknown = sources.some(({ step, chart, failure }) => step.phase === 'network' && !chart && failure);
  if (!isExisting || cluster.cni === null || isUnknown || isInstalled(survey)) return [];
  const refusal = { id: 'second-cni', severity: 'error' } as const;
  const present = (await api.get('daemonsets.apps', '--all-namespaces')).find(isCni);
  if (present !== undefined) {
    const message = `The cluster has the pod network ${formatName(toRef(present))} already, and two break each other.`;
    return [
      { ...refusal, message, fix: 'Set cni: default, or remove that one first.', ...locateFinding(toRef(present)) },
    ];
  }
  // A kubelet reports Ready only once it has a CNI config, which k3s and some clouds provide without any pod.
  const ready = (await api.get('nodes')).filter(isReady).map(({ metadata }) => metadata.name);
  const message = `The cluster has a pod network already, since it has Ready nodes (${listSome(ready)}), and two break each other.`;
  const fix = 'Set cni: default. If you have removed that network, delete its files from /etc/cni/net.d on each node.';
  return ready.length === 0 ? [] : [{ ...refusal, message, fix }];
}
