import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { beforeEach, expect, test } from 'vitest';
import type { Host } from '../../src/host/host.ts';
import { createSshHost } from '../../src/host/transport/ssh-host.ts';
import { useSshd } from '../lab/sshd.ts';
import { expectEnded, runShellText } from './host-contract.ts';

// The local host needs an ordinary user and a real sudo, so these tests run it in the sshd's disposable root
// filesystem.
const sshd = useSshd();
const connectAs = (user: string): Host => createSshHost(`${user}@node1`, { env: sshd().env });

beforeEach(async ({ skip }) => skip((await connectAs('root').read('/etc/sudoers')) === null, 'sudo is not installed'));

/** Installs a script in which `host` is the local host, and returns the command line that runs it. */
async function install(body: string): Promise<string> {
  const { outputFiles } = await build({
    stdin: {
      contents: `import { createLocalHost } from './transport/local-host.ts'; const host = createLocalHost(); ${body}`,
      resolveDir: fileURLToPath(new URL('../../src/host', import.meta.url)),
    },
    banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
    bundle: true,
    platform: 'node',
    format: 'esm',
    write: false,
  });
  await connectAs('root').write('/opt/lab/program.mjs', outputFiles[0]?.text ?? '', { mode: 0o644 });
  return '/opt/lab/node /opt/lab/program.mjs';
}

test('runs, writes and reads as root', async () => {
  const program = await install(`
    await host.write('/etc/lab/secret', 'token', { mode: 0o600, root: true });
    const { stdout } = await host.run({ argv: ['sh', '-c', 'echo $(id -u) $WORD'], env: { WORD: 'a b' }, root: true });
    const reads = [host.read('/etc/lab/secret', { root: true }), host.read('/etc/lab/secret').catch((error) => error.message)];
    console.log(JSON.stringify([stdout, ...(await Promise.all(reads))]));`);
  expect(JSON.parse(await runShellText(connectAs('lab-admin'), program))).toEqual([
    '0 a b\n',
    'token',
    'Cannot read /etc/lab/secret: permission denied',
  ]);
  expect(await runShellText(connectAs('root'), 'stat -c "%U %a" /etc/lab /etc/lab/secret')).toBe('root 755\nroot 600');
});

test("kills root's processes on abort", async () => {
  const program = await install(`
    const stop = new AbortController();
    const command = { argv: ['sh', '-c', 'sleep 600 & echo $!; wait'], root: true };
    console.log((await host.run(command, { signal: stop.signal, onLine: () => stop.abort() })).stdout);`);
  await expectEnded(connectAs('root'), await runShellText(connectAs('lab-admin'), program));
});

test('never asks for a password, and reuses an earlier sudo -v in the terminal', async () => {
  await runShellText(
    connectAs('root'),
    "echo lab-guest:word | chpasswd; echo 'lab-guest ALL=(ALL) ALL' >/etc/sudoers.d/guest",
  );
  const program = await install(`console.log('exit', (await host.run({ argv: ['true'], root: true })).exitCode);`);
  const session = `${program}; echo word | sudo -S -v; ${program}`;
  const { stdout } = await connectAs('lab-guest').run({ argv: ['script', '-qec', session, '/dev/null'] });
  expect(stdout.match(/exit \d+/g)).toEqual(['exit 1', 'exit 0']);
});
