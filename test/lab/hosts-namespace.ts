import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';

/**
 * Runs a script in new namespaces until its stdin closes. The script prints a process id each time that it is up, and
 * `down` when it goes down.
 */
export function holdNamespaces(kinds: string[], argv: string[], readyMark?: string) {
  const holder = spawn('unshare', [...kinds.map((kind) => `--${kind}`), '--fork', '--kill-child', 'sh', ...argv]);
  const changes = new EventEmitter().setMaxListeners(0);
  let pid: number | undefined;
  let starts = 0;
  let log = '';
  let hasEnded = false;
  const ended = new Promise<void>((resolve) => {
    const end = () => {
      hasEnded = true;
      changes.emit('change');
      resolve();
    };
    holder.once('close', end).once('error', (error) => {
      log += error.message;
      end();
    });
  });
  createInterface(holder.stdout).on('line', (line) => {
    if (line === 'down') pid = undefined;
    if (/^\d+$/.test(line)) [pid, starts] = [Number(line), starts + 1];
    changes.emit('change');
  });
  holder.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    log += chunk;
    changes.emit('change');
  });
  const isReady = () => readyMark === undefined || log.split(readyMark).length > starts;
  return {
    log: () => log,
    starts: () => starts,
    /** Waits until the script has come up at least `times` times, and returns the id of a process in its namespaces. */
    async up(times = 1): Promise<number> {
      while (hasEnded || pid === undefined || starts < times || !isReady()) {
        if (hasEnded) throw new Error(log.trim() || `${argv[0]} has ended`);
        await once(changes, 'change');
      }
      return pid;
    },
    async stop(): Promise<void> {
      holder.stdin.destroy();
      await ended;
    },
  };
}

export type Holder = ReturnType<typeof holdNamespaces>;
