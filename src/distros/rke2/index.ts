import chooseMethod from '../../../templates/choose-rke2-method.sh?raw';
import type { AddonContext } from '../../addons/addon.ts';
import { ADMISSION_FILE, LAST_WITH_PSP, mechanismOf } from '../../addons/pod-security.ts';
import { RKE2_RELEASES } from '../../catalog/rke2.ts';
import { addStep, append, type Change, set } from '../../manifests/draft/change.ts';
import { fill } from '../../manifests/draft/template.ts';
import type { Cluster, Node, Release } from '../../model/cluster.ts';
import { run, runAsRoot, succeeds } from '../../model/step.ts';
import { hasCisProfile } from '../common/level-of-config.ts';
import { firstNodeAccess, kubeconfigAt, kubeconfigStep } from '../common/node-steps.ts';
import { offerAddon } from '../common/offers.ts';
import { fixedIn, releasesOf, resolvedUpstream, since } from '../common/releases.ts';
import type { Brief, Distro, Needs, Snapshot } from '../distro.ts';
import {
  admissionArgument,
  configFiles,
  dataFolder,
  disables,
  findKubeconfig,
  hostPath,
  onServers,
  roleOf,
  sharedTraits,
} from '../rancher/config.ts';
import type { Installer } from '../rancher/install.ts';
import { chooseSnapshotVerb, hasOwnDatastore, RKE2_PATH, removalOf } from '../rancher/lifecycle.ts';
import { getDatastorePaths, RANCHER_PATHS } from '../rancher/paths.ts';
import { nodeSteps } from '../rancher/steps.ts';
import { listUntaintedNodes } from '../rancher/taints.ts';
import { configureChart } from './chart-config.ts';
import { makeCniValues } from './cni-values.ts';
import { listRpmRepositories } from './packages.ts';
import { lookUpSelinux } from './selinux.ts';

const releases = releasesOf(RKE2_RELEASES);

const hasCniKey = (release: Release): boolean => since(release, 'v1.20.7');
const hasIngressKey = (release: Release): boolean => since(release, 'v1.27.16', 'v1.28.12', 'v1.29.7', 'v1.30.3');

function listBundledCnis(release: Release, mayHaveSelinux: boolean): string[] {
  // RKE2's flannel chart first failed under SELinux. The releases that added the ingress key are well past the fix.
  const hasFlannel = mayHaveSelinux
    ? hasIngressKey(release)
    : since(release, 'v1.26.14', 'v1.27.11', 'v1.28.7', 'v1.29.2');
  const isBundled = { canal: true, cilium: hasCniKey(release), calico: release.minor >= 21, flannel: hasFlannel };
  return (['canal', 'cilium', 'calico', 'flannel'] as const).filter((name) => isBundled[name]);
}

function listBundledIngresses(release: Release): string[] {
  if (release.minor >= 37) return ['traefik'];
  if (release.minor === 36) return ['traefik', 'nginx'];
  return since(release, 'v1.30.3') ? ['nginx', 'traefik'] : ['nginx'];
}

function getUnit({ role }: Node): string {
  return RANCHER_PATHS.rke2.service.units[role];
}

function getKubectlPath(cluster: Cluster, node: Node): string {
  return `${dataFolder('rke2', cluster, node)}/bin/kubectl`;
}

function getRootKubectl(cluster: Cluster, node: Node): string[] {
  return [getKubectlPath(cluster, node), '--kubeconfig', findKubeconfig('rke2', cluster, node)];
}

function getAddonContext(cluster: Cluster): AddonContext {
  return {
    access: firstNodeAccess(cluster, getKubectlPath(cluster, cluster.nodes[0])),
    exposure: { by: 'host-ports' },
  };
}

function describeInstaller(cluster: Cluster, node: Node): Installer {
  const { release, artifacts } = cluster;
  // Before 1.21 the unit counts as started at once, before there is a token or a kubeconfig.
  const startsAtOnce = release.minor < 21 && node.role === 'control-plane';
  const isUp = succeeds([...getRootKubectl(cluster, node), 'get', '--raw', '/readyz'], { root: true });
  const repositories = artifacts === undefined ? listRpmRepositories(release).join(' ') : '';
  return {
    product: 'rke2',
    label: 'RKE2',
    service: getUnit(node),
    // The channel also picks the RPM repository, and the stable one lacks some releases.
    env: { INSTALL_RKE2_TYPE: roleOf(node), INSTALL_RKE2_CHANNEL: 'latest' },
    args: [],
    folders: ['/usr/local/bin', '/opt/rke2/bin'],
    before: fill(chooseMethod, { repositories, service: getUnit(node) }),
    ...(startsAtOnce && { isUp }),
  };
}

function buildCniChanges(cluster: Cluster): Change[] {
  const { cni, release } = cluster;
  if (hasCniKey(release)) return onServers(cluster, set, 'cni', cni?.bundled ? cni.name : 'none');
  return cni?.bundled ? [] : onServers(cluster, append, 'disable', 'rke2-canal');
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
    ? onServers(cluster, set, 'ingress-controller', 'none')
    : onServers(cluster, append, 'disable', 'rke2-ingress-nginx');
}

function buildIngressChanges(cluster: Cluster): Change[] {
  const { ingress, release } = cluster;
  if (ingress === null) return disableIngress(cluster);
  const controller = ingress.name === 'nginx' ? 'ingress-nginx' : ingress.name;
  return ingress.bundled && hasIngressKey(release) ? onServers(cluster, set, 'ingress-controller', controller) : [];
}

function buildAdmissionChanges(cluster: Cluster): Change[] {
  return cluster.release.minor > LAST_WITH_PSP
    ? onServers(cluster, set, 'pod-security-admission-config-file', hostPath('rke2', ADMISSION_FILE))
    : admissionArgument('rke2', cluster);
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
    holds: [{ kind: 'silent', command: { argv: [...kubectl, 'get', binding, '--ignore-not-found'] } }],
    actions: [run(...kubectl, 'delete', binding, '--ignore-not-found')],
  });
}

function draftCluster(cluster: Cluster, options: Brief): Change[] {
  return [
    ...configFiles('rke2', 9345, cluster, options.admission),
    ...buildCniChanges(cluster),
    ...buildIngressChanges(cluster),
    ...(options.admission === null ? [] : buildAdmissionChanges(cluster)),
    ...cluster.nodes.flatMap((node) =>
      nodeSteps(cluster, node, options, describeInstaller(cluster, node), lookUpSelinux(cluster, node)),
    ),
    ...buildCniChartChanges(cluster),
    ...kubeconfigStep(
      getAddonContext(cluster).access,
      kubeconfigAt(cluster, findKubeconfig('rke2', cluster, cluster.nodes[0])),
      cluster.name,
    ),
    ...(mechanismOf(cluster) === 'psp' ? [unbindUnrestrictedPsp(cluster)] : []),
  ];
}

/**
 * Lists the CIS scanner's namespace. RKE2's admission config for the CIS profile exempts it, and kubeusher's config
 * replaces RKE2's.
 */
function listScannerNamespaces(cluster: Cluster): string[] {
  const { release } = cluster;
  if (!hasCisProfile(cluster) || release.minor <= LAST_WITH_PSP) return [];
  return [since(release, 'v1.33.10', 'v1.34.6', 'v1.35.3') ? 'compliance-operator-system' : 'cis-operator-system'];
}

function listIngressNodes(cluster: Cluster): Node[] {
  const { ingress, release } = cluster;
  const nodes = listUntaintedNodes('rke2', cluster);
  // In 1.18, the bundled ingress controller is a single pod, on whichever node the scheduler picks.
  return ingress?.bundled && release.minor === 18 && nodes.length > 1 ? [] : nodes;
}

function getNodeRequirements({ cni }: Cluster, { role }: Node): Needs {
  const open = ['10250/tcp', ...(cni?.name === 'flannel' && cni.bundled ? ['4789/udp'] : [])];
  const resources = { memoryMiB: 4096, cpus: 2 };
  if (role === 'worker') return { ...resources, listens: [10250], open };
  return {
    ...resources,
    listens: [6443, 9345, 2379, 2380, 10250],
    open: ['6443/tcp', '9345/tcp', '2379-2381/tcp', ...open],
  };
}

const shared = sharedTraits('rke2');

export const rke2: Distro = {
  id: 'rke2',
  label: 'RKE2',
  summary: 'For production under security audits; 4 GB a node',
  provider: 'machines',
  releases,
  findUnlistedRelease: resolvedUpstream(releases, /\+rke2r\d+$/),
  config: {
    ...shared.config,
    defaultNetwork: { podCidr: '10.42.0.0/16', serviceCidr: '10.43.0.0/16' },
    draft: draftCluster,
  },
  addons: {
    chooseCni: (setting, release, mayHaveSelinux) => offerAddon(setting, listBundledCnis(release, mayHaveSelinux)),
    chooseIngress: (setting, release) => offerAddon(setting, listBundledIngresses(release)),
    findDisabled: (config, { minor }) => ({
      cni: disables(config, 'rke2-canal'),
      ingress: disables(config, minor >= 36 ? 'rke2-traefik' : 'rke2-ingress-nginx'),
    }),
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
    getNodeNeeds: getNodeRequirements,
    tools: ['curl'],
    listArchitectures: (release) => (since(release, 'v1.27.3') ? ['amd64', 'arm64'] : ['amd64']),
    initSystems: ['systemd'],
  },
  security: {
    ...shared.security,
    enablesPsp: ({ release }) => release.minor <= LAST_WITH_PSP,
    getSelinuxPolicy: () => ({
      package: 'rke2-selinux',
      module: '/usr/share/selinux/packages/rke2.pp',
      repository: 'https://rpm.rancher.io/rke2/stable/common',
      ostree: { build: 'centos/8', standIn: true },
    }),
    findApparmorFix: (release) => fixedIn(release, 'v1.18.17+rke2r1', 'v1.19.8+rke2r1'),
  },
  nodes: {
    ...shared.nodes,
    getRootKubectl,
  },
  lifecycle: {
    upgrade: {},
    planRemoval: (cluster) => removalOf('rke2', cluster, () => 'rke2-uninstall.sh'),
  },
  paths: RANCHER_PATHS.rke2,
  datastore: {
    ...getDatastorePaths('rke2'),
    planSnapshot(cluster, name): Snapshot | undefined {
      const line = `${RKE2_PATH} exec rke2 etcd-snapshot ${chooseSnapshotVerb(cluster)} --data-dir "$0" --name "$1"`;
      const save = runAsRoot('sh', '-c', line, dataFolder('rke2', cluster, cluster.nodes[0]), name);
      return hasOwnDatastore(cluster) ? { node: cluster.nodes[0].name, actions: [save] } : undefined;
    },
  },
};
