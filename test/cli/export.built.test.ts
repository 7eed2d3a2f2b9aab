import { statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { BIN, kubeusher } from '../support/cli.ts';
import { generateForExport, listNodes, TOKEN } from '../support/exports.ts';
import { read } from '../support/folders.ts';

const generate = () => generateForExport({ distro: 'k3s', nodes: listNodes('debian-13', 1, 1) });

test('export prints only the file on stdout, and the same text in JSON', async () => {
  const { root } = await generate();
  const args = ['export', 'w1', '-f', 'cluster', '--format', 'ignition'];
  const { stdout, stderr, exitCode } = await kubeusher(root, args);
  expect([exitCode, JSON.parse(stdout).ignition.version]).toEqual([0, '3.3.0']);
  expect(stderr).toContain('export-token-missing');
  expect((await kubeusher(root, [...args, '--json'])).json).toMatchObject({
    format: 'ignition',
    text: `${stdout}\n`,
    hasSecrets: false,
  });
});

test('an export with a secret goes to a private file, and never into the folder', async () => {
  const { root } = await generate();
  const redirect = (file: string) =>
    execa(
      'sh',
      [
        '-c',
        'mkdir -p cluster/.kubeusher/local; "$@" export cp1 -f cluster --token-file token >"$0"',
        file,
        process.execPath,
        BIN,
      ],
      { cwd: root, reject: false },
    );
  expect(await redirect('cluster/cp1.sh')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('not written into the folder'),
  });
  expect(read(root, 'cluster/cp1.sh')).toBe('');
  for (const file of ['cluster.sh', 'cluster/.kubeusher/local/cp1.sh']) {
    const { exitCode, stderr } = await redirect(file);
    expect([exitCode, stderr.includes(TOKEN), statSync(join(root, file)).mode & 0o777]).toEqual([0, false, 0o600]);
    expect(read(root, file)).toContain(TOKEN);
  }
});
