import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Phase, type Step, succeeds } from '../../model/step.ts';
import type { ClusterAccess } from '../addon.ts';

/** The flags for CRDs, which are too large for kubectl's annotation, and whose fields Helm or an operator may own. */
export const SERVER_SIDE: readonly string[] = ['--server-side', '--force-conflicts'];

interface ApplyOptions {
  id: string;
  title: string;
  phase: Phase;
  /** The arguments that name the manifests, such as `-f FILE`. */
  source: readonly string[];
}

export function buildKubectlApplyStep({ node, kubectl }: ClusterAccess, { source, ...labels }: ApplyOptions): Step {
  return {
    ...labels,
    node,
    conditions: [succeeds([...kubectl, 'diff', ...source])],
    actions: [{ kind: 'submit', command: { argv: [...kubectl, 'apply', ...source] } }],
    result: [succeeds([...kubectl, 'get', ...source, '--output', 'name'])],
    installs: { kind: 'manifests', source },
  };
}

export function addManifestStep(
  access: ClusterAccess,
  file: string,
  phase: Phase,
  manualCommands?: readonly string[],
): Change {
  const step = buildKubectlApplyStep(access, { id: file, title: `Apply ${file}`, phase, source: ['-f', file] });
  return addStep({ ...step, ...(manualCommands && { manualCommands }) });
}

export function buildWorkloadQuery(namespace: string): string[] {
  return ['deployments,daemonsets', '--namespace', namespace];
}
