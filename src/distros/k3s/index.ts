import snapshotScript from '../../../templates/k3s-snapshot.sh?raw';
import type { AddonContext } from '../../addons/addon.ts';
import { K3S_RELEASES } from '../../catalog/k3s.ts';
import { append, type Change, set } from '../../manifests/draft/change.ts';
import { fillTemplate } from '../../manifests/draft/template.ts';
import { type AddonRole, type Cluster, listControlPlanes, type Node } from '../../model/cluster.ts';
import type { NativeConfig } from '../../model/spec.ts';
import { runAsRoot } from '../../model/step.ts';
import { hasLoadBalancer, PLAIN_MACHINES } from '../common/addon-context.ts';
import { buildKubeconfigChanges, chooseClusterAccess, describeKubeconfigOnNode } from '../common/node-steps.ts';
import { createUnlistedReleaseFinder, findReleaseWithFix, toReleases } from '../common/releases.ts';
import { resolveAddonName } from '../common/resolve-addon.ts';
import type { ConfigOptions, Distro, NodeRequirements, SnapshotPlan } from '../distro.ts';
import {
  buildAdmissionArgument,
  buildRancherConfigFiles,
  buildSharedDistroParts,
  changeOnServers,
  disablesServiceLb,
  findKubeconfig,
  getDataFolder,
  getRancherSetting,
  isComponentDisabled,
  locateConfigKey,
  toRancherRole,
} from '../rancher/config.ts';
import type { RancherInstaller } from '../rancher/install.ts';
import { chooseSnapshotVerb, hasEmbeddedDatastore, planRancherRemoval } from '../rancher/lifecycle.ts';
import { getDatastorePaths, RANCHER_PATHS } from '../rancher/paths.ts';
import { buildRancherNodeChanges } from '../rancher/steps.ts';
import { listConfigTaints, listUntaintedNodes } from '../rancher/taints.ts';
import { chooseFlannelInterface } from './flannel-interface.ts';

const releases = toReleases(K3S_RELEASES);

function getUnit({ role }: Node): string {
  return RANCHER_PATHS.k3s.service.units[role];
}

function getApiPort(cluster: Cluster): number {
  return Number(getRancherSetting(cluster, cluster.nodes[0], 'https-listen-port') ?? 6443);
}

/** Returns the port at which nodes join and snapshots are requested. */
function getSupervisorPort(cluster: Cluster): number {
  return Number(getRancherSetting(cluster, cluster.nodes[0], 'supervisor-port') ?? getApiPort(cluster));
}

function getRootKubectl(cluster: Cluster, node: Node): string[] {
  return ['k3s', 'kubectl', '--kubeconfig', findKubeconfig('k3s', cluster, node)];
}

function getAddonContext(cluster: Cluster): AddonContext {
  return {
    access: chooseClusterAccess(cluster, 'k3s', 'kubectl'),
    exposure: { by: hasLoadBalancer(cluster) ? 'load-balancer' : 'service-lb' },
    nodes: { ...PLAIN_MACHINES, listTaints: (node) => listConfigTaints(cluster, node) },
    controlPlanes: { getKubectl: (node) => getRootKubectl(cluster, node), getApiPort: () => getApiPort(cluster) },
    bundledIngress: { namespace: 'kube-system', name: 'traefik' },
  };
}

/** The bundled add-ons without a slot, each with its name in k3s's `disable`. */
const COMPONENTS = { 'local-path': 'local-storage', 'metrics-server': 'metrics-server' };

function listBundled(config: NativeConfig): string[] {
  return Object.entries(COMPONENTS).flatMap(([name, component]) =>
    isComponentDisabled(config, component) ? [] : name,
  );
}

function disableBundledRole(cluster: Cluster, role: AddonRole): { label: string; changes: Change[] } | undefined {
  const [label, component] = role === 'storage' ? ['local-path', COMPONENTS['local-path']] : ['ServiceLB', 'servicelb'];
  return isComponentDisabled(cluster.config, component)
    ? undefined
    : { label, changes: changeOnServers(cluster, append, 'disable', component) };
}

function describeInstaller(node: Node): RancherInstaller {
  return {
    product: 'k3s',
    label: 'k3s',
    service: getUnit(node),
    // Starting the service and installing the SELinux policy are separate steps, so that a failure shows its cause.
    env: { INSTALL_K3S_SKIP_START: 'true', INSTALL_K3S_SELINUX_WARN: 'true' },
    args: [toRancherRole(node)],
    binFolders: ['/usr/local/bin', '/opt/bin'],
  };
}

function draftNode(cluster: Cluster, node: Node, options: ConfigOptions): Change[] {
  const chosen = chooseFlannelInterface(cluster, node);
  const [name, lookup] = typeof chosen === 'object' ? [chosen.placeholder, chosen] : [chosen];
  return [
    ...(name === undefined ? [] : [set(locateConfigKey(node, 'flannel-iface'), name)]),
    ...buildRancherNodeChanges(cluster, node, options, describeInstaller(node), lookup),
  ];
}

function turnOnUnlessSet(cluster: Cluster, key: string): Change[] {
  return cluster.config[key] === undefined ? changeOnServers(cluster, set, key, true) : [];
}

function draftCluster(cluster: Cluster, options: ConfigOptions): Change[] {
  const { cni, ingress, nodes, name } = cluster;
  const withoutFlannel = [
    ...changeOnServers(cluster, set, 'flannel-backend', 'none'),
    ...turnOnUnlessSet(cluster, 'disable-network-policy'),
  ];
  const pspArgument = 'enable-admission-plugins=NodeRestriction,PodSecurityPolicy';
  return [
    ...buildRancherConfigFiles('k3s', getSupervisorPort(cluster), cluster, options.admission),
    ...(listControlPlanes(cluster).length > 1 ? [set(locateConfigKey(nodes[0], 'cluster-init'), true)] : []),
    ...(cni?.bundled ? [] : withoutFlannel),
    // Nothing outside the cluster has a route to the pods' IPv6 range.
    ...(cni?.bundled && cluster.network.ipv6 ? turnOnUnlessSet(cluster, 'flannel-ipv6-masq') : []),
    ...(ingress === null ? changeOnServers(cluster, append, 'disable', 'traefik') : []),
    ...(options.psp ? changeOnServers(cluster, append, 'kube-apiserver-arg', pspArgument) : []),
    ...(options.admission === null ? [] : buildAdmissionArgument('k3s', cluster)),
    ...nodes.flatMap((node) => draftNode(cluster, node, options)),
    ...buildKubeconfigChanges(
      getAddonContext(cluster).access,
      describeKubeconfigOnNode(cluster, findKubeconfig('k3s', cluster, nodes[0])),
      name,
    ),
  ];
}

function getNodeRequirements(cluster: Cluster, { role }: Node): NodeRequirements {
  const usesWireguard = String(cluster.config['flannel-backend']).startsWith('wireguard');
  const wireguardPorts = cluster.network.ipv6 ? '51820-51821/udp' : '51820/udp';
  const openPorts = ['10250/tcp', ...(usesWireguard ? [wireguardPorts] : [])];
  if (role === 'worker') return { memoryMiB: 512, cpus: 1, listeningPorts: [10250], openPorts };
  const [port, hasEtcd] = [getApiPort(cluster), listControlPlanes(cluster).length > 1];
  const ports = [...new Set([port, getSupervisorPort(cluster)])];
  return {
    memoryMiB: 2048,
    cpus: 2,
    listeningPorts: [...ports, port + 1, 10250, ...(hasEtcd ? [2379, 2380] : [])],
    openPorts: [...ports.map((number) => `${number}/tcp`), ...openPorts, ...(hasEtcd ? ['2379-2380/tcp'] : [])],
  };
}

const shared = buildSharedDistroParts('k3s');

export const k3s: Distro = {
  id: 'k3s',
  label: 'k3s',
  summary: 'A small, lasting cluster for a server or home lab',
  provider: 'machines',
  releases,
  // v1.19.1 is the first to read config.yaml.
  findUnlistedRelease: createUnlistedReleaseFinder(releases, /^v(?!1\.19\.0\+).*\+k3s\d+$/),
  config: {
    ...shared.config,
    defaultNetwork: { podCidr: '10.42.0.0/16', serviceCidr: '10.43.0.0/16' },
    draft: draftCluster,
  },
  addons: {
    chooseCni: (setting) => resolveAddonName(setting, ['flannel']),
    chooseIngress: (setting) => resolveAddonName(setting, ['traefik']),
    findDisabled: (config) => ({
      cni: config['flannel-backend'] === 'none',
      ingress: isComponentDisabled(config, 'traefik'),
    }),
    listBundled,
    disableBundledRole,
    getContext: getAddonContext,
    listNamespaces: () => [],
    cniInProcess: true,
    listIngressNodes: (cluster) =>
      disablesServiceLb(cluster) || hasLoadBalancer(cluster) ? [] : listUntaintedNodes('k3s', cluster),
    cniPlugins: [],
    disableBundledIngress: (cluster) => ({
      label: 'Traefik',
      changes: changeOnServers(cluster, append, 'disable', 'traefik'),
    }),
  },
  requirements: {
    getNodeRequirements,
    tools: ['curl'],
    listArchitectures: () => ['amd64', 'arm64', 'arm'],
    initSystems: ['systemd', 'openrc'],
  },
  security: {
    ...shared.security,
    getSelinuxPolicy: () => ({
      package: 'k3s-selinux',
      module: '/usr/share/selinux/packages/k3s.pp',
      repository: 'https://rpm.rancher.io/k3s/stable/common',
      ostree: { build: 'coreos' },
    }),
    findApparmorFix: (release) => findReleaseWithFix(release, 'v1.19.8+k3s1', 'v1.20.4+k3s1'),
  },
  nodes: {
    ...shared.nodes,
    getRootKubectl,
  },
  lifecycle: {
    upgrade: {},
    planRemoval: (cluster) => planRancherRemoval('k3s', cluster, (node) => `${getUnit(node)}-uninstall.sh`),
  },
  paths: RANCHER_PATHS.k3s,
  datastore: {
    ...getDatastorePaths('k3s'),
    planSnapshot(cluster, name): SnapshotPlan | undefined {
      const [first] = cluster.nodes;
      const text = fillTemplate(snapshotScript, {
        verb: chooseSnapshotVerb(cluster),
        port: String(getSupervisorPort(cluster)),
      });
      const save = runAsRoot('sh', '-c', text, 'snapshot', getDataFolder('k3s', cluster, first), name);
      return hasEmbeddedDatastore(cluster) ? { node: first.name, actions: [save] } : undefined;
    },
  },
};
