import { type Document, isMap, isSeq, parseDocument, Scalar, YAMLSeq } from 'yaml';
import { ADMISSION_FILE, ADMISSION_HEADER } from '../../addons/pod-security.ts';
import { isAtLeast } from '../../catalog/versions.ts';
import { append, type Change, set, yamlFile } from '../../manifests/draft/change.ts';
import { formatYamlDocuments, toYamlDocuments } from '../../manifests/draft/documents.ts';
import { type Cluster, getNodeFilePath, joinRanges, listControlPlanes, type Node } from '../../model/cluster.ts';
import { toExplicitPath } from '../../util/explicit-path.ts';
import type { ConfigOptions } from '../distro.ts';
import { ADMISSION_PATH, enableAdmission, enablePsp, locateInClusterConfiguration } from '../kubeadm/settings.ts';
import { buildMirrorHostsFiles, CONTAINERD_HOSTS } from '../supply/proxy-and-mirrors.ts';

export const KIND_FILE = 'kind.yaml';
const LOOPBACK = '127.0.0.1';
const REGISTRY_TABLE = 'plugins."io.containerd.grpc.v1.cri".registry';
// Earlier images list mirrors in containerd's config, and containerd rejects that together with hosts files.
const FIRST_WITH_HOSTS_FILES = 'v0.18.0';

export function buildKindMount(cluster: Cluster, node: Node, file: string, to: string): Change {
  const at = { file: KIND_FILE, path: ['nodes', cluster.nodes.indexOf(node), 'extraMounts'] };
  return append(at, { hostPath: toExplicitPath(file), containerPath: to, readOnly: true });
}

function toPatch(document: Document): Scalar {
  return Object.assign(new Scalar(formatYamlDocuments([document])), { type: Scalar.BLOCK_LITERAL });
}

/** A patch replaces a whole list. So if the user's patches also add API server volumes, a final patch lists both. */
function mergeExtraVolumes(generated: readonly Document[], userPatches: readonly unknown[]): Document[] {
  const listVolumes = (patches: readonly Document[]): unknown[] => {
    const list = patches.map((patch) => patch.getIn(['apiServer', 'extraVolumes'])).findLast(isSeq);
    return list?.toJSON() ?? [];
  };
  const [generatedVolumes, userVolumes] = [
    listVolumes(generated),
    listVolumes(userPatches.map((patch) => parseDocument(String(patch)))),
  ];
  if (generatedVolumes.length === 0 || userVolumes.length === 0) return [];
  return toYamlDocuments([
    { kind: 'ClusterConfiguration', apiServer: { extraVolumes: [...userVolumes, ...generatedVolumes] } },
  ]);
}

/**
 * The draft has kubeadm's documents after kind's own, but kind expects them as strings. They have maps for arguments
 * and no apiVersion, the only form that matches every kubeadm API version that kind generates.
 */
function embedPatches([config, ...patches]: Document[]): Document[] {
  if (config === undefined) return [];
  const texts = patches.filter(({ contents }) => isMap(contents) && contents.items.length > 1).map(toPatch);
  const userPatches = config.get('kubeadmConfigPatches');
  const userItems = isSeq(userPatches) ? userPatches.items : [];
  const items = [...texts, ...userItems, ...mergeExtraVolumes(patches, userItems).map(toPatch)];
  if (items.length > 0) config.set('kubeadmConfigPatches', Object.assign(new YAMLSeq(), { items }));
  return [config];
}

function buildNodeEntry({ release, ingress, ingressPorts, nodes }: Cluster, node: Node): object {
  const extraPortMappings = [
    { containerPort: 80, hostPort: ingressPorts.http, listenAddress: LOOPBACK },
    { containerPort: 443, hostPort: ingressPorts.https, listenAddress: LOOPBACK },
  ];
  return {
    role: node.role,
    image: `kindest/node:${release.tag}@sha256:${release.image?.digest}`,
    ...(ingress !== null && node === nodes[0] && { extraPortMappings }),
  };
}

function buildAdmissionChanges(cluster: Cluster, admission: object): Change[] {
  const perNode = listControlPlanes(cluster).flatMap((node) => [
    yamlFile(getNodeFilePath(node, ADMISSION_FILE), ADMISSION_HEADER, [admission]),
    buildKindMount(cluster, node, getNodeFilePath(node, ADMISSION_FILE), ADMISSION_PATH),
  ]);
  return [...perNode, ...enableAdmission(KIND_FILE)];
}

function buildMirrorChanges(cluster: Cluster, registries: ConfigOptions['registries']): Change[] {
  // The nodes mount the folder's files directly, so `apply` cannot fill in credentials.
  const urls = Object.entries(cluster.mirrors ?? {}).map(([registry, { url }]) => [registry, url] as const);
  const mirrors = [...Object.entries(registries), ...urls].map(([registry, url]) => [registry, { url }] as const);
  if (mirrors.length === 0) return [];
  const patch = (toml: string): Change => append({ file: KIND_FILE, path: ['containerdConfigPatches'] }, toml);
  if (!isAtLeast(cluster.release.image?.kind ?? '', FIRST_WITH_HOSTS_FILES)) {
    return mirrors.map(([registry, { url }]) =>
      patch(`[${REGISTRY_TABLE}.mirrors."${registry}"]\nendpoint = ["${url}"]\n`),
    );
  }
  return [
    ...buildMirrorHostsFiles({ ...cluster, mirrors: Object.fromEntries(mirrors) }, 'containerd').map(
      ({ change }) => change,
    ),
    ...cluster.nodes.map((node) => buildKindMount(cluster, node, 'containerd/certs.d', CONTAINERD_HOSTS)),
    patch(`[${REGISTRY_TABLE}]\nconfig_path = "${CONTAINERD_HOSTS}"\n`),
  ];
}

/** The nodes get the proxy only when they are created. Naming it in the file's header makes a change visible. */
function formatProxyNote({ proxy }: Cluster): string {
  if (proxy === undefined) return '';
  const noProxyNote = proxy.noProxy?.length ? `, and NO_PROXY to ${proxy.noProxy.join(',')}` : '';
  return ` Set HTTP_PROXY and HTTPS_PROXY to ${proxy.url}${noProxyNote}: kind passes them on to the nodes.`;
}

export function buildKindConfigChanges(cluster: Cluster, { psp, admission, registries }: ConfigOptions): Change[] {
  const { name, release, network, cni, api } = cluster;
  const config = {
    kind: 'Cluster',
    apiVersion: 'kind.x-k8s.io/v1alpha4',
    name,
    networking: {
      ...(network.ipv6 && { ipFamily: 'dual' }),
      podSubnet: joinRanges(network, 'podCidr'),
      serviceSubnet: joinRanges(network, 'serviceCidr'),
    },
    nodes: cluster.nodes.map((node) => buildNodeEntry(cluster, node)),
  };
  const header = `The node image was built for kind ${release.image?.kind}. Run kind in this folder, because the paths are relative to it.${formatProxyNote(cluster)}`;
  const names = [api.endpoint ?? [], api.sans].flat();
  // Before kind v0.32, a patch replaces kind's own two SANs, so they are repeated.
  const certificate = set(locateInClusterConfiguration(KIND_FILE, 'apiServer', 'certSANs'), [
    'localhost',
    LOOPBACK,
    ...names,
  ]);
  return [
    yamlFile(
      KIND_FILE,
      header,
      [config, { kind: 'ClusterConfiguration' }, { kind: 'KubeletConfiguration' }],
      embedPatches,
    ),
    ...(cni?.bundled ? [] : [set({ file: KIND_FILE, path: ['networking', 'disableDefaultCNI'] }, true)]),
    ...(names.length > 0 ? [certificate] : []),
    ...buildMirrorChanges(cluster, registries),
    ...(psp ? [enablePsp(KIND_FILE)] : []),
    ...(admission === null ? [] : buildAdmissionChanges(cluster, admission)),
  ];
}
