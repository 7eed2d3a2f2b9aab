import type { ClusterAccess } from '../../addons/addon.ts';
import { addStep, type Change, textFile } from '../../manifests/draft/change.ts';
import { type Cluster, getNodeFilePath, isRemote, type Node } from '../../model/cluster.ts';
import { asRoot, FOLDER_KUBECONFIG, type KubeconfigSource, planFileInstall, succeeds } from '../../model/step.ts';
import type { Distro, NodeScript } from '../distro.ts';
import { listApiAddresses, listCertificateNames } from './address.ts';

export function buildClusterAccess(node: string | null, ...kubectl: string[]): ClusterAccess {
  const kubeconfig = ['--kubeconfig', FOLDER_KUBECONFIG];
  return { node, kubectl: [...kubectl, ...kubeconfig], helm: ['helm', ...kubeconfig] };
}

/** Uses the first node's kubectl, unless that node is remote: only the workstation's can read the user's manifests. */
export function chooseClusterAccess({ nodes: [first] }: Cluster, ...kubectl: string[]): ClusterAccess {
  return isRemote(first) ? buildClusterAccess(null, 'kubectl') : buildClusterAccess(first.name, ...kubectl);
}

export function buildKubeconfigChanges(
  { node, kubectl }: ClusterAccess,
  source: KubeconfigSource,
  context: string,
): Change[] {
  const apiResponds = succeeds([...kubectl, 'get', 'namespace', 'kube-system', '--output', 'name']);
  return [
    addStep({
      id: 'kubeconfig',
      title: 'Add the cluster to your kubeconfig',
      phase: 'access',
      node,
      conditions: [{ kind: 'kubeconfig-current', ...source }, apiResponds],
      actions: [{ kind: 'kubeconfig', ...source, context }],
      result: [apiResponds],
      waitsForResult: true,
    }),
  ];
}

function describeRemoteApi(cluster: Cluster, location?: { isInFolder: true }): Pick<KubeconfigSource, 'remote'> {
  const [first] = cluster.nodes;
  const remote = {
    node: first.name,
    addresses: listApiAddresses(cluster),
    certified: listCertificateNames(cluster),
    ...location,
  };
  return isRemote(first) ? { remote } : {};
}

/** Describes a kubeconfig that the distribution writes on the first node. */
export function describeKubeconfigOnNode(cluster: Cluster, path: string): KubeconfigSource {
  return { from: asRoot('cat', path), ...describeRemoteApi(cluster) };
}

/** Describes a kubeconfig that the distribution's command-line tool writes into the folder. */
export function describeKubeconfigInFolder(cluster: Cluster, file: string): KubeconfigSource {
  return { from: { argv: ['cat', file] }, ...describeRemoteApi(cluster, { isInFolder: true }) };
}

export function buildNodeFileChanges(cluster: Cluster, distro: Distro, node: Node, file: string, to: string): Change[] {
  const step = { id: to, title: `Write ${to}`, node: node.name, ...planFileInstall({ file, to }) };
  return distro.nodes.provideFile?.(cluster, node, file, to) ?? [addStep({ ...step, phase: 'host' })];
}

export function buildNodeScriptChanges(cluster: Cluster, distro: Distro, node: Node, script: NodeScript): Change[] {
  const file = getNodeFilePath(node, script.name);
  const step = { id: script.name, title: script.title, node: node.name, actions: [{ kind: 'script', file }] } as const;
  return (
    distro.nodes.runScript?.(cluster, node, script) ?? [
      textFile(file, script.text),
      addStep({ ...step, phase: 'host', conditions: [succeeds(script.test)] }),
    ]
  );
}
