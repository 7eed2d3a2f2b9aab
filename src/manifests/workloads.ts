import type { Cursor } from './edit/cursor.ts';
import type { KubeObject } from './edit/manifest-file.ts';

const TEMPLATE = ['spec', 'template'];

export const POD_PATHS: ReadonlyMap<string, readonly string[]> = new Map([
  ['Pod', []],
  ['PodTemplate', ['template']],
  ['CronJob', ['spec', 'jobTemplate', ...TEMPLATE]],
  ...['Deployment', 'DaemonSet', 'StatefulSet', 'ReplicaSet', 'ReplicationController', 'Job'].map(
    (kind): [string, string[]] => [kind, TEMPLATE],
  ),
]);

/** Returns the path to the pod's `metadata` and `spec`, for the built-in kinds that contain a pod. */
export function findPodPath({ kind, apiVersion }: { kind: string; apiVersion: string }): readonly string[] | undefined {
  return /^(v1|(apps|batch|extensions)\/.*)$/.test(apiVersion) ? POD_PATHS.get(kind) : undefined;
}

export function findPod(object: KubeObject): Cursor | undefined {
  const path = findPodPath(object);
  return path && object.root.at(...path);
}

export function listPodContainers(pod: Cursor): Cursor[] {
  return ['initContainers', 'containers', 'ephemeralContainers'].flatMap((key) => pod.at('spec', key).items());
}
