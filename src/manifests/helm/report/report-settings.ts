import { join, relative } from 'node:path';
import type { Finding } from '../../../model/finding.ts';
import { type ApiUse, findApiUses } from '../../search/api-uses.ts';
import { ADDON_API_REMOVED, reportApiUse } from '../../search/report-uses.ts';
import { isRemovedVersion } from '../capabilities.ts';
import type { Chart } from '../chart.ts';
import { meetsVersionConstraint } from '../go-template/version-constraint.ts';
import { joinPath, locateLines } from '../render/documents.ts';
import { renderHelper } from '../render/interpreter.ts';
import { SourceLines } from '../render/source-lines.ts';
import type { ChartContext, TemplateReview } from '../review-template.ts';
import { describeExcludedTarget, TEMPLATE_OUTDATED } from './problems.ts';
import { listUnjudgedLines } from './report-template.ts';

/** Lists the keys of the values that go to a subchart. */
function listDependencies({ folder, metadata, templates }: Chart): string[] {
  const listed = metadata?.at('dependencies').items() ?? [];
  return [
    ...listed.flatMap((entry) => entry.at('alias').text ?? entry.at('name').text ?? []),
    ...templates.flatMap(({ path }) => /^charts\/([^/]+)/.exec(relative(folder, path))?.[1] ?? []),
  ];
}

/** The new texts of a chart's files, and its templates as they were. */
interface ChartResult {
  texts: ReadonlyMap<string, string>;
  reviews: readonly TemplateReview[];
}

/** An API version that a template takes from the values is judged with that template. Any other is reported here. */
function reportValues(context: ChartContext, { texts, reviews }: ChartResult): Finding[] {
  const { chart, target } = context;
  if (chart.valuesFile === undefined) return [];
  const { path: file } = chart.valuesFile;
  const text = texts.get(file) ?? chart.valuesFile.text;
  const rawLines = text.split('\n');
  const uses = findApiUses(text);
  const hasUnjudged = reviews.some((review) => listUnjudgedLines(context, review).length > 0);
  // Under any name, a version may be the one that could not be traced to its object.
  const unnamed = rawLines.flatMap((line, index): ApiUse[] => {
    const apiVersion = /^[^#]*:\s+["']?([\w.]+\/v\d\w+)/.exec(line)?.[1] ?? '';
    const isNew = hasUnjudged && isRemovedVersion(apiVersion, target.to) && !uses.some((use) => use.line === index + 1);
    return isNew ? [{ apiVersion, kind: undefined, line: index + 1 }] : [];
  });
  if (uses.length + unnamed.length === 0) return [];
  const lines = locateLines(rawLines.map((own, line) => ({ text: own, line, origins: [] })));
  const subcharts = listDependencies(chart);
  return [...uses, ...unnamed].flatMap((use) => {
    const { parent, key } = lines[use.line - 1] ?? {};
    const path = joinPath(parent?.path ?? '', key);
    const users = chart.templates.filter((template) => key !== undefined && template.text.includes(`.Values.${path}`));
    if (users.length > 0 && users.every((template) => chart.owns(template.path))) return [];
    const isApplied =
      use.kind !== undefined || hasUnjudged || ['global', ...subcharts].includes(path.split('.')[0] ?? '');
    const findings = reportApiUse({ ...use, doubt: isApplied ? undefined : 'variable' }, file, 'embedded', target);
    return findings.filter(({ id }) => id !== ADDON_API_REMOVED);
  });
}

function reportVersionLimit({ chart: { folder, metadata }, target: { to } }: ChartContext): Finding[] {
  const at = metadata?.at('kubeVersion');
  // The chart may only exclude the first patch releases.
  if (
    at?.text === undefined ||
    ['0', '99'].some((patch) => meetsVersionConstraint(at.text ?? '', `1.${to}.${patch}`) !== false)
  )
    return [];
  return [{ ...describeExcludedTarget('kubeVersion', to), file: join(folder, 'Chart.yaml'), line: at.line }];
}

/** The objects that use a library's helpers are in other charts, where their fields would have to change too. */
function reportLibraryHelpers({ chart, target: { to } }: ChartContext): Finding[] {
  const templates = chart.isLibrary ? chart.templates.filter(({ path }) => chart.owns(path)) : [];
  return templates.flatMap((template) =>
    [...template.helpers].flatMap(([name, { start }]): Finding[] => {
      const printed = renderHelper(chart, name, { minor: to })?.trim().replaceAll('"', '') ?? '';
      if (!isRemovedVersion(printed, to)) return [];
      const message = `The helper ${name} gives ${printed}, which Kubernetes 1.${to} does not serve.`;
      const fix = 'Add a branch for the version that replaces it, and upgrade the charts that use this library.';
      const line = SourceLines.of(template).findLine(start) + 1;
      return [{ id: TEMPLATE_OUTDATED, severity: 'error', message, fix, file: template.path, line }];
    }),
  );
}

/** Reports what is outdated in a chart, apart from the objects of its templates. */
export function reportChartSettings(context: ChartContext, result: ChartResult): Finding[] {
  return [...reportValues(context, result), ...reportVersionLimit(context), ...reportLibraryHelpers(context)];
}
