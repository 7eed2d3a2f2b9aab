import type { AddonRelease } from '../catalog/types.ts';
import { type Change, yamlFile } from '../manifests/draft/change.ts';
import type { Cluster, ClusterAddon } from '../model/cluster.ts';
import { findEngine } from '../model/facts.ts';
import { type AddonSettings, getListAt } from '../model/spec.ts';
import { parsePoolRange } from '../spec/fields.ts';
import type { Addon, AddonInstallation, AddonProblem, ClaimedRange, InstallContext } from './addon.ts';
import { installChart } from './install/helm.ts';
import { addManifestStep, addWebhookStep } from './install/kubectl.ts';
import { buildTolerationValues, listRequiredTolerations, listWorkloadTolerations } from './install/scheduling.ts';

const CHART = { name: 'metallb', repository: 'https://metallb.github.io/metallb' };
const NAMESPACE = 'metallb-system';
const FILE = 'manifests/30-metallb.yaml';
const API_VERSION = 'metallb.io/v1beta1';
const POOL = 'default';

const RELEASES: readonly AddonRelease[] = [
  // Upstream states no range of tested versions.
  { version: '0.16.1', from: 25, to: 38 },
];

function listAddresses(settings: AddonSettings | undefined): string[] {
  return getListAt(settings, 'addresses').map(String);
}

/** The ingress controllers of RKE and RKE2 only have host ports, so they get a Service that leads to the same pods. */
function buildIngressServices({ ingress }: Cluster, { bundledIngress }: InstallContext): object[] {
  const { name, namespace, pods } = bundledIngress ?? {};
  if (!ingress?.bundled || pods === undefined) return [];
  const ports = [
    { name: 'http', port: 80, targetPort: pods.http },
    { name: 'https', port: 443, targetPort: pods.https },
  ];
  const spec = { type: 'LoadBalancer', selector: pods.selector, ports };
  return [{ apiVersion: 'v1', kind: 'Service', metadata: { name, namespace }, spec }];
}

function buildPoolChanges(cluster: Cluster, context: InstallContext): Change[] {
  const addresses = listAddresses(context.settings);
  if (addresses.length === 0) return [];
  const metadata = { name: POOL, namespace: NAMESPACE };
  const objects = [
    // A range with a prefix can include the network's own .0 and .255, at which no client can connect.
    { apiVersion: API_VERSION, kind: 'IPAddressPool', metadata, spec: { addresses, avoidBuggyIPs: true } },
    { apiVersion: API_VERSION, kind: 'L2Advertisement', metadata, spec: { ipAddressPools: [POOL] } },
    ...buildIngressServices(cluster, context),
  ];
  return [
    yamlFile(
      FILE,
      "The addresses for Services of type LoadBalancer, which MetalLB announces in the nodes' network.",
      objects,
    ),
    addManifestStep(context.access, FILE, context.phase),
  ];
}

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const values = {
    controller: buildTolerationValues(listRequiredTolerations(cluster, context)),
    speaker: {
      // kubeadm marks control planes as unfit for load balancers, and they may be the only nodes.
      ignoreExcludeLB: true,
      frr: { enabled: false },
      ...buildTolerationValues(listWorkloadTolerations(cluster, context)),
    },
    // FRR is only for BGP.
    frrk8s: { enabled: false },
  };
  const chart = installChart(cluster, context, { ...CHART, namespace: NAMESPACE, values, hasOperator: true });
  const probe = addWebhookStep(context.access, 'MetalLB', NAMESPACE, {
    apiVersion: API_VERSION,
    kind: 'L2Advertisement',
  });
  return { ...chart, changes: [...chart.changes, probe, ...buildPoolChanges(cluster, context)] };
}

function findProblems({ distro, config, nodes, network }: Cluster, addon: ClusterAddon): AddonProblem[] {
  const ipv6Pool = listAddresses(addon.settings).findIndex((range) => range.includes(':'));
  const [settings, engine] = [JSON.stringify(config), findEngine(nodes[0].facts)];
  const problems: (AddonProblem | false)[] = [
    /mode\W+ipvs/.test(settings) &&
      !/strict-?arp\W+true/i.test(settings) && {
        message: "In IPVS mode, every node answers for MetalLB's addresses unless kube-proxy uses strict ARP.",
        fix: "Turn on kube-proxy's ipvs.strictARP, or its flag ipvs-strict-arp, under config.",
      },
    ipv6Pool >= 0 &&
      network.ipv6 === undefined &&
      distro !== 'existing' && {
        message: 'The cluster has no IPv6 range, so no Service could get one of these addresses.',
        fix: 'Use IPv4 addresses, or add IPv6 ranges under network.',
        at: ['addresses', ipv6Pool],
      },
    config['enable-servicelb'] === true && {
      message: 'config enables ServiceLB, which would compete with MetalLB for every Service.',
      fix: 'Remove enable-servicelb from config.',
    },
    distro === 'kind' &&
      (engine?.rootless === true || engine?.separateKernel === true || nodes[0].facts?.os.family === 'macos') && {
        message: "With this container engine, only kind's own containers can reach MetalLB's addresses.",
        fix: 'To reach an app from this machine, use the ingress.',
        isRisk: true,
      },
  ];
  return problems.filter((problem) => problem !== false);
}

export const metallb: Addon = {
  name: 'metallb',
  label: 'MetalLB',
  summary: 'Gives Services of type LoadBalancer an address',
  role: 'load-balancer',
  options: {
    addresses: {
      text: 'The addresses to hand out, each as `first-last`, a range with a prefix, or one address',
      question: 'Which addresses may Services of type LoadBalancer get?',
      hint: "Free addresses of the nodes' network that DHCP does not hand out, as in 192.168.1.200-192.168.1.220.",
      parseItem: parsePoolRange,
    },
  },
  releases: RELEASES,
  installer: {
    phase: 'addons',
    namespace: { name: NAMESPACE, podSecurity: 'privileged' },
    chart: CHART,
    install,
    listDownloads: (_, appVersion) => ({
      images: ['controller', 'speaker'].map((name) => `quay.io/metallb/${name}:${appVersion}`),
    }),
    createdObjects: ['ConfigurationState/*', 'ServiceL2Status/*'],
  },
  workload: 'metallb-speaker',
  findProblems,
  listClaimedRanges: (_, settings) =>
    listAddresses(settings).map(
      (range, index): ClaimedRange => ({ range, at: ['addons', 'metallb', 'addresses', index], announcedBy: 'all' }),
    ),
  hosts: {
    openPorts: ['7946/tcp', '7946/udp'],
    // The speakers' membership protocol, metrics and probes.
    listListeningPorts: () => [7946, 9120, 17472],
    forwardsToPods: true,
  },
};
