import type { AddonChoice, Cluster } from '../model/cluster.ts';
import type { PodSecurityLevel } from '../model/spec.ts';
import type { Addon, AddonContext, AddonInstallation, KernelModule } from './addon.ts';
import { getAddon } from './addons.ts';

export type ChosenAddon = Addon & AddonChoice;

export interface PlannedAddon extends AddonInstallation {
  podSecurity?: PodSecurityLevel;
}

/** Lists a cluster's add-ons, bundled or not, each with what the lock says about it. */
export function listChosenAddons({ cni, ingress }: Cluster): ChosenAddon[] {
  return [cni, ingress].flatMap((choice) => (choice === null ? [] : { ...getAddon(choice.name), ...choice }));
}

/** Plans the installation of each add-on that the distribution does not bundle. */
export function planAddons(cluster: Cluster, context: AddonContext): PlannedAddon[] {
  return listChosenAddons(cluster).flatMap(({ installer, bundled, version = '' }) => {
    if (bundled || installer === undefined) return [];
    const { phase, namespace } = installer;
    const installation = installer.install(cluster, { ...context, version, phase });
    return { namespace: namespace?.name, podSecurity: namespace?.podSecurity, ...installation };
  });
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
