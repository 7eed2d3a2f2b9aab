import { listChosenAddons, listNeededCniPlugins, planAddons } from '../../addons/chosen.ts';
import { listUserChartArtifacts } from '../../addons/user-charts.ts';
import { CNI_PLUGINS } from '../../catalog/cni-plugins.ts';
import { CONNECTIVITY_TEST_IMAGE } from '../../catalog/connectivity-test-image.ts';
import type { Artifact } from '../../model/artifact.ts';
import { type Cluster, formatMinor, type Node } from '../../model/cluster.ts';
import type { DistroId } from '../../model/spec.ts';
import type { Distro } from '../distro.ts';
import { listReleaseFiles } from '../rancher/artifacts.ts';
import type { RancherProduct } from '../rancher/paths.ts';
import { getNodeArch } from './proxy-and-mirrors.ts';
import { findNodeArtifacts, RUNTIME_FILES } from './uploads.ts';

type ArtifactLister = (cluster: Cluster, node: Node, distro: Distro) => Artifact[];

function listCniPluginArtifacts(cluster: Cluster, node: Node): Artifact[] {
  if (findNodeArtifacts(cluster, node, RUNTIME_FILES['cni-plugins.tgz']).length > 0) return [];
  const { version } = CNI_PLUGINS;
  const name = `cni-plugins-linux-${getNodeArch(node)}-${version}.tgz`;
  const from = `https://github.com/containernetworking/plugins/releases/download/${version}/${name}`;
  return [{ path: `${getNodeArch(node)}/${name}`, from }];
}

function createRancherLister(product: RancherProduct): ArtifactLister {
  return (cluster, node, distro) => [
    ...Object.values(listReleaseFiles(product, cluster, node)).flat(),
    ...(listNeededCniPlugins(cluster, distro.addons.getContext(cluster)).length > 0
      ? listCniPluginArtifacts(cluster, node)
      : []),
  ];
}

function listKubeadmArtifacts({ release }: Cluster, node: Node): Artifact[] {
  return ['kubeadm', 'kubelet', 'kubectl'].map((name) => ({
    path: `${getNodeArch(node)}/${name}`,
    from:
      release.tag === null
        ? `a release of ${formatMinor(release.minor)} at https://kubernetes.io/releases/download/`
        : `https://dl.k8s.io/release/${release.tag}/bin/linux/${getNodeArch(node)}/${name}`,
  }));
}

const LISTERS: Partial<Record<DistroId, ArtifactLister>> = {
  k3s: createRancherLister('k3s'),
  rke2: createRancherLister('rke2'),
  kubeadm: listKubeadmArtifacts,
};

const FIRST_WITHOUT_CRICTL = 32;
const KUBEADM_RUNTIME = [
  ['containerd*.tar.gz', RUNTIME_FILES['containerd.tar.gz'], 'containerd/containerd'],
  ['runc', RUNTIME_FILES.runc, 'opencontainers/runc'],
  ['crictl*.tar.gz', RUNTIME_FILES['crictl.tar.gz'], 'kubernetes-sigs/cri-tools'],
  ['cni-plugins*.tgz', RUNTIME_FILES['cni-plugins.tgz'], 'containernetworking/plugins'],
] as const;

/** Lists the container runtime's files that the artifacts lack. A node needs each only if it is not yet installed. */
export function listMissingRuntimeArtifacts(cluster: Cluster, node: Node): Artifact[] {
  return (cluster.distro === 'kubeadm' ? KUBEADM_RUNTIME : [])
    .filter(([name]) => !name.startsWith('crictl') || cluster.release.minor < FIRST_WITHOUT_CRICTL)
    .filter(([, pattern]) => findNodeArtifacts(cluster, node, pattern).length === 0)
    .map(([name, , project]) => ({
      path: `${getNodeArch(node)}/${name}`,
      from: `https://github.com/${project}/releases`,
    }));
}

/** Lists the components whose images are in none of the release's archives. */
export function listComponentsWithoutImages(cluster: Cluster): string[] {
  const addons = listChosenAddons(cluster)
    .filter(({ bundled, releases }) => !bundled && releases !== undefined)
    .map(({ label }) => label);
  return [
    ...(cluster.distro === 'kubeadm' ? ['Kubernetes'] : []),
    ...addons,
    ...cluster.charts.map(({ name }) => `the chart ${name}`),
    `the connectivity test (${CONNECTIVITY_TEST_IMAGE})`,
  ];
}

/** Lists every file that the steps read from the artifacts folder, without duplicates. */
export function listRequiredArtifacts(cluster: Cluster, distro: Distro): Artifact[] {
  const artifacts = [
    ...cluster.nodes.flatMap((node) => LISTERS[distro.id]?.(cluster, node, distro) ?? []),
    ...planAddons(cluster, distro.addons.getContext(cluster)).flatMap(({ artifacts = [] }) => artifacts),
    ...listUserChartArtifacts(cluster),
  ];
  return [...new Map(artifacts.map((artifact) => [artifact.path, artifact])).values()];
}
