import { isIP } from 'node:net';
import { addAbortSignal } from 'node:stream';

/** How the workstation reaches the API server. */
export interface ApiEndpoint {
  address: string;
  port: number;
  /** The name to expect in the certificate, if the certificate does not include the address. */
  serverName?: string;
  tunnel?: { destination: string; remotePort: number };
}

/** Checks whether a server with a certificate from this authority responds at the endpoint. */
export type ApiProbe = (endpoint: ApiEndpoint, authority: Buffer, signal?: AbortSignal) => Promise<boolean>;

const PROBE_LIMIT_MS = 4000;

export const probeByTls: ApiProbe = async ({ address, port, serverName }, authority, signal) => {
  const { connect } = await import('node:tls');
  const servername = serverName ?? (isIP(address) === 0 ? address : undefined);
  const socket = connect({ host: address, port, servername, ca: authority, timeout: PROBE_LIMIT_MS });
  if (signal !== undefined) addAbortSignal(signal, socket);
  return new Promise<boolean>((resolve) => {
    socket.once('secureConnect', () => resolve(true));
    for (const failure of ['error', 'timeout']) socket.on(failure, () => resolve(false));
  }).finally(() => socket.destroy());
};
