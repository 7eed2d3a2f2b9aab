import { HELM_CHECKSUMS, KIND_CHECKSUMS, KUBECTL_CHECKSUMS, type Platform } from './tool-checksums.ts';
import type { Minor } from './types.ts';
import { isAtLeast, parseMinor } from './versions.ts';

export const DOWNLOADABLE_TOOLS = ['kind', 'rke', 'kubectl', 'helm'] as const;
export type DownloadableTool = (typeof DOWNLOADABLE_TOOLS)[number];

/** One release of a tool for one platform. */
export interface ToolDownload {
  name: DownloadableTool;
  version: string;
  platform: Platform;
  url: string;
  /** If the catalog has no checksum, it is read from the publisher's file at `checksumUrl`. */
  sha256: string | undefined;
  checksumUrl: string;
  /** The binary's path inside the download, if that is a `.tar.gz`. */
  member?: string;
}

export const HELM_VERSION: string = Object.keys(HELM_CHECKSUMS)[0] ?? '';

/** Returns the kubectl version for a minor. If the minor is unknown, it is the newest with a pinned checksum. */
export function chooseKubectlVersion(minor: Minor | undefined): string {
  const pinned = Object.keys(KUBECTL_CHECKSUMS).find((version) => minor === undefined || parseMinor(version) === minor);
  return pinned ?? `v1.${minor}.0`;
}

// Before these releases, a Mac with Apple silicon runs the Intel build. rke has only that build.
const FIRST_FOR_APPLE_SILICON: Partial<Record<DownloadableTool, string>> = {
  kind: 'v0.11.0',
  kubectl: 'v1.21.0',
  helm: 'v3.6.0',
};
const FIRST_KIND_WITH_CHECKSUMS = 'v0.12.0';

/** Returns `undefined` for a release whose checksum cannot be verified. */
export function findToolDownload(name: DownloadableTool, version: string, wanted: Platform): ToolDownload | undefined {
  const first = FIRST_FOR_APPLE_SILICON[name];
  const isEmulated = wanted === 'darwin-arm64' && (first === undefined || !isAtLeast(version, first));
  const platform = isEmulated ? 'darwin-amd64' : wanted;
  const release = { name, version, platform };
  switch (name) {
    case 'kind': {
      if (!isAtLeast(version, FIRST_KIND_WITH_CHECKSUMS)) return undefined;
      const url = `https://github.com/kubernetes-sigs/kind/releases/download/${version}/kind-${platform}`;
      return { ...release, url, sha256: KIND_CHECKSUMS[version]?.[platform], checksumUrl: `${url}.sha256sum` };
    }
    case 'rke': {
      const folder = `https://github.com/rancher/rke/releases/download/${version}`;
      const url = `${folder}/rke_${platform}`;
      return { ...release, url, sha256: undefined, checksumUrl: `${folder}/sha256sum.txt` };
    }
    case 'kubectl': {
      const url = `https://dl.k8s.io/release/${version}/bin/${platform.replace('-', '/')}/kubectl`;
      return { ...release, url, sha256: KUBECTL_CHECKSUMS[version]?.[platform], checksumUrl: `${url}.sha256` };
    }
    case 'helm': {
      const url = `https://get.helm.sh/helm-${version}-${platform}.tar.gz`;
      const sha256 = HELM_CHECKSUMS[version]?.[platform];
      return { ...release, url, sha256, checksumUrl: `${url}.sha256sum`, member: `${platform}/helm` };
    }
  }
}

/** Returns the name of a download's directory in the cache, such as `kubectl-v1.36.4-linux-amd64`. */
export function formatDownloadId({ name, version, platform }: ToolDownload): string {
  return `${name}-${version}-${platform}`;
}

/**
 * Returns a download's path in the artifacts directory. If the catalog has no checksum, the publisher's checksum file
 * is expected beside it as `.sha256`.
 */
export function getToolArtifactPath(download: ToolDownload): string {
  return `tools/${formatDownloadId(download)}${download.member === undefined ? '' : '.tar.gz'}`;
}
