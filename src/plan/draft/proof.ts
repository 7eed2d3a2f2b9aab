import type { Access } from '../../addons/addon.ts';
import { PROOF_IMAGE } from '../../catalog/proof-image.ts';
import { addStep, type Change, yamlFile } from '../../manifests/draft/change.ts';
import type { Cluster } from '../../model/cluster.ts';

const FILE = 'proof.yaml';
const NAMESPACE = 'kubeusher-proof';
const FIRST_WITH_SECCOMP_FIELD = 19;

const HEADER =
  'The last step applies this, waits until both pods are ready, and deletes it.\n' +
  'If the nodes cannot pull the image, name another copy of busybox.';
// The first search domain is that of the pod's namespace, whatever the cluster's domain is.
const RESOLVE = `nslookup -type=a "server.$(awk '/^search/ { print $2 }' /etc/resolv.conf)"`;
const REACH = 'wget -q -T 5 -O - http://server:8080/hosts';

function container(name: string, ...command: string[]): object {
  const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  return { name, image: PROOF_IMAGE, command, securityContext };
}

const until = (name: string, test: string): object => container(name, 'sh', '-c', `until ${test}; do sleep 3; done`);

/** Fit for `restricted`. */
function pod({ release }: Cluster, name: string, isApart: boolean, containers: object): object {
  const seccomp = release.minor >= FIRST_WITH_SECCOMP_FIELD && { seccompProfile: { type: 'RuntimeDefault' } };
  const apart = { labelSelector: { matchLabels: { app: 'proof' } }, topologyKey: 'kubernetes.io/hostname' };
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
    ].map((key) => ({ key, operator: 'Exists' })),
    ...(isApart && { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } } }),
    ...containers,
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: NAMESPACE, labels: { app: 'proof', part: name } },
    spec,
  };
}

function objects(cluster: Cluster, isApart: boolean): object[] {
  const service = { selector: { part: 'server' }, ports: [{ port: 8080 }] };
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
    { apiVersion: 'v1', kind: 'Service', metadata: { name: 'server', namespace: NAMESPACE }, spec: service },
    pod(cluster, 'server', isApart, { containers: [container('answer', 'httpd', '-f', '-p', '8080', '-h', '/etc')] }),
    pod(cluster, 'client', isApart, {
      initContainers: [until('resolve-a-name', RESOLVE), until('reach-the-server', REACH)],
      containers: [container('done', 'sleep', '3600')],
    }),
  ];
}

export function withoutProofPods(kubectl: readonly string[]): string[] {
  return [...kubectl, 'delete', 'pods', '--all', '--namespace', NAMESPACE];
}

/** A pod that becomes ready only after it has resolved a name and reached a pod, on another node if there is one. */
export function proofChanges(cluster: Cluster, { node, kubectl }: Access, nodeCount: number): Change[] {
  const remove = [...kubectl, 'delete', 'namespace', NAMESPACE, '--ignore-not-found'];
  const inside = ['--namespace', NAMESPACE];
  const logs = (name: string): string[] => ['logs', 'client', '--container', name, '--tail=5'];
  return [
    yamlFile(FILE, HEADER, objects(cluster, nodeCount > 1)),
    addStep({
      id: 'proof',
      title: `Prove that a pod starts, resolves a name and reaches ${nodeCount > 1 ? 'another node' : 'another pod'}`,
      phase: 'proof',
      node,
      holds: [],
      inputs: [FILE],
      actions: [
        // The pods of a run that was killed would prove nothing about today.
        { kind: 'run', command: { argv: remove } },
        { kind: 'submit', command: { argv: [...kubectl, 'apply', '-f', FILE] } },
      ],
      result: [{ kind: 'pods-ready', kubectl, namespace: NAMESPACE, count: 2 }],
      waits: true,
      // A namespace is slow to go, and its pods would hold up a drain.
      cleanUp: [{ argv: withoutProofPods(kubectl) }, { argv: [...remove, '--wait=false'] }],
      evidence: [
        logs('resolve-a-name'),
        logs('reach-the-server'),
        ['get', 'events', '--field-selector', 'type=Warning'],
      ].map((args) => ({ argv: [...kubectl, ...args, ...inside] })),
      advice:
        "If it waits at resolve-a-name or reach-the-server, the pod network's ports may be closed between the nodes: kubeusher check tests them.",
    }),
  ];
}
