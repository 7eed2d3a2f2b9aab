import { groupBy } from '../../../util/group-by.ts';
import type { Chart } from '../chart.ts';
import { matchesExpected } from '../compare.ts';
import { splitDocuments } from '../render/documents.ts';
import { renderPartially } from '../render/render.ts';
import { type ChartContext, listDocuments, type ReviewedVariant, type TemplateReview } from '../review-template.ts';
import type { FileSplice } from './api-version.ts';
import { EditRefusal } from './refusal.ts';
import { TemplateEdits } from './template-edits.ts';

export interface ChartEdit {
  /** The new texts, by path. */
  texts: Map<string, string>;
  /** The templates that need a change and do not get it, each with the reason. */
  refusals: Map<string, string>;
}

type MayEdit = (path: string) => boolean;

export function needsChange(review: TemplateReview): boolean {
  return listDocuments(review).some(({ document, upgraded }) => upgraded.text !== document.text);
}

function listTemplateSplices(
  { chart, placeholders }: ChartContext,
  review: TemplateReview,
  mayEdit: MayEdit,
): FileSplice[] {
  const edits = new TemplateEdits(chart, review.template, placeholders, mayEdit);
  for (const { document, upgraded } of listDocuments(review)) edits.add(document, upgraded.text);
  for (const { document } of listDocuments(review)) edits.yieldToOwnKeys(document);
  for (const { document, upgraded } of review.alternatives) edits.add(document, upgraded.text, { onlyVersions: true });
  return edits.listSplices();
}

/** Of two splices for the same place, the first is used. The check of the variants finds out if that is wrong. */
function applySplices({ templates, valuesFile }: Chart, splices: readonly FileSplice[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const [path, own] of groupBy(splices, (splice) => splice.path)) {
    const original = [...templates, valuesFile].find((file) => file?.path === path)?.text ?? '';
    let [text, at] = ['', 0];
    for (const splice of own.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      if (splice.start < at) continue;
      text += original.slice(at, splice.start) + splice.text;
      at = splice.end;
    }
    texts.set(path, text + original.slice(at));
  }
  return texts;
}

/** Finds a variant of the edited template that is not the upgraded variant of the original, or else unchanged. */
function findWrongVariant(
  { placeholders }: ChartContext,
  edited: Chart,
  review: TemplateReview,
  isEdited: boolean,
): ReviewedVariant | undefined {
  const template = edited.templates.find(({ path }) => path === review.template.path) ?? review.template;
  return review.variants.find(({ helper, variant, reviewed }) => {
    const replayed = { ...variant, choices: new Map(variant.choices) };
    const documents = splitDocuments(renderPartially(edited, template, helper, replayed, placeholders).lines);
    return !(
      documents.length === reviewed.length &&
      documents.every((actual, index) => {
        const { document, upgraded } = reviewed[index] as (typeof reviewed)[number];
        // Conditions that exclude each other give variants that no release has, which are not whole objects.
        const isObject = upgraded.objects.some(({ apiVersion }) => /v\d/.test(apiVersion));
        return !isObject || matchesExpected(actual, document, isEdited ? upgraded.text : document.text);
      })
    );
  });
}

function describeWrongVariant({ variants }: TemplateReview, wrong: ReviewedVariant): string {
  const listLines = ({ documents }: ReviewedVariant): number[] =>
    documents.flatMap(({ lines }) => lines.map(({ line }) => line));
  const others = variants.filter((variant) => variant !== wrong).map((variant) => new Set(listLines(variant)));
  const own = listLines(wrong).find((line) => others.some((lines) => !lines.has(line)));
  return own === undefined
    ? 'its branches need different edits'
    : `the branch with line ${own + 1} needs another edit than the rest`;
}

function tryEdit(
  context: ChartContext,
  reviews: readonly TemplateReview[],
  refused: ReadonlyMap<string, string>,
  mayEdit: MayEdit,
): ChartEdit & { wrong: (readonly [path: string, reason: string])[] } {
  const refusals = new Map(refused);
  const splices = reviews.filter(needsChange).flatMap((review) => {
    const { path } = review.template;
    try {
      return refusals.has(path) ? [] : listTemplateSplices(context, review, mayEdit);
    } catch (error) {
      if (!(error instanceof EditRefusal)) throw error;
      refusals.set(path, error.message);
      return [];
    }
  });
  const texts = applySplices(context.chart, splices);
  const edited = context.chart.withTexts(texts);
  const wrong = (splices.length === 0 ? [] : reviews).flatMap((review) => {
    const { path } = review.template;
    const variant = findWrongVariant(context, edited, review, !refusals.has(path));
    return variant === undefined ? [] : [[path, describeWrongVariant(review, variant)] as const];
  });
  return { texts, refusals, wrong };
}

/**
 * Edits the templates that are not `refused`. An API version is changed in its helper or its default value if that is
 * right for every template that uses it, and otherwise in each template.
 */
export function editChart(
  context: ChartContext,
  reviews: readonly TemplateReview[],
  refused: ReadonlyMap<string, string>,
  mayEdit: MayEdit,
): ChartEdit {
  const shared = tryEdit(context, reviews, refused, mayEdit);
  if (shared.wrong.length === 0) return shared;
  const separate = tryEdit(context, reviews, refused, () => false);
  if (separate.wrong.length === 0) return separate;
  const suspects = separate.wrong.filter(([path]) => separate.texts.has(path));
  const added =
    suspects.length > 0
      ? suspects
      : [...separate.texts.keys()].map((path) => [path, 'the edit would change what another template prints'] as const);
  return editChart(context, reviews, new Map([...refused, ...added]), mayEdit);
}
