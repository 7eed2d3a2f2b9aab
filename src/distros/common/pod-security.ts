import { listChosenAddons, planAddons } from '../../addons/chosen.ts';
import { configEnablesPsp, getPodSecurityMechanism, LAST_WITH_PSP } from '../../addons/pod-security.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { PodSecurityLevel } from '../../model/spec.ts';
import type { Distro } from '../distro.ts';

/** Lists the namespaces of the distribution's and the add-ons' pods, which need the `privileged` Pod Security level. */
export function listSystemNamespaces(cluster: Cluster, distro: Distro): string[] {
  // Under Pod Security admission a namespace's label is enough. Only the CNI and the ingress are exempted as well,
  // because a new exemption restarts the API servers, and kind cannot take one at all.
  const hasLabels = getPodSecurityMechanism(cluster) === 'psa';
  const addonNamespaces = [
    ...planAddons(cluster, distro.addons.getContext(cluster)).filter(
      ({ podSecurity, slot }) => !hasLabels || (podSecurity === 'privileged' && slot !== undefined),
    ),
    ...cluster.charts.filter(
      ({ podSecurity }) => !hasLabels && podSecurity === 'privileged' && cluster.release.minor <= LAST_WITH_PSP,
    ),
  ].flatMap(({ namespace }) => namespace ?? []);
  const managedByOperators = listChosenAddons(cluster).flatMap(({ operatorNamespaces = [] }) => operatorNamespaces);
  // The pods of ServiceLB, the load balancer of k3s and RKE2, have host ports.
  const serviceLb = [cluster, ...cluster.nodes].flatMap(({ config }) => config?.['servicelb-namespace'] ?? []);
  return [
    ...new Set([
      'kube-system',
      ...distro.addons.listNamespaces(cluster),
      ...serviceLb.map(String),
      ...addonNamespaces,
      ...managedByOperators,
    ]),
  ];
}

/**
 * Lists the namespaces that the folder needs, each with the Pod Security level of its labels. One without a level has
 * the cluster's.
 */
export function listNamespaceLevels(cluster: Cluster, distro: Distro): Map<string, PodSecurityLevel | undefined> {
  const levels = new Map<string, PodSecurityLevel | undefined>();
  for (const { namespace, podSecurity } of [
    ...planAddons(cluster, distro.addons.getContext(cluster)),
    ...cluster.charts,
  ]) {
    const exists = namespace === 'kube-system' || (namespace === 'default' && podSecurity === undefined);
    if (namespace !== undefined && !exists) levels.set(namespace, levels.get(namespace) ?? podSecurity);
  }
  if (getPodSecurityMechanism(cluster) === 'psa' && distro.provider === 'existing')
    levels.set('default', levels.get('default') ?? cluster.podSecurity);
  return levels;
}

/** Whether the spec, and not the distribution, enables PSP admission, so that only the plan can supply policies. */
export function needsGeneratedPsps(cluster: Cluster, distro: Distro): boolean {
  const isEnabled =
    getPodSecurityMechanism(cluster) === 'psp' || (cluster.release.minor <= LAST_WITH_PSP && configEnablesPsp(cluster));
  return isEnabled && distro.security.enablesPsp?.(cluster) !== true;
}
