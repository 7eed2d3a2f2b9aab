import type { AddonRelease } from '../catalog/types.ts';
import { isAtLeast } from '../catalog/versions.ts';
import { addStep, type Change } from '../manifests/draft/change.ts';
import { type Cluster, listRanges } from '../model/cluster.ts';
import type { Facts } from '../model/facts.ts';
import { succeeds } from '../model/step.ts';
import type { Addon, AddonInstallation, InstallContext } from './addon.ts';
import { buildChartSourceArgs, describeChartArtifact, installChart } from './install/helm.ts';
import { buildWorkloadQuery, SERVER_SIDE } from './install/kubectl.ts';
import { followsNodeAddresses } from './install/node-addresses.ts';

/** These are also the tags of `canal.yaml`, which is not a plain manifest before v3.24. */
const RELEASES: readonly AddonRelease[] = [
  { version: 'v3.32.1', from: 34, to: 36 },
  { version: 'v3.31.7', from: 32, to: 35 },
  { version: 'v3.30.7', from: 31, to: 35 },
  { version: 'v3.29.7', from: 29, to: 32 },
  { version: 'v3.28.5', from: 27, to: 30 },
  { version: 'v3.27.5', from: 27, to: 29 },
  { version: 'v3.26.5', from: 24, to: 28 },
  { version: 'v3.25.2', from: 23, to: 28 },
  { version: 'v3.24.6', from: 22, to: 25 },
];

export const CALICO_CHART = { name: 'tigera-operator', repository: 'https://docs.tigera.io/calico/charts' };
const CRD_CHART = { ...CALICO_CHART, name: 'crd.projectcalico.org.v1' };
const FIRST_WITH_CRD_CHART = 'v3.32';
const NAMESPACE = 'tigera-operator';

export const CALICO_INTERFACES = ['cali*', 'tunl*', 'vxlan.calico', 'vxlan-v6.calico', 'wireguard.cali', 'wg-v6.cali'];
export const CALICO_FILES = ['/etc/cni/net.d/calico-kubeconfig', '/var/lib/calico', '/var/log/calico'];

/** From v3.32, the CRDs are a separate chart, which is too large for a Helm release. */
function applyCrds(cluster: Cluster, { access, version, phase }: InstallContext): Change {
  const { node, helm, kubectl } = access;
  const render = [...helm, 'template', 'calico-crds', ...buildChartSourceArgs(cluster, CRD_CHART, version)];
  return addStep({
    id: 'calico-definitions',
    title: `Apply the CRDs of Calico ${version}`,
    phase,
    node,
    conditions: [succeeds([...kubectl, 'get', 'customresourcedefinition', 'installations.operator.tigera.io'])],
    inputs: [],
    installs: { kind: 'manifests', source: ['-f', '-'], from: { argv: render }, isServerSide: true },
    actions: [
      {
        kind: 'pipe',
        from: { argv: render },
        to: { argv: [...kubectl, 'apply', ...SERVER_SIDE, '-f', '-'] },
      },
    ],
  });
}

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const { exposure, version } = context;
  const values = {
    installation: {
      calicoNetwork: {
        bgp: 'Disabled',
        ipPools: listRanges(cluster.network, 'podCidr').map((cidr) => ({
          cidr,
          encapsulation: 'VXLAN',
          natOutgoing: 'Enabled',
        })),
        // The operator writes `firstFound: true` into a running cluster, and refuses two methods at once.
        ...(followsNodeAddresses(cluster) && {
          nodeAddressAutodetectionV4: { firstFound: false, kubernetes: 'NodeInternalIP' },
        }),
        ...(cluster.network.ipv6 && {
          nodeAddressAutodetectionV6: { firstFound: false, kubernetes: 'NodeInternalIP' },
        }),
        ...(exposure.by === 'service-lb' && { containerIPForwarding: 'Enabled' }),
      },
    },
    ...(isAtLeast(version, 'v3.30') && { goldmane: { enabled: false }, whisker: { enabled: false } }),
  };
  const hasCrdChart = isAtLeast(version, FIRST_WITH_CRD_CHART);
  const { changes, artifacts } = installChart(cluster, context, {
    ...CALICO_CHART,
    namespace: NAMESPACE,
    values,
    hasOperator: true,
    hasCrds: !hasCrdChart,
  });
  return {
    artifacts: [...artifacts, ...(hasCrdChart ? [describeChartArtifact(CRD_CHART, version)] : [])],
    changes: [...(hasCrdChart ? [applyCrds(cluster, context)] : []), ...changes],
    watch: { query: buildWorkloadQuery('calico-system'), namespace: 'calico-system', selector: 'k8s-app=calico-node' },
  };
}

/** Calico's requirements also list Red Hat's 4.18 and these systems, whose older kernels have what it needs. */
function getMinKernel(version: string, kernel: string, { id, versionId }: Facts['os']): string | undefined {
  const isListed =
    kernel.includes('.el8') ||
    (id === 'ubuntu' && isAtLeast(versionId ?? '', '20.04')) ||
    (id === 'debian' && isAtLeast(versionId ?? '', '10'));
  return isAtLeast(version, 'v3.29') && !isListed ? '5.10' : undefined;
}

export const calico: Addon = {
  name: 'calico',
  label: 'Calico',
  slot: 'cni',
  summary: 'For network policies, also on large clusters',
  releases: RELEASES,
  installer: {
    phase: 'network',
    namespace: { name: NAMESPACE, podSecurity: 'privileged' },
    chart: CALICO_CHART,
    install,
    listDownloads: ({ version }) => ({
      images: [`quay.io/calico/node:${version}`],
      charts: isAtLeast(version, FIRST_WITH_CRD_CHART) ? [CRD_CHART.name] : [],
    }),
  },
  workload: 'calico-node',
  operatorNamespaces: [NAMESPACE, 'calico-system', 'calico-apiserver'],
  hosts: {
    openPorts: ['179/tcp', '4789/udp', '5473/tcp'],
    // Typha, and the probes of Typha and Felix.
    listListeningPorts: () => [5473, 9098, 9099],
    kernelModules: ['vxlan'],
    getMinKernel,
    interfaces: CALICO_INTERFACES,
  },
  leftovers: {
    devices: ['vxlan.calico', 'vxlan-v6.calico'],
    chains: ['cali-'],
    comments: ['cali:'],
    files: ['/etc/cni/net.d/10-calico.conflist', ...CALICO_FILES],
    networks: ['k8s-pod-network'],
  },
};
