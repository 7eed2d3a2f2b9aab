import { ADDONS, chosenAddons, ownAddons } from '../addons/addons.ts';
import { configEnablesPsp, LAST_WITH_PSP, mechanismOf } from '../addons/pod-security.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Distro } from './distro.ts';

/** Where the distribution and the add-ons run pods, which need more than any level but `privileged` allows. */
export function systemNamespaces(cluster: Cluster, distro: Distro): string[] {
  const own = ownAddons(cluster, distro.addons.getContext(cluster)).flatMap(({ namespace }) => namespace ?? []);
  const operated = chosenAddons(cluster).flatMap(({ name }) => ADDONS[name].namespaces ?? []);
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
