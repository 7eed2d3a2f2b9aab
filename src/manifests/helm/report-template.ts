import { API_REMOVALS, findApiRemoval, OLD_API_VERSIONS } from '../../catalog/api-lifetimes.ts';
import type { Finding } from '../../model/finding.ts';
import { groupBy } from '../../util/group-by.ts';
import { API_REMOVED, findSuccessor } from '../migrations/apis/index.ts';
import type { UpgradeTarget } from '../migrations/migration.ts';
import { PSP_REMOVED_IN } from '../migrations/pod-security/objects.ts';
import { hasPlaceholder } from './placeholders.ts';
import { listPrintedFields } from './printed-fields.ts';
import type { ChartContext, ReviewedDocument, TemplateReview } from './review-template.ts';
import { findChangingLabel } from './selector.ts';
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

export function describeMissingEdit({ message }: Finding, reason: string): Problem {
  return {
    id: TEMPLATE_OUTDATED,
    severity: 'warning',
    message: `upgrade would make this change in a plain manifest, but not here, because ${reason}: ${message}`,
    fix: 'Make the change manually, in the template or in the values.',
  };
}

function listDocumentProblems(
  { target, chart, placeholders }: ChartContext,
  { document, upgraded, movedType }: ReviewedDocument,
  refusal: string | undefined,
): (Problem & { line?: number })[] {
  const findLine = (line = 1): number => (document.lines[line - 1]?.line ?? 0) + 1;
  const policies = upgraded.objects.filter(
    ({ kind, isOld }) => isOld && kind === 'PodSecurityPolicy' && target.to >= PSP_REMOVED_IN,
  );
  const problems = upgraded.findings.flatMap((finding) => {
    const { id, severity, fix, line = 1 } = finding;
    // What an action prints is not known, so it is no fault. A current object is the chart's own business.
    const isAboutAction =
      severity !== 'info' &&
      id !== 'change-deferred' &&
      hasPlaceholder(document.lines[line - 1]?.text.replace(/^[\s-]*name:.*/, '') ?? '');
    if (isAboutAction || id === 'invalid-yaml') return [];
    const moved = upgraded.objects.find((object) => id === API_REMOVED && object.isMoved && object.line === line);
    const problem =
      severity !== 'info' || refusal === undefined
        ? { id, severity, message: placeholders.restore(finding.message), fix }
        : moved
          ? describeOldObject(moved, target, refusal)
          : describeMissingEdit(finding, refusal);
    return { ...problem, line: findLine(line) };
  });
  const label =
    refusal === undefined && movedType ? findChangingLabel(chart, placeholders, document, upgraded.text) : undefined;
  return [
    ...problems,
    ...policies.map((policy) => ({ ...describeOldObject(policy, target, ''), line: findLine(policy.line) })),
    ...(label === undefined
      ? []
      : [
          {
            id: 'selector-not-stable',
            severity: 'warning',
            message:
              "The new selector repeats a pod label that changes with the chart's version. A selector cannot change in apps/v1, so the next helm upgrade of a release will fail.",
            fix: 'Take that label out of the selector. A workload that already runs must then be deleted once, with --cascade=orphan to keep its pods.',
            line: label + 1,
          } as const,
        ]),
  ];
}

/** Reports the objects that no branch gives an API version on the target. */
function reportMissingVersions({ to }: UpgradeTarget, { variants }: TemplateReview): (Problem & { line: number })[] {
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

function reportPrintedFields({ placeholders }: ChartContext, review: TemplateReview): (Problem & { line: number })[] {
  return listPrintedFields(review, placeholders).flatMap(({ line, path, type, valuesKey }) =>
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
export function listUnjudgedLines({ variants }: TemplateReview): number[] {
  const lines = variants
    .flatMap(({ reviewed }) => reviewed)
    .flatMap(({ document, upgraded }) =>
      upgraded.objects
        .filter(({ apiVersion, kind }) =>
          hasPlaceholder(kind)
            ? OLD_API_VERSIONS.includes(apiVersion)
            : hasPlaceholder(apiVersion) && REMOVED_KINDS.has(kind),
        )
        .map(({ line }) => (document.lines[line - 1]?.line ?? 0) + 1),
    );
  return [...new Set(lines)];
}

/** Reports a template's edits and remaining problems. `refusal` is the reason why it is not edited. */
export function reportTemplate(context: ChartContext, review: TemplateReview, refusal: string | undefined): Finding[] {
  const documents = review.variants.flatMap(({ reviewed }) => reviewed);
  const problems = [
    ...documents.flatMap((document) => listDocumentProblems(context, document, refusal)),
    ...reportMissingVersions(context.target, review),
    ...(refusal === undefined ? reportPrintedFields(context, review) : []),
  ];
  // The variants repeat each other. The first has the fewest branches, and so the most defaults to report.
  const distinct = groupBy(problems, ({ id, severity, line }) => `${id} ${severity} ${line}`);
  return [...distinct.values()].map(([problem]) => ({ ...problem, file: review.template.path }));
}
