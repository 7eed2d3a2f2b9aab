import { removalOf, type Successor } from '../../../catalog/api-lifetimes.ts';
import { listed } from '../../../util/text.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Target, Upgrade } from '../migration.ts';
import { convertAutoscaler } from './autoscalers.ts';
import type { Converter, ObstacleFinder } from './conversion.ts';
import { convertDefinition, definitionObstacles } from './custom-resources.ts';
import { convertIngress } from './ingress.ts';
import * as other from './other-kinds.ts';
import { convertWebhooks, webhookObstacles } from './webhooks.ts';
import { convertWorkload, workloadObstacles } from './workloads.ts';

export const API_REMOVED = 'removed-api-version';

const rule = (
  kinds: string,
  convert?: Converter,
  obstacles?: ObstacleFinder,
): [string, { convert?: Converter; obstacles?: ObstacleFinder }][] =>
  kinds.split(' ').map((kind) => [kind, { convert, obstacles }]);

/** A kind that is not listed needs only its new `apiVersion`. */
const RULES = new Map([
  ...rule('Deployment DaemonSet StatefulSet ReplicaSet', convertWorkload, workloadObstacles),
  ...rule('Ingress', convertIngress),
  ...rule('CustomResourceDefinition', convertDefinition, definitionObstacles),
  ...rule('MutatingWebhookConfiguration ValidatingWebhookConfiguration', convertWebhooks, webhookObstacles),
  ...rule('HorizontalPodAutoscaler', convertAutoscaler),
  ...rule('PodDisruptionBudget', other.convertBudget),
  ...rule('EndpointSlice', other.convertEndpointSlice),
  ...rule('PriorityLevelConfiguration', other.convertPriorityLevel),
  ...rule('SubjectAccessReview LocalSubjectAccessReview', other.convertAccessReview),
  ...rule('RoleBinding ClusterRoleBinding', other.convertBinding),
  ...rule('CertificateSigningRequest', other.convertSigningRequest, other.signingRequestObstacles),
  ...rule('Event', undefined, other.eventObstacles),
  ...rule('ResourceClaim ResourceClaimTemplate ResourceSlice', other.convertDevices),
]);

// Their obstacles outlast the conversion, and are then still worth naming.
const CHECKED_WHEN_CURRENT = /^(admissionregistration|apiextensions|certificates)\.k8s\.io\/v1$/;

/** The newest version that both clusters serve; failing that, the one that comes soonest. */
export function successorOf(apiVersion: string, kind: string, { to, from }: Target): Successor | undefined {
  const successors = removalOf(apiVersion, kind, to)?.successors.filter(({ since }) => since <= to) ?? [];
  const lasting = successors.filter((next) => removalOf(next.apiVersion, kind, to) === undefined);
  // A policy that must go in the end still has to be readable until then.
  const usable = lasting.length > 0 ? lasting : successors;
  return usable.find(({ since }) => since <= from) ?? usable.at(-1);
}

/** Gives the new `apiVersion`, if the object was moved to one. */
export function convertObject(upgrade: Upgrade, object: KubeObject, getsSelector = false): string | undefined {
  const { root, apiVersion, kind } = object;
  const { to, from } = upgrade.target;
  const removal = removalOf(apiVersion, kind, to);
  if (removal === undefined && !CHECKED_WHEN_CURRENT.test(apiVersion)) return undefined;
  const isPartial = upgrade.partial.has(object);
  const { convert, obstacles: find } = RULES.get(kind) ?? {};
  const obstacles = isPartial || getsSelector ? [] : (find?.(object) ?? []);
  for (const { id, at, message, fix } of obstacles) upgrade.report('error', id, object, at, message, fix);
  if (removal === undefined) return undefined;

  const at = root.at('apiVersion');
  const gone = `${apiVersion} ${kind} is gone from 1.${removal.goneIn}.`;
  const next = successorOf(apiVersion, kind, upgrade.target);
  // Policies have a migration of their own.
  const isPolicy = kind.startsWith('PodSecurityPolicy');
  if (next === undefined && !isPolicy)
    upgrade.report(
      'error',
      API_REMOVED,
      object,
      at,
      gone,
      "No successor is known: check the kind's spelling, or remove it.",
    );
  if (
    next === undefined ||
    (isPolicy && from >= 25) ||
    !upgrade.isDue(next.since, object, at, `The move to ${next.apiVersion}`)
  )
    return undefined;
  // The cluster of --from still takes it as it is, and would not take it half converted.
  if (obstacles.length > 0 && from < removal.goneIn) return undefined;

  const done: string[] = [];
  if (at.exists) at.set(next.apiVersion);
  convert?.({
    object,
    spec: root.at('spec'),
    to: next.apiVersion,
    isPartial,
    getsSelector,
    did: (what) => done.push(what),
    warn: (id, where, message, fix) => upgrade.report('warning', id, object, where, message, fix),
  });
  upgrade.changed(
    API_REMOVED,
    object,
    at,
    gone,
    `It is now ${next.apiVersion}${done.length > 0 ? `, with ${listed(done)}` : ''}.`,
  );
  return next.apiVersion;
}
