import { decodeText } from '../../spec/text-file.ts';
import type { Host, RunResult } from '../host.ts';
import {
  ABSENT,
  describeProbe,
  type FileProbe,
  failed,
  found,
  listWithFollowUps,
  PROBE_LIMIT_MS,
  type Probe,
  type ProbeAnswer,
  type ProbeReport,
} from '../probe.ts';
import { createFrameReader, type OutputFrame } from './frames.ts';
import { BEGUN_MARKER, buildProbeScript, LAUNCHED_MARKER } from './probe-script.ts';

/** The time limit for connecting and logging in, which may involve several jump hosts. */
export const LOGIN_LIMIT_MS = 30_000;

/** A slow host's time limit is this multiple of the time that it took to read its files, up to `MAX_LIMIT_MS`. */
const SLOW_HOST_FACTOR = 3;
const MAX_LIMIT_MS = 60_000;

/** Splits the output of `head` for several files, in which each file follows a header line with its path. */
function splitFiles(bytes: Buffer, probes: readonly Probe[]): [Probe, ProbeAnswer][] {
  const text = bytes.toString('latin1');
  const files = probes.filter((probe): probe is FileProbe => probe.kind === 'file' && probe.lines === undefined);
  const headers = [...text.matchAll(/\n==> (.+) <==\n/g)].filter(([, path]) =>
    files.some((file) => file.path === path),
  );
  return headers.flatMap(({ 0: header, 1: path, index }, position) => {
    const answer = found(decodeText(bytes.subarray(index + header.length, headers[position + 1]?.index)));
    return files.filter((probe) => probe.path === path).map((probe): [Probe, ProbeAnswer] => [probe, answer]);
  });
}

function toAnswer(probe: Probe, { word, bytes, program }: OutputFrame): ProbeAnswer {
  if (word === 'found') return found(probe.kind === 'system' ? decodeText(bytes).trimEnd() : decodeText(bytes));
  if (word === 'absent') return ABSENT;
  if (program !== undefined)
    return { state: 'ran', result: { ...program, stdout: decodeText(program.stdout), stderr: decodeText(bytes) } };
  return failed(
    `Cannot read ${describeProbe(probe)}: ${word === 'denied' ? 'permission denied' : 'it is not a regular file'}.`,
  );
}

/** Runs all probes with one script, in one round trip. `unreachable` builds the error for a script that did not run. */
export async function runShellProbes(
  run: Host['run'],
  probes: readonly Probe[],
  {
    signal,
    retryMs,
    unreachable,
  }: { signal?: AbortSignal; retryMs?: number; unreachable: (result: RunResult) => Error },
): Promise<ProbeReport> {
  const numbered = probes.flatMap(listWithFollowUps);
  const minLimitMs = retryMs ?? PROBE_LIMIT_MS;
  // A single group needs few processes. On a retry, each probe has its own group, so that only those that hang time
  // out.
  const groups = retryMs === undefined ? [probes] : probes.map((probe) => [probe]);
  const readFrames = createFrameReader();
  const answers = new Map<Probe, ProbeAnswer>();
  const limit = new AbortController();
  const stop = (): void => limit.abort();
  let timer = setTimeout(stop, LOGIN_LIMIT_MS);
  let startedAt: number | undefined;
  let areLaunched = false;
  let limitMs = minLimitMs;
  // The time limit starts with the script's first line of output, so that a slow login does not use it up.
  const adjustLimit = (): void => {
    startedAt ??= Date.now();
    const elapsed = Date.now() - startedAt;
    // No probe can block the launch of the others, so until all are launched, silence only means that the host is busy.
    const wantedMs = areLaunched ? Math.max(minLimitMs, SLOW_HOST_FACTOR * elapsed) : MAX_LIMIT_MS;
    limitMs = Math.min(wantedMs, MAX_LIMIT_MS);
    clearTimeout(timer);
    timer = setTimeout(stop, limitMs - elapsed);
  };

  const onLine = (line: string): void => {
    const answered = readFrames(line).flatMap((frame): [Probe, ProbeAnswer][] => {
      const probe = numbered[frame.id];
      if (frame.word === 'files') return splitFiles(frame.bytes, numbered);
      return probe === undefined ? [] : [[probe, toAnswer(probe, frame)]];
    });
    for (const [probe, answer] of answered) answers.set(probe, answer);
    areLaunched ||= line === LAUNCHED_MARKER;
    // A command may be slow even on a fast host, so only the other probes show the host's speed.
    const showsHostSpeed =
      line === BEGUN_MARKER || line === LAUNCHED_MARKER || answered.some(([probe]) => probe.kind !== 'output');
    if (showsHostSpeed && !limit.signal.aborted) adjustLimit();
  };

  signal?.addEventListener('abort', stop);
  const result = await run(
    { argv: ['sh'] },
    { input: buildProbeScript(groups, numbered), signal: limit.signal, onLine },
  );
  signal?.removeEventListener('abort', stop);
  clearTimeout(timer);
  const wasInterrupted = !limit.signal.aborted && answers.size < numbered.length && result.exitCode !== 0;
  if (!signal?.aborted && (startedAt === undefined || wasInterrupted)) throw unreachable({ ...result, stdout: '' });
  return { live: true, answers, limitMs };
}
