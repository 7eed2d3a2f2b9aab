import { findInstaller } from '../../addons/addons.ts';
import { type PlannedAddon, planAddons } from '../../addons/chosen.ts';
import type { Cluster, UserChart } from '../../model/cluster.ts';
import { isRemoteChart } from '../../model/spec.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

type Problem = [key: keyof UserChart, message: string, fix: string];

function findProblem(
  cluster: Cluster,
  addons: readonly PlannedAddon[],
  chart: UserChart,
  index: number,
): Problem | undefined {
  const { name, namespace, podSecurity, version } = chart;
  if (findInstaller(chart) !== undefined && addons.some((addon) => addon.namespace === namespace))
    return [
      'name',
      `An add-on of the spec already has the release ${name} in ${namespace}.`,
      'Remove the chart or the add-on.',
    ];
  if (cluster.artifacts !== undefined && isRemoteChart(chart) && version === undefined)
    return [
      'chart',
      `The chart ${name} has no version, so its archive among the artifacts is not known.`,
      'Add version to its entry.',
    ];
  if (podSecurity === undefined) return undefined;
  if (namespace === 'kube-system')
    return [
      'podSecurity',
      'kubeusher never sets the Pod Security level of kube-system.',
      'Remove podSecurity from this entry.',
    ];
  const other = [...addons, ...cluster.charts.slice(0, index)].find(
    (owner) => owner.namespace === namespace && (owner.podSecurity ?? podSecurity) !== podSecurity,
  );
  return (
    other && [
      'podSecurity',
      `The spec gives the namespace ${namespace} both the level ${other.podSecurity} and ${podSecurity}.`,
      'Use one level, or give this chart a namespace of its own.',
    ]
  );
}

export const chartUnusable: Pitfall = {
  id: 'chart-unusable',
  title: 'One of your charts conflicts with the rest of the spec, cannot be downloaded, or refuses its values',
  predict(cluster, distro): Prediction[] {
    if (cluster.charts.length === 0) return [];
    const addons = planAddons(cluster, distro.addons.getContext(cluster));
    return cluster.charts.flatMap((chart, index): Prediction[] => {
      const problem = findProblem(cluster, addons, chart, index);
      if (problem === undefined) return [];
      const [key, message, fix] = problem;
      return [{ kind: 'impossible', message, fix, at: ['charts', index, key], hasNoAlternative: true }];
    });
  },
};
