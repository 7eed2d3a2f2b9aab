import { detect } from '../host/facts/detect.ts';
import type { Fleet } from '../host/transport/fleet.ts';
import type { UnknownHostKey } from '../host/transport/ssh-connection.ts';
import { getErrorMessage, InputError } from '../model/errors.ts';
import type { Facts } from '../model/facts.ts';

/** Logs in and reads the host's facts. Returns the host key instead if it is unknown and not in `accepted`. */
export type ProbeHost = (
  host: string,
  options: { signal: AbortSignal; accepted: string[] },
) => Promise<Facts | UnknownHostKey>;

// By default, sshd starts to drop connections when ten logins are in progress, and a jump host sees them all.
const MAX_CONCURRENT_LOGINS = 8;

/** The connections stay open in the fleet, so that `apply` can reuse them. */
export function createSshProbe(fleet: Fleet): ProbeHost {
  const waiting: (() => void)[] = [];
  let freeSlots = MAX_CONCURRENT_LOGINS;
  return async (destination, { signal, accepted }) => {
    if (freeSlots-- <= 0) await new Promise<void>((resolve) => waiting.push(resolve));
    let key: UnknownHostKey | undefined;
    try {
      signal.throwIfAborted();
      key = await fleet.host(destination).login({ signal, accepted });
    } finally {
      freeSlots++;
      waiting.shift()?.();
    }
    return key ?? detect(fleet.host(destination), { signal });
  };
}

export type ProbeStatus =
  | { state: 'probing' }
  | { state: 'probed'; facts: Facts }
  | { state: 'unknown-key'; key: UnknownHostKey }
  | { state: 'failed'; message: string; fix: string };

interface ProbeAttempt {
  status: ProbeStatus;
  accepted: string[];
  controller: AbortController;
  ended: Promise<void>;
}

function toFailedStatus(host: string, error: unknown): ProbeStatus {
  return error instanceof InputError
    ? { state: 'failed', message: error.message, fix: error.fix }
    : { state: 'failed', message: `Cannot probe ${host}: ${getErrorMessage(error)}`, fix: 'Try again.' };
}

/** Probes hosts in the background, and remembers each result. */
export class Prober {
  private readonly attempts = new Map<string, ProbeAttempt>();
  private readonly listeners = new Set<() => void>();

  constructor(private readonly probe: ProbeHost) {}

  /**
   * Starts probing the hosts that are new, and cancels the probes of those that are not listed. Facts that have been
   * read stay, because the change that removed their host may be cancelled.
   */
  watch(hosts: readonly string[]): void {
    for (const [host, { controller, status }] of this.attempts) {
      if (status.state === 'probed' || hosts.includes(host)) continue;
      controller.abort();
      this.attempts.delete(host);
    }
    for (const host of hosts) if (!this.attempts.has(host)) this.start(host, []);
  }

  retry(host: string): void {
    const { status, accepted = [] } = this.attempts.get(host) ?? {};
    if (status?.state !== 'probing') this.start(host, accepted);
  }

  /** Probes again every host that is waiting for this key, such as all the hosts behind one jump host. */
  trust({ host: owner, fingerprint }: UnknownHostKey): void {
    for (const [host, { status, accepted }] of this.attempts) {
      if (status.state === 'unknown-key' && status.key.host === owner && status.key.fingerprint === fingerprint)
        this.start(host, [...accepted, fingerprint]);
    }
  }

  getStatus(host: string | undefined): ProbeStatus | undefined {
    return host === undefined ? undefined : this.attempts.get(host)?.status;
  }

  getFacts(): Map<string, Facts> {
    return new Map(
      [...this.attempts].flatMap(([host, { status }]) => (status.state === 'probed' ? [[host, status.facts]] : [])),
    );
  }

  /** Returns a function that unsubscribes the listener. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  async waitForProbes(): Promise<void> {
    await Promise.all([...this.attempts.values()].map(({ ended }) => ended));
  }

  async stop(): Promise<void> {
    for (const { controller } of this.attempts.values()) controller.abort();
    await this.waitForProbes();
  }

  private start(host: string, accepted: string[]): void {
    const controller = new AbortController();
    const ended = this.probe(host, { signal: controller.signal, accepted })
      .then(
        (result): ProbeStatus =>
          'fingerprint' in result ? { state: 'unknown-key', key: result } : { state: 'probed', facts: result },
        (error) => toFailedStatus(host, error),
      )
      .then((status) => {
        if (controller.signal.aborted) return;
        attempt.status = status;
        for (const listener of this.listeners) listener();
      });
    const attempt: ProbeAttempt = { status: { state: 'probing' }, accepted, controller, ended };
    this.attempts.set(host, attempt);
  }
}
