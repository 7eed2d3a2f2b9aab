import { listChosenAddons } from '../../addons/chosen.ts';
import type { Platform } from '../../catalog/tool-checksums.ts';
import {
  chooseKubectlVersion,
  DOWNLOADABLE_TOOLS,
  type DownloadableTool,
  findToolDownload,
  getToolArtifactPath,
  HELM_VERSION,
  type ToolDownload,
} from '../../catalog/tools.ts';
import { isAtLeast } from '../../catalog/versions.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Facts, Tool } from '../../model/facts.ts';
import { LOCAL } from '../../model/spec.ts';
import type { Distro } from '../distro.ts';

/** The pitfalls that a download fixes. They are about the workstation, so no generated file mentions them. */
export const TOOL_PITFALLS = {
  missing: 'tool-missing',
  kind: 'kind-release-mismatch',
  rke: 'rke-release-mismatch',
} as const;

export function findToolPlatform({ os, arch }: Facts): Platform | undefined {
  if (arch !== 'amd64' && arch !== 'arm64') return undefined;
  return `${os.family === 'macos' ? 'darwin' : 'linux'}-${arch}`;
}

/** Lists the tools that the steps run on the workstation. */
export function listRequiredTools(cluster: Cluster, distro: Distro): Tool[] {
  const isOnWorkstation = distro.addons.getContext(cluster).access.node === null;
  if (!isOnWorkstation && cluster.nodes[0].host !== LOCAL) return [];
  const needsHelm =
    cluster.charts.length > 0 ||
    listChosenAddons(cluster).some(({ bundled, installer }) => !bundled && installer?.chart !== undefined);
  // The steps install the nodes' binaries themselves, and curl is not required because wget works too.
  const distroTools = DOWNLOADABLE_TOOLS.filter((tool) => distro.requirements.tools.includes(tool));
  const tools: (Tool | false)[] = [...distroTools, isOnWorkstation && 'kubectl', needsHelm && 'helm'];
  return [...new Set(tools)].filter((tool) => tool !== false);
}

function getRequiredVersion({ release, isVersionUnknown }: Cluster, tool: DownloadableTool): string | undefined {
  const kubectl = chooseKubectlVersion(isVersionUnknown ? undefined : release.minor);
  return { kind: release.image?.kind, rke: release.rke?.program, kubectl, helm: HELM_VERSION }[tool];
}

/** Whether the installed kind is older than the node image needs, or the installed rke does not match the release. */
export function isWrongRelease(cluster: Cluster, tool: 'kind' | 'rke'): boolean {
  const [installed, wanted] = [cluster.workstation?.tools[tool].version, getRequiredVersion(cluster, tool)];
  if (installed == null || wanted === undefined) return false;
  return tool === 'kind' ? !isAtLeast(installed, wanted) : installed.replace(/^v?/, 'v') !== wanted;
}

/** Finds the download that `apply` offers for a tool that is missing or has the wrong version, if there is one. */
export function findToolDownloadOffer(cluster: Cluster, tool: Tool): ToolDownload | undefined {
  const { workstation, skip, artifactFiles } = cluster;
  const name = DOWNLOADABLE_TOOLS.find((known) => known === tool);
  if (workstation === null || name === undefined) return undefined;
  const isWanted =
    workstation.tools[name].installed === false
      ? !skip.includes(TOOL_PITFALLS.missing)
      : (name === 'kind' || name === 'rke') && isWrongRelease(cluster, name) && !skip.includes(TOOL_PITFALLS[name]);
  const [platform, version] = [findToolPlatform(workstation), getRequiredVersion(cluster, name)];
  const download = isWanted && platform && version ? findToolDownload(name, version, platform) : undefined;
  const canFetch = workstation.tools.curl.installed !== false;
  return download && (canFetch || artifactFiles.includes(getToolArtifactPath(download))) ? download : undefined;
}

export function formatDownloadOffer({ name, version }: ToolDownload): string {
  return `apply offers to put ${name} ${version} into your cache, and uses it from there.`;
}
