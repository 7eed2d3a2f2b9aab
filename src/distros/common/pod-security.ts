import { listChosenAddons, planAddons } from '../../addons/chosen.ts';
import { configEnablesPsp, LAST_WITH_PSP, mechanismOf } from '../../addons/pod-security.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Distro } from '../distro.ts';

/** Where the distribution and the add-ons run pods, which need more than any level but `privileged` allows. */
export function systemNamespaces(cluster: Cluster, distro: Distro): string[] {
  // An exemption would override a namespace's label, so under Pod Security admission only privileged add-ons get one.
  const own = planAddons(cluster, distro.addons.getContext(cluster))
    .filter(({ podSecurity }) => podSecurity === 'privileged' || mechanismOf(cluster) !== 'psa')
    .flatMap(({ namespace }) => namespace ?? []);
  const operated = listChosenAddons(cluster).flatMap(({ operatorNamespaces = [] }) => operatorNamespaces);
  // The pods of ServiceLB, the load balancer of k3s and RKE2, have host ports.
  const serviceLb = [cluster, ...cluster.nodes].flatMap(({ config }) => config?.['servicelb-namespace'] ?? []);
  return [
    ...new Set([
      'kube-system',
      ...distro.addons.listNamespaces(cluster),
      ...serviceLb.map(String),
      ...own,
      ...operated,
    ]),
  ];
}

/** PSP admission is on because of the spec, so nothing but the plan supplies policies. */
export function switchesPspOn(cluster: Cluster, distro: Distro): boolean {
  const isAsked =
    mechanismOf(cluster) === 'psp' || (cluster.release.minor <= LAST_WITH_PSP && configEnablesPsp(cluster));
  return isAsked && distro.security.enablesPsp?.(cluster) !== true;
}
