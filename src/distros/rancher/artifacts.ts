import { isPaidRelease } from '../../catalog/paid-releases.ts';
import type { Artifact } from '../../model/artifact.ts';
import { type Cluster, formatMinor, type Node, type Release } from '../../model/cluster.ts';
import { getNodeArch } from '../supply/proxy-and-mirrors.ts';
import type { RancherProduct } from './paths.ts';

/** The files of a release that one node installs from. */
export interface ReleaseFiles {
  installer: Artifact;
  checksums: Artifact;
  /** k3s's binary, or RKE2's tarball. */
  binary: Artifact;
  images: Artifact[];
}

const REPOSITORIES: Record<RancherProduct, string> = { k3s: 'k3s-io/k3s', rke2: 'rancher/rke2' };
const K3S_BINARIES: Record<string, string> = { amd64: 'k3s', arm: 'k3s-armhf' };
const ARCHIVE_EXTENSIONS = ['.tar.zst', '.tar.gz', '.tar'];
const FIRST_WITH_ZSTD = 21;

/** Before 1.20, RKE2 looks for its own runtime image only in files that end in .tar, and publishes none. */
export function needsPlainTar(product: RancherProduct, { minor }: Release): boolean {
  return product === 'rke2' && minor < 20;
}

function describeSource(product: RancherProduct, { minor, tag }: Release, name: string): string {
  const releases = `https://github.com/${REPOSITORIES[product]}/releases`;
  if (tag === null) return `a release of ${formatMinor(minor)} at ${releases}`;
  return isPaidRelease(tag)
    ? `SUSE Rancher Prime's downloads for ${tag}`
    : `${releases}/download/${encodeURIComponent(tag)}/${name}`;
}

/** Lists, for each set of images, the archives that contain it, the most likely first. */
function listRke2Archives({ cni, ingress, release }: Cluster): string[][] {
  const [coreAndCanal, core] = ['rke2-images', 'rke2-images-core'];
  const hasOtherCni = cni?.bundled === true && cni.name !== 'canal';
  const hasSeparateIngressArchive =
    ingress?.bundled === true && ingress.name === (release.minor >= 36 ? 'nginx' : 'traefik');
  return [
    hasOtherCni ? [core, coreAndCanal] : [coreAndCanal, core],
    ...(cni?.bundled ? [[...(hasOtherCni ? [] : [coreAndCanal]), `rke2-images-${cni.name}`]] : []),
    ...(hasSeparateIngressArchive ? [[`rke2-images-${ingress.name === 'nginx' ? 'ingress-nginx' : 'traefik'}`]] : []),
  ];
}

export function listReleaseFiles(product: RancherProduct, cluster: Cluster, node: Node): ReleaseFiles {
  const { release, artifactFiles, mirrors } = cluster;
  const arch = getNodeArch(node);
  const toArtifact = (name: string): Artifact => ({
    path: `${arch}/${name}`,
    from: describeSource(product, release, name),
  });
  const isK3s = product === 'k3s';
  const imageSets = isK3s
    ? [[`k3s-airgap-images-${arch}`]]
    : listRke2Archives(cluster).map((names) => names.map((name) => `${name}.linux-${arch}`));
  const defaultExtension = release.minor >= FIRST_WITH_ZSTD ? '.tar.zst' : isK3s ? '.tar' : '.tar.gz';
  // An archive that the node must unpack cannot be zstd: only gzip is on every node.
  const extensions = ARCHIVE_EXTENSIONS.filter(
    (extension) => extension !== '.tar.zst' || !needsPlainTar(product, release),
  );
  const archives = imageSets.flatMap((stems) => {
    const names = stems.flatMap((stem) => extensions.map((extension) => stem + extension));
    // k3s and RKE2 publish their images on docker.io, so a mirror of that registry makes an archive optional.
    const wanted = mirrors?.['docker.io'] === undefined ? `${stems[0]}${defaultExtension}` : [];
    return names.find((name) => artifactFiles.includes(`${arch}/${name}`)) ?? wanted;
  });
  return {
    installer: { path: `install-${product}.sh`, from: `https://get.${product}.io` },
    checksums: toArtifact(`sha256sum-${arch}.txt`),
    binary: toArtifact(isK3s ? (K3S_BINARIES[arch] ?? `k3s-${arch}`) : `rke2.linux-${arch}.tar.gz`),
    images: [...new Set(archives)].map(toArtifact),
  };
}
