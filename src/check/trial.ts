import { randomBytes } from 'node:crypto';
import perl from '../../templates/port-test.pl?raw';
import python from '../../templates/port-test.py?raw';
import script from '../../templates/port-test.sh?raw';
import type { Host } from '../host/host.ts';
import { quoteShellWord } from '../model/command.ts';
import { InterruptedError } from '../model/errors.ts';

/** For the slowest node to log in and listen. */
const READY_LIMIT_MS = 20_000;
/** From when all listen: what is still silent after both counts as blocked. */
const PATIENCE = { ms: 3000, rounds: 2 };
const JUDGING_LIMIT_MS = 15_000;
/** Each node ends its own part by then, even if its connection is cut. */
const NODE_LIMIT_S = (READY_LIMIT_MS + JUDGING_LIMIT_MS) / 1000 + 5;
const LOOK_EVERY_MS = 20;

const OUTCOMES = ['connected', 'sent', 'refused', 'timeout', 'unreachable', 'unresolved', 'failed', 'unable'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What one node is to do. */
export interface Part {
  host: Host;
  names: readonly string[];
  listens: readonly string[];
  /** `id` is unique in the whole trial. */
  targets: readonly { id: number; address: string; port: string }[];
}

/** How far a clock is ahead of this machine's, in milliseconds. The time on the way leaves it between the two. */
export interface Offset {
  least: number;
  most: number;
}

/** What one node has said so far. */
export class Witness {
  offset: Offset | undefined;
  /** By name; `null` where the host has no way to look one up. */
  readonly resolves = new Map<string, boolean | null>();
  readonly listening = new Set<string>();
  readonly heard = new Set<number>();
  readonly tried = new Map<number, Outcome>();
  isReady = false;
  /** It stopped before it was told to. */
  hasEnded = false;
  /** Finished since all nodes were ready. */
  rounds = 0;
  private readonly askedAt = Date.now();

  /** It was there for long enough that its silence means something. */
  get isReliable(): boolean {
    return this.isReady && !this.hasEnded && this.rounds >= PATIENCE.rounds;
  }

  note(line: string): void {
    const [tag, word, first = '', second = ''] = line.split(' ');
    if (tag !== '@trial') return;
    if (word === 'clock') this.noteClock(first);
    else if (word === 'name') this.resolves.set(first, second === '0' || (second === '2' ? false : null));
    else if (word === 'listening') this.listening.add(first);
    else if (word === 'heard') this.heard.add(Number(first));
    else if (word === 'ready') this.isReady = true;
    else if (word === 'round') this.rounds++;
    else if (word === 'tried' && this.tried.get(Number(first)) !== 'connected')
      this.tried.set(Number(first), OUTCOMES.find((outcome) => outcome === second) ?? 'unable');
  }

  private noteClock(text: string): void {
    // A `date` without %N gives whole seconds.
    const [, seconds, fraction] = /^(\d+)(\.\d{9}$)?/.exec(text) ?? [];
    if (seconds === undefined) return;
    const read = Number(seconds + (fraction ?? '')) * 1000;
    this.offset = { least: read - Date.now(), most: read + (fraction === undefined ? 1000 : 0) - this.askedAt };
  }
}

function scriptFor({ names, listens, targets }: Part, nonce: string): string {
  const given = {
    nonce,
    limit: String(NODE_LIMIT_S),
    names: names.join(' '),
    ports: listens.join(' '),
    targets: targets.map(({ id, address, port }) => `${id},${address},${port}`).join(' '),
    perl,
    python,
  };
  const assignments = Object.entries(given).map(([name, value]) => `${name}=${quoteShellWord(value)}\n`);
  // In braces, the shell reads the whole script before it lets go of stdin.
  return `{\n${assignments.join('')}${script}exit 0\n}\n`;
}

async function until(isDone: () => boolean, limitMs: number, signal: AbortSignal | undefined): Promise<void> {
  const end = performance.now() + limitMs;
  while (!isDone() && !signal?.aborted && performance.now() < end)
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
}

/**
 * Has all nodes listen and send at once, with one call each. They cannot tell when the others are done, so this ends
 * them: when `isSettled` says that more time would change nothing, or when all have tried for long enough.
 */
export async function runTrial(
  parts: ReadonlyMap<string, Part>,
  isSettled: (witnesses: ReadonlyMap<string, Witness>) => boolean,
  signal?: AbortSignal,
): Promise<Map<string, Witness>> {
  const nonce = `kubeusher-${randomBytes(8).toString('hex')}`;
  const witnesses = new Map<string, Witness>();
  const stops: AbortController[] = [];
  const runs = [...parts].map(async ([name, part]) => {
    const [witness, stop] = [new Witness(), new AbortController()];
    witnesses.set(name, witness);
    stops.push(stop);
    const onLine = (line: string): void => witness.note(line);
    await part.host.run({ argv: ['sh'] }, { input: scriptFor(part, nonce), signal: stop.signal, onLine });
    witness.hasEnded = !stop.signal.aborted;
  });
  const all = [...witnesses.values()];

  await until(() => all.every(({ isReady, hasEnded }) => isReady || hasEnded), READY_LIMIT_MS, signal);
  const ready = all.filter(({ isReady }) => isReady);
  for (const witness of all) witness.rounds = 0;
  const patientUntil = performance.now() + PATIENCE.ms;
  const haveTriedEnough = (): boolean =>
    performance.now() > patientUntil && ready.every(({ isReliable, hasEnded }) => isReliable || hasEnded);
  await until(() => isSettled(witnesses) || haveTriedEnough(), JUDGING_LIMIT_MS, signal);
  // One that came late had too little time.
  for (const witness of all) witness.isReady = ready.includes(witness);

  for (const stop of stops) stop.abort();
  await Promise.all(runs);
  if (signal?.aborted) throw new InterruptedError();
  return witnesses;
}
