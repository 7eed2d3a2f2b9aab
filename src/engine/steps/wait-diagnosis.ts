import { formatBundle } from '../../diagnose/bundle.ts';
import type { DiagnosisFinding } from '../../diagnose/diagnosis.ts';
import { gatherFromApi } from '../../diagnose/gather-api.ts';
import { LogCollection } from '../../diagnose/log-collection.ts';
import type { Origin } from '../../diagnose/origin-hints.ts';
import { selectSuspects } from '../../diagnose/suspects.ts';
import { describeSymptom } from '../../diagnose/symptoms.ts';
import type { Finding } from '../../model/finding.ts';
import { query } from '../commands.ts';
import type { StepContext } from '../context.ts';
import { hideOutputSecrets } from '../log.ts';
import { describeOrigin } from './origin.ts';
import type { ConditionResult } from './readiness.ts';

/** Doctor's answer to why a wait does not end. */
export interface WaitDiagnosis {
  /** The most likely cause comes first. */
  findings: Finding[];
  /** The distribution and the OS that the cluster's nodes report. */
  reported: Origin;
}

const DIAGNOSIS_LIMIT_MS = 20_000;

/** Whether the findings show only pods that are still starting, for which more time may be enough. */
export function isOnlySlow(findings: readonly Finding[]): boolean {
  return findings.every(
    ({ id, message }) => id === 'pod-not-ready' && /: (ContainerCreating|PodInitializing|Running)\.$/.test(message),
  );
}

/** A node that is not Ready explains the pods that wait for a node, whatever the scheduler says about them. */
const rankFinding = ({ id, isSymptom }: DiagnosisFinding): number => (id === 'node-not-ready' ? 1 : isSymptom ? 2 : 0);

/** Puts the node or pod that a finding is about into its message, because that may be all that there is room for. */
function toFinding({ id, severity, message, fix, evidence = '', isSymptom, object }: DiagnosisFinding): Finding {
  if (isSymptom) return { id, severity, message: describeSymptom(evidence), fix };
  const notReady = /^Node\/\S+ Ready=\w+/.exec(evidence)?.[0];
  const subject = notReady === undefined ? object && `${object}:` : describeSymptom(notReady);
  return { id, severity, message: [subject, message].filter(Boolean).join(' '), fix, evidence };
}

/** Examines the pods, nodes and events that a wait depends on. Returns `undefined` if it does not wait for any. */
export async function diagnoseWait(
  context: StepContext,
  { kubectl, unready }: Partial<ConditionResult> = {},
): Promise<WaitDiagnosis | undefined> {
  if (kubectl === undefined) return undefined;
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(DIAGNOSIS_LIMIT_MS)]);
  const isOwnCluster = context.cluster.distro !== 'existing';
  const gathered = await gatherFromApi(
    (...args) => query({ ...context, signal }, { argv: [...kubectl, ...args] }),
    (objects) => selectSuspects(objects, unready, isOwnCluster),
  ).catch(() => undefined);
  if (gathered === undefined) return undefined;
  const logs = new LogCollection();
  // Events about other kinds of object may belong to anyone in the cluster.
  const sections = gathered.sections.filter(({ isWell }) => !isWell);
  await logs.read([formatBundle(sections, hideOutputSecrets)]);
  const reported = logs.guessOrigin();
  const findings = logs
    .listFindings(describeOrigin(context, null, reported))
    .filter(({ severity, isSymptom, causedBy }) => severity === 'error' && !(isSymptom && causedBy))
    .toSorted((a, b) => rankFinding(a) - rankFinding(b))
    .filter(({ id }, index, all) => all.findIndex((other) => other.id === id) === index)
    .map(toFinding);
  for (const { message, evidence } of findings) context.log.write(`Diagnosis: ${message} ${evidence ?? ''}`.trim());
  return { findings, reported };
}
