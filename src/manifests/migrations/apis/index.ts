import { findApiRemoval, type Successor } from '../../../catalog/api-lifetimes.ts';
import { joinWords } from '../../../util/text.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Upgrade, UpgradeTarget } from '../migration.ts';
import { convertAutoscaler } from './autoscalers.ts';
import type { BlockerFinder, Converter } from './conversion.ts';
import { findCrdBlockers } from './crd-blockers.ts';
import { convertCrd } from './crds.ts';
import { convertIngress } from './ingress.ts';
import * as other from './other-kinds.ts';
import { convertWebhooks, findWebhookBlockers } from './webhooks.ts';
import { convertWorkload, findWorkloadBlockers } from './workloads.ts';

export const API_REMOVED = 'removed-api-version';

const rule = (
  kinds: string,
  convert?: Converter,
  obstacles?: BlockerFinder,
): [string, { convert?: Converter; obstacles?: BlockerFinder }][] =>
  kinds.split(' ').map((kind) => [kind, { convert, obstacles }]);

/** A kind that is not listed here needs only a new `apiVersion`. */
const RULES = new Map([
  ...rule('Deployment DaemonSet StatefulSet ReplicaSet', convertWorkload, findWorkloadBlockers),
  ...rule('Ingress', convertIngress),
  ...rule('CustomResourceDefinition', convertCrd, findCrdBlockers),
  ...rule('MutatingWebhookConfiguration ValidatingWebhookConfiguration', convertWebhooks, findWebhookBlockers),
  ...rule('HorizontalPodAutoscaler', convertAutoscaler),
  ...rule('PodDisruptionBudget', other.convertDisruptionBudget),
  ...rule('EndpointSlice', other.convertEndpointSlice),
  ...rule('PriorityLevelConfiguration', other.convertPriorityLevel),
  ...rule('SubjectAccessReview LocalSubjectAccessReview', other.convertAccessReview),
  ...rule('RoleBinding ClusterRoleBinding', other.convertBinding),
  ...rule('CertificateSigningRequest', other.convertSigningRequest, other.findSigningRequestBlockers),
  ...rule('Event', undefined, other.findEventBlockers),
  ...rule('ResourceClaim ResourceClaimTemplate ResourceSlice', other.convertDevices),
]);

// Problems in these groups remain after the conversion, so they are also reported for objects that are already v1.
const CHECKED_WHEN_CURRENT = /^(admissionregistration|apiextensions|certificates)\.k8s\.io\/v1$/;

/**
 * Returns the newest API version that both the running cluster and the target serve, or else the earliest successor.
 */
export function findSuccessor(apiVersion: string, kind: string, { to, from }: UpgradeTarget): Successor | undefined {
  const successors = findApiRemoval(apiVersion, kind, to)?.successors.filter(({ since }) => since <= to) ?? [];
  const lasting = successors.filter((next) => findApiRemoval(next.apiVersion, kind, to) === undefined);
  // A PodSecurityPolicy has no lasting successor, but the cluster must be able to read it until it is removed.
  const usable = lasting.length > 0 ? lasting : successors;
  return usable.find(({ since }) => since <= from) ?? usable.at(-1);
}

/**
 * Converts an object whose API version is removed. Returns the new `apiVersion`, or `undefined` if it was not moved.
 * `isCompleted` says that its kustomization adds what the new version requires, such as a workload's selector.
 */
export function convertObject(upgrade: Upgrade, object: KubeObject, isCompleted = false): string | undefined {
  const { root, apiVersion, kind } = object;
  const { to, from } = upgrade.target;
  const removal = findApiRemoval(apiVersion, kind, to);
  if (removal === undefined && !CHECKED_WHEN_CURRENT.test(apiVersion)) return undefined;
  const isPartial = upgrade.partial.has(object);
  const { convert, obstacles: findBlockers } = RULES.get(kind) ?? {};
  const blockers = isPartial || isCompleted ? [] : (findBlockers?.(object) ?? []);
  for (const { id, at, message, fix } of blockers) upgrade.report('error', id, object, at, message, fix);
  if (removal === undefined) return undefined;

  const at = root.at('apiVersion');
  const removalText = `${apiVersion} ${kind} was removed in 1.${removal.removedIn}.`;
  const next = findSuccessor(apiVersion, kind, upgrade.target);
  // PodSecurityPolicy has a separate migration.
  const isPolicy = kind.startsWith('PodSecurityPolicy');
  if (next === undefined && !isPolicy)
    upgrade.report(
      'error',
      API_REMOVED,
      object,
      at,
      removalText,
      'No replacement is known. Check the spelling of the kind, or remove the object.',
    );
  if (
    next === undefined ||
    (isPolicy && from >= 25) ||
    !upgrade.checkAvailable(next.since, object, at, `Moving ${kind} to ${next.apiVersion}`)
  )
    return undefined;
  // The running cluster (--from) still accepts the object as it is, and would reject it half converted.
  if (blockers.length > 0 && from < removal.removedIn) return undefined;

  const details: string[] = [];
  if (at.exists) at.set(next.apiVersion);
  convert?.({
    object,
    spec: root.at('spec'),
    to: next.apiVersion,
    isPartial,
    getsSelector: isCompleted,
    addDetail: (detail) => details.push(detail),
    warn: (id, where, message, fix) => upgrade.report('warning', id, object, where, message, fix),
  });
  upgrade.reportChange(
    API_REMOVED,
    object,
    at,
    `${joinWords([`Moved ${kind} to ${next.apiVersion}`, ...details])}.`,
    removalText,
  );
  return next.apiVersion;
}
