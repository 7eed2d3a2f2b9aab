import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const PROGRAMS = '/lab/programs/kubernetes-1.34.3/bin';

export const ownAddress = () => networkInterfaces().eth0.find(({ family }) => family === 'IPv4').address;

export const read = (path) => readFileSync(path, 'utf8');

export function write(path, text, mode = 0o600) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, text, { mode });
  renameSync(`${path}.new`, path);
}

/** Into the log of calls, from which the tests tell what happened in which order. */
export const note = (event) => appendFileSync('/lab/log/calls', `${Date.now()} ${event}\n`);

export function fatal(message) {
  console.error(`level=fatal msg="${message}"`);
  process.exit(1);
}

export function unknown(what) {
  appendFileSync('/lab/log/unknown', `${what}\n`);
  console.error(`lab: the stand-in does not know this call: ${what}`);
  process.exit(99);
}

/** Tries for ever, as the real programs do, and logs each new complaint. */
export async function persist(attempt) {
  let last;
  for (;;) {
    try {
      return await attempt();
    } catch ({ message }) {
      if (message !== last) console.error(`level=error msg="${message}"`);
      last = message;
      await sleep(1000);
    }
  }
}

export const reach = (host, port) =>
  new Promise((resolve, reject) => {
    const socket = connect({ host, port, timeout: 3000 }, () => resolve(socket.destroy()));
    socket.on('error', reject).on('timeout', () => socket.destroy(new Error(`dial tcp ${host}:${port}: i/o timeout`)));
  });

/** Listens on a port. With a target it passes connections on, and otherwise it only holds the port. */
export function listen(port, target) {
  const server = createServer((client) => {
    if (target === undefined) return void client.destroy();
    const upstream = connect(target);
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  });
  server.on('error', () => fatal(`listen tcp :${port}: bind: address already in use`)).listen(port, '0.0.0.0');
}
