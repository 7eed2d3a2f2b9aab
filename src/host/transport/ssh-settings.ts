import type { SshSettings } from '../../model/destination.ts';
import { runProcess } from './run-process.ts';

async function findUsableKey(files: readonly string[], env: NodeJS.ProcessEnv): Promise<string | undefined> {
  for (const file of files) {
    const path = file.replace(/^~(?=\/)/, () => env.HOME ?? '~');
    // ssh-keygen fails if the key is missing or has a passphrase.
    if ((await runProcess(['ssh-keygen', '-y', '-P', '', '-f', path], { env })).exitCode === 0) return file;
  }
  return undefined;
}

/** Resolves a destination with the user's ssh config, without contacting any machine. */
export async function readSshSettings(destination: string, env: NodeJS.ProcessEnv, hops = 1): Promise<SshSettings> {
  const { stdout } = await runProcess(['ssh', '-G', '--', destination], { env });
  const getValues = (key: string): string[] =>
    [...stdout.matchAll(new RegExp(`^${key} (.+)$`, 'gm'))].map(([, value = '']) => value);
  const [[hostname = ''], [user = ''], [port = '22'], [jump]] = [
    getValues('hostname'),
    getValues('user'),
    getValues('port'),
    getValues('proxyjump'),
  ];
  const followsJump = jump !== undefined && hops > 0 && !jump.includes(',');
  return {
    hostname,
    user,
    port,
    keyFile: await findUsableKey(getValues('identityfile'), env),
    ...(followsJump && {
      jump: await readSshSettings(jump.startsWith('ssh://') ? jump : `ssh://${jump}`, env, hops - 1),
    }),
  };
}
