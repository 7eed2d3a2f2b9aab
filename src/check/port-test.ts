import { randomBytes } from 'node:crypto';
import perl from '../../templates/port-test.pl?raw';
import python from '../../templates/port-test.py?raw';
import script from '../../templates/port-test.sh?raw';
import type { Host } from '../host/host.ts';
import { quoteShellWord } from '../model/command.ts';
import { InterruptedError } from '../model/errors.ts';

/** The time that the slowest node gets to log in and start listening. */
const READY_LIMIT_MS = 20_000;
/** Once all nodes listen, a port counts as blocked only after both this time and this many rounds. */
const MIN_WAIT = { ms: 3000, rounds: 2 };
const TEST_LIMIT_MS = 15_000;
/** Each node stops its script after this time, even if its connection is lost. */
const NODE_LIMIT_S = (READY_LIMIT_MS + TEST_LIMIT_MS) / 1000 + 5;
const POLL_INTERVAL_MS = 20;

const OUTCOMES = ['connected', 'sent', 'refused', 'timeout', 'unreachable', 'unresolved', 'failed', 'unable'] as const;
export type SendOutcome = (typeof OUTCOMES)[number];

/** One node's task in the port test: names to resolve, ports to listen on, and targets to send to. */
export interface PortTestTask {
  host: Host;
  names: readonly string[];
  listenPorts: readonly string[];
  /** `id` is unique across all nodes. */
  targets: readonly { id: number; address: string; port: string }[];
}

/** How far a node's clock is ahead of the workstation's, in milliseconds. Network delay makes this a range. */
export interface ClockOffset {
  min: number;
  max: number;
}

/** What one node's script has reported so far. */
export class NodeReport {
  offset: ClockOffset | undefined;
  /** Whether each name resolves, or `null` if the host cannot look up names. */
  readonly resolves = new Map<string, boolean | null>();
  readonly listening = new Set<string>();
  readonly received = new Set<number>();
  readonly outcomes = new Map<number, SendOutcome>();
  isReady = false;
  /** The script exited before it was stopped. */
  hasEnded = false;
  /** The number of rounds that the node has finished since all nodes became ready. */
  rounds = 0;
  private readonly startedAt = Date.now();

  /** Whether the node took part for long enough that a missing message indicates a blocked port. */
  get isReliable(): boolean {
    return this.isReady && !this.hasEnded && this.rounds >= MIN_WAIT.rounds;
  }

  recordLine(line: string): void {
    const [tag, word, first = '', second = ''] = line.split(' ');
    if (tag !== '@trial') return;
    if (word === 'clock') this.recordClock(first);
    else if (word === 'name') this.resolves.set(first, second === '0' || (second === '2' ? false : null));
    else if (word === 'listening') this.listening.add(first);
    else if (word === 'heard') this.received.add(Number(first));
    else if (word === 'ready') this.isReady = true;
    else if (word === 'round') this.rounds++;
    else if (word === 'tried' && this.outcomes.get(Number(first)) !== 'connected')
      this.outcomes.set(Number(first), OUTCOMES.find((outcome) => outcome === second) ?? 'unable');
  }

  private recordClock(text: string): void {
    // A `date` without %N gives whole seconds.
    const [, seconds, fraction] = /^(\d+)(\.\d{9}$)?/.exec(text) ?? [];
    if (seconds === undefined) return;
    const nodeTimeMs = Number(seconds + (fraction ?? '')) * 1000;
    this.offset = {
      min: nodeTimeMs - Date.now(),
      max: nodeTimeMs + (fraction === undefined ? 1000 : 0) - this.startedAt,
    };
  }
}

function buildScript({ names, listenPorts, targets }: PortTestTask, nonce: string): string {
  const variables = {
    nonce,
    limit: String(NODE_LIMIT_S),
    names: names.join(' '),
    ports: listenPorts.join(' '),
    targets: targets.map(({ id, address, port }) => `${id},${address},${port}`).join(' '),
    perl,
    python,
  };
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${quoteShellWord(value)}\n`);
  // In braces, the shell reads the whole script before the script redirects stdin.
  return `{\n${assignments.join('')}${script}exit 0\n}\n`;
}

async function waitUntil(isDone: () => boolean, limitMs: number, signal: AbortSignal | undefined): Promise<void> {
  const end = performance.now() + limitMs;
  while (!isDone() && !signal?.aborted && performance.now() < end)
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
}

/**
 * Makes all nodes listen and send at once, with one command each. A node cannot detect that the others are done, so
 * this stops them all when `isSettled` says that more time would change nothing, or they have tried for long enough.
 */
export async function runPortTest(
  tasks: ReadonlyMap<string, PortTestTask>,
  isSettled: (reports: ReadonlyMap<string, NodeReport>) => boolean,
  signal?: AbortSignal,
): Promise<Map<string, NodeReport>> {
  const nonce = `kubeusher-${randomBytes(8).toString('hex')}`;
  const reports = new Map<string, NodeReport>();
  const controllers: AbortController[] = [];
  const runs = [...tasks].map(async ([name, task]) => {
    const [report, controller] = [new NodeReport(), new AbortController()];
    reports.set(name, report);
    controllers.push(controller);
    const onLine = (line: string): void => report.recordLine(line);
    await task.host.run({ argv: ['sh'] }, { input: buildScript(task, nonce), signal: controller.signal, onLine });
    report.hasEnded = !controller.signal.aborted;
  });
  const allReports = [...reports.values()];

  await waitUntil(() => allReports.every(({ isReady, hasEnded }) => isReady || hasEnded), READY_LIMIT_MS, signal);
  const ready = allReports.filter(({ isReady }) => isReady);
  for (const report of allReports) report.rounds = 0;
  const minWaitEnd = performance.now() + MIN_WAIT.ms;
  const haveTriedEnough = (): boolean =>
    performance.now() > minWaitEnd && ready.every(({ isReliable, hasEnded }) => isReliable || hasEnded);
  await waitUntil(() => isSettled(reports) || haveTriedEnough(), TEST_LIMIT_MS, signal);
  // A node that became ready late had too little time for its results to count.
  for (const report of allReports) report.isReady = ready.includes(report);

  for (const controller of controllers) controller.abort();
  await Promise.all(runs);
  if (signal?.aborted) throw new InterruptedError();
  return reports;
}
