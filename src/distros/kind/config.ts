import { type Document, isMap, isSeq, parseDocument, Scalar, YAMLSeq } from 'yaml';
import { ADMISSION_FILE, ADMISSION_HEADER } from '../../addons/pod-security.ts';
import { atLeast } from '../../catalog/versions.ts';
import { append, type Change, set, yamlFile } from '../../manifests/draft/change.ts';
import { documentsOf, yamlText } from '../../manifests/draft/documents.ts';
import { type Cluster, controlPlanes, type Node, nodeFile } from '../../model/cluster.ts';
import type { Brief } from '../distro.ts';
import { ADMISSION_PATH, clusterConfiguration, enableAdmission, enablePsp } from '../kubeadm/settings.ts';
import { CONTAINERD_HOSTS, mirrorHosts } from '../supply/proxy-and-mirrors.ts';

export const KIND_FILE = 'kind.yaml';
const LOOPBACK = '127.0.0.1';
const REGISTRY_TABLE = 'plugins."io.containerd.grpc.v1.cri".registry';
// Earlier images list mirrors in containerd's config, and it refuses both ways at once.
const FIRST_WITH_HOSTS_FILES = 'v0.18.0';

export function mount(cluster: Cluster, node: Node, file: string, to: string): Change {
  const at = { file: KIND_FILE, path: ['nodes', cluster.nodes.indexOf(node), 'extraMounts'] };
  return append(at, { hostPath: `./${file}`, containerPath: to, readOnly: true });
}

function asPatch(document: Document): Scalar {
  return Object.assign(new Scalar(yamlText([document])), { type: Scalar.BLOCK_LITERAL });
}

/** A patch replaces a list. So where the user's has volumes for the API server too, a last one lists both. */
function joinedVolumes(ours: readonly Document[], given: readonly unknown[]): Document[] {
  const volumesOf = (patches: readonly Document[]): unknown[] => {
    const list = patches.map((patch) => patch.getIn(['apiServer', 'extraVolumes'])).findLast(isSeq);
    return list?.toJSON() ?? [];
  };
  const [own, theirs] = [volumesOf(ours), volumesOf(given.map((patch) => parseDocument(String(patch))))];
  if (own.length === 0 || theirs.length === 0) return [];
  return documentsOf([{ kind: 'ClusterConfiguration', apiServer: { extraVolumes: [...theirs, ...own] } }]);
}

/**
 * The draft holds kubeadm's documents after kind's own; kind wants them as strings. They have maps for
 * arguments and no apiVersion, the one form that matches whichever kubeadm version kind generates.
 */
function embedPatches([config, ...patches]: Document[]): Document[] {
  if (config === undefined) return [];
  const texts = patches.filter(({ contents }) => isMap(contents) && contents.items.length > 1).map(asPatch);
  const given = config.get('kubeadmConfigPatches');
  const own = isSeq(given) ? given.items : [];
  const items = [...texts, ...own, ...joinedVolumes(patches, own).map(asPatch)];
  if (items.length > 0) config.set('kubeadmConfigPatches', Object.assign(new YAMLSeq(), { items }));
  return [config];
}

function nodeEntry({ release, ingress, ingressPorts, nodes }: Cluster, node: Node): object {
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

function admissionChanges(cluster: Cluster, admission: object): Change[] {
  const perNode = controlPlanes(cluster).flatMap((node) => [
    yamlFile(nodeFile(node, ADMISSION_FILE), ADMISSION_HEADER, [admission]),
    mount(cluster, node, nodeFile(node, ADMISSION_FILE), ADMISSION_PATH),
  ]);
  return [...perNode, ...enableAdmission(KIND_FILE)];
}

function mirrorChanges(cluster: Cluster): Change[] {
  // The nodes read the folder as it is, so nothing can put credentials in.
  const mirrors = Object.entries(cluster.mirrors ?? {}).map(([registry, { url }]) => [registry, { url }] as const);
  if (mirrors.length === 0) return [];
  const patch = (toml: string): Change => append({ file: KIND_FILE, path: ['containerdConfigPatches'] }, toml);
  if (!atLeast(cluster.release.image?.kind ?? '', FIRST_WITH_HOSTS_FILES)) {
    return mirrors.map(([registry, { url }]) =>
      patch(`[${REGISTRY_TABLE}.mirrors."${registry}"]\nendpoint = ["${url}"]\n`),
    );
  }
  return [
    ...mirrorHosts({ ...cluster, mirrors: Object.fromEntries(mirrors) }, 'containerd').map(({ change }) => change),
    ...cluster.nodes.map((node) => mount(cluster, node, 'containerd/certs.d', CONTAINERD_HOSTS)),
    patch(`[${REGISTRY_TABLE}]\nconfig_path = "${CONTAINERD_HOSTS}"\n`),
  ];
}

/** The nodes get the proxy only when they are made, so naming it here also makes a change of it show. */
function proxyNote({ proxy }: Cluster): string {
  if (proxy === undefined) return '';
  const direct = proxy.noProxy?.length ? `, and NO_PROXY to ${proxy.noProxy.join(',')}` : '';
  return ` Set HTTP_PROXY and HTTPS_PROXY to ${proxy.url}${direct}: kind hands them on to the nodes.`;
}

export function configChanges(cluster: Cluster, { psp, admission }: Brief): Change[] {
  const { name, release, network, cni, api } = cluster;
  const config = {
    kind: 'Cluster',
    apiVersion: 'kind.x-k8s.io/v1alpha4',
    name,
    networking: { podSubnet: network.podCidr, serviceSubnet: network.serviceCidr },
    nodes: cluster.nodes.map((node) => nodeEntry(cluster, node)),
  };
  const header = `The node image was built for kind ${release.image?.kind}. Run kind in this folder: the paths start here.${proxyNote(cluster)}`;
  const names = [api.endpoint ?? [], api.sans].flat();
  // Before v0.32 a patch replaces kind's own two names.
  const certificate = set(clusterConfiguration(KIND_FILE, 'apiServer', 'certSANs'), ['localhost', LOOPBACK, ...names]);
  return [
    yamlFile(
      KIND_FILE,
      header,
      [config, { kind: 'ClusterConfiguration' }, { kind: 'KubeletConfiguration' }],
      embedPatches,
    ),
    ...(cni?.bundled ? [] : [set({ file: KIND_FILE, path: ['networking', 'disableDefaultCNI'] }, true)]),
    ...(names.length > 0 ? [certificate] : []),
    ...mirrorChanges(cluster),
    ...(psp ? [enablePsp(KIND_FILE)] : []),
    ...(admission === null ? [] : admissionChanges(cluster, admission)),
  ];
}
