import { listChosenAddons, planAddons } from '../../addons/chosen.ts';
import { configEnablesPsp, getPodSecurityMechanism, LAST_WITH_PSP } from '../../addons/pod-security.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Distro } from '../distro.ts';

/** Lists the namespaces of the distribution's and the add-ons' pods, which need the `privileged` Pod Security level. */
export function listSystemNamespaces(cluster: Cluster, distro: Distro): string[] {
  // An exemption would override a namespace's label, so under Pod Security admission only privileged add-ons get one.
  const addonNamespaces = planAddons(cluster, distro.addons.getContext(cluster))
    .filter(({ podSecurity }) => podSecurity === 'privileged' || getPodSecurityMechanism(cluster) !== 'psa')
    .flatMap(({ namespace }) => namespace ?? []);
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

/** Whether the spec, and not the distribution, enables PSP admission, so that only the plan can supply policies. */
export function needsGeneratedPsps(cluster: Cluster, distro: Distro): boolean {
  const isEnabled =
    getPodSecurityMechanism(cluster) === 'psp' || (cluster.release.minor <= LAST_WITH_PSP && configEnablesPsp(cluster));
  return isEnabled && distro.security.enablesPsp?.(cluster) !== true;
}
