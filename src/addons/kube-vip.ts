import type { AddonRelease } from '../catalog/types.ts';
import { addStep, type Change, yamlFile } from '../manifests/draft/change.ts';
import { type Cluster, getNodeFilePath, listControlPlanes, type Node } from '../model/cluster.ts';
import { formatCommand } from '../model/command.ts';
import { findDevices, isOnlyDefaultDevice } from '../model/ranges-in-use.ts';
import { asRoot, planFileInstall, runAsRoot, type Step, succeeds, type Undo } from '../model/step.ts';
import { groupBy } from '../util/group-by.ts';
import type { Addon, AddonInstallation, ControlPlaneAccess, InstallContext } from './addon.ts';
import { addManifestStep } from './install/kubectl.ts';

const NAME = 'kube-vip';
const NAMESPACE = 'kube-system';
const FILE = 'manifests/15-kube-vip.yaml';
const IMAGE = 'ghcr.io/kube-vip/kube-vip';
const KUBECONFIG = '/etc/kubernetes/admin.conf';
const FIRST_WITH_SUPER_ADMIN = 29;

const RELEASES: readonly AddonRelease[] = [
  // Upstream states no range. Before 1.25, the policies that its pod needs would be applied only after the joins.
  { version: 'v1.2.3', from: 25, to: 38 },
];

/** What every part of the installation needs. */
interface Setup extends ControlPlaneAccess {
  address: string;
  version: string;
}

/** Returns `undefined` for the default route's interface, which kube-vip finds itself. */
function findInterface({ facts }: Node, address: string): string | undefined {
  const routes = facts?.assumedFrom === undefined ? (facts?.network.routes ?? []) : [];
  const [device] = findDevices(routes, address);
  return isOnlyDefaultDevice(routes, device) ? undefined : device;
}

function buildContainer(setup: Setup, node: Node, variables: Record<string, string> = {}): object {
  const device = findInterface(node, setup.address);
  const env = Object.entries({
    address: setup.address,
    port: String(setup.getApiPort(node)),
    vip_subnet: '32',
    ...(device !== undefined && { vip_interface: device }),
    vip_arp: 'true',
    vip_leaderelection: 'true',
    cp_enable: 'true',
    cp_namespace: NAMESPACE,
    ...variables,
  }).map(([name, value]) => ({ name, value }));
  return {
    name: NAME,
    image: `${IMAGE}:${setup.version}`,
    // An empty address keeps it from serving metrics on the node's network.
    args: ['manager', '--prometheusHTTPServer='],
    env: [...env, { name: 'vip_nodename', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } }],
    securityContext: {
      allowPrivilegeEscalation: false,
      capabilities: { add: ['NET_ADMIN', 'NET_RAW'], drop: ['ALL'] },
    },
  };
}

/** A kube-vip that is killed, as by an uninstaller, leaves the address on the interface. */
function buildAddressUndo(address: string): Undo {
  const line = `ip -o -4 address show to "$1" | awk -v own="$1/32" '$4 == own { print $2 }' | while read -r device; do ip address delete "$1/32" dev "$device"; done`;
  return { command: asRoot('sh', '-c', line, 'sh', address) };
}

function buildWaitStep({ address, getKubectl, getApiPort }: Setup, node: Node): Step {
  const request = [
    'get',
    '--raw',
    '/readyz',
    `--server=https://${address}:${getApiPort(node)}`,
    '--request-timeout=5s',
  ];
  const logs = ['logs', '--namespace', NAMESPACE, '--selector', `app.kubernetes.io/name=${NAME}`, '--tail=50'];
  const events = ['get', 'events', '--namespace', NAMESPACE, '--field-selector', 'type=Warning'];
  const conditions = [succeeds([...getKubectl(node), ...request], { root: true })];
  return {
    id: 'api-address',
    title: `Wait until the API answers at ${address}`,
    phase: 'endpoint',
    node: node.name,
    conditions,
    inputs: [],
    actions: [
      { ...runAsRoot('ip', '-brief', '-4', 'address', 'show', 'to', address), undo: buildAddressUndo(address) },
    ],
    waitsForResult: true,
    manualCommands: [`until ${formatCommand(asRoot(...getKubectl(node), ...request))}; do sleep 3; done`],
    evidence: [logs, events].map((args) => asRoot(...getKubectl(node), ...args)),
    advice: "The control planes must share one network that lets a machine announce an address. Most clouds' do not.",
  };
}

function buildRbacObjects(): object[] {
  const [apiVersion, metadata] = ['rbac.authorization.k8s.io/v1', { name: NAME, namespace: NAMESPACE }];
  const rules = [
    { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['get', 'list', 'watch', 'create', 'update'] },
  ];
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: NAME };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion, kind: 'Role', metadata, rules },
    { apiVersion, kind: 'RoleBinding', metadata, roleRef, subjects: [{ kind: 'ServiceAccount', ...metadata }] },
  ];
}

/** A DaemonSet has one interface for all its pods, so control planes whose interfaces differ get one each. */
function buildDaemonSets(cluster: Cluster, setup: Setup): object[] {
  const groups = [...groupBy(listControlPlanes(cluster), (node) => findInterface(node, setup.address) ?? '').values()];
  return groups.map((nodes, index) => {
    const [node] = nodes;
    const name = index === 0 ? NAME : `${NAME}-${index + 1}`;
    const labels = { 'app.kubernetes.io/name': NAME, 'app.kubernetes.io/instance': name };
    const matchExpressions = [
      { key: 'node-role.kubernetes.io/control-plane', operator: 'Exists' },
      ...(groups.length > 1
        ? [{ key: 'kubernetes.io/hostname', operator: 'In', values: nodes.map((member) => member.name) }]
        : []),
    ];
    // It asks its own node's API server, so it needs no kube-proxy, and gives the address up when that server fails.
    const localApi = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(setup.getApiPort(node)) };
    const spec = {
      serviceAccountName: NAME,
      priorityClassName: 'system-node-critical',
      hostNetwork: true,
      affinity: {
        nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] } },
      },
      tolerations: [{ operator: 'Exists' }],
      containers: [buildContainer(setup, node, localApi)],
    };
    return {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      metadata: { name, namespace: NAMESPACE },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    };
  });
}

function planDaemonSet(cluster: Cluster, { access, phase }: InstallContext, setup: Setup): Change[] {
  const [first] = cluster.nodes;
  const kubectl = setup.getKubectl(first);
  return [
    yamlFile(FILE, `kube-vip ${setup.version} keeps ${setup.address} on one of the control planes.`, [
      ...buildRbacObjects(),
      ...buildDaemonSets(cluster, setup),
    ]),
    addStep({
      id: NAME,
      title: `Start kube-vip ${setup.version}`,
      phase: 'endpoint',
      node: first.name,
      conditions: [succeeds([...kubectl, 'get', `daemonset/${NAME}`, '--namespace', NAMESPACE], { root: true })],
      inputs: [FILE],
      waitsFor: succeeds([...kubectl, 'get', 'namespace', NAMESPACE], { root: true }),
      actions: [{ kind: 'run', command: asRoot(...kubectl, 'apply', '-f', '-'), stdinFile: FILE }],
    }),
    // The step above runs before there is a kubeconfig or an inventory. This one lists the objects in the inventory.
    addManifestStep(access, FILE, phase),
  ];
}

function buildStaticPod(setup: Setup, node: Node, name: string, kubeconfig: string): object {
  const volumeMounts = [{ name: 'kubeconfig', mountPath: KUBECONFIG, readOnly: true }];
  const spec = {
    priorityClassName: 'system-node-critical',
    hostNetwork: true,
    // The kubeconfig names the shared address, so kube-vip connects to the host `kubernetes` instead.
    hostAliases: [{ ip: '127.0.0.1', hostnames: ['kubernetes'] }],
    containers: [{ ...buildContainer(setup, node), volumeMounts }],
    volumes: [{ name: 'kubeconfig', hostPath: { path: kubeconfig, type: 'File' } }],
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: NAMESPACE, labels: { 'app.kubernetes.io/name': NAME } },
    spec,
  };
}

/**
 * kubeadm's kubelets get their pods through the shared address, so only a static pod can bring it up. `kubeadm init`
 * needs the address before it has given admin.conf any rights, and so starts with a second pod that does not last.
 */
function planStaticPods(cluster: Cluster, setup: Setup, folders: { lasting: string; first: string }): Change[] {
  const [first] = cluster.nodes;
  const firstName = `${NAME}-init`;
  const firstFile = getNodeFilePath(first, `${firstName}.yaml`);
  const firstKubeconfig =
    cluster.release.minor >= FIRST_WITH_SUPER_ADMIN ? '/etc/kubernetes/super-admin.conf' : KUBECONFIG;
  const firstInstall = planFileInstall({ file: firstFile, to: `${folders.first}/${firstName}.yaml` });
  const firstCopy = `${folders.lasting}/${firstName}.yaml`;
  return [
    yamlFile(firstFile, `Holds ${setup.address} only while kubeadm init runs.`, [
      buildStaticPod(setup, first, firstName, firstKubeconfig),
    ]),
    addStep({
      id: `config ${firstName}`,
      title: 'Write the kube-vip pod for kubeadm init',
      phase: 'host',
      node: first.name,
      conditions: firstInstall.conditions,
      actions: firstInstall.actions.map((action) => ({ ...action, undo: buildAddressUndo(setup.address) })),
    }),
    ...listControlPlanes(cluster).flatMap((node) => {
      const file = getNodeFilePath(node, `${NAME}.yaml`);
      const { conditions, actions } = planFileInstall({ file, to: `${folders.lasting}/${NAME}.yaml` });
      return [
        yamlFile(file, `kube-vip keeps ${setup.address} on one of the control planes.`, [
          buildStaticPod(setup, node, NAME, KUBECONFIG),
        ]),
        addStep({
          id: `config ${NAME}`,
          title: `Start kube-vip ${setup.version}`,
          phase: 'endpoint',
          node: node.name,
          conditions: [
            ...conditions,
            ...(node === first ? [succeeds(['test', '!', '-e', firstCopy], { root: true })] : []),
          ],
          actions: [...(node === first ? [runAsRoot('rm', '-f', firstCopy)] : []), ...actions],
        }),
      ];
    }),
  ];
}

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const { controlPlanes, version } = context;
  const address = cluster.api.vip;
  if (controlPlanes === undefined || address === undefined) return { changes: [] };
  const setup = { ...controlPlanes, address, version };
  const { staticPodFolders } = controlPlanes;
  return {
    changes: [
      ...(staticPodFolders ? planStaticPods(cluster, setup, staticPodFolders) : planDaemonSet(cluster, context, setup)),
      ...listControlPlanes(cluster).map((node) => addStep(buildWaitStep(setup, node))),
    ],
  };
}

export const kubeVip: Addon = {
  name: NAME,
  label: 'kube-vip',
  summary: 'Keeps one API address on whichever control plane is up',
  isImplied: true,
  impliedBy: { key: ['api', 'vip'], isSet: ({ api }) => api?.vip !== undefined },
  releases: RELEASES,
  onlyOn: { distros: ['k3s', 'rke2', 'kubeadm'], reason: 'it must start before the other nodes join' },
  installer: {
    phase: 'network',
    namespace: { name: NAMESPACE, podSecurity: 'privileged' },
    install,
    listDownloads: ({ version }) => ({ images: [`${IMAGE}:${version}`] }),
  },
  listClaimedRanges: ({ api }) => [{ range: api.vip ?? '', at: ['api', 'vip'], announcedBy: 'control-planes' }],
};
