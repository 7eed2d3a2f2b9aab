import type { AddonContext } from '../../addons/addon.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Cluster, listJoiningNodes } from '../../model/cluster.ts';
import type { Step } from '../../model/step.ts';

export const NODE_SETTINGS_STEP = 'node-settings';

/** Goes through the API, since a kubelet sets its labels and taints only once, and may not set some labels at all. */
export function buildNodeSettingsStep(cluster: Cluster, { access, nodes }: AddonContext): Step {
  const joining = listJoiningNodes(cluster);
  const settings = {
    kubectl: access.kubectl,
    nodes: cluster.nodes.map((node) => ({
      name: nodes.getName(node),
      labels: node.labels ?? {},
      taints: node.taints ?? [],
      mayBeAbsent: !joining.includes(node),
    })),
  };
  return {
    id: NODE_SETTINGS_STEP,
    title: "Set the nodes' labels and taints",
    phase: 'policy',
    node: access.node,
    conditions: [{ kind: 'nodes-updated', ...settings }],
    actions: [{ kind: 'update-nodes', ...settings }],
  };
}

export function buildNodeSettingsChanges(cluster: Cluster, context: AddonContext): Change[] {
  const hasSettings = cluster.nodes.some(
    ({ labels = {}, taints = [] }) => Object.keys(labels).length + taints.length > 0,
  );
  return hasSettings ? [addStep(buildNodeSettingsStep(cluster, context))] : [];
}
