import type { Cluster } from '../../model/cluster.ts';
import type { AddonInstallation, InstallContext } from '../addon.ts';
import { type ChartSettings, installChart } from './helm.ts';
import { buildWorkloadQuery } from './kubectl.ts';

export const CONTROL_PLANE_TOLERATIONS = ['control-plane', 'master'].map((role) => ({
  key: `node-role.kubernetes.io/${role}`,
  operator: 'Exists',
  effect: 'NoSchedule',
}));

/**
 * Builds the chart values that let an ingress controller run on control planes, and only on `hostname` if it is set.
 */
export function buildSchedulingValues(hostname: string | undefined): object {
  return {
    ...(hostname !== undefined && { nodeSelector: { 'kubernetes.io/hostname': hostname } }),
    tolerations: CONTROL_PLANE_TOLERATIONS,
  };
}

export function installIngress(cluster: Cluster, context: InstallContext, chart: ChartSettings): AddonInstallation {
  const { name, namespace } = chart;
  return {
    ...installChart(cluster, context, chart),
    watch: { query: buildWorkloadQuery(namespace), namespace, selector: `app.kubernetes.io/name=${name}` },
  };
}
