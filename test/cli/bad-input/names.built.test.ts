import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { kubeusher } from '../../support/cli.ts';
import { makeTempDir, read, readAllFiles } from '../../support/folders.ts';
import { DEPLOYMENT } from './samples.ts';

// biome-ignore lint/suspicious/noTemplateCurlyInString: it must stay text
const AWKWARD_NAMES = ["it's", 'a "b" c', '$(>ran)', '`>ran`', '${HOME}', '%{if}', '-rf', 'a: #b', 'a\\n;>ran', '*'];
const CONTROL_CHARACTER_NAMES = ['a\nb', 'a\u001b[2Jb', 'a\u009bb', 'a\rb'];
const hasControlCharacters = (text: string) => /\p{Cc}/u.test(text.replaceAll('\n', ''));

/** Runs these lines in a real shell, and returns the arguments of each call to `command`. */
async function captureCalls(command: string, lines: string[], cwd: string) {
  const script = `${command}() { printf '%s\\0' "$@"; printf '\\1'; }\n${lines.join('\n')}`;
  const { stdout } = await execa('sh', ['-c', script], { cwd });
  expect(readdirSync(cwd)).not.toContain('ran');
  return stdout
    .split('\0\u0001')
    .slice(0, -1)
    .map((call) => call.split('\0'));
}

const findCommandLines = (command: string, text: string) => text.match(new RegExp(`(?<=^ *)${command} .*`, 'gm')) ?? [];

describe.each([...AWKWARD_NAMES, ...CONTROL_CHARACTER_NAMES, '../up', '/root'])('%j', (text) => {
  test('is refused as a name, host or address', async () => {
    const nodes = ['name', 'host', 'address'].map((key) => ({ nodes: [{ [key]: text }] }));
    for (const settings of [{ name: text }, { api: { endpoint: text } }, ...nodes]) {
      const folder = makeTempDir({ 'in/spec.yaml': stringify({ distro: 'k3s', ...settings }) });
      const { exitCode, stderr } = await kubeusher(join(folder, 'in'), ['generate', '-f', 'spec.yaml', '-o', 'out']);
      expect([exitCode, hasControlCharacters(stderr), Object.keys(readAllFiles(folder))]).toEqual([
        2,
        false,
        ['in/spec.yaml'],
      ]);
    }
  });
});

describe.each(AWKWARD_NAMES)('%j', (text) => {
  test('as the output folder, is in commands that run as pasted', async () => {
    const cwd = makeTempDir();
    const { stdout } = await kubeusher(cwd, ['generate', '--distro=k3s', '--os=debian-13', `--output=${text}`]);
    expect(readdirSync(cwd)).toEqual([text]);
    const line = /(?<=kubeusher\.js )apply .*/.exec(stdout);
    const [[, , spec]] = await captureCalls('kubeusher', [`kubeusher ${line}`], cwd);
    expect(join(cwd, spec)).toBe(join(cwd, text, 'kubeusher.yaml'));
  });

  test("as a context and a manifest, is one word in the README's commands", async () => {
    const file = `${text}.yaml`;
    const spec = { distro: 'existing', kubernetes: '1.34', context: text, manifests: [file] };
    const cwd = makeTempDir({
      'kubeusher.yaml': stringify(spec),
      [file]: 'apiVersion: v1\nkind: Namespace\nmetadata: { name: a }\n',
    });
    expect(await kubeusher(cwd, ['generate'])).toMatchObject({ exitCode: 0 });
    const words = (await captureCalls('kubectl', findCommandLines('kubectl', read(cwd, 'README.md')), cwd)).flat();
    const values = words.map((word) => word.replace(/^(--context=|\.\/)/, ''));
    expect(values).toEqual(expect.arrayContaining([text, file]));
  });
});

test.each([...AWKWARD_NAMES, 'a\nb', 'a\u001b[2Jb'])('%j in a config stays text in YAML and HCL', async (text) => {
  const config = { services: { kubelet: { extra_args: { 'provider-id': text } } } };
  const spec = { distro: 'rke', nodes: [{ host: 'admin@192.0.2.10' }], config };
  const cwd = makeTempDir({ 'kubeusher.yaml': JSON.stringify(spec) });
  expect(await kubeusher(cwd, ['generate'])).toMatchObject({ exitCode: 0 });
  expect(parse(read(cwd, 'cluster.yml'))).toMatchObject(config);
  expect(parse(read(cwd, 'kubeusher.yaml')).config).toEqual(config);
  // Terraform reads cluster.yml as a file, so no template of its own sees the value.
  expect(read(cwd, 'main.tf')).not.toContain('provider-id');
});

test.each([...AWKWARD_NAMES, ...CONTROL_CHARACTER_NAMES])(
  '%j as a file name is read, and shown without control characters',
  async (text) => {
    const log = 'failed to run Kubelet: running with swap on is not supported\n';
    const cwd = makeTempDir({ [`${text}.yaml`]: DEPLOYMENT, [`${text}.log`]: log });
    const runs = [
      await kubeusher(cwd, ['audit', '--', `${text}.yaml`]),
      await kubeusher(cwd, ['doctor', '--', `${text}.log`]),
      await kubeusher(cwd, ['upgrade', '--to=1.34', '--', `${text}.yaml`]),
      await kubeusher(cwd, ['upgrade', '--to=1.34', '--write', '--', `${text}.yaml`]),
    ];
    expect(runs.map(({ exitCode }) => exitCode)).toEqual([0, 1, 0, 0]);
    expect(runs.map(({ stdout, stderr }) => stdout + stderr).filter(hasControlCharacters)).toEqual([]);
    expect(read(cwd, `${text}.yaml`)).toContain('apps/v1\n');
  },
);

test.each([...AWKWARD_NAMES, ...CONTROL_CHARACTER_NAMES])(
  '%j as a file name gives a diff that git applies',
  async (text) => {
    const cwd = makeTempDir({ [`${text}.yaml`]: DEPLOYMENT });
    const { stdout } = await kubeusher(cwd, ['upgrade', '.', '--to=1.34']);
    await execa('git', ['apply', '-p0'], { cwd, input: `${stdout}\n` });
    expect(read(cwd, `${text}.yaml`)).toContain('apps/v1\n');
  },
);
