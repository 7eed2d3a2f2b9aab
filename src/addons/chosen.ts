import { type AddonChoice, type Cluster, type ClusterAddon, listAddonsWithRole } from '../model/cluster.ts';
import type { KeyPath, PodSecurityLevel } from '../model/spec.ts';
import type { Addon, AddonContext, AddonInstallation, ClaimedRange, KernelModule, ServiceName } from './addon.ts';
import { ADDONS, getAddon } from './addons.ts';

export type ChosenAddon = Addon & AddonChoice & Partial<ClusterAddon>;

export interface PlannedAddon extends AddonInstallation {
  podSecurity?: PodSecurityLevel;
  slot?: Addon['slot'];
}

/** Lists a cluster's add-ons, bundled or not, each with what the lock says about it. */
export function listChosenAddons({ cni, ingress, addons }: Cluster): ChosenAddon[] {
  return [cni, ingress, ...addons].flatMap((choice) =>
    choice === null ? [] : { ...getAddon(choice.name), ...choice },
  );
}

/** Returns the key of the spec that asks for an add-on, or for the add-on that depends on it. */
export function findSpecKey({ name, slot, impliedBy, isImplied }: Addon): KeyPath {
  const dependent = isImplied ? ADDONS.find(({ dependencies }) => dependencies?.includes(name)) : undefined;
  return impliedBy?.key ?? (slot === undefined ? ['addons', dependent?.name ?? name] : [slot]);
}

/** Says how to change the spec so that the add-on is not installed. */
export function describeLeavingOut(addon: Addon): string {
  if (addon.slot === undefined) return `remove ${findSpecKey(addon).join('.')}`;
  return addon.slot === 'cni' ? 'set cni: default' : 'set ingress: none';
}

/** Plans the installation of each add-on that the distribution does not bundle. */
export function planAddons(cluster: Cluster, context: AddonContext): PlannedAddon[] {
  return listChosenAddons(cluster).flatMap((addon) => {
    const { installer, bundled, version = '', slot, settings, userValues, port } = addon;
    if (bundled || installer === undefined) return [];
    const { phase, namespace } = installer;
    const own = {
      version,
      phase,
      settings,
      userValues,
      port,
      howToLeaveOut: describeLeavingOut(addon),
      specKey: findSpecKey(addon),
    };
    const installation = installer.install(cluster, { ...context, ...own });
    return { namespace: namespace?.name, podSecurity: namespace?.podSecurity, slot, ...installation };
  });
}

/** Finds the ingress controller's Service, if one of the add-ons gives it an address. */
export function findBalancedIngress(
  cluster: Cluster,
  { exposure, bundledIngress }: AddonContext,
): ServiceName | undefined {
  const { ingress } = cluster;
  const isBalanced = exposure.by !== 'host-ports' || exposure.hasLoadBalancer;
  if (ingress === null || !isBalanced || listAddonsWithRole(cluster, 'load-balancer').length === 0) return undefined;
  const { namespace, service = '' } = getAddon(ingress.name).installer ?? {};
  return ingress.bundled ? bundledIngress : namespace && { namespace: namespace.name, name: service };
}

export function listClaimedRanges(cluster: Cluster): ClaimedRange[] {
  return listChosenAddons(cluster).flatMap((addon) => addon.listClaimedRanges?.(cluster, addon.settings ?? {}) ?? []);
}

/** Lists the reference CNI plugins that the nodes need. A distribution installs those of its bundled add-ons. */
export function listNeededCniPlugins(cluster: Cluster, context: AddonContext): string[] {
  return listChosenAddons(cluster).flatMap(({ hosts, bundled }) =>
    bundled ? [] : (hosts?.listCniPlugins?.(cluster, context) ?? []),
  );
}

export function usesKernelModule(cluster: Cluster, module: KernelModule): boolean {
  return listChosenAddons(cluster).some(({ hosts }) => hosts?.kernelModules?.includes(module));
}

/** Lists the ports that the add-ons need open between the nodes. */
export function listAddonPorts(cluster: Cluster): string[] {
  // k3s can give its own flannel a backend that does not use the VXLAN port.
  const hasOtherBackend = (cluster.config['flannel-backend'] ?? 'vxlan') !== 'vxlan';
  return listChosenAddons(cluster).flatMap(({ name, bundled, hosts }) =>
    name === 'flannel' && bundled && hasOtherBackend ? [] : (hosts?.openPorts ?? []),
  );
}
