import { listChosenAddons, listNeededCniPlugins, planAddons } from '../../addons/chosen.ts';
import { CNI_PLUGINS } from '../../catalog/cni-plugins.ts';
import { PROOF_IMAGE } from '../../catalog/proof-image.ts';
import type { Artifact } from '../../model/artifact.ts';
import { type Cluster, minorName, type Node } from '../../model/cluster.ts';
import type { DistroId } from '../../model/spec.ts';
import type { Distro } from '../distro.ts';
import { releaseFiles } from '../rancher/artifacts.ts';
import type { Product } from '../rancher/paths.ts';
import { archOf } from './proxy-and-mirrors.ts';
import { artifactsFor, RUNTIME_FILES } from './uploads.ts';

type NodeArtifacts = (cluster: Cluster, node: Node, distro: Distro) => Artifact[];

function cniPlugins(cluster: Cluster, node: Node): Artifact[] {
  if (artifactsFor(cluster, node, RUNTIME_FILES['cni-plugins.tgz']).length > 0) return [];
  const { version } = CNI_PLUGINS;
  const name = `cni-plugins-linux-${archOf(node)}-${version}.tgz`;
  const from = `https://github.com/containernetworking/plugins/releases/download/${version}/${name}`;
  return [{ path: `${archOf(node)}/${name}`, from }];
}

function ofRancher(product: Product): NodeArtifacts {
  return (cluster, node, distro) => [
    ...Object.values(releaseFiles(product, cluster, node)).flat(),
    ...(listNeededCniPlugins(cluster, distro.addons.getContext(cluster)).length > 0 ? cniPlugins(cluster, node) : []),
  ];
}

function ofKubeadm({ release }: Cluster, node: Node): Artifact[] {
  return ['kubeadm', 'kubelet', 'kubectl'].map((name) => ({
    path: `${archOf(node)}/${name}`,
    from:
      release.tag === null
        ? `a release of ${minorName(release.minor)} at https://kubernetes.io/releases/download/`
        : `https://dl.k8s.io/release/${release.tag}/bin/linux/${archOf(node)}/${name}`,
  }));
}

const BY_DISTRO: Partial<Record<DistroId, NodeArtifacts>> = {
  k3s: ofRancher('k3s'),
  rke2: ofRancher('rke2'),
  kubeadm: ofKubeadm,
};

const FIRST_WITHOUT_CRICTL = 32;
const KUBEADM_RUNTIME = [
  ['containerd*.tar.gz', RUNTIME_FILES['containerd.tar.gz'], 'containerd/containerd'],
  ['runc', RUNTIME_FILES.runc, 'opencontainers/runc'],
  ['crictl*.tar.gz', RUNTIME_FILES['crictl.tar.gz'], 'kubernetes-sigs/cri-tools'],
  ['cni-plugins*.tgz', RUNTIME_FILES['cni-plugins.tgz'], 'containernetworking/plugins'],
] as const;

/** What the folder lacks of the files that a node needs only if it has no such program of its own. */
export function runtimeAbsent(cluster: Cluster, node: Node): Artifact[] {
  return (cluster.distro === 'kubeadm' ? KUBEADM_RUNTIME : [])
    .filter(([name]) => !name.startsWith('crictl') || cluster.release.minor < FIRST_WITHOUT_CRICTL)
    .filter(([, pattern]) => artifactsFor(cluster, node, pattern).length === 0)
    .map(([name, , project]) => ({ path: `${archOf(node)}/${name}`, from: `https://github.com/${project}/releases` }));
}

/** Whose images are in none of the release's archives. */
export function imagesNotShipped(cluster: Cluster): string[] {
  const addons = listChosenAddons(cluster)
    .filter(({ bundled, releases }) => !bundled && releases !== undefined)
    .map(({ label }) => label);
  return [...(cluster.distro === 'kubeadm' ? ['Kubernetes'] : []), ...addons, `the final proof (${PROOF_IMAGE})`];
}

/** Every file that the steps take from the folder of artifacts, once. */
export function artifactsNeeded(cluster: Cluster, distro: Distro): Artifact[] {
  const all = [
    ...cluster.nodes.flatMap((node) => BY_DISTRO[distro.id]?.(cluster, node, distro) ?? []),
    ...planAddons(cluster, distro.addons.getContext(cluster)).flatMap(({ artifacts = [] }) => artifacts),
  ];
  return [...new Map(all.map((artifact) => [artifact.path, artifact])).values()];
}
