import { join, relative } from 'node:path';
import { OLD_API_VERSIONS } from '../../../catalog/api-lifetimes.ts';
import type { Finding } from '../../../model/finding.ts';
import { findApiUses } from '../../search/api-uses.ts';
import { ADDON_API_REMOVED, reportApiUse } from '../../search/report-uses.ts';
import { hasApi } from '../capabilities.ts';
import type { Chart } from '../chart.ts';
import { meetsVersionConstraint } from '../go-template/version-constraint.ts';
import { joinPath, locateLines } from '../render/documents.ts';
import { renderHelper } from '../render/interpreter.ts';
import { SourceLines } from '../render/source-lines.ts';
import type { ChartContext } from '../review-template.ts';
import { describeExcludedTarget, TEMPLATE_OUTDATED } from './problems.ts';

/** Lists the keys of the values that go to a subchart. */
function listDependencies({ folder, metadata, templates }: Chart): string[] {
  const listed = metadata?.at('dependencies').items() ?? [];
  return [
    ...listed.flatMap((entry) => entry.at('alias').text ?? entry.at('name').text ?? []),
    ...templates.flatMap(({ path }) => /^charts\/([^/]+)/.exec(relative(folder, path))?.[1] ?? []),
  ];
}

/** An API version that a template takes from the values is judged with that template. Any other is reported here. */
function reportValues({ chart, target }: ChartContext): Finding[] {
  const { valuesFile, templates } = chart;
  const uses = findApiUses(valuesFile?.text ?? '');
  if (valuesFile === undefined || uses.length === 0) return [];
  const lines = locateLines(valuesFile.text.split('\n').map((text, line) => ({ text, line, origins: [] })));
  const subcharts = ['global', ...listDependencies(chart)];
  return uses.flatMap((use) => {
    const { parent, key } = lines[use.line - 1] ?? {};
    const path = joinPath(parent?.path ?? '', key);
    if (key !== undefined && templates.some(({ text }) => text.includes(`.Values.${path}`))) return [];
    const isApplied = use.kind !== undefined || subcharts.includes(path.split('.')[0] ?? '');
    const findings = reportApiUse(isApplied ? use : { ...use, doubt: 'variable' }, valuesFile.path, 'embedded', target);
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
  const templates =
    chart.metadata?.at('type').text === 'library' ? chart.templates.filter(({ path }) => chart.owns(path)) : [];
  return templates.flatMap((template) =>
    [...template.helpers].flatMap(([name, { start }]): Finding[] => {
      const printed = renderHelper(chart, name, { minor: to })?.trim().replaceAll('"', '') ?? '';
      if (!OLD_API_VERSIONS.includes(printed) || hasApi(printed, { minor: to }) !== false) return [];
      const message = `The helper ${name} gives ${printed}, which Kubernetes 1.${to} does not serve.`;
      const fix = 'Add a branch for the version that replaces it, and upgrade the charts that use this library.';
      const line = SourceLines.of(template).findLine(start) + 1;
      return [{ id: TEMPLATE_OUTDATED, severity: 'error', message, fix, file: template.path, line }];
    }),
  );
}

/** Reports what is outdated in the given files of a chart, apart from the objects of its templates. */
export function reportChartSettings(context: ChartContext, isGiven: (path: string) => boolean): Finding[] {
  return [reportValues, reportVersionLimit, reportLibraryHelpers]
    .flatMap((report) => report(context))
    .filter(({ file = '' }) => isGiven(file));
}
