import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const BIN = fileURLToPath(new URL('../../bin/kubeusher.js', import.meta.url));

/** Runs the built CLI without a terminal, and with a HOME and a PATH that contain nothing of the user's. */
export async function kubeusher(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const options = {
    cwd,
    env: { HOME: cwd, PATH: '/nonexistent', ...env },
    extendEnv: false,
    reject: false,
    stdin: 'ignore',
  } as const;
  const { exitCode, stdout, stderr } = await execa(process.execPath, [BIN, ...args], options);
  const json = args.includes('--json') ? JSON.parse(stdout) : undefined;
  return {
    exitCode,
    stdout,
    stderr,
    json,
    finding: (id: string) => json.findings.find((finding: { id: string }) => finding.id === id),
  };
}
