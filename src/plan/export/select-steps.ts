import { findToolDownload, getToolArtifactPath, HELM_VERSION } from '../../catalog/tools.ts';
import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, countJoiningNodes, type Node } from '../../model/cluster.ts';
import { formatShellLine } from '../../model/command.ts';
import type { Plan } from '../../model/plan.ts';
import { isAfter, type Step } from '../../model/step.ts';
import { NODE_SETTINGS_STEP } from '../draft/node-settings.ts';
import { ARTIFACTS_DIR, formatWait, LONG_LIMIT, type SetupStep, type ShellStep } from './node-setup.ts';

const CNI_NAMES = /cilium|calico|tigera|flannel|canal|antrea|kube-router|kube-ovn|weave|\bcni\b/i;
const MACHINES = { amd64: 'x86_64', arm64: 'aarch64' } as const;

export function getRootKubectl(cluster: Cluster, node: Node): string[] {
  return DISTROS[cluster.distro].nodes.getRootKubectl?.(cluster, node) ?? ['kubectl'];
}

function buildHelmStep({ artifacts }: Cluster): ShellStep {
  const cases = (['amd64', 'arm64'] as const).flatMap((arch) => {
    const download = findToolDownload('helm', HELM_VERSION, `linux-${arch}`);
    if (download === undefined) return [];
    const source = artifacts === undefined ? download.url : `${ARTIFACTS_DIR}/${getToolArtifactPath(download)}`;
    const args = formatShellLine([source, download.sha256 ?? '', download.member ?? '']);
    return `  ${MACHINES[arch]}) install_helm ${args} ;;`;
  });
  return {
    id: 'helm',
    title: 'Get helm',
    lines: ['has helm || case $(uname -m) in', ...cases, "  *) fail 'Install helm on this machine.' ;;", 'esac'],
  };
}

/** `apply` starts every node before it installs an add-on, whose pods may fit only on a worker. */
function buildJoinWait(cluster: Cluster): ShellStep {
  const count = countJoiningNodes(cluster);
  const get = formatShellLine([...getRootKubectl(cluster, cluster.nodes[0]), 'get', 'nodes']);
  return {
    id: 'joined',
    title: count === 1 ? 'Wait until the node has registered' : `Wait until all ${count} nodes have joined`,
    lines: formatWait(`has_objects ${count} '[^ ]+' ${get}`, LONG_LIMIT),
  };
}

/** Lists the user's charts and manifests that may be their CNI. Only `apply` can tell from the objects themselves. */
function listOwnCniSteps({ cni }: Cluster, steps: readonly Step[]): Step[] {
  const own = cni === null ? steps.filter(({ phase }) => phase === 'apps') : [];
  const named = own.filter(({ id, installs }) => CNI_NAMES.test([id, ...(installs?.source ?? [])].join(' ')));
  return named.length > 0 ? named : own;
}

/** Whether the cluster gets no CNI at all, so that the steps from the add-ons on could only time out. */
export function lacksCni({ cluster, steps }: Plan): boolean {
  return cluster.bringsOwnCni && listOwnCniSteps(cluster, steps).length === 0;
}

function orderClusterSteps(plan: Plan, steps: readonly Step[]): SetupStep[] {
  const { cluster } = plan;
  const ownCni = listOwnCniSteps(cluster, steps);
  const needsNodes = (step: Step): boolean => step.id === NODE_SETTINGS_STEP || isAfter(step, 'network');
  const later = steps.filter(
    (step) => needsNodes(step) && !ownCni.includes(step) && !(lacksCni(plan) && isAfter(step, 'network')),
  );
  const needsHelm = steps.some(({ installs }) => installs?.kind === 'chart');
  return [
    ...(needsHelm ? [buildHelmStep(cluster)] : []),
    ...steps
      .filter((step) => !needsNodes(step))
      // The node has no kubeconfig of the user's to add the cluster to.
      .map((step) => (step.phase === 'access' ? { ...step, title: 'Wait until the API server answers' } : step)),
    ...ownCni,
    buildJoinWait(cluster),
    ...later,
  ];
}

/** Picks a node's own steps, and those after its start. The first server also gets those of the workstation. */
export function selectSteps(plan: Plan, node: Node): { own: Step[]; later: SetupStep[] } {
  const isFirst = node === plan.cluster.nodes[0];
  const steps = plan.steps.filter((step) => step.node === node.name || (isFirst && step.node === null));
  const later = steps.filter((step) => isAfter(step, 'endpoint'));
  return {
    own: steps.filter((step) => !later.includes(step)),
    later: isFirst ? orderClusterSteps(plan, later) : later,
  };
}
