import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Command, formatShellLine } from '../../model/command.ts';
import { type Phase, type Step, succeeds } from '../../model/step.ts';
import type { ClusterAccess } from '../addon.ts';

/** The flags for CRDs, which are too large for kubectl's annotation, and whose fields Helm or an operator may own. */
export const SERVER_SIDE: readonly string[] = ['--server-side', '--force-conflicts'];

const WAIT_FOR_DEPLOYMENTS = ['wait', '--for=condition=Available', 'deployments', '--all', '--timeout=10m'];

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

/**
 * Adds a step that waits until an add-on's admission webhook answers. It asks the API server for a dry run of `object`,
 * which that webhook has to admit.
 */
export function addWebhookStep(
  { node, kubectl }: ClusterAccess,
  label: string,
  namespace: string,
  object: object,
): Change {
  const argv = [...kubectl, 'create', '--dry-run=server', '--namespace', namespace, '-f', '-'];
  const input = JSON.stringify({ ...object, metadata: { generateName: 'kubeusher-probe-' } });
  const conditions = [{ kind: 'succeeds', command: { argv }, input } as const];
  return addStep({
    id: `webhook ${namespace}`,
    title: `Wait until the webhook of ${label} answers`,
    phase: 'addons',
    node,
    conditions,
    actions: [],
    waitsForResult: true,
    manualCommands: [formatShellLine([...kubectl, ...WAIT_FOR_DEPLOYMENTS, '--namespace', namespace])],
    evidence: listNamespaceEvidence(kubectl, namespace),
  });
}

/** Lists the commands that show why the pods of a namespace are not ready. */
export function listNamespaceEvidence(kubectl: readonly string[], namespace: string): Command[] {
  const queries = [['pods'], ['events', '--field-selector', 'type=Warning']];
  return queries.map((query) => ({ argv: [...kubectl, 'get', ...query, '--namespace', namespace] }));
}

export function buildWorkloadQuery(namespace: string): string[] {
  return ['deployments,daemonsets', '--namespace', namespace];
}
