import { OLD_API_VERSIONS, OLD_TYPES } from '../../../catalog/api-lifetimes.ts';
import type { Finding } from '../../../model/finding.ts';
import { groupBy } from '../../../util/group-by.ts';
import type { UpgradeTarget } from '../../migrations/migration.ts';
import { findApiUses } from '../../search/api-uses.ts';
import { reportApiUse } from '../../search/report-uses.ts';
import { isRemovedVersion } from '../capabilities.ts';
import { listPrintedFields } from '../edit/printed-fields.ts';
import type { DocumentLine } from '../render/documents.ts';
import { hasPlaceholder } from '../render/placeholders.ts';
import { SourceLines } from '../render/source-lines.ts';
import {
  type ChartContext,
  listDocuments,
  listReadLines,
  type ReviewedDocument,
  type TemplateReview,
} from '../review-template.ts';
import { describeExcludedTarget, type PlacedProblem, suggestRendering, TEMPLATE_OUTDATED } from './problems.ts';
import { findSourceLine, listDocumentProblems, reportChangingLabel, type TemplateOutcome } from './report-document.ts';

const REMOVED_KINDS = new Set(OLD_TYPES.map(({ kind }) => kind));

/** A version that the values lack may come from a parent chart. */
const readsValues = (line: DocumentLine | undefined): boolean =>
  line?.origins.some((origin) => 'valuesKey' in origin) === true;

/** A template that helm cannot parse, and a document that is never valid YAML, can only be searched. */
function searchUnreadParts({ target }: ChartContext, review: TemplateReview): PlacedProblem[] {
  const { template } = review;
  const search = (text: string): Finding[] =>
    findApiUses(text).flatMap((use) => reportApiUse(use, template.path, 'text', target));
  if (template.fault !== undefined) {
    const message = `This is not a valid template, so it is only searched: ${template.fault.message}.`;
    const line = SourceLines.of(template).findLine(template.fault.offset) + 1;
    return [
      { id: 'invalid-template', severity: 'warning', message, fix: 'Run helm lint on the chart.', line },
      ...search(template.text).map((finding) => ({ line: 1, ...finding })),
    ];
  }
  const documents = listDocuments(review);
  const read = listReadLines(review);
  return documents
    .filter(({ upgraded }) => !upgraded.isValid)
    .flatMap(({ document }) =>
      search(document.text).map((finding) => ({ ...finding, line: findSourceLine(document, finding.line) })),
    )
    .filter(({ line }) => !read.has(line - 1));
}

/** Reports the objects that no branch gives an API version on the target. */
function reportMissingVersions({ to }: UpgradeTarget, { variants }: TemplateReview): PlacedProblem[] {
  const documents = variants.flatMap(({ helper, reviewed }) => (helper === undefined ? reviewed : []));
  return [...groupBy(documents, ({ kindLine }) => kindLine)].flatMap(([kindLine, same]) => {
    const lacksVersion = ({ document, upgraded }: ReviewedDocument): boolean =>
      upgraded.objects[0]?.apiVersion === '' &&
      document.lines.some(({ key }) => key === 'metadata') &&
      !readsValues(document.lines.find(({ key }) => key === 'apiVersion')) &&
      !document.inclusions.some(({ parent }) => /^(apiVersion)?$/.test(parent.path));
    if (kindLine === undefined || !same.every(lacksVersion)) return [];
    return {
      id: TEMPLATE_OUTDATED,
      severity: 'error',
      message: `No branch gives this ${same[0].upgraded.objects[0]?.kind} an API version on Kubernetes 1.${to}.`,
      fix: 'Add a branch for the version that the target serves, with the fields of that version.',
      line: kindLine + 1,
    };
  });
}

function reportFailure({ to }: UpgradeTarget, { template, variants }: TemplateReview): PlacedProblem[] {
  const own = variants.filter(({ helper }) => helper === undefined);
  const offset = own[0]?.failsAt;
  if (offset === undefined || own.some(({ failsAt }) => failsAt === undefined)) return [];
  return [
    { ...describeExcludedTarget('This test of the version', to), line: SourceLines.of(template).findLine(offset) + 1 },
  ];
}

function reportPrintedFields(context: ChartContext, review: TemplateReview): PlacedProblem[] {
  return listPrintedFields(context, review).map(({ line, path, type, subject }) => ({
    id: 'values-not-converted',
    severity: 'warning',
    message: `This line prints ${subject} into ${path || 'the object'}, where ${type} had other fields or defaults than its replacement.`,
    fix: 'If your own values set it, convert them as well.',
    line: line + 1,
  }));
}

/** Reports the removed versions that a template names, but for which no kind could be computed. */
function reportUntracedVersions({ to }: UpgradeTarget, review: TemplateReview): PlacedProblem[] {
  const source = SourceLines.of(review.template);
  const inMaps = [...new Set(review.variants.flatMap(({ actions }) => actions))].flatMap(({ body, start }) =>
    (/\bdict\s/.test(body) ? (body.match(/(?<!\b(?:Has|eq|ne)\s+")(?<=")[\w.]+\/v\d\w+(?=")/g) ?? []) : []).map(
      (apiVersion) => ({ apiVersion, line: source.findLine(start) + 1 }),
    ),
  );
  const withComputedKind = listDocuments(review).flatMap(({ document, upgraded }) =>
    upgraded.objects
      .filter(({ kind }) => hasPlaceholder(kind))
      .map(({ apiVersion, line }) => ({ apiVersion, line: findSourceLine(document, line) })),
  );
  return [...inMaps, ...withComputedKind]
    .filter(({ apiVersion }) => isRemovedVersion(apiVersion, to))
    .map(({ apiVersion, line }) => ({
      id: TEMPLATE_OUTDATED,
      severity: 'error',
      message: `Kubernetes 1.${to} does not serve ${apiVersion}. The template is not edited, because the object is put together by its actions.`,
      fix: `Move it to a current version manually. ${suggestRendering(to)}`,
      line,
    }));
}

/** Lists the lines of the objects whose type may be old, and is only known once helm has rendered them. */
export function listUnjudgedLines({ target }: ChartContext, review: TemplateReview): number[] {
  const lines = listDocuments(review).flatMap(({ document, upgraded }) =>
    upgraded.objects
      .filter(({ apiVersion, kind, line }) =>
        hasPlaceholder(kind)
          ? OLD_API_VERSIONS.includes(apiVersion) && !isRemovedVersion(apiVersion, target.to)
          : REMOVED_KINDS.has(kind) &&
            (hasPlaceholder(apiVersion) || (apiVersion === '' && readsValues(document.lines[line - 1]))),
      )
      .map(({ line }) => findSourceLine(document, line)),
  );
  return [...new Set(lines)];
}

/** Reports a template's edits, and the problems that remain. */
export function reportTemplate(context: ChartContext, outcome: TemplateOutcome): Finding[] {
  const { review, refusal, movesApis } = outcome;
  const documents = listDocuments(review);
  const problems = [
    ...documents.flatMap((document) => listDocumentProblems(context, document, outcome)),
    ...reportMissingVersions(context.target, review),
    ...reportFailure(context.target, review),
    ...reportUntracedVersions(context.target, review),
    ...searchUnreadParts(context, review),
    ...(refusal === undefined || movesApis
      ? [
          ...reportPrintedFields(context, review),
          ...documents.flatMap((document) => reportChangingLabel(context, document)),
        ]
      : []),
  ];
  // The variants repeat each other. The longest message names the most edits.
  const distinct = groupBy(problems, ({ id, severity, line }) => `${id} ${severity} ${line}`);
  return [...distinct.values()].map((same) => ({
    ...same.reduce((longest, other) => (other.message.length > longest.message.length ? other : longest)),
    file: review.template.path,
  }));
}
