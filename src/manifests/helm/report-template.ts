import { API_REMOVALS, findApiRemoval, OLD_API_VERSIONS } from '../../catalog/api-lifetimes.ts';
import type { Finding } from '../../model/finding.ts';
import { groupBy } from '../../util/group-by.ts';
import { API_REMOVED, findSuccessor } from '../migrations/apis/index.ts';
import type { UpgradeTarget } from '../migrations/migration.ts';
import { PSP_REMOVED_IN } from '../migrations/pod-security/objects.ts';
import { findApiUses } from '../search/api-uses.ts';
import { ADDON_API_REMOVED, reportApiUse } from '../search/report-uses.ts';
import { type Chart, listCalledHelpers } from './chart.ts';
import type { RenderedDocument } from './documents.ts';
import { hasPlaceholder } from './placeholders.ts';
import { listPrintedFields } from './printed-fields.ts';
import { type ChartContext, listDocuments, type ReviewedDocument, type TemplateReview } from './review-template.ts';
import { findChangingLabel } from './selector.ts';
import { SourceLines } from './source-lines.ts';
import type { DocumentObject } from './upgrade-document.ts';

export const TEMPLATE_OUTDATED = 'template-outdated';

const REMOVED_KINDS = new Set(API_REMOVALS.flatMap(([, kinds]) => kinds.split(' ')));

type Problem = Pick<Finding, 'id' | 'severity' | 'message' | 'fix'>;

export const suggestRendering = (to: number): string =>
  `To see the changes, pipe the output of helm template through: kubeusher upgrade - --to 1.${to}`;

/** `reason` completes the sentence "The template is not edited, because …". */
export function describeOldObject(
  { apiVersion, kind }: DocumentObject,
  target: UpgradeTarget,
  reason: string,
): Problem {
  const { to, from } = target;
  const removal = `${apiVersion} ${kind} was removed in 1.${findApiRemoval(apiVersion, kind, to)?.removedIn}.`;
  if (kind === 'PodSecurityPolicy' && to >= PSP_REMOVED_IN)
    return {
      id: TEMPLATE_OUTDATED,
      severity: from < PSP_REMOVED_IN ? 'warning' : 'error',
      message: `${removal} A policy in a chart is not removed for you, because what replaces it is a label on the release's namespace.`,
      fix: `Delete the policy and the rules that grant its use, and give the pods its defaults. ${suggestRendering(to)} --no-enforce`,
    };
  const next = findSuccessor(apiVersion, kind, target);
  return {
    id: TEMPLATE_OUTDATED,
    severity: 'error',
    message: `${removal} The template is not edited, because ${reason}.`,
    fix: `${next ? `Move it to ${next.apiVersion}` : 'Replace it'} manually. ${suggestRendering(to)}`,
  };
}

export function describeExcludedTarget(subject: string, to: number): Problem {
  return {
    id: 'chart-excludes-target',
    severity: 'error',
    message: `${subject} excludes Kubernetes 1.${to}, so helm refuses to install the chart there.`,
    fix: 'Allow that version, once you know that the application works on it.',
  };
}

export function describeMissingEdit({ message }: Problem, reason: string): Problem {
  return {
    id: TEMPLATE_OUTDATED,
    severity: 'warning',
    message: `upgrade would make this change in a plain manifest, but not here, because ${reason}: ${message}`,
    fix: 'Make the change manually, in the template or in the values.',
  };
}

type PlacedProblem = Problem & { line: number };

export interface TemplateOutcome {
  review: TemplateReview;
  /** Why the template does not get its changes. */
  refusal: string | undefined;
  /** Whether it gets the changes of API versions despite the refusal. */
  movesApis: boolean;
}

/** Returns the template's line, from 1, for a line of the document. */
const findSourceLine = ({ lines }: RenderedDocument, line = 1): number => (lines[line - 1]?.line ?? 0) + 1;

/** A chart that can also give an add-on's current API version keeps the old ones for older releases of the add-on. */
function hasCurrentBranch(review: TemplateReview, line: number | undefined): boolean {
  return listDocuments(review).some(
    ({ kindLine, upgraded: { objects, findings } }) =>
      kindLine === line &&
      /\/v\d/.test(objects[0]?.apiVersion ?? '') &&
      !findings.some(({ id }) => id === ADDON_API_REMOVED),
  );
}

/** A helper of a dependency that is not at hand may keep the line from the target. */
function isGuardedByMissingHelper(chart: Chart, { template }: TemplateReview, line: number): boolean {
  const conditions = SourceLines.of(template)
    .listEnclosures(line - 1)
    .flatMap(({ block }) => block.branches.map(({ head }) => head.body));
  return conditions.flatMap(listCalledHelpers).some((name) => chart.findHelper(name) === undefined);
}

function listDocumentProblems(
  { chart, target, placeholders }: ChartContext,
  { document, upgraded: { findings, objects }, kindLine }: ReviewedDocument,
  { review, refusal, movesApis }: TemplateOutcome,
): PlacedProblem[] {
  const describe = (finding: Finding): Problem[] => {
    const { id, severity, fix, line = 1 } = finding;
    const restored = { id, severity, message: placeholders.restore(finding.message), fix };
    if (severity !== 'info') {
      const text = document.lines[line - 1]?.text ?? '';
      // What an action prints is not known, so it is no fault.
      const isAboutAction = /^[\s-]*(sideEffects|signerName|servicePort):/.test(text) && hasPlaceholder(text);
      return isAboutAction || id === 'invalid-yaml' || (id === ADDON_API_REMOVED && hasCurrentBranch(review, kindLine))
        ? []
        : [restored];
    }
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

function reportChangingLabel(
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
  const read = new Set(
    documents.flatMap(({ document, upgraded }) => (upgraded.isValid ? document.lines.map(({ line }) => line + 1) : [])),
  );
  return documents
    .filter(({ upgraded }) => !upgraded.isValid)
    .flatMap(({ document }) =>
      search(document.text).map((finding) => ({ ...finding, line: findSourceLine(document, finding.line) })),
    )
    .filter(({ line }) => !read.has(line));
}

/** Reports the objects that no branch gives an API version on the target. */
function reportMissingVersions({ to }: UpgradeTarget, { variants }: TemplateReview): PlacedProblem[] {
  const documents = variants.flatMap(({ helper, reviewed }) => (helper === undefined ? reviewed : []));
  return [...groupBy(documents, ({ kindLine }) => kindLine)].flatMap(([kindLine, same]) => {
    const lacksVersion = ({ document, upgraded }: ReviewedDocument): boolean =>
      upgraded.objects[0]?.apiVersion === '' &&
      document.lines.some(({ key }) => key === 'metadata') &&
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
  return listPrintedFields(context, review).flatMap(({ line, path, type, valuesKey }) =>
    valuesKey === undefined
      ? []
      : {
          id: 'values-not-converted',
          severity: 'warning',
          message: `The value ${valuesKey} is printed into ${path || 'the object'}, where ${type} had other fields or defaults than its replacement.`,
          fix: `If your own values set ${valuesKey}, convert them as well.`,
          line: line + 1,
        },
  );
}

/** Lists the lines of the objects whose API version may be old, and is only known once helm has rendered them. */
export function listUnjudgedLines(review: TemplateReview): number[] {
  const lines = listDocuments(review).flatMap(({ document, upgraded }) =>
    upgraded.objects
      .filter(({ apiVersion, kind }) =>
        hasPlaceholder(kind)
          ? OLD_API_VERSIONS.includes(apiVersion)
          : hasPlaceholder(apiVersion) && REMOVED_KINDS.has(kind),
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
    ...searchUnreadParts(context, review),
    ...(refusal === undefined || movesApis
      ? [
          ...reportPrintedFields(context, review),
          ...documents.flatMap((document) => reportChangingLabel(context, document)),
        ]
      : []),
  ];
  // The variants repeat each other. The first has the fewest branches, and so the most defaults to report.
  const distinct = groupBy(problems, ({ id, severity, line }) => `${id} ${severity} ${line}`);
  return [...distinct.values()].map(([problem]) => ({ ...problem, file: review.template.path }));
}
