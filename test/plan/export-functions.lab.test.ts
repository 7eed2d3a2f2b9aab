import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { encodeLogin } from '../../src/engine/steps/secrets.ts';
import { NOT_UP_YET } from '../../src/model/submit-errors.ts';
import { pickFunctions } from '../../src/plan/export/setup-script.ts';
import { dropComments } from '../../src/plan/export/shell-words.ts';
import { useComponent } from '../lab/component.ts';
import { generateForExport, listNodes, TOKEN } from '../support/exports.ts';
import { makeTempDir, read } from '../support/folders.ts';

const ODD = 'a"b\\n $HOME `x` & * é\t\'';

useComponent('BusyBox', () => execa('busybox', ['true']).then(() => ({})));

test('each script means the same to bash without its comments', async () => {
  const folder = join(import.meta.dirname, '../../templates');
  const print = async (script: string) =>
    (await execa('bash', { input: `wrapped() {\n${script}\n}; declare -f wrapped` })).stdout;
  const scripts = readdirSync(folder)
    .filter((name) => name.endsWith('.sh'))
    .map((name) => read(folder, name).replace(/\{\{\w+\}\}/g, 'x'));
  expect(scripts.filter((script) => dropComments(script) !== script).length).toBeGreaterThan(20);
  for (const script of scripts) expect(await print(dropComments(script))).toBe(await print(script));
});

test.each([0, 200, 201, 400, 401])("apply and grep agree on a webhook's error with a gap of %i", async (gap) => {
  const input = `failed calling webhook${'x'.repeat(gap)}connection refused`;
  const { exitCode } = await execa('busybox', ['grep', '-qE', NOT_UP_YET.source], { input, reject: false });
  expect([NOT_UP_YET.test(input), exitCode]).toEqual(gap > 400 ? [false, 1] : [true, 0]);
});

// Debian's BusyBox prefers its own sed, od and awk to those on the PATH, as on Alpine.
describe.each([['dash'], ['bash'], ['busybox', 'sh']])("an export's functions in %s", (...shell) => {
  const [program, ...args] = shell;
  const run = (home: string, lines: string, env = {}) =>
    execa(program, [...args, '-euc', `home=$PWD step_limit=0\n${pickFunctions(lines)}\n${lines}`], {
      cwd: home,
      env,
      reject: false,
    });

  test('fill a secret in as text, as a YAML string, and as apply encodes a login', async () => {
    const home = makeTempDir({ 'a.yaml': 'one: "<*> and <*>"\n\n', text: '<*>', url: '<*>', base64: '<*>' });
    const lines = `secret_command='printenv "$1"'
      fill_secret a.yaml '<*>' LONG as_yaml; fill_secret text '<*>' LONG as_text
      fill_secret url '<*>' LOGIN as_url; fill_secret base64 '<*>' LOGIN as_base64`;
    const [long, login] = [`${ODD}\n  <*> second line`, `me:${ODD}:${'x'.repeat(80)}`];
    const { mode } = statSync(join(home, 'text'));
    expect(await run(home, lines, { LONG: long, LOGIN: login })).toMatchObject({ exitCode: 0, stdout: '', stderr: '' });
    expect(parse(read(home, 'a.yaml'))).toEqual({ one: `${long} and ${long}` });
    expect([read(home, 'text'), statSync(join(home, 'text')).mode]).toEqual([long, mode]);
    expect(read(home, 'url').split(':').map(decodeURIComponent)).toEqual(['me', login.slice(3)]);
    expect(read(home, 'base64')).toBe(encodeLogin({ from: 'variable', name: '', encoding: 'base64' }, login));
  });

  test("stop with the command's own message if it prints no secret", async () => {
    const { exitCode, stderr } = await run(makeTempDir(), `fetch_secret 'echo access denied >&2' token; echo went on`);
    expect([exitCode, stderr]).toEqual([1, 'access denied\nkubeusher: Gave up waiting after 0 s.']);
  });

  test('derive the same tokens on the node as an export embeds', async () => {
    const nodes = listNodes('ubuntu-24.04');
    const k3s = await generateForExport({ distro: 'k3s', nodes });
    const workerToken = (await k3s.export('w1', { tokenFile: k3s.tokenFile })).files[
      '/etc/rancher/k3s/token'
    ].text.trim();
    const split = async (secret: string, canDerive = true) =>
      (await run(makeTempDir(), `split_tokens ${canDerive}; echo "$server_token $worker_token"`, { secret })).stdout;
    expect(await split(` ${TOKEN}\r\n`)).toBe(`${TOKEN} ${workerToken}`);
    expect(await split(`K10ab::server:${TOKEN}`)).toBe(`K10ab::server:${TOKEN} ${workerToken}`);
    expect(await split(workerToken)).toBe(` ${workerToken}`);
    expect(await split('K10ab::server:s\nK10ab::node:n', false)).toBe('K10ab::server:s K10ab::node:n');
    expect(await split('K10ab::server:s', false)).toBe('K10ab::server:s ');

    const kubeadm = await generateForExport({ distro: 'kubeadm', nodes });
    const flags = (await kubeadm.export('cp2', { tokenFile: kubeadm.tokenFile })).files[
      '/etc/kubeusher/token'
    ].text.trim();
    const print = 'split_join_token true; echo "--token $join_token --certificate-key $certificate_key$ca_hash"';
    for (const secret of [TOKEN, flags]) expect((await run(makeTempDir(), print, { secret })).stdout).toBe(flags);
    const secret = 'kubeadm join a:6443 --token abcdef.0123456789abcdef \\\n --discovery-token-ca-cert-hash=sha256:ab ';
    expect((await run(makeTempDir(), print, { secret })).stdout).toBe(
      '--token abcdef.0123456789abcdef --certificate-key sha256:ab',
    );
  });

  test.each([
    [
      'Deployment coredns 1 1 2 <none> 2 <none> <none> <none>\nJob x 1 <none> <none> <none> <none> <none> <none> <none>',
      '',
    ],
    ['Deployment coredns 1 1 2 <none> 1 <none> <none> <none>', 'coredns has 1 of 2 pods ready'],
    [
      'Deployment coredns 1 <none> 0 <none> <none> <none> <none> <none>',
      'coredns has 0 of 0 pods ready\ncoredns has no pod yet',
    ],
    [
      'Deployment coredns-operator 1 1 1 <none> 1 <none> <none> <none>\nDaemonSet coredns 1 1 <none> 0 <none> 0 <none> <none>',
      'coredns has no pod yet',
    ],
    ['Pod p 1 <none> <none> <none> <none> <none> Running False', 'p is not ready\ncoredns has no pod yet'],
  ])('judge the workloads %j', async (workloads, problems) => {
    const home = makeTempDir({ workloads: `${workloads}\n` });
    const { exitCode } = await run(home, 'are_workloads_ready coredns');
    expect([exitCode, read(home, 'output').trim()]).toEqual([problems === '' ? 0 : 1, problems]);
  });
});
