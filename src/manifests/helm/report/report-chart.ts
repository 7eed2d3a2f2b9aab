import { join, relative, sep } from 'node:path';
import type { Finding } from '../../../model/finding.ts';
import { groupBy } from '../../../util/group-by.ts';
import { summarizeWords } from '../../../util/text.ts';
import { API_REMOVED } from '../../migrations/apis/index.ts';
import type { RenderedFiles } from '../check-rendering.ts';
import type { ChartContext } from '../review-template.ts';
import type { DocumentObject, UpgradedDocument } from '../upgrade-document.ts';
import { describeMissingEdit, describeOldObject, TEMPLATE_OUTDATED } from './problems.ts';
import type { TemplateOutcome } from './report-document.ts';
import { listUnjudgedLines, reportTemplate } from './report-template.ts';

/** What helm has shown of the edited chart. */
export interface HelmCheck {
  renderings: RenderedFiles[];
  /** Why helm could not render a chart that has edits. */
  failure: string | undefined;
  archives: readonly string[];
}

export const CHART_NOT_RENDERED = 'chart-not-rendered';

const PRINTED = 'the values or a helper print this';

/** Lists the objects at a removed API version, apart from those that the running cluster still needs there. */
function listDueObjects({ objects, findings }: UpgradedDocument): DocumentObject[] {
  const deferred = findings.flatMap(({ id, line }) => (id === 'change-deferred' ? [line] : []));
  return objects.filter(({ isOld, line }) => isOld && !deferred.includes(line));
}

/** Reports what only helm's rendering shows in a template that has no error of its own. */
function reportLeftovers({ target, upgradeDocument }: ChartContext, file: string, texts: readonly string[]): Finding[] {
  const problems = texts
    .map((text) => upgradeDocument(text))
    .flatMap((upgraded) => [
      ...listDueObjects(upgraded).map((object) => describeOldObject(object, target, PRINTED)),
      ...upgraded.findings
        .filter(({ id, severity }) => severity === 'info' && id !== API_REMOVED)
        .map((finding) => describeMissingEdit(finding, PRINTED)),
    ]);
  return [...groupBy(problems, ({ message }) => message).values()].map(([problem]) => ({ ...problem, file, line: 1 }));
}

/** A subchart in a folder is upgraded as a chart of its own, which misses only a version that its parent gives it. */
function reportDependencies(
  { chart, target, upgradeDocument }: ChartContext,
  [rendering]: readonly RenderedFiles[],
): Finding[] {
  const known = new Map(chart.templates.map(({ path, text }) => [path, text]));
  const old = [...(rendering ?? [])].flatMap(([path, texts]) =>
    (chart.owns(path) ? [] : texts)
      .flatMap((text) =>
        listDueObjects(upgradeDocument(text)).filter(({ apiVersion }) => !known.get(path)?.includes(apiVersion)),
      )
      .map(({ apiVersion, kind }) => ({
        name: relative(chart.folder, path).split(sep)[1] ?? '',
        type: `${apiVersion} ${kind}`,
      })),
  );
  return [...groupBy(old, ({ name }) => name)].map(([name, own]) => ({
    id: TEMPLATE_OUTDATED,
    severity: 'error',
    message: `The dependency ${name} renders ${summarizeWords([...new Set(own.map(({ type }) => type))], 4)}, which Kubernetes 1.${target.to} does not serve.`,
    fix: 'Move to a newer version of that chart, or edit a copy of it in charts/.',
    file: join(chart.folder, 'Chart.yaml'),
  }));
}

function reportUnjudged(subject: string, file: string, line?: number): Finding {
  return {
    id: 'template-not-judged',
    severity: 'warning',
    message: `Only helm can compute ${subject}, and it has not rendered that.`,
    fix: "Install helm and the chart's dependencies, or pipe the output of helm template with your values through upgrade.",
    file,
    line,
  };
}

export function reportChart(
  context: ChartContext,
  outcomes: readonly TemplateOutcome[],
  { renderings, failure, archives }: HelmCheck,
): Finding[] {
  const findings = outcomes.flatMap((outcome) => {
    const { review } = outcome;
    const { path } = review.template;
    const own = reportTemplate(context, outcome);
    const rendered = renderings.flatMap((files) => files.get(path) ?? []);
    if (rendered.length === 0)
      return [
        ...own,
        ...listUnjudgedLines(context, review).map((line) => reportUnjudged("this object's type", path, line)),
      ];
    return own.some(({ id }) => id === TEMPLATE_OUTDATED) || own.some(({ severity }) => severity === 'error')
      ? own
      : [...own, ...reportLeftovers(context, path, rendered)];
  });
  const unchecked: Finding = {
    id: CHART_NOT_RENDERED,
    severity: 'warning',
    message: `The edits to this chart were checked on the text of its templates only, because helm cannot render it: ${failure}.`,
    fix: 'Compare the output of helm template before and after the upgrade.',
    file: join(context.chart.folder, 'Chart.yaml'),
  };
  const packaged =
    renderings.length > 0
      ? reportDependencies(context, renderings)
      : archives.map((path) => reportUnjudged('the objects of this dependency', path));
  return [...findings, ...packaged, ...(failure === undefined ? [] : [unchecked])];
}
