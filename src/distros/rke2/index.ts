import type { AddonContext } from '../../addons/addon.ts';
import { ADMISSION_FILE, getPodSecurityMechanism, LAST_WITH_PSP } from '../../addons/pod-security.ts';
import { RKE2_RELEASES } from '../../catalog/rke2.ts';
import { addStep, append, type Change, set } from '../../manifests/draft/change.ts';
import type { Cluster, Node, Release } from '../../model/cluster.ts';
import { run, runAsRoot, succeeds } from '../../model/step.ts';
import { exposeOnHostPorts, PLAIN_MACHINES } from '../common/addon-context.ts';
import { hasCisProfile } from '../common/config-pod-security.ts';
import { buildKubeconfigChanges, chooseClusterAccess, describeKubeconfigOnNode } from '../common/node-steps.ts';
import { createUnlistedReleaseFinder, findReleaseWithFix, isReleaseSince, toReleases } from '../common/releases.ts';
import { resolveAddonName } from '../common/resolve-addon.ts';
import type { ConfigOptions, Distro, NodeRequirements, SnapshotPlan } from '../distro.ts';
import {
  buildAdmissionArgument,
  buildRancherConfigFiles,
  buildSharedDistroParts,
  changeOnServers,
  findKubeconfig,
  getConfigPath,
  getDataFolder,
  isComponentDisabled,
  toRancherRole,
} from '../rancher/config.ts';
import type { RancherInstaller } from '../rancher/install.ts';
import { chooseSnapshotVerb, hasEmbeddedDatastore, planRancherRemoval, RKE2_PATH } from '../rancher/lifecycle.ts';
import { getDatastorePaths, RANCHER_PATHS } from '../rancher/paths.ts';
import { buildRancherNodeChanges } from '../rancher/steps.ts';
import { listConfigTaints, listUntaintedNodes } from '../rancher/taints.ts';
import { configureChart } from './chart-config.ts';
import { makeCniValues } from './cni-values.ts';
import { formatMethodChoice } from './install-method.ts';
import { lookUpSelinux } from './selinux.ts';

const releases = toReleases(RKE2_RELEASES);

const hasCniKey = (release: Release): boolean => isReleaseSince(release, 'v1.20.7');
const hasIngressKey = (release: Release): boolean =>
  isReleaseSince(release, 'v1.27.16', 'v1.28.12', 'v1.29.7', 'v1.30.3');

function listBundledCnis(release: Release, mayHaveSelinux: boolean): string[] {
  // RKE2's flannel chart first failed under SELinux. The releases that added the ingress key are well past the fix.
  const hasFlannel = mayHaveSelinux
    ? hasIngressKey(release)
    : isReleaseSince(release, 'v1.26.14', 'v1.27.11', 'v1.28.7', 'v1.29.2');
  const isBundled = { canal: true, cilium: hasCniKey(release), calico: release.minor >= 21, flannel: hasFlannel };
  return (['canal', 'cilium', 'calico', 'flannel'] as const).filter((name) => isBundled[name]);
}

function listBundledIngresses(release: Release): string[] {
  if (release.minor >= 37) return ['traefik'];
  if (release.minor === 36) return ['traefik', 'nginx'];
  return isReleaseSince(release, 'v1.30.3') ? ['nginx', 'traefik'] : ['nginx'];
}

function getUnit({ role }: Node): string {
  return RANCHER_PATHS.rke2.service.units[role];
}

function getKubectlPath(cluster: Cluster, node: Node): string {
  return `${getDataFolder('rke2', cluster, node)}/bin/kubectl`;
}

function getRootKubectl(cluster: Cluster, node: Node): string[] {
  return [getKubectlPath(cluster, node), '--kubeconfig', findKubeconfig('rke2', cluster, node)];
}

function describeBundledIngress({ ingress }: Cluster): AddonContext['bundledIngress'] {
  const pods: NonNullable<AddonContext['bundledIngress']>['pods'] =
    ingress?.name === 'traefik'
      ? { selector: { 'app.kubernetes.io/name': 'rke2-traefik' }, http: 'web', https: 'websecure' }
      : {
          selector: { 'app.kubernetes.io/name': 'rke2-ingress-nginx', 'app.kubernetes.io/component': 'controller' },
          http: 'http',
          https: 'https',
        };
  return { namespace: 'kube-system', name: 'ingress-load-balancer', pods };
}

function getAddonContext(cluster: Cluster): AddonContext {
  return {
    access: chooseClusterAccess(cluster, getKubectlPath(cluster, cluster.nodes[0])),
    exposure: exposeOnHostPorts(cluster),
    nodes: { ...PLAIN_MACHINES, listTaints: (node) => listConfigTaints(cluster, node) },
    controlPlanes: { getKubectl: (node) => getRootKubectl(cluster, node), getApiPort: () => 6443 },
    bundledIngress: describeBundledIngress(cluster),
  };
}

function describeInstaller(cluster: Cluster, node: Node): RancherInstaller {
  const { release } = cluster;
  // Before 1.21 the unit counts as started at once, before there is a token or a kubeconfig.
  const startsAtOnce = release.minor < 21 && node.role === 'control-plane';
  const isUp = succeeds([...getRootKubectl(cluster, node), 'get', '--raw', '/readyz'], { root: true });
  return {
    product: 'rke2',
    label: 'RKE2',
    service: getUnit(node),
    // The channel also picks the RPM repository, and the stable one lacks some releases.
    env: { INSTALL_RKE2_TYPE: toRancherRole(node), INSTALL_RKE2_CHANNEL: 'latest' },
    args: [],
    binFolders: ['/usr/local/bin', '/opt/rke2/bin'],
    before: formatMethodChoice(cluster, node, getUnit(node)),
    ...(startsAtOnce && { isUp }),
  };
}

function buildCniChanges(cluster: Cluster): Change[] {
  const { cni, release } = cluster;
  if (hasCniKey(release)) return changeOnServers(cluster, set, 'cni', cni?.bundled ? cni.name : 'none');
  return cni?.bundled ? [] : changeOnServers(cluster, append, 'disable', 'rke2-canal');
}

function buildCniChartChanges(cluster: Cluster): Change[] {
  const { cni } = cluster;
  if (!cni?.bundled) return [];
  const values = makeCniValues(cluster, cni.name);
  return values === undefined
    ? []
    : configureChart(cluster, getAddonContext(cluster).access, `rke2-${cni.name}`, values);
}

function disableIngress(cluster: Cluster): Change[] {
  return hasIngressKey(cluster.release)
    ? changeOnServers(cluster, set, 'ingress-controller', 'none')
    : changeOnServers(cluster, append, 'disable', 'rke2-ingress-nginx');
}

function buildIngressChanges(cluster: Cluster): Change[] {
  const { ingress, release } = cluster;
  if (ingress === null) return disableIngress(cluster);
  const controller = ingress.name === 'nginx' ? 'ingress-nginx' : ingress.name;
  return ingress.bundled && hasIngressKey(release)
    ? changeOnServers(cluster, set, 'ingress-controller', controller)
    : [];
}

function buildAdmissionChanges(cluster: Cluster): Change[] {
  return cluster.release.minor > LAST_WITH_PSP
    ? changeOnServers(cluster, set, 'pod-security-admission-config-file', getConfigPath('rke2', ADMISSION_FILE))
    : buildAdmissionArgument('rke2', cluster);
}

/** RKE2 binds all users to a policy that admits every pod. It does so only once, so a deleted binding stays deleted. */
function unbindUnrestrictedPsp(cluster: Cluster): Change {
  const { node, kubectl } = getAddonContext(cluster).access;
  const binding = 'clusterrolebinding/global-unrestricted-psp-rolebinding';
  return addStep({
    id: 'open-policy',
    title: "Unbind RKE2's unrestricted PodSecurityPolicy",
    phase: 'addons',
    node,
    conditions: [{ kind: 'silent', command: { argv: [...kubectl, 'get', binding, '--ignore-not-found'] } }],
    actions: [run(...kubectl, 'delete', binding, '--ignore-not-found')],
  });
}

function draftCluster(cluster: Cluster, options: ConfigOptions): Change[] {
  return [
    ...buildRancherConfigFiles('rke2', 9345, cluster, options.admission),
    ...buildCniChanges(cluster),
    ...buildIngressChanges(cluster),
    ...(options.admission === null ? [] : buildAdmissionChanges(cluster)),
    ...cluster.nodes.flatMap((node) =>
      buildRancherNodeChanges(cluster, node, options, describeInstaller(cluster, node), lookUpSelinux(cluster, node)),
    ),
    ...buildCniChartChanges(cluster),
    ...buildKubeconfigChanges(
      getAddonContext(cluster).access,
      describeKubeconfigOnNode(cluster, findKubeconfig('rke2', cluster, cluster.nodes[0])),
      cluster.name,
    ),
    ...(getPodSecurityMechanism(cluster) === 'psp' ? [unbindUnrestrictedPsp(cluster)] : []),
  ];
}

/**
 * Lists the CIS scanner's namespace. RKE2's admission config for the CIS profile exempts it, and kubeusher's config
 * replaces RKE2's.
 */
function listScannerNamespaces(cluster: Cluster): string[] {
  const { release } = cluster;
  if (!hasCisProfile(cluster) || release.minor <= LAST_WITH_PSP) return [];
  return [
    isReleaseSince(release, 'v1.33.10', 'v1.34.6', 'v1.35.3') ? 'compliance-operator-system' : 'cis-operator-system',
  ];
}

function listIngressNodes(cluster: Cluster): Node[] {
  const { ingress, release } = cluster;
  const nodes = listUntaintedNodes('rke2', cluster);
  // In 1.18, the bundled ingress controller is a single pod, on whichever node the scheduler picks.
  return ingress?.bundled && release.minor === 18 && nodes.length > 1 ? [] : nodes;
}

function getNodeRequirements({ cni }: Cluster, { role }: Node): NodeRequirements {
  const openPorts = ['10250/tcp', ...(cni?.name === 'flannel' && cni.bundled ? ['4789/udp'] : [])];
  const resources = { memoryMiB: 4096, cpus: 2 };
  if (role === 'worker') return { ...resources, listeningPorts: [10250], openPorts };
  return {
    ...resources,
    listeningPorts: [6443, 9345, 2379, 2380, 10250],
    openPorts: ['6443/tcp', '9345/tcp', '2379-2381/tcp', ...openPorts],
  };
}

const shared = buildSharedDistroParts('rke2');

export const rke2: Distro = {
  id: 'rke2',
  label: 'RKE2',
  summary: 'For production under security audits; 4 GB a node',
  provider: 'machines',
  releases,
  findUnlistedRelease: createUnlistedReleaseFinder(releases, /\+rke2r\d+$/),
  config: {
    ...shared.config,
    defaultNetwork: { podCidr: '10.42.0.0/16', serviceCidr: '10.43.0.0/16' },
    draft: draftCluster,
  },
  addons: {
    chooseCni: (setting, release, mayHaveSelinux) =>
      resolveAddonName(setting, listBundledCnis(release, mayHaveSelinux)),
    chooseIngress: (setting, release) => resolveAddonName(setting, listBundledIngresses(release)),
    findDisabled: (config, { minor }) => ({
      cni: isComponentDisabled(config, 'rke2-canal'),
      ingress: isComponentDisabled(config, minor >= 36 ? 'rke2-traefik' : 'rke2-ingress-nginx'),
    }),
    listBundled: (config) => (isComponentDisabled(config, 'rke2-metrics-server') ? [] : ['metrics-server']),
    getContext: getAddonContext,
    listNamespaces: listScannerNamespaces,
    listIngressNodes,
    cniPlugins: [],
    disableBundledIngress: (cluster) => ({
      label: cluster.release.minor >= 36 ? 'Traefik' : 'ingress-nginx',
      changes: disableIngress(cluster),
    }),
  },
  requirements: {
    getNodeRequirements,
    tools: ['curl'],
    listArchitectures: (release) => (isReleaseSince(release, 'v1.27.3') ? ['amd64', 'arm64'] : ['amd64']),
    initSystems: ['systemd'],
  },
  security: {
    ...shared.security,
    enablesPsp: ({ release }) => release.minor <= LAST_WITH_PSP,
    getSelinuxPolicy: () => ({
      package: 'rke2-selinux',
      module: '/usr/share/selinux/packages/rke2.pp',
      repository: 'https://rpm.rancher.io/rke2/stable/common',
      ostree: { build: 'centos/8', isForOtherOs: true },
    }),
    findApparmorFix: (release) => findReleaseWithFix(release, 'v1.18.17+rke2r1', 'v1.19.8+rke2r1'),
  },
  nodes: {
    ...shared.nodes,
    getRootKubectl,
  },
  lifecycle: {
    upgrade: {},
    planRemoval: (cluster) => planRancherRemoval('rke2', cluster, () => 'rke2-uninstall.sh'),
  },
  paths: RANCHER_PATHS.rke2,
  datastore: {
    ...getDatastorePaths('rke2'),
    planSnapshot(cluster, name): SnapshotPlan | undefined {
      const line = `${RKE2_PATH} exec rke2 etcd-snapshot ${chooseSnapshotVerb(cluster)} --data-dir "$0" --name "$1"`;
      const save = runAsRoot('sh', '-c', line, getDataFolder('rke2', cluster, cluster.nodes[0]), name);
      return hasEmbeddedDatastore(cluster) ? { node: cluster.nodes[0].name, actions: [save] } : undefined;
    },
  },
};
