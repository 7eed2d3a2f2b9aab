import { listCalledHelpers } from '../chart.ts';
import { joinPath } from '../render/documents.ts';
import { hasPlaceholder } from '../render/placeholders.ts';
import {
  type ChartContext,
  listDocuments,
  listReadLines,
  type ReviewedDocument,
  type TemplateReview,
} from '../review-template.ts';
import { isConvertedPath, listPrintedFields } from './printed-fields.ts';

/** A line that is never part of valid YAML cannot be converted. */
function findUnreadBranch(review: TemplateReview): string | undefined {
  const documents = listDocuments(review);
  const types = new Map(documents.flatMap(({ movedType, kindLine }) => (movedType ? [[kindLine, movedType]] : [])));
  const read = listReadLines(review);
  const [unread] = documents.flatMap(({ document, kindLine }) =>
    document.lines.filter(
      ({ line, parent, key }) =>
        !read.has(line) && isConvertedPath(types.get(kindLine) ?? '', joinPath(parent.path, key)),
    ),
  );
  return unread && `the branch with line ${unread.line + 1} cannot be read as YAML`;
}

/** The old rollout defaults fit only one kind and one type of strategy, and the values may choose another. */
function findComputedRollout({ document: { lines, text }, upgraded }: ReviewedDocument): string | undefined {
  const countDefaults = (yaml: string): number => yaml.split(/maxSurge:|maxUnavailable:|OnDelete/).length;
  if (countDefaults(upgraded.text) === countDefaults(text)) return undefined;
  const kind = lines.find(({ key, parent }) => key === 'kind' && parent.path === '');
  const type = lines.find(({ key, parent }) => key === 'type' && parent.path === 'spec.strategy');
  if (kind?.origins.some((origin) => 'valuesKey' in origin))
    return 'the values choose its kind, and each kind has other rollout defaults';
  return hasPlaceholder(type?.text ?? '') && !text.includes('rollingUpdate:')
    ? 'the values choose its strategy, and only a rolling update may get the old defaults'
    : undefined;
}

/** A helper's object can only be converted if the helper prints all of it. */
function findSplitObject(
  { chart }: ChartContext,
  { variants }: TemplateReview,
  all: readonly TemplateReview[],
): string | undefined {
  const isCombined = (name: string): boolean =>
    chart.templates.some(({ text }) =>
      text
        .split('\n')
        .some(
          (line) => line.includes(`"${name}"`) && /fromYaml|merge|list|append|:?= /.test(line.replace(/"[^"]*"/g, '')),
        ),
    ) ||
    all
      .flatMap(listDocuments)
      .some(
        ({ document: { lines, inclusions } }) =>
          inclusions.some(({ inclusion }) => listCalledHelpers(inclusion?.source ?? '').includes(name)) &&
          lines.some(({ key }) => key !== undefined),
      );
  const lacksBody = ({ document }: ReviewedDocument): boolean =>
    !document.lines.some(({ key }) => key === 'spec' || key === 'webhooks');
  const split = variants.find(({ helper, reviewed }) => {
    const converted = reviewed.filter(({ movedType }) => isConvertedPath(movedType ?? '', ''));
    return helper !== undefined && converted.length > 0 && (converted.some(lacksBody) || isCombined(helper));
  });
  return split && `the helper ${split.helper} prints only a part of the object`;
}

/**
 * Finds a reason not to edit a template that a comparison of its variants would not show. It completes the sentence
 * "The template is not edited, because …".
 */
export function findObstacleToEdit(
  context: ChartContext,
  review: TemplateReview,
  all: readonly TemplateReview[],
): string | undefined {
  const field = listPrintedFields(context, review).find(({ obstacle }) => obstacle !== undefined);
  return (
    (field && `line ${field.line + 1} prints ${field.subject}, which ${field.obstacle}`) ??
    findUnreadBranch(review) ??
    listDocuments(review).map(findComputedRollout).find(Boolean) ??
    findSplitObject(context, review, all)
  );
}
