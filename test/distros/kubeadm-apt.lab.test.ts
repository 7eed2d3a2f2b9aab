import { cpSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { CONTAINERD_ARCHIVE } from '../../src/catalog/containerd.ts';
import { KUBERNETES } from '../../src/catalog/kubernetes.ts';
import { useComponent } from '../lab/component.ts';
import { writeFiles } from '../support/folders.ts';
import { buildVersionScript, findSystemBinary, makePackageHost } from '../support/package-host.ts';

const KEY_FILE = 'etc/apt/keyrings/kubeusher-kubernetes.asc';
const LIST_FILE = 'etc/apt/sources.list.d/kubeusher-kubernetes.list';
const [NEWEST, SECOND_NEWEST] = KUBERNETES.map(({ minor }) => minor);

interface Package {
  name: string;
  version: string;
  control?: string;
  files?: Record<string, string>;
}

/** Publishes repositories that were signed in 2020, and their key both before and after its expiry was extended. */
function publishRepositories() {
  const home = mkdtempSync(join(tmpdir(), 'kubeusher-lab-'));
  const gpg = (time: string, ...args: string[]) =>
    execaSync(findSystemBinary('gpg'), [
      '--homedir',
      home,
      '--batch',
      '--passphrase=',
      `--faked-system-time=${time}T000000!`,
      ...args,
    ]).stdout;
  const build = (packages: Package[]) => {
    const folder = mkdtempSync(join(home, 'repository-'));
    for (const { name, version, control = '', files = {} } of packages) {
      const fields = `Package: ${name}\nVersion: ${version}\nArchitecture: all\nMaintainer: lab\nDescription: a test\n${control}`;
      const tree = mkdtempSync(join(home, 'package-'));
      writeFiles(tree, { 'DEBIAN/control': fields, ...files });
      execaSync('chmod', ['-R', '755', tree]);
      execaSync(findSystemBinary('dpkg-deb'), ['-Znone', '--build', tree, join(folder, `${name}.deb`)]);
    }
    for (const [file, verb] of [
      ['Packages', 'packages'],
      ['Release', 'release'],
    ])
      writeFileSync(
        join(folder, file),
        `${execaSync(findSystemBinary('apt-ftparchive'), [verb, '.'], { cwd: folder }).stdout}\n`,
      );
    gpg('20200201', '--clearsign', '--output', join(folder, 'InRelease'), join(folder, 'Release'));
    return folder;
  };
  const buildKubernetes = (version: string) =>
    build(['kubeadm', 'kubelet', 'kubectl'].map((name) => ({ name, version: `${version}-1.1` })));
  try {
    gpg('20200101', '--quick-generate-key', 'isv:kubernetes of the lab', 'rsa2048', 'sign', '1y');
    const containerd = {
      name: 'containerd',
      version: '1.7.24',
      control: 'Depends: runc\n',
      files: {
        'usr/bin/containerd': buildVersionScript('1.7.24~ds1'),
        'lib/containerd.service': '',
        'etc/containerd/config.toml': '# as packaged\n',
        'DEBIAN/conffiles': '/etc/containerd/config.toml\n',
      },
    };
    const system = build([
      containerd,
      { name: 'runc', version: '1.1' },
      { name: 'podman', version: '5', control: 'Depends: runc\n' },
    ]);
    const minors = { 27: buildKubernetes('1.27.16'), 35: buildKubernetes('1.35.2'), 38: buildKubernetes('1.38.0') };
    const expired = gpg('20200201', '--armor', '--export');
    const fingerprint = /^fpr:+(\w+)/m.exec(gpg('20200201', '--with-colons', '--list-keys'))?.[1] ?? '';
    gpg('20200601', '--quick-set-expire', fingerprint, 'never');
    const extended = gpg('20200601', '--armor', '--export');
    return { system, minors, expired, extended, stop: () => rm(home, { recursive: true }) };
  } finally {
    execaSync('gpgconf', ['--homedir', home, '--kill', 'gpg-agent']);
  }
}

const web = useComponent('apt and gpg', publishRepositories);

/** Every minor version serves the expired key, except those in `withExtendedKey`. */
function makeHost(...withExtendedKey: number[]) {
  const host = makePackageHost('ID=debian\nVERSION_CODENAME=trixie', 'apt');
  const { system, minors, expired, extended } = web();
  const getRepositoryFolder = (minor: unknown) => `web/pkgs.k8s.io/core:/stable:/v1.${minor}/deb`;
  for (const [minor, folder] of Object.entries(minors))
    cpSync(folder, host.at(getRepositoryFolder(minor)), { recursive: true });
  for (const { minor } of KUBERNETES)
    host.write(`${getRepositoryFolder(minor)}/Release.key`, withExtendedKey.includes(minor) ? extended : expired);
  cpSync(system, host.at('web/system'), { recursive: true });
  host.write('etc/apt/system.asc', extended);
  host.write(
    'etc/apt/sources.list',
    `deb [signed-by=${host.at('etc/apt/system.asc')}] file:${host.at('web/system')} /\n`,
  );
  host.publishContainerd();
  return {
    ...host,
    getRepositoryFolder,
    listPackages: () => host.run('dpkg-query --show').stdout.replaceAll('\t', '=').replaceAll('\n', ' '),
    printContainerd: () => host.run('containerd --version').stdout.split(' ')[2],
  };
}

const succeeded = { exitCode: 0 };

describe("pkgs.k8s.io's key, with the real apt", () => {
  test.each([NEWEST, SECOND_NEWEST, 27])('1.27 installs where only 1.%i serves the extended key', (minor) => {
    const host = makeHost(minor);
    expect(host.install('v1.27.16')).toMatchObject(succeeded);
    expect(host.listPackages()).toContain('kubeadm=1.27.16-1.1');
    expect(host.undo()).toMatchObject(succeeded);
    expect([host.listPackages(), host.read(KEY_FILE), host.read(LIST_FILE)]).toEqual(['', undefined, undefined]);
  });

  test('a key that the user has renewed is kept, and one that has expired is replaced', () => {
    const renewed = makeHost();
    renewed.write(KEY_FILE, web().extended);
    expect(renewed.install('v1.27.16')).toMatchObject(succeeded);
    const stale = makeHost(NEWEST);
    stale.write(KEY_FILE, web().expired);
    expect(stale.install('v1.27.16')).toMatchObject(succeeded);
    expect([renewed.read(KEY_FILE), stale.read(KEY_FILE)]).toEqual([web().extended, web().extended]);
  });

  test("with no key that works, apt's reason is shown, and the host's own updates keep working", () => {
    const host = makeHost();
    for (const args of [undefined, ['check']])
      expect(host.install('v1.27.16', args)).toMatchObject({
        exitCode: 1,
        stderr: expect.stringMatching(/EXPKEYSIG \w{16} isv:kubernetes[\s\S]*apt cannot verify/),
      });
    expect(host.listPackages()).not.toContain('kubeadm');
    expect(host.run('apt-get update')).toMatchObject(succeeded);
  });

  test('a repository that was changed after it was signed is refused', () => {
    const host = makeHost(NEWEST);
    const signed = `${host.getRepositoryFolder(27)}/InRelease`;
    host.write(signed, host.read(signed)?.replace('Date:', 'Label: changed\nDate:') ?? '');
    expect(host.install('v1.27.16').stderr).toContain('BADSIG');
    expect(host.listPackages()).not.toContain('kubeadm');
  });
});

describe('containerd 1.x under Kubernetes 1.38, with the real apt and dpkg', () => {
  const ARCHIVED = `v${CONTAINERD_ARCHIVE.version}`;

  test('the one that an earlier apply installed is replaced, keeps its config, and is removed by destroy', () => {
    const host = makeHost(NEWEST);
    expect(host.install('v1.35.2')).toMatchObject(succeeded);
    host.write('etc/containerd/config.toml', '# as configured\n');
    const list = host.read(LIST_FILE);
    expect(host.install('v1.38.0', ['check'])).toMatchObject(succeeded);
    expect([host.printContainerd(), host.read(LIST_FILE)]).toEqual(['1.7.24~ds1', list]);

    expect(host.install('v1.38.0', ['kubeadm'])).toMatchObject(succeeded);
    expect([host.printContainerd(), host.read('etc/containerd/config.toml')]).toEqual([ARCHIVED, '# as configured\n']);
    expect(host.read('etc/systemd/system/containerd.service')).toContain(`ExecStart=${host.at('usr/bin/containerd')}`);
    expect(host.run('apt-mark showmanual').stdout).toContain('runc');
    expect(host.undo()).toMatchObject(succeeded);
    expect([host.listPackages(), host.read('usr/bin/containerd')]).toEqual(['', undefined]);
  });

  test("a new node whose runc rules Docker's package out gets the archive, and keeps Podman", () => {
    const host = makeHost(NEWEST);
    host.run('apt-get update && apt-get install --yes podman');
    expect(host.install('v1.38.0')).toMatchObject(succeeded);
    expect(host.printContainerd()).toBe(ARCHIVED);
    expect(host.undo()).toMatchObject(succeeded);
    expect(host.listPackages()).toBe('podman=5 runc=1.1');
  });

  test('a containerd that kubeusher did not install is kept, and nothing is installed', () => {
    const host = makeHost(NEWEST);
    host.run('apt-get update && apt-get install --yes containerd');
    for (const args of [['check'], undefined])
      expect(host.install('v1.38.0', args)).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining('needs containerd 2.0 or later. kubeusher did not install it'),
      });
    expect(host.listPackages()).toBe('containerd=1.7.24 runc=1.1');
  });

  test("kubeusher's containerd is kept if Docker uses it, or if the archive has the wrong checksum", () => {
    const host = makeHost(NEWEST);
    host.install('v1.35.2');
    writeFileSync(host.publishContainerd(), 'damaged');
    expect(host.install('v1.38.0').stderr).toContain('did NOT match');
    host.write('usr/bin/dockerd', '');
    expect(host.install('v1.38.0', ['check']).stderr).toContain('Something other than the cluster uses it');
    expect(host.printContainerd()).toBe('1.7.24~ds1');
  });
});
