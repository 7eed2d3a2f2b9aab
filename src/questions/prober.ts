import { detect } from '../host/facts/detect.ts';
import type { Fleet } from '../host/transport/fleet.ts';
import type { UnknownKey } from '../host/transport/ssh-connection.ts';
import { errorMessage, InputError } from '../model/errors.ts';
import type { Facts } from '../model/facts.ts';

/** Logs in and reads the facts, or stops at a key whose fingerprint is not among `accepted`. */
export type Look = (host: string, options: { signal: AbortSignal; accepted: string[] }) => Promise<Facts | UnknownKey>;

// By default sshd, and so a jump host, starts to drop logins when ten are under way.
const LOGINS_AT_ONCE = 8;

/** The connections stay open in the fleet, for `apply`. */
export function overSsh(fleet: Fleet): Look {
  const waiting: (() => void)[] = [];
  let free = LOGINS_AT_ONCE;
  return async (destination, { signal, accepted }) => {
    if (free-- <= 0) await new Promise<void>((resolve) => waiting.push(resolve));
    let key: UnknownKey | undefined;
    try {
      signal.throwIfAborted();
      key = await fleet.host(destination).login({ signal, accepted });
    } finally {
      free++;
      waiting.shift()?.();
    }
    return key ?? detect(fleet.host(destination), { signal });
  };
}

export type Reach =
  | { is: 'probing' }
  | { is: 'probed'; facts: Facts }
  | { is: 'unknown-key'; key: UnknownKey }
  | { is: 'failed'; message: string; fix: string };

interface Attempt {
  reach: Reach;
  accepted: string[];
  controller: AbortController;
  ended: Promise<void>;
}

function failure(host: string, error: unknown): Reach {
  return error instanceof InputError
    ? { is: 'failed', message: error.message, fix: error.fix }
    : { is: 'failed', message: `Cannot probe ${host}: ${errorMessage(error)}`, fix: 'Try again.' };
}

/** Probes hosts in the background, and remembers how each went. */
export class Prober {
  private readonly attempts = new Map<string, Attempt>();
  private readonly listeners = new Set<() => void>();

  constructor(private readonly look: Look) {}

  /** Starts on those that are new, and forgets all others. */
  watch(hosts: readonly string[]): void {
    for (const [host, { controller }] of this.attempts) {
      if (hosts.includes(host)) continue;
      controller.abort();
      this.attempts.delete(host);
    }
    for (const host of hosts) if (!this.attempts.has(host)) this.start(host, []);
  }

  retry(host: string): void {
    const { reach, accepted = [] } = this.attempts.get(host) ?? {};
    if (reach?.is !== 'probing') this.start(host, accepted);
  }

  /** For every host that waits at this key, as those behind one jump host do. */
  trust({ host: owner, fingerprint }: UnknownKey): void {
    for (const [host, { reach, accepted }] of this.attempts) {
      if (reach.is === 'unknown-key' && reach.key.host === owner && reach.key.fingerprint === fingerprint)
        this.start(host, [...accepted, fingerprint]);
    }
  }

  reachOf(host: string | undefined): Reach | undefined {
    return host === undefined ? undefined : this.attempts.get(host)?.reach;
  }

  facts(): Map<string, Facts> {
    return new Map(
      [...this.attempts].flatMap(([host, { reach }]) => (reach.is === 'probed' ? [[host, reach.facts]] : [])),
    );
  }

  /** Gives the function that ends the listening. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  async settled(): Promise<void> {
    await Promise.all([...this.attempts.values()].map(({ ended }) => ended));
  }

  async stop(): Promise<void> {
    for (const { controller } of this.attempts.values()) controller.abort();
    await this.settled();
  }

  private start(host: string, accepted: string[]): void {
    const controller = new AbortController();
    const ended = this.look(host, { signal: controller.signal, accepted })
      .then(
        (found): Reach => ('fingerprint' in found ? { is: 'unknown-key', key: found } : { is: 'probed', facts: found }),
        (error) => failure(host, error),
      )
      .then((reach) => {
        if (controller.signal.aborted) return;
        attempt.reach = reach;
        for (const listener of this.listeners) listener();
      });
    const attempt: Attempt = { reach: { is: 'probing' }, accepted, controller, ended };
    this.attempts.set(host, attempt);
  }
}
