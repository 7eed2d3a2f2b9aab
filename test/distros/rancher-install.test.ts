import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import type { Step } from '../../src/model/step.ts';
import { listArtifacts } from '../../src/spec/artifacts.ts';
import { hostFacts } from '../support/facts.ts';
import { edit, read, scratch, writeFiles } from '../support/folders.ts';
import { type Answers, planned } from '../support/plans.ts';

const BASICS = 'awk cat chmod cp env grep gzip mkdir mv rm sed sh sha256sum tar test touch tr uname'.split(' ');
const PROXY = { url: 'http://proxy.test:3128' };
const INSTALLER = 'echo "installer $*"; env | grep -i -e ^INSTALL_ -e ^https_proxy; cat';

/** A scratch folder as a node's root: absolute paths are moved into it, and it has only these programs. */
function node(standIns: Record<string, string> = {}, files: Record<string, string> = {}) {
  const root = scratch({ 'bin/.keep': '', ...files });
  const moved = (text: string) => text.replace(/(?<=^|[\s=':])\/(sys|etc|usr|run|var|opt)\//g, `${root}/$1/`);
  const addProgram = (path: string, body: string) => {
    writeFiles(root, { [path]: `#!/bin/sh\n${body}\n` });
    chmodSync(join(root, path), 0o755);
  };
  for (const [name, body] of Object.entries(standIns)) addProgram(`bin/${name}`, body);
  for (const name of BASICS)
    symlinkSync(existsSync(`/usr/bin/${name}`) ? `/usr/bin/${name}` : `/bin/${name}`, join(root, 'bin', name));
  const run = ([program, ...args]: readonly string[], input = '') =>
    execa(program, args.map(moved), {
      cwd: root,
      env: { PATH: join(root, 'bin') },
      extendEnv: false,
      reject: false,
      input,
      all: true,
    });
  const holds = async ({ holds }: Step) => {
    const results = holds.map(async (condition) => {
      if (condition.kind !== 'succeeds') throw new Error(condition.kind);
      const { failed, stdout } = await run(condition.command.argv);
      return !failed && (condition.prints === undefined || stdout.split(/\s/).includes(condition.prints));
    });
    return !(await Promise.all(results)).includes(false);
  };
  const act = async (result: ReturnType<typeof planned>, id: string, folder = '') => {
    for (const action of stepOf(result, id).actions) {
      if (action.kind === 'upload') writeFiles(root, { [action.to]: readFileSync(join(folder, action.file)) });
      if (action.kind === 'install') writeFiles(root, { [action.to]: moved(result.text(action.file)) });
      // Over stdin, so that an installer that reads it would swallow the rest.
      if (action.kind === 'script')
        return run(['sh', '-s', '--', ...(action.args ?? [])], moved(result.text(action.file)));
    }
    return undefined;
  };
  return { root, holds, act, addProgram, run };
}

const stepOf = ({ steps }: ReturnType<typeof planned>, id: string) =>
  steps.find((step) => step.id === id) ?? expect.unreachable();
const downloader = (flag: string) =>
  `while [ "$1" != ${flag} ]; do shift; done; echo "fetched $3 through \${https_proxy:-nothing}"; echo '${INSTALLER}' >"$2"`;

describe('from the network', () => {
  test.each([
    ['curl', '-o'],
    ['wget', '-O'],
  ])('%s and the installer get the proxy, and the installer its release and role', async (name, flag) => {
    const result = planned({ distro: 'k3s', kubernetes: 'v1.36.3+k3s1', proxy: PROXY });
    const copy = 'etc/systemd/system/k3s.service.env';
    const { act, root } = node(
      { [name]: downloader(flag) },
      { [copy]: "K3S_A='b'\nHTTPS_PROXY='old'\nno_proxy='old'\n" },
    );
    await act(result, 'proxy');
    expect((await act(result, 'install'))?.stdout.split('\n')).toEqual(
      expect.arrayContaining([
        `fetched https://get.k3s.io through ${PROXY.url}`,
        'installer server',
        'INSTALL_K3S_VERSION=v1.36.3+k3s1',
        'INSTALL_K3S_SKIP_START=true',
        `HTTPS_PROXY=${PROXY.url}`,
      ]),
    );
    expect(read(root, copy)).toBe("K3S_A='b'\n");
    expect(result.commands.join()).not.toContain('proxy.test');
  });

  test('an earlier download is not run after a failed one, and no downloader is said in words', async () => {
    const result = planned({ distro: 'rke2' });
    const failing = node({ curl: 'exit 6' }, { 'var/lib/kubeusher/install-rke2.sh': INSTALLER });
    expect(await failing.act(result, 'install')).toMatchObject({ exitCode: 6, stdout: '' });
    expect((await node().act(result, 'install'))?.stderr).toContain('Neither curl nor wget');
  });

  test.each([
    ['v1.36.3+k3s1', 'v1.36.3+k3s1', true],
    ['v1.36.3+k3s1', 'v1.36.3+k3s10', false],
    ['v1.36.3+k3s1', 'v1.35.7+k3s1', false],
    ['1.37', 'v1.37.2+k3s1', true],
    ['1.37', 'v1.36.3+k3s1', false],
  ])('for %s, an installed %s holds: %s', async (kubernetes, installed, expected) => {
    const { holds, addProgram } = node({ systemctl: '' });
    addProgram('opt/bin/k3s', `echo 'k3s version ${installed} (0a1b2c)'; echo 'go version go1.37.1'`);
    expect(await holds(stepOf(planned({ distro: 'k3s', kubernetes }), 'install'))).toBe(expected);
  });

  test("OpenRC's service exports the proxy", async () => {
    const result = planned({ distro: 'k3s', proxy: PROXY }, hostFacts('debian-13', { init: 'openrc' }));
    const { act, run } = node();
    for (const id of ['proxy', 'service-proxy']) await act(result, id);
    expect((await run(['sh', '-c', '. /etc/conf.d/k3s; env'])).stdout).toContain(`HTTP_PROXY=${PROXY.url}`);
  });
});

describe.each([
  { distro: 'k3s', tag: 'v1.36.3+k3s1', program: 'k3s-arm64', images: 'k3s-airgap-images-arm64.tar.gz' },
  {
    distro: 'rke2',
    tag: 'v1.35.7+rke2r1',
    program: 'rke2.linux-arm64.tar.gz',
    images: 'rke2-images.linux-arm64.tar.zst',
  },
] as const)('$distro from artifacts, on a node with no downloader', ({ distro, tag, program, images }) => {
  async function setUp(release: string = tag) {
    const binary = `#!/bin/sh\necho '${distro} version ${release} (0a1b2c)'\n`;
    const folder = scratch({
      [`my files/install-${distro}.sh`]: INSTALLER,
      [`my files/arm64/${images}`]: 'images',
      'bin/rke2': binary,
    });
    const arch = join(folder, 'my files/arm64');
    chmodSync(join(folder, 'bin/rke2'), 0o755);
    if (distro === 'k3s') writeFiles(arch, { [program]: binary });
    else await execa('tar', ['-czf', join(arch, program), 'bin'], { cwd: folder });
    const sums = readdirSync(arch).map(
      (name) =>
        `${createHash('sha256')
          .update(readFileSync(join(arch, name)))
          .digest('hex')}  ${name}\r\n`,
    );
    writeFiles(arch, { 'sha256sum-arm64.txt': sums.join('') });
    const answers: Answers = {
      distro,
      kubernetes: tag,
      artifacts: 'my files',
      config: { 'data-dir': "/var/it's data" },
    };
    const result = planned(answers, hostFacts('debian-13', { arch: 'arm64' }), {
      artifactFiles: listArtifacts(folder, answers),
      applying: true,
    });
    const host = node({ systemctl: '' });
    return { ...host, arch, install: () => host.act(result, 'install', folder) };
  }

  test.each([program, images, 'sha256sum-arm64.txt'])('installs nothing if %s is damaged', async (name) => {
    const { install, root, arch } = await setUp();
    edit(join(arch, name), () => '<html>');
    expect(await install()).toMatchObject({
      exitCode: 1,
      stdout: '',
      stderr: expect.stringContaining('does not match'),
    });
    expect([existsSync(join(root, 'usr')), readdirSync(join(root, 'var'))]).toEqual([false, ['lib']]);
  });

  test('installs nothing of another release', async () => {
    const { install, root } = await setUp('v1.34.9+other');
    expect(await install()).toMatchObject({
      exitCode: 1,
      stdout: '',
      stderr: `The artifact ${program} is of v1.34.9+other, not of ${tag}.`,
    });
    expect(existsSync(join(root, 'usr'))).toBe(false);
  });
});
