import type { Finding } from '../../model/finding.ts';
import { getListAt, getValueAt } from '../../model/spec.ts';
import { isAfter, type Step } from '../../model/step.ts';
import { isReady } from '../steps/readiness.ts';
import { getApiGroup, type ResourceObject } from './objects.ts';
import { isCni } from './pod-network.ts';
import type { ClusterScan } from './scan.ts';
import type { StepSource } from './step-sources.ts';

export const CNI_MISSING = 'cni-missing';

/** What it means for the order of the steps that the user brings the pod network. */
export interface OwnCni {
  /** The user's steps that must run before the add-ons, whose pods cannot start without a pod network. */
  firstSteps: Step[];
  /** No step installs a CNI, and the cluster has none. */
  isMissing: boolean;
}

/** Calico's operator creates the DaemonSet itself, from an Installation. */
function isPartOfCni(object: ResourceObject): boolean {
  if (object.kind === 'DaemonSet') return isCni(object);
  const images = getListAt(object, 'spec', 'template', 'spec', 'containers').map((container) =>
    getValueAt(container, 'image'),
  );
  const groups = [getApiGroup(object.apiVersion), getValueAt(object, 'spec', 'group')];
  return (
    groups.includes('operator.tigera.io') || images.some((image) => /(^|\/)tigera\/operator[:@]/.test(String(image)))
  );
}

function installsCni({ chart, manifests }: StepSource): boolean {
  return (chart?.isCurrent ? (chart.live?.objects ?? []) : manifests.map(({ object }) => object)).some(isPartOfCni);
}

/** Only the rendered objects show which of the user's charts and manifests is the CNI, so the plan cannot know. */
export async function findOwnCni({ api, cluster, isExisting, sources }: ClusterScan): Promise<OwnCni> {
  if (isExisting || cluster.cni !== null) return { firstSteps: [], isMissing: false };
  const own = sources.filter(({ step }) => step.phase === 'apps');
  const recognized = own.filter(installsCni).map(({ step }) => step);
  if (recognized.length > 0) return { firstSteps: recognized, isMissing: false };
  const hasCni =
    (await api.get('nodes')).some(isReady) || (await api.get('daemonsets.apps', '--all-namespaces')).some(isCni);
  return {
    firstSteps: hasCni ? [] : own.map(({ step }) => step),
    isMissing: !hasCni && own.length === 0 && cluster.bringsOwnCni,
  };
}

/** Without a pod network, the steps from the add-ons on would only wait until they time out, so they are left out. */
export function orderAroundOwnCni(steps: readonly Step[], { firstSteps, isMissing }: OwnCni): Step[] {
  const needsNetwork = (step: Step): boolean => isAfter(step, 'network');
  const later = isMissing ? [] : steps.filter((step) => needsNetwork(step) && !firstSteps.includes(step));
  return [...steps.filter((step) => !needsNetwork(step)), ...firstSteps, ...later];
}

export function reportMissingCni({ isMissing }: OwnCni): Finding[] {
  const message = 'The cluster has no CNI yet, so its nodes are not Ready, and no add-on is installed or tested.';
  const fix = 'Install your CNI, or list it under charts or manifests. Then run apply again.';
  return isMissing ? [{ id: CNI_MISSING, severity: 'warning', message, fix }] : [];
}
