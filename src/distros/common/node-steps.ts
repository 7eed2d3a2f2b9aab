import type { Access } from '../../addons/addon.ts';
import { addStep, type Change, textFile } from '../../manifests/draft/change.ts';
import { type Cluster, isRemote, type Node, nodeFile } from '../../model/cluster.ts';
import { asRoot, type KubeconfigSource, OWN_KUBECONFIG, placing, succeeds } from '../../model/step.ts';
import type { Distro, NodeScript } from '../distro.ts';
import { apiAddresses, certificateNames } from './address.ts';

export function ownAccess(node: string | null, ...kubectl: string[]): Access {
  const kubeconfig = ['--kubeconfig', OWN_KUBECONFIG];
  return { node, kubectl: [...kubectl, ...kubeconfig], helm: ['helm', ...kubeconfig] };
}

/** Uses the first node's kubectl, unless that node is remote: only the workstation's can read the user's manifests. */
export function firstNodeAccess({ nodes: [first] }: Cluster, ...kubectl: string[]): Access {
  return isRemote(first) ? ownAccess(null, 'kubectl') : ownAccess(first.name, ...kubectl);
}

export function kubeconfigStep({ node, kubectl }: Access, source: KubeconfigSource, context: string): Change[] {
  const apiResponds = succeeds([...kubectl, 'get', 'namespace', 'kube-system', '--output', 'name']);
  return [
    addStep({
      id: 'kubeconfig',
      title: 'Add the cluster to your kubeconfig',
      phase: 'access',
      node,
      holds: [{ kind: 'kubeconfig-current', ...source }, apiResponds],
      actions: [{ kind: 'kubeconfig', ...source, context }],
      result: [apiResponds],
      waits: true,
    }),
  ];
}

function describeRemoteApi(cluster: Cluster, location?: { isInFolder: true }): Pick<KubeconfigSource, 'remote'> {
  const [first] = cluster.nodes;
  const remote = {
    node: first.name,
    addresses: apiAddresses(cluster),
    certified: certificateNames(cluster),
    ...location,
  };
  return isRemote(first) ? { remote } : {};
}

/** Describes a kubeconfig that the distribution writes on the first node. */
export function kubeconfigAt(cluster: Cluster, path: string): KubeconfigSource {
  return { from: asRoot('cat', path), ...describeRemoteApi(cluster) };
}

/** Describes a kubeconfig that the distribution's command-line tool writes into the folder. */
export function kubeconfigInFolder(cluster: Cluster, file: string): KubeconfigSource {
  return { from: { argv: ['cat', file] }, ...describeRemoteApi(cluster, { isInFolder: true }) };
}

export function provideFile(cluster: Cluster, distro: Distro, node: Node, file: string, to: string): Change[] {
  const step = { id: to, title: `Write ${to}`, node: node.name, ...placing({ file, to }) };
  return distro.nodes.provideFile?.(cluster, node, file, to) ?? [addStep({ ...step, phase: 'host' })];
}

export function runScript(cluster: Cluster, distro: Distro, node: Node, script: NodeScript): Change[] {
  const file = nodeFile(node, script.name);
  const step = { id: script.name, title: script.title, node: node.name, actions: [{ kind: 'script', file }] } as const;
  return (
    distro.nodes.runScript?.(cluster, node, script) ?? [
      textFile(file, script.text),
      addStep({ ...step, phase: 'host', holds: [succeeds(script.test)] }),
    ]
  );
}
