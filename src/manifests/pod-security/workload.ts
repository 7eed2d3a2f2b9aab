import type { Level } from '../../model/spec.ts';
import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import { containersOf, podOf } from '../workloads.ts';
import type { Violation } from './check.ts';
import { violationsOf } from './verdict.ts';

/** An object that is a pod or makes pods. */
export interface Workload {
  object: KubeObject;
  pod: Cursor;
  /** A patch or the like: what it leaves out may stand elsewhere. */
  isPart: boolean;
  /** Set if patches apply to it, so that its own text does not tell all: the pod that each overlay builds. */
  builtPods?: unknown[];
  violations(level: Level, minor: number | undefined): Violation[];
}

/** Custom kinds, such as a Rollout or a DeploymentConfig, mostly keep their template where a Deployment does. */
function customPodOf({ root }: KubeObject): Cursor | undefined {
  const template = root.at('spec', 'template');
  return template.at('spec', 'containers').items().length > 0 ? template : undefined;
}

/** No server takes a template without images, so it can only be meant as a patch. */
function lacksImages(pod: Cursor): boolean {
  return containersOf(pod).every((container) => !container.at('image').isSet);
}

/** It is judged as it stands when it is asked. */
export function workloadOf(object: KubeObject, isPatch = false): Workload | undefined {
  const builtIn = podOf(object);
  const pod = builtIn ?? customPodOf(object);
  if (pod === undefined) return undefined;
  const isPart = isPatch || (builtIn !== undefined && object.kind !== 'Pod' && lacksImages(pod));
  const violations: Workload['violations'] = (level, minor) =>
    violationsOf(pod.value, level, minor).filter(({ isOmission }) => !(isPart && isOmission));
  return { object, pod, isPart, violations };
}
