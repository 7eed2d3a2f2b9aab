import type { Host } from '../host/host.ts';
import type { RemoteHost } from '../host/transport/fleet.ts';
import { summarizeFailure } from '../host/transport/shell-files.ts';
import type { Command } from '../model/command.ts';
import { InputError, InterruptedError } from '../model/errors.ts';
import type { Facts } from '../model/facts.ts';
import { buildScriptCommand } from '../model/script-command.ts';
import { computeDigest } from '../util/digest.ts';
import { ReadAheadHost } from './read-ahead.ts';
import { type NodeRecord, parseNodeRecord, RECORD_FILE } from './state/node-record.ts';

/** A node that a run has connected to, with what it read from the node. */
export interface ConnectedNode {
  host: Host;
  /** The same host, if it is reached over ssh. */
  remote?: RemoteHost;
  /** A digest of the machine id, because the id itself must not be shared. */
  machine?: string;
  record?: NodeRecord;
}

const READ_RECORD_SCRIPT = `echo "$(cat /etc/machine-id /var/lib/dbus/machine-id 2>/dev/null | head -n 1)"
if [ -e "$1" ] || { [ -d "\${1%/*}" ] && [ ! -x "\${1%/*}" ]; }; then cat -- "$1"; fi`;

export const READ_RECORD = buildScriptCommand('read-record', READ_RECORD_SCRIPT, [RECORD_FILE], false);

/** Probes a remote node and reads its record, in one round trip. `extraRead` must not need root. */
export async function connectRemoteNode(
  remote: RemoteHost,
  probe: (host: Host, options: { signal: AbortSignal }) => Promise<Facts>,
  extraRead: Command | undefined,
  signal: AbortSignal,
): Promise<{ facts: Facts; connected: ConnectedNode }> {
  const host = new ReadAheadHost(remote);
  host.expect([READ_RECORD, ...(extraRead ? [extraRead] : [])].map((command) => ({ command })));
  const facts = await probe(host, { signal });
  return { facts, connected: { host, remote, ...(await readNodeRecord(host, signal)) } };
}

/** Reads the node's machine id and record, without root. Throws `InputError` if that fails. */
export async function readNodeRecord(
  host: Host,
  signal: AbortSignal,
): Promise<Pick<ConnectedNode, 'machine' | 'record'>> {
  const result = await host.run(READ_RECORD, { signal });
  if (signal.aborted) throw new InterruptedError();
  if (result.exitCode !== 0) {
    const fix = result.isLost
      ? 'Check that the host is up.'
      : 'Make the file readable by all users. It contains no secrets.';
    throw new InputError(
      'unreachable-host',
      `Cannot read ${RECORD_FILE} on ${host.name}: ${summarizeFailure(result)}`,
      fix,
    );
  }
  const [id = '', ...record] = result.stdout.split('\n');
  return {
    machine: /^[\da-f]{32}$/.test(id) ? computeDigest(`kubeusher ${id}`).slice(0, 16) : undefined,
    record: record.join('').trim() === '' ? undefined : parseNodeRecord(record.join('\n'), host.name),
  };
}
