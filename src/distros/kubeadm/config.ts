import { type Document, isMap, isScalar, isSeq, type Pair, visit, YAMLSeq } from 'yaml';
import { ADMISSION_FILE, ADMISSION_HEADER } from '../../addons/pod-security.ts';
import { append, type Change, type DocumentTransform, set, yamlFile } from '../../manifests/draft/change.ts';
import { addYamlComment, createYamlNode } from '../../manifests/draft/documents.ts';
import {
  type Cluster,
  formatMinor,
  getNodeFilePath,
  isRemote,
  joinRanges,
  listControlPlanes,
  type Node,
} from '../../model/cluster.ts';
import { joinHostPort } from '../../model/destination.ts';
import { findNodeAddress, findSpecIp, formatNodeIps, getApiAddress, listCertificateNames } from '../common/address.ts';
import type { ConfigOptions, KubeletSetting } from '../distro.ts';
import { CONTAINERD_SOCKET } from './paths.ts';
import { enableAdmission, enablePsp, findApiVersion, KUBE_PROXY_API, KUBELET_API } from './settings.ts';

const API_PORT = 6443;

/** The placeholders are well-formed, so that kubeadm can validate a file that contains no credentials. */
export const JOIN_PLACEHOLDERS = {
  token: `${'0'.repeat(6)}.${'0'.repeat(16)}`,
  caHash: `sha256:${'0'.repeat(64)}`,
  certificateKey: '0'.repeat(64),
};

export function getKubeadmConfigFile(node: Node): string {
  return getNodeFilePath(node, 'kubeadm.yaml');
}

export function listDocumentKinds(cluster: Cluster, node: Node): string[] {
  return node === cluster.nodes[0]
    ? ['InitConfiguration', 'ClusterConfiguration', 'KubeletConfiguration', 'KubeProxyConfiguration']
    : ['JoinConfiguration'];
}

function toArgumentItems(document: Document, { key, value }: Pair): unknown[] {
  const values: unknown[] = isSeq(value) ? value.toJSON() : [isScalar(value) ? value.value : value];
  return values.map((item) => {
    const node = createYamlNode(document, { name: String(key), value: String(item) });
    node.commentBefore = isScalar(key) ? key.commentBefore : undefined;
    return node;
  });
}

/** The draft has arguments as maps. v1beta4 expects a list of names and values, and older versions string values. */
function createArgumentConverter(apiVersion: string): DocumentTransform {
  return (documents) => {
    for (const document of documents) {
      visit(document, {
        Pair(_, pair) {
          if (!/^(extraArgs|kubeletExtraArgs)$/.test(String(pair.key)) || !isMap(pair.value)) return;
          if (apiVersion.endsWith('v1beta4')) {
            const items = pair.value.items.flatMap((item) => toArgumentItems(document, item));
            pair.value = Object.assign(new YAMLSeq(), { items });
          } else {
            for (const item of pair.value.items) {
              item.value = createYamlNode(document, String(isSeq(item.value) ? item.value.toJSON() : item.value));
            }
          }
        },
      });
      if (document.has('discovery')) addYamlComment(document, ['discovery'], JOIN_NOTE);
    }
    // A document with only its apiVersion and kind sets nothing.
    return documents.filter(({ contents }) => isMap(contents) && contents.items.length > 2);
  };
}

const JOIN_NOTE = 'The zeros are placeholders. Fill them in on the node only: the real values are credentials.';

function buildNodeRegistration(cluster: Cluster, node: Node): object {
  const ip = formatNodeIps(node);
  return {
    name: node.name,
    criSocket: CONTAINERD_SOCKET,
    ...(ip !== undefined && { kubeletExtraArgs: { 'node-ip': ip } }),
    // With no worker, the control planes must run the workloads.
    ...(listControlPlanes(cluster).length === cluster.nodes.length && { taints: [] }),
  };
}

function buildLocalEndpoint(node: Node): object {
  const ip = findSpecIp(node);
  return { localAPIEndpoint: { ...(ip !== undefined && { advertiseAddress: ip }), bindPort: API_PORT } };
}

export function findControlPlaneEndpoint(cluster: Cluster): string | undefined {
  const isShared = cluster.api.endpoint !== undefined || listControlPlanes(cluster).length > 1;
  return isShared ? joinHostPort(getApiAddress(cluster), API_PORT) : undefined;
}

function buildInitDocuments(cluster: Cluster, node: Node, apiVersion: string): object[] {
  const { name, release, network, api } = cluster;
  // The certificate is created only once, so it must already name the address at which later nodes will join.
  const joinAddress = isRemote(node) && api.endpoint === undefined ? (findNodeAddress(node) ?? []) : [];
  const certSANs = [...new Set([joinAddress, listCertificateNames(cluster)].flat())];
  const endpoint = findControlPlaneEndpoint(cluster);
  return [
    {
      apiVersion,
      kind: 'InitConfiguration',
      ...buildLocalEndpoint(node),
      nodeRegistration: buildNodeRegistration(cluster, node),
    },
    {
      apiVersion,
      kind: 'ClusterConfiguration',
      clusterName: name,
      kubernetesVersion: release.tag ?? `stable-${formatMinor(release.minor)}`,
      ...(endpoint !== undefined && { controlPlaneEndpoint: endpoint }),
      networking: { podSubnet: joinRanges(network, 'podCidr'), serviceSubnet: joinRanges(network, 'serviceCidr') },
      ...(certSANs.length > 0 && { apiServer: { certSANs } }),
    },
    { apiVersion: KUBELET_API, kind: 'KubeletConfiguration', cgroupDriver: 'systemd' },
    { apiVersion: KUBE_PROXY_API, kind: 'KubeProxyConfiguration' },
  ];
}

function buildJoinDocument(cluster: Cluster, node: Node, apiVersion: string): object {
  const { token, caHash, certificateKey } = JOIN_PLACEHOLDERS;
  const bootstrapToken = {
    apiServerEndpoint: joinHostPort(getApiAddress(cluster), API_PORT),
    token,
    caCertHashes: [caHash],
  };
  return {
    apiVersion,
    kind: 'JoinConfiguration',
    nodeRegistration: buildNodeRegistration(cluster, node),
    discovery: { bootstrapToken },
    ...(node.role === 'control-plane' && { controlPlane: { ...buildLocalEndpoint(node), certificateKey } }),
  };
}

export function buildKubeadmConfigChanges(cluster: Cluster, { psp, admission }: ConfigOptions): Change[] {
  const apiVersion = findApiVersion('InitConfiguration', cluster.release.minor);
  const [first] = cluster.nodes;
  const configs = cluster.nodes.map((node) => {
    const documents =
      node === first ? buildInitDocuments(cluster, node, apiVersion) : [buildJoinDocument(cluster, node, apiVersion)];
    const header = `For kubeadm ${node === first ? 'init' : 'join'} on ${node.name}`;
    return yamlFile(getKubeadmConfigFile(node), header, documents, createArgumentConverter(apiVersion));
  });
  if (admission === null) return [...configs, ...(psp ? [enablePsp(getKubeadmConfigFile(first))] : [])];
  const files = listControlPlanes(cluster).map((node) =>
    yamlFile(getNodeFilePath(node, ADMISSION_FILE), ADMISSION_HEADER, [admission]),
  );
  return [...configs, ...files, ...enableAdmission(getKubeadmConfigFile(first))];
}

export function ignorePreflightCheck(node: Node, name: string): Change {
  return append({ file: getKubeadmConfigFile(node), path: ['nodeRegistration', 'ignorePreflightErrors'] }, name);
}

export function buildKubeletChanges(
  cluster: Cluster,
  node: Node,
  { field, value, preflight }: KubeletSetting,
): Change[] {
  return [
    // Every kubelet reads this setting from the cluster, which gets it from the first node's config.
    set({ file: getKubeadmConfigFile(cluster.nodes[0]), document: 'KubeletConfiguration', path: [field] }, value),
    ignorePreflightCheck(node, preflight),
  ];
}
