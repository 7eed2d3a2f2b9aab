import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { stat, statfs } from 'node:fs/promises';
import { cpus, homedir, hostname, machine, release, totalmem, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { getErrorMessage } from '../../model/errors.ts';
import {
  ABSENT,
  describeProbe,
  failed,
  file,
  found,
  listWithFollowUps,
  type OutputProbe,
  PROBE_LIMIT_MS,
  type Probe,
  type ProbeAnswer,
  type ProbeReport,
  type SystemValue,
} from '../probe.ts';
import { readKernelFile, readMacAddresses } from './kernel-files.ts';
import { probeDisk } from './local-files.ts';
import { runProcess } from './run-process.ts';
import { createBinaryFinder } from './search-path.ts';

const SYSTEM_VALUES: Record<SystemValue, () => string | number | Promise<number>> = {
  hostname,
  kernel: release,
  machine,
  uid: () => process.geteuid?.() ?? userInfo().uid,
  user: () => userInfo().username,
  cpus: () => cpus().length,
  memoryBytes: totalmem,
  freeKiB: () => statfs('/var/lib').then(({ bavail, bsize }) => Math.floor((bavail * bsize) / 1024)),
};

interface ProbeContext {
  env: NodeJS.ProcessEnv;
  isOnPath: (name: string) => Promise<boolean>;
  signal: AbortSignal;
}

async function readKubeconfigs(env: NodeJS.ProcessEnv): Promise<ProbeAnswer> {
  const paths = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [join(env.HOME ?? homedir(), '.kube/config')];
  const filePaths = paths.filter((path) => path !== '' && path !== '/dev/null');
  // A home directory may be a network mount. If that is down, only this async stat hangs, so the time limit still
  // works.
  await Promise.allSettled(filePaths.map((path) => stat(path)));
  const answers = filePaths.map((path) => probeDisk(file(path)));
  const texts = answers.map((answer) => (answer.state === 'found' ? answer.text : ''));
  return answers.find(({ state }) => state === 'failed') ?? found(texts.join('\n'));
}

async function runIfInstalled(probe: OutputProbe, { env, isOnPath, signal }: ProbeContext): Promise<ProbeAnswer> {
  if (probe.onlyWith !== undefined && !existsSync(probe.onlyWith)) return ABSENT;
  if (!(await isOnPath(probe.argv[0]))) return ABSENT;
  const result = await runProcess(probe.argv, { env: { ...env, LC_ALL: 'C', ...probe.env }, signal, isReadOnly: true });
  return { state: 'ran', result };
}

async function answerProbe(probe: Probe, context: ProbeContext): Promise<ProbeAnswer> {
  switch (probe.kind) {
    case 'output':
      return runIfInstalled(probe, context);
    case 'program':
      return (await context.isOnPath(probe.name)) ? found() : ABSENT;
    case 'variable':
      return found(context.env[probe.name]);
    case 'system':
      return found(String(await SYSTEM_VALUES[probe.value]()));
    case 'kubeconfig':
      return readKubeconfigs(context.env);
  }
  // Two turns of the event loop let the commands start, so that they run while the files are being read.
  await setImmediate();
  await setImmediate();
  if (probe.kind === 'kernel-file') return readKernelFile(probe, release());
  return probe.kind === 'macs' ? readMacAddresses() : probeDisk(probe);
}

/**
 * Runs the probes in this process where possible, because one subprocess costs more than all the file reads together.
 */
export async function runLocalProbes(
  probes: readonly Probe[],
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
  limitMs = PROBE_LIMIT_MS,
): Promise<ProbeReport> {
  const answers = new Map<Probe, ProbeAnswer>();
  const limit = new AbortController();
  setMaxListeners(0, limit.signal);
  const context = { env, isOnPath: createBinaryFinder(env.PATH ?? ''), signal: limit.signal };

  const runProbe = async (probe: Probe): Promise<void> => {
    const reply = await answerProbe(probe, context).catch((error) =>
      failed(`Cannot read ${describeProbe(probe)}: ${getErrorMessage(error)}.`),
    );
    if (limit.signal.aborted) return;
    answers.set(probe, reply);
    if (probe.kind !== 'output' || probe.followUp === undefined) return;
    const { probe: next, unless } = probe.followUp;
    if (reply.state === 'ran' && reply.result.exitCode === 0 && !reply.result.stdout.includes(unless))
      await runProbe(next);
    else for (const skipped of listWithFollowUps(next)) answers.set(skipped, ABSENT);
  };

  const stop = (): void => limit.abort();
  const stopped = new Promise((resolve) => limit.signal.addEventListener('abort', resolve));
  const timer = setTimeout(stop, limitMs);
  signal?.addEventListener('abort', stop);
  await Promise.race([Promise.all(probes.map(runProbe)), stopped]);
  signal?.removeEventListener('abort', stop);
  clearTimeout(timer);
  return { live: true, answers, limitMs };
}
