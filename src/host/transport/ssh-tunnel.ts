import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import type { SshLink } from './ssh-host.ts';

export interface TunnelPorts {
  localPort: number;
  /** The port on the remote host's loopback address. */
  remotePort: number;
}

/** Forwards a port like `ssh -L`, but survives a lost connection. Returns a function that closes the tunnel. */
export async function openTunnel(
  destination: string,
  env: NodeJS.ProcessEnv,
  link: SshLink,
  { localPort, remotePort }: TunnelPorts,
): Promise<() => void> {
  const clients = new Set<Socket>();
  const forward = async (client: Socket): Promise<void> => {
    const target = ['-o', 'BatchMode=yes', '-W', `127.0.0.1:${remotePort}`, '--', destination];
    const ssh = spawn('ssh', [...(await link.getOptions()), ...target], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    ssh.once('error', () => client.destroy());
    ssh.stdin.on('error', () => {});
    client.pipe(ssh.stdin);
    ssh.stdout.pipe(client);
    if (client.destroyed) ssh.kill();
    else client.once('close', () => ssh.kill());
  };
  const server = createServer((client) => {
    clients.add(client.on('error', () => {}).once('close', () => clients.delete(client)));
    forward(client).catch(() => client.destroy());
  });
  await once(server.listen(localPort, '127.0.0.1').unref(), 'listening');
  return () => {
    server.close();
    for (const client of clients) client.destroy();
  };
}
