import type { SshSettings } from '../../model/destination.ts';
import { runProcess } from './run-process.ts';

async function keyOf(files: readonly string[], env: NodeJS.ProcessEnv): Promise<string | undefined> {
  for (const file of files) {
    const path = file.replace(/^~(?=\/)/, () => env.HOME ?? '~');
    // It fails for a key that is not there, or has a passphrase.
    if ((await runProcess(['ssh-keygen', '-y', '-P', '', '-f', path], { env })).exitCode === 0) return file;
  }
  return undefined;
}

/** What the user's ssh config makes of a destination. It contacts no machine. */
export async function sshSettings(destination: string, env: NodeJS.ProcessEnv, hops = 1): Promise<SshSettings> {
  const { stdout } = await runProcess(['ssh', '-G', '--', destination], { env });
  const all = (key: string): string[] =>
    [...stdout.matchAll(new RegExp(`^${key} (.+)$`, 'gm'))].map(([, value = '']) => value);
  const [[hostname = ''], [user = ''], [port = '22'], [jump]] = [
    all('hostname'),
    all('user'),
    all('port'),
    all('proxyjump'),
  ];
  const isFollowed = jump !== undefined && hops > 0 && !jump.includes(',');
  return {
    hostname,
    user,
    port,
    keyFile: await keyOf(all('identityfile'), env),
    ...(isFollowed && { jump: await sshSettings(jump.startsWith('ssh://') ? jump : `ssh://${jump}`, env, hops - 1) }),
  };
}
