import type { Host } from '../host/host.ts';
import type { RemoteHost } from '../host/transport/fleet.ts';
import { complaint } from '../host/transport/shell-files.ts';
import type { Command } from '../model/command.ts';
import { InputError, InterruptedError } from '../model/errors.ts';
import type { Facts } from '../model/facts.ts';
import { buildScriptCommand } from '../model/script-command.ts';
import { ReadAheadHost } from './read-ahead.ts';
import { digestOf } from './state/digest.ts';
import { type NodeRecord, parseRecord, RECORD_FILE } from './state/node-record.ts';

/** A node's machine, as a run found it. */
export interface ConnectedNode {
  host: Host;
  /** The same host, if ssh leads to it. */
  remote?: RemoteHost;
  /** A digest, since a machine id is not for sharing. */
  machine?: string;
  record?: NodeRecord;
}

const READ_SITE = `echo "$(cat /etc/machine-id /var/lib/dbus/machine-id 2>/dev/null | head -n 1)"
if [ -e "$1" ] || { [ -d "\${1%/*}" ] && [ ! -x "\${1%/*}" ]; }; then cat -- "$1"; fi`;

export const READ_RECORD = buildScriptCommand('read-record', READ_SITE, [RECORD_FILE], false);

/** Probes a node behind ssh and reads its record, in one round trip. `alsoRead` is a command that needs no root. */
export async function connectRemoteNode(
  remote: RemoteHost,
  probe: (host: Host, options: { signal: AbortSignal }) => Promise<Facts>,
  alsoRead: Command | undefined,
  signal: AbortSignal,
): Promise<{ facts: Facts; connected: ConnectedNode }> {
  const host = new ReadAheadHost(remote);
  host.expect([READ_RECORD, ...(alsoRead ? [alsoRead] : [])].map((command) => ({ command })));
  const facts = await probe(host, { signal });
  return { facts, connected: { host, remote, ...(await readSite(host, signal)) } };
}

/** Needs no root. Throws `InputError`. */
export async function readSite(host: Host, signal: AbortSignal): Promise<Pick<ConnectedNode, 'machine' | 'record'>> {
  const result = await host.run(READ_RECORD, { signal });
  if (signal.aborted) throw new InterruptedError();
  if (result.exitCode !== 0) {
    const fix = result.isLost ? 'Check that the host is up.' : 'Make it readable by all: it holds no secret.';
    throw new InputError('unreachable-host', `Cannot read ${RECORD_FILE} on ${host.name}: ${complaint(result)}`, fix);
  }
  const [id = '', ...record] = result.stdout.split('\n');
  return {
    machine: /^[\da-f]{32}$/.test(id) ? digestOf(`kubeusher ${id}`).slice(0, 16) : undefined,
    record: record.join('').trim() === '' ? undefined : parseRecord(record.join('\n'), host.name),
  };
}
