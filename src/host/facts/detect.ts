import { InputError, InterruptedError } from '../../model/errors.ts';
import type { Facts } from '../../model/facts.ts';
import type { Host } from '../host.ts';
import { type Probe, RETRY_LIMIT_MS, type Survey, withFollowUps } from '../probe.ts';
import { complaint } from '../transport/shell-files.ts';
import { shellSurvey } from '../transport/shell-survey.ts';
import { Answers } from './answers.ts';
import { printable, settle } from './draft.ts';
import { clusters } from './topics/clusters.ts';
import { dns } from './topics/dns.ts';
import { engines } from './topics/engines.ts';
import { identity } from './topics/identity.ts';
import { iptables } from './topics/iptables.ts';
import { kernel } from './topics/kernel.ts';
import { kernelBuild } from './topics/kernel-build.ts';
import { leftovers } from './topics/leftovers.ts';
import { machineIdentity } from './topics/machine-identity.ts';
import { network } from './topics/network.ts';
import { os } from './topics/os.ts';
import { PLATFORM_PROBES } from './topics/platform.ts';
import { programs } from './topics/programs.ts';
import { proxy } from './topics/proxy.ts';
import { resources } from './topics/resources.ts';
import { security } from './topics/security.ts';
import { services } from './topics/services.ts';
import { tools } from './topics/tools.ts';
import { unknownDraft } from './unknown-facts.ts';

export interface DetectOptions {
  signal?: AbortSignal;
  /** Reads the version of every tool, not only of kind and rke. */
  toolVersions?: boolean;
}

const TOPICS = [
  identity,
  machineIdentity,
  kernelBuild,
  dns,
  leftovers,
  programs,
  os,
  services,
  security,
  kernel,
  resources,
  iptables,
  network,
  proxy,
  engines,
  clusters,
];

function runProbes(
  host: Host,
  probes: readonly Probe[],
  signal: AbortSignal | undefined,
  limitMs?: number,
): Promise<Survey> {
  if (host.survey) return host.survey(probes, signal, limitMs);
  return shellSurvey((command, options) => host.run(command, options), probes, {
    signal,
    retryMs: limitMs,
    unreachable: (result) =>
      new InputError(
        'unreachable-host',
        `Cannot probe ${host.name}: ${printable(complaint(result))}`,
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
): Promise<Survey> {
  const first = await runProbes(host, probes, signal);
  const timedOut = probes.filter((probe) => withFollowUps(probe).some((member) => !first.answers.has(member)));
  if (timedOut.length === 0 || signal?.aborted) return first;
  const second = await runProbes(host, timedOut, signal, RETRY_LIMIT_MS);
  return { ...second, answers: new Map([...first.answers, ...second.answers]) };
}

/**
 * Reads a host's facts without root. Throws `InputError` if the host is unreachable, and `InterruptedError` on abort.
 */
export async function detect(host: Host, { signal, toolVersions = false }: DetectOptions = {}): Promise<Facts> {
  if (signal?.aborted) throw new InterruptedError();
  const topics = [...TOPICS, tools(toolVersions)];
  const answers = new Answers(
    await runProbesWithRetry(host, [...PLATFORM_PROBES, ...topics.flatMap(({ probes }) => probes)], signal),
  );
  if (signal?.aborted) throw new InterruptedError();
  const draft = unknownDraft('No probe reads it.');
  for (const topic of topics) Object.assign(draft, topic.interpret(answers));
  return settle(draft);
}
