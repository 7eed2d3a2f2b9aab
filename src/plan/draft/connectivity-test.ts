import type { ClusterAccess } from '../../addons/addon.ts';
import { CONNECTIVITY_TEST_IMAGE } from '../../catalog/connectivity-test-image.ts';
import { addStep, type Change, yamlFile } from '../../manifests/draft/change.ts';
import type { Cluster } from '../../model/cluster.ts';
import { filterBlockingTaints, splitTaint } from '../../model/taint.ts';

const FILE = 'proof.yaml';
const NAMESPACE = 'kubeusher-proof';
const FIRST_WITH_SECCOMP_FIELD = 19;

const HEADER =
  'The connectivity test. The last step applies this file, waits until both pods are ready, and deletes them.\n' +
  'If the nodes cannot pull the image, name another copy of busybox.';
// The first search domain is that of the pod's namespace, whatever the cluster's domain is.
const RESOLVE = `nslookup -type=a "server.$(awk '/^search/ { print $2 }' /etc/resolv.conf)"`;
const formatRequest = (service: string): string => `wget -q -T 5 -O - http://${service}:8080/hosts`;
const REACH_OVER_IPV6 = 'reach-over-ipv6';

function buildContainer(name: string, ...command: string[]): object {
  const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  return { name, image: CONNECTIVITY_TEST_IMAGE, command, securityContext };
}

const buildRetryContainer = (name: string, test: string): object =>
  buildContainer(name, 'sh', '-c', `until ${test}; do sleep 3; done`);

/** Builds a pod that passes the Pod Security level `restricted`. */
function buildPod({ release, nodes }: Cluster, name: string, usesSeparateNodes: boolean, containers: object): object {
  const seccomp = release.minor >= FIRST_WITH_SECCOMP_FIELD && { seccompProfile: { type: 'RuntimeDefault' } };
  const antiAffinityTerm = { labelSelector: { matchLabels: { app: 'proof' } }, topologyKey: 'kubernetes.io/hostname' };
  const spec = {
    automountServiceAccountToken: false,
    terminationGracePeriodSeconds: 1,
    securityContext: { runAsNonRoot: true, runAsUser: 65534, ...seccomp },
    // With one worker, the other pod must go to a control plane, and with two nodes even to one that is cordoned.
    tolerations: [
      'node-role.kubernetes.io/control-plane',
      'node-role.kubernetes.io/master',
      'node-role.kubernetes.io/controlplane',
      'node-role.kubernetes.io/etcd',
      'CriticalAddonsOnly',
      'node.kubernetes.io/unschedulable',
      ...new Set(nodes.flatMap(({ taints }) => filterBlockingTaints(taints)).map((taint) => splitTaint(taint).key)),
    ].map((key) => ({ key, operator: 'Exists' })),
    ...(usesSeparateNodes && {
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [antiAffinityTerm] } },
    }),
    ...containers,
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: NAMESPACE, labels: { app: 'proof', part: name } },
    spec,
  };
}

function buildObjects(cluster: Cluster, usesSeparateNodes: boolean): object[] {
  const service = { selector: { part: 'server' }, ports: [{ port: 8080 }] };
  const isDualStack = cluster.network.ipv6 !== undefined;
  // Its name has no IPv4 address to fall back to.
  const ipv6Service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'server-ipv6', namespace: NAMESPACE },
    spec: { ...structuredClone(service), ipFamilies: ['IPv6'] },
  };
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
    { apiVersion: 'v1', kind: 'Service', metadata: { name: 'server', namespace: NAMESPACE }, spec: service },
    ...(isDualStack ? [ipv6Service] : []),
    buildPod(cluster, 'server', usesSeparateNodes, {
      containers: [buildContainer('answer', 'httpd', '-f', '-p', '8080', '-h', '/etc')],
    }),
    buildPod(cluster, 'client', usesSeparateNodes, {
      initContainers: [
        buildRetryContainer('resolve-a-name', RESOLVE),
        buildRetryContainer('reach-the-server', formatRequest('server')),
        ...(isDualStack ? [buildRetryContainer(REACH_OVER_IPV6, formatRequest(ipv6Service.metadata.name))] : []),
      ],
      containers: [buildContainer('done', 'sleep', '3600')],
    }),
  ];
}

export function buildDeleteTestPodsArgv(kubectl: readonly string[]): string[] {
  return [...kubectl, 'delete', 'pods', '--all', '--namespace', NAMESPACE];
}

/**
 * Builds the connectivity test: a pod that becomes ready only after it has resolved a name and reached a second pod,
 * which runs on another node if there is one.
 */
export function buildConnectivityTestChanges(
  cluster: Cluster,
  { node, kubectl }: ClusterAccess,
  nodeCount: number,
): Change[] {
  const remove = [...kubectl, 'delete', 'namespace', NAMESPACE, '--ignore-not-found'];
  const namespaceArgs = ['--namespace', NAMESPACE];
  const buildLogsArgs = (name: string): string[] => ['logs', 'client', '--container', name, '--tail=5'];
  return [
    yamlFile(FILE, HEADER, buildObjects(cluster, nodeCount > 1)),
    addStep({
      id: 'proof',
      title: `Test that a pod starts, resolves a name and reaches ${nodeCount > 1 ? 'another node' : 'another pod'}${cluster.network.ipv6 ? ' over IPv4 and IPv6' : ''}`,
      phase: 'proof',
      node,
      conditions: [],
      inputs: [FILE],
      actions: [
        // Pods left by a killed run would say nothing about the cluster's current state.
        { kind: 'run', command: { argv: remove } },
        { kind: 'submit', command: { argv: [...kubectl, 'apply', '-f', FILE] } },
      ],
      result: [{ kind: 'pods-ready', kubectl, namespace: NAMESPACE, count: 2 }],
      waitsForResult: true,
      // Deleting a namespace is slow, and its pods would delay a drain, so they are deleted first.
      cleanUp: [{ argv: buildDeleteTestPodsArgv(kubectl) }, { argv: [...remove, '--wait=false'] }],
      evidence: [
        buildLogsArgs('resolve-a-name'),
        buildLogsArgs('reach-the-server'),
        ...(cluster.network.ipv6 ? [buildLogsArgs(REACH_OVER_IPV6)] : []),
        ['get', 'events', '--field-selector', 'type=Warning'],
      ].map((args) => ({ argv: [...kubectl, ...args, ...namespaceArgs] })),
      advice:
        "If the client pod is stuck at resolve-a-name or reach-the-server, the pod network's ports may be closed between the nodes. Run kubeusher check to test them.",
    }),
  ];
}
