import { decodeText } from '../../spec/text-file.ts';
import type { Host, RunResult } from '../host.ts';
import {
  ABSENT,
  type Answer,
  type FileProbe,
  failed,
  found,
  PROBE_LIMIT_MS,
  type Probe,
  type Survey,
  subject,
  withFollowUps,
} from '../probe.ts';
import { createFrameReader, type Frame } from './frames.ts';
import { BEGUN, LAUNCHED, surveyScript } from './survey-script.ts';

/** For the connection and the login, which may pass through several jump hosts. */
export const LOGIN_LIMIT_MS = 30_000;

/** A slow host's probes get this many times as long as it took over its files, up to the longest limit. */
const PATIENCE = 3;
const LONGEST_LIMIT_MS = 60_000;

/** Takes apart what `head` prints for several files, each under a line with its path. */
function splitFiles(bytes: Buffer, probes: readonly Probe[]): [Probe, Answer][] {
  const text = bytes.toString('latin1');
  const files = probes.filter((probe): probe is FileProbe => probe.kind === 'file' && probe.lines === undefined);
  const headers = [...text.matchAll(/\n==> (.+) <==\n/g)].filter(([, path]) => files.some((one) => one.path === path));
  return headers.flatMap(({ 0: header, 1: path, index }, position) => {
    const answer = found(decodeText(bytes.subarray(index + header.length, headers[position + 1]?.index)));
    return files.filter((probe) => probe.path === path).map((probe): [Probe, Answer] => [probe, answer]);
  });
}

function toAnswer(probe: Probe, { word, bytes, program }: Frame): Answer {
  if (word === 'found') return found(probe.kind === 'system' ? decodeText(bytes).trimEnd() : decodeText(bytes));
  if (word === 'absent') return ABSENT;
  if (program !== undefined)
    return { state: 'ran', result: { ...program, stdout: decodeText(program.stdout), stderr: decodeText(bytes) } };
  return failed(
    `Cannot read ${subject(probe)}: ${word === 'denied' ? 'permission denied' : 'it is not a regular file'}.`,
  );
}

/** Answers all probes with one script, in one round trip. `unreachable` explains a script that did not run. */
export async function shellSurvey(
  run: Host['run'],
  probes: readonly Probe[],
  {
    signal,
    retryMs,
    unreachable,
  }: { signal?: AbortSignal; retryMs?: number; unreachable: (result: RunResult) => Error },
): Promise<Survey> {
  const numbered = probes.flatMap(withFollowUps);
  const leastMs = retryMs ?? PROBE_LIMIT_MS;
  // One group takes few processes. On the second try each probe is alone, so that only those that hang stay unanswered.
  const groups = retryMs === undefined ? [probes] : probes.map((probe) => [probe]);
  const readFrames = createFrameReader();
  const answers = new Map<Probe, Answer>();
  const limit = new AbortController();
  const stop = (): void => limit.abort();
  let timer = setTimeout(stop, LOGIN_LIMIT_MS);
  let begunAt: number | undefined;
  let areLaunched = false;
  let limitMs = leastMs;
  // The probes' time starts at the first line, so that a slow login does not use it up.
  const allowForPace = (): void => {
    begunAt ??= Date.now();
    const elapsed = Date.now() - begunAt;
    // No probe can hold up the launching of the others, so until then silence only means a busy host.
    const wanted = areLaunched ? Math.max(leastMs, PATIENCE * elapsed) : LONGEST_LIMIT_MS;
    limitMs = Math.min(wanted, LONGEST_LIMIT_MS);
    clearTimeout(timer);
    timer = setTimeout(stop, limitMs - elapsed);
  };

  const onLine = (line: string): void => {
    const answered = readFrames(line).flatMap((frame): [Probe, Answer][] => {
      const probe = numbered[frame.id];
      if (frame.word === 'files') return splitFiles(frame.bytes, numbered);
      return probe === undefined ? [] : [[probe, toAnswer(probe, frame)]];
    });
    for (const [probe, answer] of answered) answers.set(probe, answer);
    areLaunched ||= line === LAUNCHED;
    // A program may be slow on a fast host, so only the other probes tell its pace.
    const tellsPace = line === BEGUN || line === LAUNCHED || answered.some(([probe]) => probe.kind !== 'output');
    if (tellsPace && !limit.signal.aborted) allowForPace();
  };

  signal?.addEventListener('abort', stop);
  const result = await run({ argv: ['sh'] }, { input: surveyScript(groups, numbered), signal: limit.signal, onLine });
  signal?.removeEventListener('abort', stop);
  clearTimeout(timer);
  const cutOff = !limit.signal.aborted && answers.size < numbered.length && result.exitCode !== 0;
  if (!signal?.aborted && (begunAt === undefined || cutOff)) throw unreachable({ ...result, stdout: '' });
  return { live: true, answers, limitMs };
}
