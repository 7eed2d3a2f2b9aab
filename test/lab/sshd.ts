import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { formatShellLine } from '../../src/model/command.ts';
import { useComponent } from './component.ts';

const SCRIPT = fileURLToPath(new URL('sshd.sh', import.meta.url));

/**
 * A real sshd with a network of its own and a throw-away root. `node1`, `node2` and so on all lead to it, as root.
 * `lab-admin@node1` has sudo without a password, `lab-guest@node1` has none, and `stranger` is the same server with
 * a host key that the client has never seen.
 */
export interface Sshd {
  /** This process's environment, with an `ssh` first on PATH that reaches the server and nothing else. */
  env: NodeJS.ProcessEnv;
  /** How many logins it has accepted. */
  logins(): number;
  stop(): Promise<void>;
}

function writeClient(dir: string, pid: number): void {
  const config = [
    'Host node*',
    '  HostKeyAlias lab',
    'Host *',
    '  HostName 127.0.0.1',
    '  Port 2222',
    '  IdentitiesOnly yes',
    '  IdentityAgent none',
    `  IdentityFile "${dir}/client"`,
    `  UserKnownHostsFile "${dir}/known_hosts"`,
  ];
  writeFileSync(join(dir, 'config'), `${config.join('\n')}\n`);
  writeFileSync(join(dir, 'known_hosts'), `lab ${readFileSync(join(dir, 'host.pub'), 'utf8')}`);
  mkdirSync(join(dir, 'bin'));
  const ssh = formatShellLine(['nsenter', `--net=/proc/${pid}/ns/net`, '/usr/bin/ssh', '-F', join(dir, 'config')]);
  writeFileSync(join(dir, 'bin/ssh'), `#!/bin/sh\nexec ${ssh} "$@"\n`, { mode: 0o755 });
}

/** Throws the reason if sshd cannot start. */
export async function startSshd(hostname = 'lab-node'): Promise<Sshd> {
  if (process.platform !== 'linux' || process.geteuid?.() !== 0) throw new Error('it needs root on Linux');
  if (!existsSync('/usr/sbin/sshd')) throw new Error('openssh-server is not installed');
  const dir = mkdtempSync(join(tmpdir(), 'kubeusher-sshd-'));
  for (const key of ['host', 'client'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(dir, key)]);
  const namespaces = ['--net', '--mount', '--uts', '--pid', '--fork', '--kill-child'];
  const server = spawn('unshare', [...namespaces, 'sh', SCRIPT, dir, hostname, process.execPath]);
  const ended = new Promise((resolve) => server.once('close', resolve));
  const stop = async (): Promise<void> => {
    server.stdin.destroy();
    await ended;
    rmSync(dir, { recursive: true, force: true });
  };
  let log = '';
  try {
    await new Promise((resolve, reject) => {
      server.stderr.setEncoding('utf8').on('data', (chunk: string) => {
        log += chunk;
        if (log.includes('Server listening')) resolve(undefined);
      });
      server.once('error', reject).once('close', () => reject(new Error(log.trim())));
    });
  } catch (error) {
    await stop();
    throw error;
  }
  writeClient(dir, server.pid ?? 0);
  return {
    env: { ...process.env, PATH: `${dir}/bin:${process.env.PATH}` },
    logins: () => log.match(/^Accepted publickey/gm)?.length ?? 0,
    stop,
  };
}

export function useSshd(): () => Sshd {
  return useComponent('sshd', startSshd);
}
