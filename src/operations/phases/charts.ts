import { CORE_SCHEMA, load } from 'js-yaml';
import { buildUserChartSource } from '../../addons/user-charts.ts';
import { findFailureCause, query } from '../../engine/commands.ts';
import type { ClusterContext } from '../../engine/context.ts';
import { locateSpecKey } from '../../engine/folder/locate-key.ts';
import { CHART_UNUSABLE, reportBadValue } from '../../engine/inventory/chart-errors.ts';
import { StagingFolder } from '../../engine/inventory/staging.ts';
import type { Cluster } from '../../model/cluster.ts';
import { InterruptedError } from '../../model/errors.ts';
import { type Finding, hasErrors } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import { getValueAt, isRemoteChart } from '../../model/spec.ts';
import { buildValuesArgs, type ChartContents } from '../../model/step.ts';
import { parseChartVersion } from '../../spec/software-schema.ts';
import type { Session } from '../context.ts';
import type { PreparedFolder } from '../folder/prepare.ts';
import type { ClusterConnection } from './connect.ts';
import { planFolder } from './plan.ts';
import { type Consent, provideTools } from './tools.ts';

/** A chart may ask for an API that only the finished cluster has, which says nothing about its values. */
const NEEDS_CLUSTER = /CRD|CustomResourceDefinition|api ?version|capabilit|\.\w+\/v\d/i;
const DOWNLOAD_FAILURE =
  /not a valid chart repository|not found in|failed to (download|perform|do request|authorize)|: not found/i;

function reportUnavailable(
  context: ClusterContext,
  chart: Pick<ChartContents, 'name' | 'specKey'>,
  cause: string,
): Finding {
  return {
    id: CHART_UNUSABLE,
    severity: 'error',
    message: `The chart of ${chart.name} cannot be downloaded: ${cause}`,
    fix: "Check the chart's name, repository and version, and that this machine can reach that repository.",
    ...locateSpecKey(context.folder, chart.specKey ?? []),
  };
}

async function findNewestVersions(
  context: ClusterContext,
  cluster: Cluster,
): Promise<{ versions: Map<string, string>; findings: Finding[] }> {
  const [versions, findings] = [new Map<string, string>(), [] as Finding[]];
  for (const [index, chart] of cluster.charts.entries()) {
    if (!isRemoteChart(chart) || chart.version !== undefined) continue;
    const command = { argv: ['helm', 'show', 'chart', ...buildUserChartSource(cluster, chart)] };
    const result = await query(context, command);
    // Some releases of helm print what they have pulled in front of the YAML, as keys of its own.
    const printed =
      result.exitCode === 0 && getValueAt(load(result.stdout, { schema: CORE_SCHEMA, json: true }), 'version');
    const version = parseChartVersion(String(printed));
    if ('value' in version) versions.set(chart.name, version.value);
    else {
      const cause = result.exitCode === 0 ? 'its version is not a full one.' : findFailureCause(command, result);
      findings.push(reportUnavailable(context, { name: chart.name, specKey: ['charts', index] }, cause));
    }
  }
  return { versions, findings };
}

function listChartsWithUserInput({ steps }: Plan): ChartContents[] {
  return steps.flatMap(({ installs }) =>
    installs?.kind === 'chart' && installs.specKey !== undefined ? installs : [],
  );
}

/** Renders the charts without a cluster, so that a mistake in the user's values shows before any node is set up. */
async function checkCharts(context: ClusterContext, plan: Plan, { changes }: PreparedFolder): Promise<Finding[]> {
  const staging = new StagingFolder(context.folder, changes);
  const check = async (chart: ChartContents): Promise<Finding[]> => {
    const values = buildValuesArgs(chart.values.map((file) => staging.redirect(file)));
    const args = [chart.name, ...chart.source, '--namespace', chart.namespace, ...values];
    const command = { argv: ['helm', 'template', ...args, `--kube-version=1.${plan.cluster.release.minor}.0`] };
    const result = await query(context, command);
    if (result.exitCode === 0) return [];
    if (DOWNLOAD_FAILURE.test(result.stderr))
      return [reportUnavailable(context, chart, findFailureCause(command, result))];
    const finding = reportBadValue(context.folder, chart, result.stderr);
    return finding === undefined || (/execution error/.test(result.stderr) && NEEDS_CLUSTER.test(finding.message))
      ? []
      : [finding];
  };
  try {
    return (await Promise.all(listChartsWithUserInput(plan).map(check))).flat();
  } finally {
    staging.remove();
  }
}

/**
 * Locks the version of each remote chart that has none, and checks the charts of a cluster that does not exist yet. Both
 * need helm, which is downloaded with `consent`. Returns the folder, planned again if a version was found.
 */
export async function resolveCharts(
  connection: ClusterConnection,
  prepared: PreparedFolder,
  session: Session,
  consent: Consent,
): Promise<PreparedFolder> {
  const { result: plan } = prepared;
  if (plan.cluster === null || hasErrors([...prepared.findings, ...connection.unreached, ...connection.findings]))
    return prepared;
  const { cluster } = plan;
  const isUnlocked = cluster.charts.some((chart) => isRemoteChart(chart) && chart.version === undefined);
  // With a running cluster, the charts are rendered later anyway, for the APIs that it really has.
  const needsCheck =
    !cluster.installed &&
    connection.existing === undefined &&
    !cluster.skip.includes(CHART_UNUSABLE) &&
    listChartsWithUserInput(plan).length > 0;
  if (!isUnlocked && !needsCheck) return prepared;
  const { context } = connection;
  const addFindings = (folder: PreparedFolder, findings: readonly Finding[]): PreparedFolder => ({
    ...folder,
    findings: [...findings, ...folder.findings],
  });
  const tools = await provideTools(cluster, context.folder, session, consent);
  // A dry run downloads no helm, and the comparison with the cluster then reports that.
  if (tools.findings.length > 0 || (await query(context, { argv: ['helm', 'version'] })).exitCode !== 0)
    return addFindings(prepared, tools.findings);
  session.emit({ type: 'message', level: 'progress', text: 'Reading the charts…' });
  const { versions: chartVersions, findings } = await findNewestVersions(context, cluster);
  const locked =
    chartVersions.size === 0
      ? prepared
      : await planFolder({ ...connection, inputs: { ...connection.inputs, chartVersions } }, session);
  if (needsCheck && findings.length === 0 && locked.result.cluster !== null)
    findings.push(...(await checkCharts(context, locked.result, locked)));
  if (session.signal.aborted) throw new InterruptedError();
  return addFindings(locked, findings);
}
