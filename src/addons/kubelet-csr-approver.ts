import { isIPv4 } from 'node:net';
import type { AddonRelease } from '../catalog/types.ts';
import { addStep } from '../manifests/draft/change.ts';
import type { Cluster, Node } from '../model/cluster.ts';
import { formatShellLine } from '../model/command.ts';
import type { Step } from '../model/step.ts';
import type { Addon, AddonContext, AddonInstallation, InstallContext } from './addon.ts';
import { installChart } from './install/helm.ts';
import { buildTolerationValues, listRequiredTolerations } from './install/scheduling.ts';

const NAME = 'kubelet-csr-approver';
const CHART = { name: NAME, repository: 'https://postfinance.github.io/kubelet-csr-approver' };

const RELEASES: readonly AddonRelease[] = [
  // Upstream states no range. It only uses certificates.k8s.io/v1.
  { version: '1.2.14', from: 25, to: 38 },
];

// The setting is made in each node's file and not in kubeadm's config, which a running cluster no longer reads. A
// kubeadm upgrade writes the file anew, and the same apply then makes the setting again.
const CONFIG = '/var/lib/kubelet/config.yaml';
const MARK = '# for kubeusher';
const CERTIFICATE = '/var/lib/kubelet/pki/kubelet-server-current.pem';
const HAS_CERTIFICATE = `grep -q '^serverTLSBootstrap: true' ${CONFIG} && test -s ${CERTIFICATE}`;
const REQUEST = `grep -q '^serverTLSBootstrap: true' ${CONFIG} || { sed -i '/^serverTLSBootstrap:/d' ${CONFIG} && echo 'serverTLSBootstrap: true ${MARK}' >>${CONFIG}; }; systemctl restart kubelet`;
const STOP_REQUESTING = `if grep -q '${MARK}$' ${CONFIG}; then sed -i '/${MARK}$/d' ${CONFIG} && rm -f ${CERTIFICATE} && systemctl restart kubelet; fi`;

/** Returns nothing if an address is unknown, as with containers, because that node's request would be denied. */
function listNodePrefixes({ nodes }: Cluster, { containers }: AddonContext): string[] {
  const addresses = nodes.map(({ address = '', facts, config }) => {
    const probed = facts?.assumedFrom === undefined ? facts?.network.address : undefined;
    return /node-ip/.test(JSON.stringify(config)) ? undefined : isIPv4(address) ? address : (probed ?? undefined);
  });
  if (containers !== undefined || addresses.includes(undefined)) return [];
  const ipv6 = nodes.flatMap(({ ipv6Addresses = [] }) => ipv6Addresses.slice(0, 1));
  return [...addresses.map((address) => `${address}/32`), ...ipv6.map((address) => `${address}/128`)];
}

function buildRequestStep({ nodes, access }: AddonContext, node: Node): Step {
  const { command, ...location } = nodes.runShell(node, REQUEST);
  return {
    ...location,
    id: `serving-certificate ${node.name}`,
    title: `Get the kubelet of ${nodes.getName(node)} a certificate from the cluster`,
    phase: 'addons',
    conditions: [{ kind: 'succeeds', command: nodes.runShell(node, HAS_CERTIFICATE).command }],
    actions: [{ kind: 'run', command }],
    waitsForResult: true,
    advice: `${NAME} approves the request only for a name and an address of the spec's nodes. To see the requests:\n$ ${formatShellLine([...access.kubectl, 'get', 'csr'])}`,
  };
}

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const names = cluster.nodes.map((node) => context.nodes.getName(node).replaceAll('.', '[.]'));
  const prefixes = listNodePrefixes(cluster, context);
  const values = {
    providerRegex: `^(${names.join('|')})$`,
    ...(prefixes.length > 0 && { providerIpPrefixes: prefixes }),
    // The nodes' names need not be in DNS.
    bypassDnsResolution: true,
    // A request for another node stays pending, so that the user can still approve it.
    skipDenyStep: true,
    replicas: 1,
    leaderElection: false,
    ...buildTolerationValues(listRequiredTolerations(cluster, context)),
  };
  const chart = installChart(cluster, context, { ...CHART, namespace: NAME, values });
  return {
    ...chart,
    changes: [...chart.changes, ...cluster.nodes.map((node) => addStep(buildRequestStep(context, node)))],
  };
}

/** Without an approver, a kubelet could not renew its certificate, and `kubectl logs` would fail within a year. */
function prepareRemoval(cluster: Cluster, { nodes }: AddonContext): Step[] {
  return cluster.nodes
    .filter(({ host }) => host !== undefined)
    .map((node) => {
      const { command, ...location } = nodes.runShell(node, STOP_REQUESTING);
      return {
        ...location,
        id: `self-signed-certificate ${node.name}`,
        title: `Let the kubelet of ${nodes.getName(node)} sign its own certificate again`,
        phase: 'apps',
        conditions: [],
        actions: [{ kind: 'run', command }],
      };
    });
}

export const kubeletCsrApprover: Addon = {
  name: NAME,
  label: NAME,
  summary: "Has the cluster sign and renew the kubelets' certificates",
  isImplied: true,
  releases: RELEASES,
  onlyOn: { distros: ['kind', 'kubeadm'], reason: 'only there do the kubelets sign their own certificates' },
  installer: {
    phase: 'addons',
    namespace: { name: NAME, podSecurity: 'restricted' },
    chart: CHART,
    install,
    listDownloads: ({ version }) => ({ images: [`ghcr.io/postfinance/${NAME}:v${version}`] }),
    prepareRemoval,
  },
  workload: NAME,
};
