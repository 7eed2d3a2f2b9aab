import type { PodSecurityLevel } from '../../model/spec.ts';
import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import { findPod, listPodContainers } from '../workloads.ts';
import type { Violation } from './check.ts';
import { findViolations } from './violations.ts';

/** An object that is a pod or creates pods. */
export interface Workload {
  object: KubeObject;
  pod: Cursor;
  /** Whether the object is a patch or a similar fragment, whose missing fields may be set elsewhere. */
  isPartial: boolean;
  /** The pod as each overlay builds it. This is set only if patches apply to the workload. */
  builtPods?: unknown[];
  violations(level: PodSecurityLevel, minor: number | undefined): Violation[];
}

/** Most custom kinds, such as Rollout and DeploymentConfig, have their pod template where a Deployment has it. */
function findCustomPod({ root }: KubeObject): Cursor | undefined {
  const template = root.at('spec', 'template');
  return template.at('spec', 'containers').items().length > 0 ? template : undefined;
}

/** The API server rejects a template without images, so such a template must be a patch. */
function lacksImages(pod: Cursor): boolean {
  return listPodContainers(pod).every((container) => !container.at('image').isSet);
}

/** `violations` checks the pod as it is at the time of the call, with any edits made until then. */
export function toWorkload(object: KubeObject, isPatch = false): Workload | undefined {
  const builtIn = findPod(object);
  const pod = builtIn ?? findCustomPod(object);
  if (pod === undefined) return undefined;
  const isPartial = isPatch || (builtIn !== undefined && object.kind !== 'Pod' && lacksImages(pod));
  const violations: Workload['violations'] = (level, minor) =>
    findViolations(pod.value, level, minor).filter(({ isOmission }) => !(isPartial && isOmission));
  return { object, pod, isPartial, violations };
}
