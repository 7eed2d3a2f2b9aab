import { diagnoseLines } from '../../diagnose/diagnose-lines.ts';
import { DENIALS_SCRIPT } from '../../diagnose/gather-node.ts';
import { findKindCluster } from '../../distros/kind/names.ts';
import type { Command } from '../../model/command.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import type { Step } from '../../model/step.ts';
import { query, recordOutput } from '../commands.ts';
import type { RunContext, StepContext } from '../context.ts';

const EVIDENCE_LIMIT_MS = 20_000;

function findNodeFacts({ cluster }: RunContext, step: Step): Facts | null | undefined {
  return cluster.nodes.find(({ name }) => name === step.node)?.facts;
}

/** Lists the commands that print SELinux and AppArmor denials. A step's output shows at most "Permission denied". */
function listDenialCommands(context: StepContext, step: Step): Command[] {
  const seconds = String(Math.ceil((Date.now() - context.startedAt) / 1000) + 1);
  const facts = findNodeFacts(context, step);
  const isConfined = facts?.selinux.mode === 'enforcing' || facts?.apparmor.enabled === true;
  return isConfined ? [buildScriptCommand('denials', DENIALS_SCRIPT, [seconds])] : [];
}

/** Adds the output of the step's `evidence` commands, and the node's denials since it started, to the step's output. */
export async function gatherEvidence(context: StepContext, step: Step, unreadyNames: readonly string[]): Promise<void> {
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(EVIDENCE_LIMIT_MS)]);
  // Events outlive their cause, so those about workloads that have recovered would mislead.
  const isStale = (line: string): boolean =>
    unreadyNames.length > 0 && /\sWarning\s/.test(line) && !unreadyNames.some((name) => line.includes(name));
  for (const command of [...(step.evidence ?? []), ...listDenialCommands(context, step)]) {
    const result = await query({ ...context, signal }, command).catch(() => undefined);
    for (const line of result?.stdout.split('\n') ?? [])
      if (line.trim() !== '' && !isStale(line)) recordOutput(context, line);
  }
}

/** Returns the pitfalls that are detected in `lines`, followed by the failure itself. */
export function buildFailureFindings(
  context: RunContext,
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
    fix: [...advice, `Then run the command again: finished steps are skipped. The log is ${context.log.path}`].join(
      '\n',
    ),
    ...host,
  };
  const family = findNodeFacts(context, step)?.os.family;
  const origin = { distro: context.cluster.distro, family, kindCluster: findKindCluster(context.cluster) };
  const causes = diagnoseLines([...lines, cause], origin)
    .filter(({ severity }) => severity === 'error')
    .slice(0, 2);
  // If no cause is known, the last error or warning of the cluster or the service is the best clue.
  const clue = lines.findLast((line) => /\sWarning\s|level=(fatal|error)/.test(line) && !cause.includes(line));
  if (causes.length === 0 && clue !== undefined) failed.evidence = clue.replace(/\s+/g, ' ').slice(0, 400);
  return [...causes.map((finding) => ({ ...finding, ...host })), failed];
}
