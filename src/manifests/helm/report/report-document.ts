import type { Finding } from '../../../model/finding.ts';
import { API_REMOVED } from '../../migrations/apis/index.ts';
import { PSP_REMOVED_IN } from '../../migrations/pod-security/objects.ts';
import { ADDON_API_REMOVED } from '../../search/report-uses.ts';
import { type Chart, listCalledHelpers } from '../chart.ts';
import { findChangingLabel } from '../edit/selector.ts';
import type { RenderedDocument } from '../render/documents.ts';
import { hasPlaceholder } from '../render/placeholders.ts';
import { SourceLines } from '../render/source-lines.ts';
import { type ChartContext, listDocuments, type ReviewedDocument, type TemplateReview } from '../review-template.ts';
import { describeMissingEdit, describeOldObject, type PlacedProblem, type Problem } from './problems.ts';

const JUDGES_A_VALUE =
  /^(webhook-side-effects|signer-missing|port-placeholder|schema-not-structural|crd-field-unknown)$/;

export interface TemplateOutcome {
  review: TemplateReview;
  /** Why the template does not get its changes. */
  refusal: string | undefined;
  /** Whether it gets the changes of API versions despite the refusal. */
  movesApis: boolean;
}

/** Returns the template's line, from 1, for a line of the document. */
export const findSourceLine = ({ lines }: RenderedDocument, line = 1): number => (lines[line - 1]?.line ?? 0) + 1;

/** Whether some variant of the object has an API version, and no finding with this id. */
function hasVariantWithout(review: TemplateReview, line: number | undefined, id: string): boolean {
  return listDocuments(review).some(
    ({ kindLine, upgraded: { objects, findings } }) =>
      kindLine === line && /\/v\d/.test(objects[0]?.apiVersion ?? '') && !findings.some((finding) => finding.id === id),
  );
}

/** Whether a finding about one variant says nothing about the template. */
function isArtifact(
  { id, line = 1 }: Finding,
  { document, kindLine }: ReviewedDocument,
  review: TemplateReview,
): boolean {
  const { text = '', inclusion } = document.lines[line - 1] ?? {};
  // What an action prints is not known, so it is no fault.
  if (JUDGES_A_VALUE.test(id)) return inclusion !== undefined || hasPlaceholder(text);
  // Old branches for an add-on serve its older releases, and pod labels may all be in a branch.
  if (id === ADDON_API_REMOVED || id === 'selector-missing') return hasVariantWithout(review, kindLine, id);
  return id === 'invalid-yaml';
}

/** A helper of a dependency that is not at hand may keep the line from the target. */
function isGuardedByMissingHelper(chart: Chart, { template }: TemplateReview, line: number): boolean {
  const conditions = SourceLines.of(template)
    .listEnclosures(line - 1)
    .flatMap(({ block }) => block.branches.map(({ head }) => head.body));
  return conditions.flatMap(listCalledHelpers).some((name) => chart.findHelper(name) === undefined);
}

/** Turns what `upgrade` says of one variant of a document into problems of its template. */
export function listDocumentProblems(
  { chart, target, placeholders }: ChartContext,
  reviewed: ReviewedDocument,
  { review, refusal, movesApis }: TemplateOutcome,
): PlacedProblem[] {
  const { document, upgraded } = reviewed;
  const { findings, objects } = upgraded;
  const describe = (finding: Finding): Problem[] => {
    const { id, severity, fix, line = 1 } = finding;
    const restored = { id, severity, message: placeholders.restore(finding.message), fix };
    if (severity !== 'info') return isArtifact(finding, reviewed, review) ? [] : [restored];
    if (refusal === undefined || (movesApis && /^(removed-api-version|reference-outdated)$/.test(id)))
      return [restored];
    const moved = objects.find((object) => id === API_REMOVED && object.line === line);
    return [moved ? describeOldObject(moved, target, refusal) : describeMissingEdit(restored, refusal)];
  };
  const policies = objects.filter(
    ({ kind, isOld }) => isOld && kind === 'PodSecurityPolicy' && target.to >= PSP_REMOVED_IN,
  );
  return [
    ...findings.flatMap((finding) =>
      describe(finding).map((problem) => ({ ...problem, line: findSourceLine(document, finding.line) })),
    ),
    ...policies.map((policy): PlacedProblem => {
      const problem = { ...describeOldObject(policy, target, ''), line: findSourceLine(document, policy.line) };
      return isGuardedByMissingHelper(chart, review, problem.line) ? { ...problem, severity: 'warning' } : problem;
    }),
  ];
}

export function reportChangingLabel(
  { chart, placeholders }: ChartContext,
  { document, upgraded }: ReviewedDocument,
): PlacedProblem[] {
  const line = findChangingLabel(chart, placeholders, document, upgraded.text);
  if (line === undefined) return [];
  const message =
    "The new selector repeats a pod label that changes with the chart's version. A selector cannot change in apps/v1, so upgrading a release to the next version will fail.";
  const fix =
    'Take that label out of the selector. A workload that already runs must then be deleted once, with --cascade=orphan to keep its pods.';
  return [{ id: 'selector-not-stable', severity: 'warning', message, fix, line: line + 1 }];
}
