import { InputError, InterruptedError } from '../../model/errors.ts';
import type { Facts } from '../../model/facts.ts';
import type { Host } from '../host.ts';
import { listWithFollowUps, type Probe, type ProbeReport, RETRY_LIMIT_MS } from '../probe.ts';
import { summarizeFailure } from '../transport/shell-files.ts';
import { runShellProbes } from '../transport/shell-probes.ts';
import { finishDraft, toPrintableLine } from './draft.ts';
import { ProbeAnswers } from './probe-answers.ts';
import { binariesTopic } from './topics/binaries.ts';
import { clustersTopic } from './topics/clusters.ts';
import { dnsTopic } from './topics/dns.ts';
import { enginesTopic } from './topics/engines.ts';
import { identityTopic } from './topics/identity.ts';
import { iptablesTopic } from './topics/iptables.ts';
import { kernelTopic } from './topics/kernel.ts';
import { kernelBuildTopic } from './topics/kernel-build.ts';
import { leftoversTopic } from './topics/leftovers.ts';
import { machineIdentityTopic } from './topics/machine-identity.ts';
import { networkTopic } from './topics/network.ts';
import { osTopic } from './topics/os.ts';
import { PLATFORM_PROBES } from './topics/platform.ts';
import { proxyTopic } from './topics/proxy.ts';
import { resourcesTopic } from './topics/resources.ts';
import { securityTopic } from './topics/security.ts';
import { servicesTopic } from './topics/services.ts';
import { buildToolsTopic } from './topics/tools.ts';
import { buildUnknownDraft } from './unknown-facts.ts';

export interface ProbeOptions {
  signal?: AbortSignal;
  /** Reads the version of every tool, not only of kind and rke. */
  toolVersions?: boolean;
}

const TOPICS = [
  identityTopic,
  machineIdentityTopic,
  kernelBuildTopic,
  dnsTopic,
  leftoversTopic,
  binariesTopic,
  osTopic,
  servicesTopic,
  securityTopic,
  kernelTopic,
  resourcesTopic,
  iptablesTopic,
  networkTopic,
  proxyTopic,
  enginesTopic,
  clustersTopic,
];

function runProbes(
  host: Host,
  probes: readonly Probe[],
  signal: AbortSignal | undefined,
  limitMs?: number,
): Promise<ProbeReport> {
  if (host.readProbes) return host.readProbes(probes, signal, limitMs);
  return runShellProbes((command, options) => host.run(command, options), probes, {
    signal,
    retryMs: limitMs,
    unreachable: (result) =>
      new InputError(
        'unreachable-host',
        `Cannot probe ${host.name}: ${toPrintableLine(summarizeFailure(result))}`,
        'Check that sh can run on that host.',
      ),
  });
}

/**
 * Retries the probes that timed out with a longer limit, so that a busy host is not mistaken for one without a
 * firewall.
 */
async function runProbesWithRetry(
  host: Host,
  probes: readonly Probe[],
  signal: AbortSignal | undefined,
): Promise<ProbeReport> {
  const first = await runProbes(host, probes, signal);
  const timedOut = probes.filter((probe) => listWithFollowUps(probe).some((member) => !first.answers.has(member)));
  if (timedOut.length === 0 || signal?.aborted) return first;
  const second = await runProbes(host, timedOut, signal, RETRY_LIMIT_MS);
  return { ...second, answers: new Map([...first.answers, ...second.answers]) };
}

/**
 * Reads a host's facts without root. Throws `InputError` if the host is unreachable, and `InterruptedError` on abort.
 */
export async function detect(host: Host, { signal, toolVersions = false }: ProbeOptions = {}): Promise<Facts> {
  if (signal?.aborted) throw new InterruptedError();
  const topics = [...TOPICS, buildToolsTopic(toolVersions)];
  const answers = new ProbeAnswers(
    await runProbesWithRetry(host, [...PLATFORM_PROBES, ...topics.flatMap(({ probes }) => probes)], signal),
  );
  if (signal?.aborted) throw new InterruptedError();
  const draft = buildUnknownDraft('No probe reads it.');
  for (const topic of topics) Object.assign(draft, topic.interpret(answers));
  return finishDraft(draft);
}
