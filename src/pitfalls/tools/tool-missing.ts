import {
  findToolDownloadOffer,
  formatDownloadOffer,
  listRequiredTools,
  TOOL_PITFALLS,
} from '../../distros/supply/tools.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Tool } from '../../model/facts.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

function getInstallUrls({ release }: Cluster): Partial<Record<Tool, string>> {
  return {
    kubectl: 'https://kubernetes.io/docs/tasks/tools/',
    helm: 'https://helm.sh/docs/intro/install/',
    kind: 'https://kind.sigs.k8s.io/docs/user/quick-start/#installation',
    rke: `https://github.com/rancher/rke/releases/tag/${release.rke?.program}`,
  };
}

function predictMissingTool(cluster: Cluster, tool: Tool): Prediction {
  const message = `The steps need ${tool}, which is not installed.`;
  const offer = findToolDownloadOffer(cluster, tool);
  if (offer !== undefined) return { kind: 'prevented', message, resolution: formatDownloadOffer(offer), fix: message };
  const lacksCurl = cluster.workstation?.tools.curl.installed === false;
  const start = lacksCurl ? `Install curl, so that apply can download tools, or install ${tool} itself` : 'Install it';
  return { kind: 'fixable', message, fix: `${start}: ${getInstallUrls(cluster)[tool]}` };
}

export const toolMissing: Pitfall = {
  id: TOOL_PITFALLS.missing,
  title: 'A tool that the steps call is not installed',
  predict: (cluster, distro) =>
    listRequiredTools(cluster, distro)
      .filter((tool) => cluster.workstation?.tools[tool].installed === false)
      .map((tool) => predictMissingTool(cluster, tool)),
};
