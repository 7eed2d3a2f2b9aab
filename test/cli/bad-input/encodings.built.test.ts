import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { BIN, kubeusher } from '../../support/cli.ts';
import { makeTempDir, read, readAllFiles } from '../../support/folders.ts';

const INGRESS = 'apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata:\n  name: a # café\n';
/** Returns the text as valid UTF-8, followed by a line in Windows-1252. */
const withStrayByte = (text: string) => Buffer.concat([Buffer.from(text), Buffer.from('# thé\n', 'latin1')]);
const buildExpectedError = (file: string, line: number) => ({
  severity: 'error',
  file,
  line,
  fix: 'Save the file as UTF-8.',
});

describe('a file that is not valid text is left alone, and its line is named', () => {
  test.each(['kubeusher.yaml', 'kubeusher.lock', 'facts/control-plane-1.json', 'nodes/control-plane-1/config.yaml'])(
    'generate: %s',
    async (path) => {
      const cwd = makeTempDir();
      await kubeusher(cwd, ['generate', '--distro', 'k3s', '--os', 'debian-13', '-o', '.']);
      const line = read(cwd, path).split('\n').length + 1;
      appendFileSync(join(cwd, path), withStrayByte('# café \uFFFD\n'));
      const before = readAllFiles(cwd);
      const { exitCode, json } = await kubeusher(cwd, ['generate', '--ingress', 'none', '--json']);
      expect([exitCode, json.findings, readAllFiles(cwd)]).toMatchObject([2, [buildExpectedError(path, line)], before]);
    },
  );

  test.each([
    ['import', 'a.yaml', '--distro', 'k3s'],
    ['audit', 'a.yaml'],
    ['upgrade', 'a.yaml', '--to', '1.34', '--write'],
  ])('%s', async (...args) => {
    const bytes = withStrayByte(INGRESS);
    const cwd = makeTempDir({ 'a.yaml': bytes });
    const { exitCode, json } = await kubeusher(cwd, [...args, '--json']);
    expect([exitCode, json.findings]).toMatchObject([2, [buildExpectedError('a.yaml', 5)]]);
    expect(readFileSync(join(cwd, 'a.yaml'))).toEqual(bytes);
  });

  test('stdin', async () => {
    const options = { input: withStrayByte(INGRESS), reject: false };
    const { exitCode, stdout, stderr } = await execa(process.execPath, [BIN, 'upgrade', '-', '--to', '1.34'], options);
    expect([exitCode, stdout, stderr]).toEqual([2, '', expect.stringMatching(/-:5: .*\n.*as UTF-8/)]);
  });

  test.each([
    ['UTF-16 without a byte order mark', Buffer.from('distro: k3s\n', 'utf16le'), 1],
    ['half a UTF-16 pair', Buffer.from('\uFEFFdistro: k3s\r\n# \ud800\r\n', 'utf16le'), 2],
    ['a stray byte after a UTF-8 byte order mark', withStrayByte('\uFEFFdistro: k3s\n'), 2],
    ['a truncated character', Buffer.from('distro: k3s\n\n# €').subarray(0, -1), 3],
  ])('%s', async (_, bytes, line) => {
    const { json } = await kubeusher(makeTempDir({ 'kubeusher.yaml': bytes }), [
      'generate',
      '--os',
      'debian-13',
      '--json',
    ]);
    expect(json.findings).toMatchObject([buildExpectedError('kubeusher.yaml', line)]);
  });
});

test("the replacement character is valid text, and the user's own README is not decoded", async () => {
  const cwd = makeTempDir({ 'kubeusher.yaml': 'distro: k3s # café \uFFFD\n', 'README.md': withStrayByte('') });
  expect((await kubeusher(cwd, ['generate', '--os', 'debian-13'])).exitCode).toBe(0);
  expect(read(cwd, 'kubeusher.yaml')).toContain('# café \uFFFD\n');
});

test('a log with a stray byte is still read', async () => {
  const cwd = makeTempDir();
  writeFileSync(join(cwd, 'log'), withStrayByte('kubelet: running with swap on is not supported\n'));
  expect((await kubeusher(cwd, ['doctor', 'log', '--json'])).finding('swap-on')).toBeDefined();
});
