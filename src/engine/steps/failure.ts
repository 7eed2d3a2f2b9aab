import { diagnoseLines } from '../../diagnose/diagnose-lines.ts';
import { DENIALS_SCRIPT } from '../../diagnose/gather-node.ts';
import { findKindCluster } from '../../distros/kind/names.ts';
import type { Command } from '../../model/command.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import type { Step } from '../../model/step.ts';
import { query, record } from '../commands.ts';
import type { RunContext, StepContext } from '../context.ts';

const EVIDENCE_LIMIT_MS = 20_000;

function factsOf({ cluster }: RunContext, step: Step): Facts | null | undefined {
  return cluster.nodes.find(({ name }) => name === step.node)?.facts;
}

/** A denial shows in the step's own output only as "Permission denied", if at all. */
function denialsDuring(attempt: StepContext, step: Step): Command[] {
  const seconds = String(Math.ceil((Date.now() - attempt.startedAt) / 1000) + 1);
  const facts = factsOf(attempt, step);
  const isConfined = facts?.selinux.mode === 'enforcing' || facts?.apparmor.enabled === true;
  return isConfined ? [buildScriptCommand('denials', DENIALS_SCRIPT, [seconds])] : [];
}

/** Adds what the step's `evidence` prints, and what its node has denied meanwhile, to the attempt's output. */
export async function gatherEvidence(attempt: StepContext, step: Step, suspects: readonly string[]): Promise<void> {
  const signal = AbortSignal.any([attempt.signal, AbortSignal.timeout(EVIDENCE_LIMIT_MS)]);
  // Events outlive their cause, so those about workloads that have recovered would mislead.
  const isStale = (line: string): boolean =>
    suspects.length > 0 && /\sWarning\s/.test(line) && !suspects.some((name) => line.includes(name));
  for (const command of [...(step.evidence ?? []), ...denialsDuring(attempt, step)]) {
    const result = await query({ ...attempt, signal }, command).catch(() => undefined);
    for (const line of result?.stdout.split('\n') ?? [])
      if (line.trim() !== '' && !isStale(line)) record(attempt, line);
  }
}

/** The pitfalls that `lines` show, then the failure itself. */
export function failureFindings(
  run: RunContext,
  step: Step,
  cause: string,
  lines: readonly string[],
  advice: readonly string[],
): Finding[] {
  const host = step.node === null ? {} : { host: step.node };
  const failed: Finding = {
    id: 'step-failed',
    severity: 'error',
    message: `"${step.title}" failed: ${cause}`,
    fix: [...advice, `Then run it again: what is done is skipped. The log is ${run.log.path}`].join('\n'),
    ...host,
  };
  const family = factsOf(run, step)?.os.family;
  const origin = { distro: run.cluster.distro, family, kindCluster: findKindCluster(run.cluster) };
  const causes = diagnoseLines([...lines, cause], origin)
    .filter(({ severity }) => severity === 'error')
    .slice(0, 2);
  // With no known cause, the cluster's or the service's last complaint is the best lead.
  const lead = lines.findLast((line) => /\sWarning\s|level=(fatal|error)/.test(line) && !cause.includes(line));
  if (causes.length === 0 && lead !== undefined) failed.evidence = lead.replace(/\s+/g, ' ').slice(0, 400);
  return [...causes.map((finding) => ({ ...finding, ...host })), failed];
}
