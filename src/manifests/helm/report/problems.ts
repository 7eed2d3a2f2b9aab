import { findApiRemoval } from '../../../catalog/api-lifetimes.ts';
import type { Finding } from '../../../model/finding.ts';
import { findSuccessor } from '../../migrations/apis/index.ts';
import type { UpgradeTarget } from '../../migrations/migration.ts';
import { PSP_REMOVED_IN } from '../../migrations/pod-security/objects.ts';
import type { DocumentObject } from '../upgrade-document.ts';

export const TEMPLATE_OUTDATED = 'template-outdated';

/** A finding without its place. */
export type Problem = Pick<Finding, 'id' | 'severity' | 'message' | 'fix'>;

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

export type PlacedProblem = Problem & { line: number };
