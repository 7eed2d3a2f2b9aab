import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import type { SshLink } from './ssh-host.ts';

export interface Tunnel {
  localPort: number;
  /** On the other side's loopback. */
  remotePort: number;
}

/** As `ssh -L` does, but it outlives a lost connection. Gives the function that closes it. */
export async function openTunnel(
  destination: string,
  env: NodeJS.ProcessEnv,
  link: SshLink,
  { localPort, remotePort }: Tunnel,
): Promise<() => void> {
  const clients = new Set<Socket>();
  const carry = async (client: Socket): Promise<void> => {
    const target = ['-o', 'BatchMode=yes', '-W', `127.0.0.1:${remotePort}`, '--', destination];
    const ssh = spawn('ssh', [...(await link.options()), ...target], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    ssh.once('error', () => client.destroy());
    ssh.stdin.on('error', () => {});
    client.pipe(ssh.stdin);
    ssh.stdout.pipe(client);
    if (client.destroyed) ssh.kill();
    else client.once('close', () => ssh.kill());
  };
  const server = createServer((client) => {
    clients.add(client.on('error', () => {}).once('close', () => clients.delete(client)));
    carry(client).catch(() => client.destroy());
  });
  await once(server.listen(localPort, '127.0.0.1').unref(), 'listening');
  return () => {
    server.close();
    for (const client of clients) client.destroy();
  };
}
