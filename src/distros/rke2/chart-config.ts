import { stringify } from 'yaml';
import type { ClusterAccess } from '../../addons/addon.ts';
import { addStep, type Change, yamlFile } from '../../manifests/draft/change.ts';
import type { Cluster } from '../../model/cluster.ts';
import { formatShellLine } from '../../model/command.ts';
import { mayHaveSelinux } from '../../model/facts.ts';
import { planFileInstall, runAsRoot, type Step, succeeds } from '../../model/step.ts';
import { buildShellCondition } from '../common/host-script.ts';
import { getDataFolder } from '../rancher/config.ts';
import type { ChartValues } from './cni-values.ts';

/** The values start with this marker while kubeusher manages them, so whoever replaces them takes the object over. */
const MARKER = '# From kubeusher.';
const PRINT_IF_FOREIGN = `{{if ne (printf "%.${MARKER.length}s" .spec.valuesContent) "${MARKER}"}}foreign{{end}}`;
const RELABEL = '! command -v restorecon >/dev/null || restorecon -R "$1"';

/**
 * RKE2 applies its manifests folder when it starts, so with the file there, the chart is never installed with its
 * default values. The file must not stay: RKE2 would apply it at every start, over the user's own HelmChartConfig.
 */
function planFirstStart(cluster: Cluster, chart: string, file: string): [install: Step, remove: Step] {
  const [first] = cluster.nodes;
  const data = getDataFolder('rke2', cluster, first);
  const server = `${data}/server`;
  // Files are applied in name order, so the user's file for the same chart comes later and wins.
  const to = `${server}/manifests/00-kubeusher-${chart}.yaml`;
  const { conditions, actions } = planFileInstall({ file, to });
  return [
    {
      id: 'first-chart-config',
      title: `Write the values of ${chart} for the first start`,
      phase: 'install',
      node: first.name,
      conditions: [succeeds(['test', '-s', `${server}/token`], { root: true })],
      // On CoreOS, the policy package cannot create these folders, and etcd may not write to the label that they get
      // here.
      actions: [...actions, ...(mayHaveSelinux(first.facts) ? [runAsRoot('sh', '-c', RELABEL, 'relabel', data)] : [])],
      result: conditions,
      isOnlyForNewNodes: true,
    },
    {
      id: 'drop-first-chart-config',
      title: `Remove the values of ${chart} from the manifests folder`,
      phase: 'network',
      node: first.name,
      conditions: [buildShellCondition('[ ! -e "$1" ]', to)],
      actions: [{ kind: 'remove-files', paths: [to], afterwards: [] }],
    },
  ];
}

function planUpdate({ node, kubectl }: ClusterAccess, chart: string, file: string, consequence: string): Step {
  const get = [...kubectl, 'get', 'helmchartconfigs.helm.cattle.io', '--namespace', 'kube-system'];
  const exists = succeeds([...get, chart]);
  return {
    id: file,
    title: `Apply ${file}, unless the cluster has your own HelmChartConfig`,
    phase: 'network',
    node,
    conditions: [exists],
    inputs: [file],
    // RKE2 creates the CRD a moment after its API starts to respond.
    waitsFor: succeeds(get),
    actions: [
      {
        kind: 'run-unless-found',
        test: { argv: [...get, chart, '--ignore-not-found', `--output=go-template=${PRINT_IF_FOREIGN}`] },
        command: { argv: [...kubectl, 'apply', '-f', file] },
        // This text is part of the step's digest, so rewording it makes the step run again.
        finding: {
          id: 'chart-config-kept',
          severity: 'warning',
          message: `The cluster has a HelmChartConfig ${chart} of your own, which stays as it is.`,
          fix: `See that it has the values of ${file}. Without them, ${consequence}.`,
        },
      },
    ],
    manualCommands: [
      `# Only if \`${formatShellLine([...get, chart])}\` finds none of your own:`,
      formatShellLine([...kubectl, 'apply', '-f', file]),
    ],
  };
}

/** Adds a HelmChartConfig for one of RKE2's bundled charts, and the steps that apply it. */
export function configureChart(
  cluster: Cluster,
  access: ClusterAccess,
  chart: string,
  { values, consequence }: ChartValues,
): Change[] {
  const file = `helm/${chart}.yaml`;
  const object = {
    apiVersion: 'helm.cattle.io/v1',
    kind: 'HelmChartConfig',
    metadata: { name: chart, namespace: 'kube-system' },
    spec: { valuesContent: `${MARKER} In the cluster, remove this line to keep your changes.\n${stringify(values)}` },
  };
  const [install, remove] = planFirstStart(cluster, chart, file);
  return [
    yamlFile(file, `Values for RKE2's own chart ${chart}. Without them, ${consequence}.`, [object]),
    ...[install, planUpdate(access, chart, file, consequence), remove].map(addStep),
  ];
}
