import snapshotScript from '../../../templates/k3s-snapshot.sh?raw';
import type { AddonContext } from '../../addons/addon.ts';
import { K3S_RELEASES } from '../../catalog/k3s.ts';
import { append, type Change, set } from '../../manifests/draft/change.ts';
import { fill } from '../../manifests/draft/template.ts';
import { type Cluster, controlPlanes, type Node } from '../../model/cluster.ts';
import { runAsRoot } from '../../model/step.ts';
import { firstNodeAccess, kubeconfigAt, kubeconfigStep } from '../common/node-steps.ts';
import { offerAddon } from '../common/offers.ts';
import { fixedIn, releasesOf, resolvedUpstream } from '../common/releases.ts';
import type { Brief, Distro, Needs, Snapshot } from '../distro.ts';
import {
  admissionArgument,
  configFiles,
  configKey,
  configured,
  dataFolder,
  disables,
  disablesServiceLb,
  findKubeconfig,
  onServers,
  roleOf,
  sharedTraits,
} from '../rancher/config.ts';
import type { Installer } from '../rancher/install.ts';
import { chooseSnapshotVerb, hasOwnDatastore, removalOf } from '../rancher/lifecycle.ts';
import { getDatastorePaths, RANCHER_PATHS } from '../rancher/paths.ts';
import { nodeSteps } from '../rancher/steps.ts';
import { listUntaintedNodes } from '../rancher/taints.ts';
import { chooseFlannelInterface } from './flannel-interface.ts';

const releases = releasesOf(K3S_RELEASES);

function getUnit({ role }: Node): string {
  return RANCHER_PATHS.k3s.service.units[role];
}

function getApiPort(cluster: Cluster): number {
  return Number(configured(cluster, cluster.nodes[0], 'https-listen-port') ?? 6443);
}

/** Returns the port at which nodes join and snapshots are requested. */
function getSupervisorPort(cluster: Cluster): number {
  return Number(configured(cluster, cluster.nodes[0], 'supervisor-port') ?? getApiPort(cluster));
}

function getAddonContext(cluster: Cluster): AddonContext {
  return { access: firstNodeAccess(cluster, 'k3s', 'kubectl'), exposure: { by: 'service-lb' } };
}

function describeInstaller(node: Node): Installer {
  return {
    product: 'k3s',
    label: 'k3s',
    service: getUnit(node),
    // Starting the service and installing the SELinux policy are separate steps, so that a failure shows its cause.
    env: { INSTALL_K3S_SKIP_START: 'true', INSTALL_K3S_SELINUX_WARN: 'true' },
    args: [roleOf(node)],
    folders: ['/usr/local/bin', '/opt/bin'],
  };
}

function draftNode(cluster: Cluster, node: Node, options: Brief): Change[] {
  const chosen = chooseFlannelInterface(cluster, node);
  const [name, lookup] = typeof chosen === 'object' ? [chosen.placeholder, chosen] : [chosen];
  return [
    ...(name === undefined ? [] : [set(configKey(node, 'flannel-iface'), name)]),
    ...nodeSteps(cluster, node, options, describeInstaller(node), lookup),
  ];
}

function draftCluster(cluster: Cluster, options: Brief): Change[] {
  const { cni, ingress, nodes, name } = cluster;
  const withoutFlannel = [
    ...onServers(cluster, set, 'flannel-backend', 'none'),
    ...onServers(cluster, set, 'disable-network-policy', true),
  ];
  const pspArgument = 'enable-admission-plugins=NodeRestriction,PodSecurityPolicy';
  return [
    ...configFiles('k3s', getSupervisorPort(cluster), cluster, options.admission),
    ...(controlPlanes(cluster).length > 1 ? [set(configKey(nodes[0], 'cluster-init'), true)] : []),
    ...(cni?.bundled ? [] : withoutFlannel),
    ...(ingress === null ? onServers(cluster, append, 'disable', 'traefik') : []),
    ...(options.psp ? onServers(cluster, append, 'kube-apiserver-arg', pspArgument) : []),
    ...(options.admission === null ? [] : admissionArgument('k3s', cluster)),
    ...nodes.flatMap((node) => draftNode(cluster, node, options)),
    ...kubeconfigStep(
      getAddonContext(cluster).access,
      kubeconfigAt(cluster, findKubeconfig('k3s', cluster, nodes[0])),
      name,
    ),
  ];
}

function getNodeRequirements(cluster: Cluster, { role }: Node): Needs {
  const usesWireguard = String(cluster.config['flannel-backend']).startsWith('wireguard');
  const open = ['10250/tcp', ...(usesWireguard ? ['51820/udp'] : [])];
  if (role === 'worker') return { memoryMiB: 512, cpus: 1, listens: [10250], open };
  const [port, hasEtcd] = [getApiPort(cluster), controlPlanes(cluster).length > 1];
  const ports = [...new Set([port, getSupervisorPort(cluster)])];
  return {
    memoryMiB: 2048,
    cpus: 2,
    listens: [...ports, port + 1, 10250, ...(hasEtcd ? [2379, 2380] : [])],
    open: [...ports.map((number) => `${number}/tcp`), ...open, ...(hasEtcd ? ['2379-2380/tcp'] : [])],
  };
}

const shared = sharedTraits('k3s');

export const k3s: Distro = {
  id: 'k3s',
  label: 'k3s',
  summary: 'A small, lasting cluster for a server or home lab',
  provider: 'machines',
  releases,
  // v1.19.1 is the first to read config.yaml.
  findUnlistedRelease: resolvedUpstream(releases, /^v(?!1\.19\.0\+).*\+k3s\d+$/),
  config: {
    ...shared.config,
    defaultNetwork: { podCidr: '10.42.0.0/16', serviceCidr: '10.43.0.0/16' },
    draft: draftCluster,
  },
  addons: {
    chooseCni: (setting) => offerAddon(setting, ['flannel']),
    chooseIngress: (setting) => offerAddon(setting, ['traefik']),
    findDisabled: (config) => ({ cni: config['flannel-backend'] === 'none', ingress: disables(config, 'traefik') }),
    getContext: getAddonContext,
    listNamespaces: () => [],
    cniInProcess: true,
    listIngressNodes: (cluster) => (disablesServiceLb(cluster) ? [] : listUntaintedNodes('k3s', cluster)),
    cniPlugins: [],
    disableBundledIngress: (cluster) => ({
      label: 'Traefik',
      changes: onServers(cluster, append, 'disable', 'traefik'),
    }),
  },
  requirements: {
    getNodeNeeds: getNodeRequirements,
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
    findApparmorFix: (release) => fixedIn(release, 'v1.19.8+k3s1', 'v1.20.4+k3s1'),
  },
  nodes: {
    ...shared.nodes,
    getRootKubectl: (cluster, node) => ['k3s', 'kubectl', '--kubeconfig', findKubeconfig('k3s', cluster, node)],
  },
  lifecycle: {
    upgrade: {},
    planRemoval: (cluster) => removalOf('k3s', cluster, (node) => `${getUnit(node)}-uninstall.sh`),
  },
  paths: RANCHER_PATHS.k3s,
  datastore: {
    ...getDatastorePaths('k3s'),
    planSnapshot(cluster, name): Snapshot | undefined {
      const [first] = cluster.nodes;
      const text = fill(snapshotScript, {
        verb: chooseSnapshotVerb(cluster),
        port: String(getSupervisorPort(cluster)),
      });
      const save = runAsRoot('sh', '-c', text, 'snapshot', dataFolder('k3s', cluster, first), name);
      return hasOwnDatastore(cluster) ? { node: first.name, actions: [save] } : undefined;
    },
  },
};
