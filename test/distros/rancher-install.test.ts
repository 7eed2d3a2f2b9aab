import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { DISTROS } from '../../src/distros/distros.ts';
import type { Step } from '../../src/model/step.ts';
import { listArtifacts } from '../../src/spec/artifacts.ts';
import { buildHostFacts } from '../support/facts.ts';
import { edit, makeTempDir, read, writeFiles } from '../support/folders.ts';
import { buildValidPlan, FIRST_NODE_DIR, type TestSpec } from '../support/plans.ts';

const BASICS = 'awk cat chmod cp env grep gzip mkdir mv rm sed sh sha256sum tar test touch tr'.split(' ');
const PROXY = { url: 'http://proxy.test:3128' };
const INSTALLER = 'echo "installer $*"; env | grep -i -e ^INSTALL_ -e ^https_proxy; cat';

/** Creates a fake node in a scratch folder. Absolute paths are moved into it, and it has only these commands. */
function createNode(fakeCommands: Record<string, string> = {}, files: Record<string, string> = {}) {
  const root = makeTempDir({ 'bin/.keep': '', ...files });
  const relocatePaths = (text: string) => text.replace(/(?<=^|[\s=':])\/(sys|etc|usr|run|var|opt)\//g, `${root}/$1/`);
  const addProgram = (path: string, body: string) => {
    writeFiles(root, { [path]: `#!/bin/sh\n${body}\n` });
    chmodSync(join(root, path), 0o755);
  };
  for (const [name, body] of Object.entries({ uname: 'echo x86_64', ...fakeCommands })) addProgram(`bin/${name}`, body);
  for (const name of BASICS)
    symlinkSync(existsSync(`/usr/bin/${name}`) ? `/usr/bin/${name}` : `/bin/${name}`, join(root, 'bin', name));
  const run = ([program, ...args]: readonly string[], input = '') =>
    execa(program, args.map(relocatePaths), {
      cwd: root,
      env: { PATH: join(root, 'bin') },
      extendEnv: false,
      reject: false,
      input,
      all: true,
    });
  const isStepDone = async ({ conditions }: Step) => {
    const results = conditions.map(async (condition) => {
      if (condition.kind !== 'succeeds') throw new Error(condition.kind);
      const { failed, stdout } = await run(condition.command.argv);
      return !failed && (condition.prints === undefined || stdout.split(/\s/).includes(condition.prints));
    });
    return !(await Promise.all(results)).includes(false);
  };
  const runActions = async (result: ReturnType<typeof buildValidPlan>, id: string, folder = '') => {
    for (const action of findStep(result, id).actions) {
      if (action.kind === 'upload') writeFiles(root, { [action.to]: readFileSync(join(folder, action.file)) });
      if (action.kind === 'install') writeFiles(root, { [action.to]: relocatePaths(result.text(action.file)) });
      // The script comes over stdin, so an installer that reads stdin would swallow the rest of it.
      if (action.kind === 'script')
        return run(['sh', '-s', '--', ...(action.args ?? [])], relocatePaths(result.text(action.file)));
    }
    return undefined;
  };
  return { root, isStepDone, runActions, addProgram, run };
}

const findStep = ({ steps }: ReturnType<typeof buildValidPlan>, id: string) =>
  steps.find((step) => step.id === id) ?? expect.unreachable();
const fakeDownloader = (flag: string) =>
  `while [ "$1" != ${flag} ]; do shift; done; echo "fetched $3 through \${https_proxy:-nothing}"; echo '${INSTALLER}' >"$2"`;

describe('from the network', () => {
  test.each([
    ['curl', '-o'],
    ['wget', '-O'],
  ])('%s and the installer get the proxy, and the installer its release and role', async (name, flag) => {
    const result = buildValidPlan({ distro: 'k3s', kubernetes: 'v1.36.3+k3s1', proxy: PROXY });
    const copy = 'etc/systemd/system/k3s.service.env';
    const { runActions, root } = createNode(
      { [name]: fakeDownloader(flag) },
      { [copy]: "K3S_A='b'\nHTTPS_PROXY='old'\nno_proxy='old'\n" },
    );
    await runActions(result, 'proxy');
    expect((await runActions(result, 'install'))?.stdout.split('\n')).toEqual(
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

  test('an earlier download is not run after a failed one, and a missing downloader is explained', async () => {
    const result = buildValidPlan({ distro: 'rke2' });
    const failing = createNode({ curl: 'exit 6' }, { 'var/lib/kubeusher/install-rke2.sh': INSTALLER });
    expect(await failing.runActions(result, 'install')).toMatchObject({ exitCode: 6, stdout: '' });
    expect((await createNode().runActions(result, 'install'))?.stderr).toContain('Neither curl nor wget');
  });

  test.each([
    ['v1.36.3+k3s1', 'v1.36.3+k3s1', true],
    ['v1.36.3+k3s1', 'v1.36.3+k3s10', false],
    ['v1.36.3+k3s1', 'v1.35.7+k3s1', false],
    ['1.37', 'v1.37.2+k3s1', true],
    ['1.37', 'v1.36.3+k3s1', false],
  ])('for %s, an installed %s counts as done: %s', async (kubernetes, installed, expected) => {
    const { isStepDone, addProgram } = createNode({ systemctl: '' });
    addProgram('opt/bin/k3s', `echo 'k3s version ${installed} (0a1b2c)'; echo 'go version go1.37.1'`);
    expect(await isStepDone(findStep(buildValidPlan({ distro: 'k3s', kubernetes }), 'install'))).toBe(expected);
  });

  test("OpenRC's service exports the proxy", async () => {
    const result = buildValidPlan({ distro: 'k3s', proxy: PROXY }, buildHostFacts('debian-13', { init: 'openrc' }));
    const { runActions, run } = createNode();
    for (const id of ['proxy', 'service-proxy']) await runActions(result, id);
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
    const folder = makeTempDir({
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
    const spec: TestSpec = {
      distro,
      kubernetes: tag,
      artifacts: 'my files',
      config: { 'data-dir': "/var/it's data" },
    };
    const result = buildValidPlan(spec, buildHostFacts('debian-13', { arch: 'arm64' }), {
      artifactFiles: listArtifacts(folder, spec),
      applying: true,
    });
    const host = createNode({ systemctl: '' });
    return { ...host, arch, result, install: () => host.runActions(result, 'install', folder) };
  }

  test('installs the images and the binary, and tells the installer to fetch nothing', async () => {
    const { install, root, isStepDone, result } = await setUp();
    const { exitCode, stdout } = (await install()) ?? {};
    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringMatching(/K3S_SKIP_DOWNLOAD=true|RKE2_ARTIFACT_PATH=.*\/uploads\/release/),
    ]);
    expect(read(root, "var/it's data/agent/images", images)).toBe('images');
    expect(readdirSync(join(root, 'var/lib/kubeusher/uploads'))).toEqual([]);
    // RKE2's binary is unpacked by its installer, and the fake installer only prints its arguments.
    expect(await isStepDone(findStep(result, 'install'))).toBe(distro === 'k3s');
  });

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

describe("RKE2's install method", () => {
  const ROCKY = (version: string) => ({
    'etc/os-release': `ID=rocky\nVERSION_ID=${version}\n`,
    'etc/redhat-release': '',
  });
  const install = (kubernetes: string, files: Record<string, string>, programs: Record<string, string> = {}) =>
    createNode({ curl: fakeDownloader('-o'), yum: '', rpm: 'exit 1', ...programs }, files).runActions(
      buildValidPlan({ distro: 'rke2', kubernetes }),
      'install',
    );

  test.each([
    ['1.34', 'Enterprise Linux 9', 'rpm', ROCKY('9.6')],
    ['1.23', 'Enterprise Linux 9', 'tar', ROCKY('9.6')],
    ['1.31', 'Enterprise Linux 10', 'tar', ROCKY('10.0')],
    ['1.32', 'Enterprise Linux 10', 'rpm', ROCKY('10.0')],
    ['1.31', 'Enterprise Linux 7', 'rpm', ROCKY('7')],
    ['1.32', 'Enterprise Linux 7', 'tar', ROCKY('7')],
    ['1.34', 'Fedora', 'rpm', ROCKY('42')],
    ['1.34', 'CoreOS', 'tar', { ...ROCKY('42'), 'run/ostree-booted': '' }],
    ['1.34', 'Debian with yum', 'tar', { 'etc/os-release': 'ID=debian\nVERSION_ID=9\n' }],
    ['1.34', 'a node that has the tarball', 'tar', { ...ROCKY('9.6'), 'usr/local/bin/rke2': '' }],
  ])('for %s on %s is %s', async (kubernetes, _, method, files) => {
    expect((await install(kubernetes, files))?.stdout).toContain(`INSTALL_RKE2_METHOD=${method}`);
  });

  test.each([
    ['1.27', 'tar'],
    ['1.28', 'rpm'],
  ])('for %s on arm64 is %s', async (kubernetes, method) => {
    const result = await install(kubernetes, ROCKY('9.6'), { uname: 'echo aarch64' });
    expect(result?.stdout).toContain(`INSTALL_RKE2_METHOD=${method}`);
  });

  test('removes the RPMs only where the next release has none, and before the installer runs', async () => {
    const programs = { rpm: '[ "$1" = -q ] || echo "rpm $*"', systemctl: '' };
    expect((await install('1.32', ROCKY('7'), programs))?.stdout).toMatch(/--erase --noscripts rke2-common\ninstaller/);
    expect((await install('1.31', ROCKY('7'), programs))?.stdout).not.toContain('--erase');
  });
});

test.each([
  ['a tarball', 'exit 1', ''],
  ['the RPMs', '', 'yum\nsemodule\n'],
])("after %s, RKE2's uninstaller gets its prefix, and the real yum only for RPMs", async (_, rpm, called) => {
  const { run, addProgram, root } = createNode(
    { rpm, yum: 'echo yum', semodule: 'echo semodule' },
    { 'var/lib/kubeusher/.keep': '' },
  );
  addProgram('usr/local/bin/rke2-uninstall.sh', 'yum remove; semodule -r; echo "$INSTALL_RKE2_ROOT"');
  const [action] =
    DISTROS.rke2.lifecycle.planRemoval?.(buildValidPlan({ distro: 'rke2' }).cluster).steps[0].actions ?? [];
  const result = action.kind === 'run' ? await run(action.command.argv) : expect.unreachable();
  expect(result).toMatchObject({ exitCode: 0, stdout: `${called}${root}/usr/local` });
});

test('RKE2 1.19 gets its images unpacked', async () => {
  const images = 'rke2-images.linux-amd64.tar';
  const folder = makeTempDir({ 'files/install-rke2.sh': INSTALLER, 'bin/rke2': '' });
  const arch = join(folder, 'files/amd64');
  writeFiles(arch, { [`${images}.gz`]: gzipSync('images') });
  await execa('sh', ['-c', 'tar -czf rke2.linux-amd64.tar.gz -C ../.. bin && sha256sum *.gz >sha256sum-amd64.txt'], {
    cwd: arch,
  });
  const spec = { distro: 'rke2', kubernetes: '1.19', artifacts: 'files' } as const;
  const result = buildValidPlan(spec, undefined, { artifactFiles: listArtifacts(folder, spec) });
  const { runActions, root } = createNode();
  expect(await runActions(result, 'install', folder)).toMatchObject({ exitCode: 0 });
  expect(readdirSync(join(root, 'var/lib/rancher/rke2/agent/images'))).toEqual([images]);
  expect(read(root, 'var/lib/rancher/rke2/agent/images', images)).toBe('images');
});

describe('values that are looked up on the node', () => {
  async function fillConfig(result: ReturnType<typeof buildValidPlan>, host: ReturnType<typeof createNode>) {
    const [action] = findStep(result, 'config').actions;
    let text = result.text(`${FIRST_NODE_DIR}/config.yaml`);
    for (const [placeholder, source] of Object.entries((action.kind === 'install' && action.secrets) || {}))
      if (source.from === 'node') text = text.replace(placeholder, (await host.run(source.command.argv)).stdout);
    return parse(text);
  }

  test("k3s's flannel gets the interface that has the address", async () => {
    const nodes = [{ name: 'control-plane-1', role: 'control-plane', address: '192.0.2.11' } as const];
    const ip =
      '[ "$*" != "-o -4 address show to 192.0.2.11" ] || echo "3: enp0s8    inet 192.0.2.11/24 scope global enp0s8"';
    expect(await fillConfig(buildValidPlan({ distro: 'k3s', nodes }), createNode({ ip }))).toHaveProperty(
      'flannel-iface',
      'enp0s8',
    );
  });

  test.each([
    ['container_t', 'false'],
    ['container_t rke2_service_db_t', 'true'],
  ])('where no step installs the policy and the types %s are loaded, RKE2 gets selinux: %s', async (types, selinux) => {
    for (const result of [
      buildValidPlan({ distro: 'rke2' }, buildHostFacts('flatcar')),
      buildValidPlan({ distro: 'rke2', skip: ['selinux-policy-rpm-missing'] }, buildHostFacts('rocky-9')),
    ])
      expect(await fillConfig(result, createNode({}, { 'sys/fs/selinux/policy': types }))).toMatchObject({ selinux });
  });
});
