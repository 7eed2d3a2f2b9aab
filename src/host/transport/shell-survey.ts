import { decodeText } from '../../spec/text-file.ts';
import type { Host, RunResult } from '../host.ts';
import {
  ABSENT,
  type Answer,
  failed,
  found,
  PROBE_LIMIT_MS,
  type Probe,
  type Survey,
  subject,
  withFollowUps,
} from '../probe.ts';
import { surveyScript, TAG } from './survey-script.ts';

/** For the connection and the login, which may pass through several jump hosts. */
export const LOGIN_LIMIT_MS = 30_000;

/** A slow host's probes get this many times as long as it took over its files, up to the longest limit. */
const PATIENCE = 3;
const LONGEST_LIMIT_MS = 60_000;

const REPORT_LINE = new RegExp(`^${TAG} (\\d+) ([a-z]+) ?(.*)$`);

interface Received {
  out: string[];
  err: string[];
}

function decoded(hexLines: readonly string[]): string {
  return decodeText(Buffer.from(hexLines.join('').replace(/\s/g, ''), 'hex'));
}

function answerOf(probe: Probe, word: string, rest: string, { out, err }: Received): Answer {
  if (word === 'found') return found(decoded(out));
  if (word === 'absent') return ABSENT;
  if (word === 'exit')
    return { state: 'ran', result: { exitCode: Number(rest), stdout: decoded(out), stderr: decoded(err) } };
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
    leastMs = PROBE_LIMIT_MS,
    unreachable,
  }: { signal?: AbortSignal; leastMs?: number; unreachable: (result: RunResult) => Error },
): Promise<Survey> {
  const numbered = probes.flatMap(withFollowUps);
  const received = numbered.map((): Received => ({ out: [], err: [] }));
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
    const [, id, word = '', rest = ''] = REPORT_LINE.exec(line) ?? [];
    const [probe, parts] = [numbered[Number(id)], received[Number(id)]];
    if (probe === undefined || parts === undefined) return;
    const isStage = word === 'begin' || word === 'launched';
    areLaunched ||= word === 'launched';
    if (word === 'out' || word === 'err') parts[word].push(rest);
    else if (!isStage) answers.set(probe, answerOf(probe, word, rest, parts));
    // A program may be slow on a fast host, so only the other probes tell its pace.
    if (!limit.signal.aborted && (isStage || probe.kind !== 'output')) allowForPace();
  };

  signal?.addEventListener('abort', stop);
  const result = await run({ argv: ['sh'] }, { input: surveyScript(probes, numbered), signal: limit.signal, onLine });
  signal?.removeEventListener('abort', stop);
  clearTimeout(timer);
  const cutOff = !limit.signal.aborted && answers.size < numbered.length && result.exitCode !== 0;
  if (!signal?.aborted && (begunAt === undefined || cutOff)) throw unreachable({ ...result, stdout: '' });
  return { live: true, answers, limitMs };
}
