import { basename } from 'node:path';
import type { Finding } from '../../model/finding.ts';
import type { UpgradeTarget } from '../migrations/migration.ts';
import type { Chart } from './chart.ts';
import {
  findWrongTemplates,
  type HelmRenderer,
  type RenderedFiles,
  splitHelmOutput,
  type WrongTemplate,
} from './check-rendering.ts';
import { type ChartEdit, editChart, needsChange } from './edit/edit-chart.ts';
import { findObstacleToEdit } from './edit/obstacles.ts';
import { Placeholders } from './render/placeholders.ts';
import { reportChart } from './report/report-chart.ts';
import type { TemplateOutcome } from './report/report-document.ts';
import { reportChartSettings } from './report/report-settings.ts';
import { type ChartContext, listDocuments, reviewTemplate, type TemplateReview } from './review-template.ts';
import { createDocumentUpgrader } from './upgrade-document.ts';

export interface ChartOptions {
  /** Whether the user has given this file of the chart. The others are only read. */
  isGiven(path: string): boolean;
  /** Returns the reason why a given file must not be written. */
  findObstacle(path: string): string | undefined;
  /** `undefined` if helm is not installed. */
  render: HelmRenderer | undefined;
  /** The packaged dependencies, which only helm can judge. */
  archives: readonly string[];
}

/** The original chart as helm renders it with one set of values. */
interface Baseline {
  switches: (readonly string[])[];
  files: RenderedFiles;
}

const NO_TEXTS: ReadonlyMap<string, string> = new Map();

/** Renders the chart with its defaults, and again with the switches on that guard the templates in question. */
async function renderBaselines(
  { folder }: Chart,
  reviews: readonly TemplateReview[],
  render: HelmRenderer | undefined,
): Promise<{ baselines: Baseline[]; failure: string | undefined }> {
  if (render === undefined) return { baselines: [], failure: undefined };
  const switches = reviews
    .filter(needsChange)
    .flatMap(({ variants }) => variants.flatMap((variant) => variant.switches));
  const sets = switches.length === 0 ? [[]] : [[], switches];
  const outputs = await Promise.all(sets.map((set) => render(NO_TEXTS, set)));
  const baselines = outputs.flatMap((output, index) =>
    'manifests' in output ? { switches: sets[index] ?? [], files: splitHelmOutput(folder, output.manifests) } : [],
  );
  const [first] = outputs;
  return {
    baselines,
    failure: baselines.length === 0 && first && 'failure' in first ? first.failure : undefined,
  };
}

/** Returns the edited chart's renderings, and the templates in them that are wrong. */
async function checkEdit(
  context: ChartContext,
  { texts }: ChartEdit,
  baselines: readonly Baseline[],
  render: HelmRenderer | undefined,
): Promise<{ renderings: RenderedFiles[]; wrong: WrongTemplate[] }> {
  if (render === undefined || texts.size === 0) return { renderings: baselines.map(({ files }) => files), wrong: [] };
  const results = await Promise.all(
    baselines.map(async ({ switches, files }) => {
      const renderFiles = async (own: ReadonlyMap<string, string>): Promise<RenderedFiles | undefined> => {
        const output = await render(own, switches);
        return 'manifests' in output ? splitHelmOutput(context.chart.folder, output.manifests) : undefined;
      };
      const edited = await renderFiles(texts);
      if (edited === undefined)
        return {
          edited: files,
          wrong: [...texts.keys()].map((path) => ({ path, reason: 'helm cannot render the chart with that edit' })),
        };
      const isSame = findWrongTemplates(context, files, edited).length === 0;
      return { edited, wrong: isSame ? [] : findWrongTemplates(context, files, edited, await renderFiles(NO_TEXTS)) };
    }),
  );
  return { renderings: results.map(({ edited }) => edited), wrong: results.flatMap(({ wrong }) => wrong) };
}

/** Edits the templates that are not `refused`, and takes back edits until helm confirms the rest. */
async function editAndCheck(
  context: ChartContext,
  reviews: readonly TemplateReview[],
  refused: ReadonlyMap<string, string>,
  baselines: readonly Baseline[],
  options: ChartOptions,
): Promise<ChartEdit & { renderings: RenderedFiles[] }> {
  const { isGiven, findObstacle, render } = options;
  const mayEdit = (path: string): boolean =>
    isGiven(path) && context.chart.owns(path) && findObstacle(path) === undefined;
  const edit = editChart(context, reviews, refused, mayEdit);
  const { renderings, wrong } = await checkEdit(context, edit, baselines, render);
  const [first] = wrong;
  if (first === undefined) return { ...edit, renderings };
  const edited = reviews.filter(needsChange).flatMap(({ template: { path } }) => (edit.refusals.has(path) ? [] : path));
  const blamed = wrong.filter(({ path }) => edited.includes(path));
  // A template that was not edited itself has changed through a helper, and it is not known whose edit that was.
  const added =
    blamed.length > 0
      ? blamed.map(({ path, reason }) => [path, reason] as const)
      : edited.map((path) => [path, `the edit would change what helm renders from ${basename(first.path)}`] as const);
  return editAndCheck(context, reviews, new Map([...refused, ...added]), baselines, options);
}

/** Edits a chart's templates in memory. Where helm is installed, only the edits that it confirms are kept. */
export async function upgradeChart(
  chart: Chart,
  target: UpgradeTarget,
  options: ChartOptions,
): Promise<{ texts: Map<string, string>; findings: Finding[] }> {
  const { isGiven, findObstacle, render } = options;
  const context = { chart, target, placeholders: new Placeholders(), upgradeDocument: createDocumentUpgrader(target) };
  const reviews = chart.templates
    .filter(({ path }) => chart.owns(path))
    .map((template) => reviewTemplate(context, template));
  const { baselines, failure } = await renderBaselines(chart, reviews, chart.isLibrary ? undefined : render);
  const refused = new Map<string, string>();
  for (const review of reviews) {
    const { path } = review.template;
    const reason = isGiven(path)
      ? (findObstacle(path) ?? findObstacleToEdit(context, review, reviews))
      : 'it was not given';
    if (reason !== undefined) refused.set(path, reason);
  }
  const full = await editAndCheck(context, reviews, refused, baselines, options);

  // An outdated label or annotation that cannot be edited must not keep an object at a removed API version.
  const reduced = reviews.map((review) => {
    const { path } = review.template;
    const isRetried =
      full.refusals.has(path) && !refused.has(path) && listDocuments(review).some(({ movedType }) => movedType);
    return isRetried ? reviewTemplate(context, review.template, { onlyApis: true }) : review;
  });
  const isReduced = reduced.some((review, index) => review !== reviews[index]);
  const { texts, refusals, renderings } = isReduced
    ? await editAndCheck(context, reduced, refused, baselines, options)
    : full;
  const outcomes = reviews.flatMap((review, index): TemplateOutcome[] => {
    const { path } = review.template;
    const movesApis = !refusals.has(path) && reduced[index] !== review;
    return isGiven(path) ? [{ review, refusal: (movesApis ? full.refusals : refusals).get(path), movesApis }] : [];
  });
  const findings = reportChart(context, outcomes, {
    renderings,
    failure: texts.size > 0 ? failure : undefined,
    archives: options.archives,
  });
  return {
    texts,
    findings: [
      ...findings,
      ...reportChartSettings(context, { texts, reviews }).filter(({ file = '' }) => isGiven(file)),
    ],
  };
}
