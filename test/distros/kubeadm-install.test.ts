import { cpSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CONTAINERD_ARCHIVE } from '../../src/catalog/containerd.ts';
import { KUBERNETES } from '../../src/catalog/kubernetes.ts';
import { formatFactsFile, parseFacts } from '../../src/host/facts/facts-file.ts';
import { buildHostFacts } from '../support/facts.ts';
import { startKubeadm } from '../support/kubeadm-cluster.ts';
import { buildVersionScript, findSystemBinary, makePackageHost } from '../support/package-host.ts';
import { buildValidPlan, FIRST_NODE_DIR, getPlanFinding } from '../support/plans.ts';

const ARCHIVED = `v${CONTAINERD_ARCHIVE.version}`;
const RPM_KEY = `web/pkgs.k8s.io/core:/stable:/v1.${KUBERNETES[0].minor}/rpm/repodata/repomd.xml.key`;

/**
 * A package is a file in `db`. As in docker/packaging's containerd.spec, containerd.io replaces runc, and dnf refuses that
 * where another package needs runc. As in kubernetes/release issue 3840, dnf keeps an expired key that rpm has.
 */
function makeRpmHost(osRelease: string, ...installed: string[]) {
  const host = makePackageHost(osRelease, 'dnf');
  for (const name of ['filesystem', ...installed]) host.write(`db/${name}`, '');
  host.write('containerd-1', buildVersionScript('1.6.32'));
  host.write('containerd-2', buildVersionScript('v2.2.1'));
  host.write(RPM_KEY, 'extended');
  host.publishContainerd();
  host.fake(
    'rpm',
    `for name; do :; done
    case $* in
      '--query gpg-pubkey '*) [ ! -e key ] || echo 'gpg-pubkey-9a296436-1 isv:kubernetes OBS Project' ;;
      '--erase gpg-pubkey-'*) rm key ;;
      --import*) [ -e key ] || cp "$name" key ;;
      '--erase containerd.io') rm db/$name usr/bin/containerd ;;
      *) [ -e db/$name ] ;;
    esac`,
  );
  host.fake(
    osRelease.endsWith('=7') ? 'yum' : 'dnf',
    `[ "$1" = install ] || exit 0
    for name; do case $name in
      kube*) ! grep -qs expired key || { echo 'Certificate 234654DA9A296436 invalid: certificate is not alive' && exit 1; }
        [ ! -e offline ] || exit 1 ;;
      containerd.io) [ ! -e db/podman ] || [ ! -e db/runc ] || { echo 'containerd.io conflicts with runc' && exit 1; }
        rm -f db/runc && touch db/$name
        if grep -Eq 'centos/[78]' etc/yum.repos.d/*; then cp containerd-1 usr/bin/containerd; else cp containerd-2 usr/bin/containerd; fi ;;
      containerd) touch db/$name && cp containerd-2 usr/bin/containerd ;;
      runc) touch db/$name ;;
    esac; done`,
  );
  return {
    ...host,
    listPackages: () => host.run('ls db').stdout.replace('filesystem', '').trim().split(/\s+/),
    printContainerd: () => host.run('containerd --version').stdout.split(' ')[2],
  };
}

describe('containerd on an RPM system', () => {
  test.each([
    ['rocky', '8.10', ['podman', 'runc'], ARCHIVED, ['podman', 'runc']],
    ['rocky', '8.10', [], 'v2.2.1', ['containerd.io']],
    ['almalinux', '9.6', ['runc'], ARCHIVED, ['runc']],
    ['rhel', '10.0', ['podman'], 'v2.2.1', ['containerd.io', 'podman']],
    ['fedora', '43', ['podman', 'runc'], 'v2.2.1', ['containerd', 'podman', 'runc']],
    ['centos', '7', [], ARCHIVED, ['runc']],
    ['openEuler', '24.03', [], 'v2.2.1', ['containerd']],
  ])('%s %s with %j gets %s', (id, version, installed, containerd, packages) => {
    const host = makeRpmHost(`ID=${id}\nVERSION_ID=${version}`, ...installed);
    expect(host.install('v1.38.0')).toMatchObject({ exitCode: 0 });
    expect([host.printContainerd(), host.listPackages()]).toEqual([containerd, packages]);
  });
});

test('an install succeeds even if dnf ends before tee has opened the log', () => {
  const host = makeRpmHost('ID=fedora\nVERSION_ID=43');
  // The link is removed first, so that the fake is not written through it into the real tee.
  rmSync(host.at('tools/tee'));
  host.fake('tee', `output=$(cat) && echo "$output" | ${findSystemBinary('tee')} "$@"`);
  expect(host.install('v1.38.0')).toMatchObject({ exitCode: 0 });
  expect(host.run('ls var/lib/kubeusher').stdout).not.toContain('dnf');
});

describe("rpm's copy of the key", () => {
  const makeHost = (key: string) => {
    const host = makeRpmHost('ID=fedora\nVERSION_ID=43');
    host.write('key', key);
    return host;
  };

  test("is replaced with the newest minor's once it has expired", () => {
    const host = makeHost('expired');
    expect(host.install('v1.27.16')).toMatchObject({ exitCode: 0 });
    expect(host.read('key')).toBe('extended');
    expect(host.read('etc/yum.repos.d/kubeusher-kubernetes.repo')).toContain(
      `gpgcheck=1\ngpgkey=file:${host.at(RPM_KEY)}`,
    );
  });

  test('is kept if the install fails for another reason', () => {
    const host = makeHost('renewed by hand');
    host.write('offline', '');
    expect([host.install('v1.27.16').exitCode, host.read('key')]).toEqual([1, 'renewed by hand']);
  });
});

test('from artifacts, an upgrade replaces containerd only with an archive that suits the new release', () => {
  const host = makeRpmHost('ID=rocky\nVERSION_ID=9.6');
  const UPLOADS = 'var/lib/kubeusher/uploads';
  for (const path of ['usr/bin/iptables', 'opt/cni/bin/loopback', `${UPLOADS}/runc`, `${UPLOADS}/kubeadm`])
    host.write(path, '');
  host.write('old/bin/containerd', buildVersionScript('v1.7.28'));
  host.write('old/bin/ctr', '#!/bin/sh\n');
  host.run(`tar -czf ${UPLOADS}/containerd.tar.gz -C old bin`);
  const install = (release: string, argument: string, version: string) =>
    host.install(release, [argument], { artifacts: 'downloads' }, [`amd64/containerd-${version}-linux-amd64.tar.gz`]);
  expect(install('v1.37.4', 'kubeadm', '1.7.28')).toMatchObject({ exitCode: 0 });
  expect(install('v1.38.0', 'check', '1.7.28').stderr).toContain('Put its archive into the artifacts.');
  expect(install('v1.38.0', 'kubeadm', '2.3.4').stderr).toContain('is of another release');
  expect(host.printContainerd()).toBe('v1.7.28');
  cpSync(host.publishContainerd(), host.at(`${UPLOADS}/containerd.tar.gz`));
  expect(install('v1.38.0', 'kubeadm', '2.3.4')).toMatchObject({ exitCode: 0 });
  expect(host.printContainerd()).toBe(ARCHIVED);
});

describe("the host's containerd", () => {
  const ID = 'containerd-version-unusable';
  const withContainerd = (containerd: string) => buildHostFacts('debian-12', { containerd });

  test.each([
    ['1.38', '1.7.24', 'error'],
    ['1.38', '2.0.0', undefined],
    ['1.38', 'none', undefined],
    ['1.37', '1.6.20', undefined],
    ['1.26', '1.4.13', 'error'],
    ['1.25', '1.4.13', undefined],
    ['1.22', '2.1.4', 'error'],
  ])('under Kubernetes %s, %s gives apply the finding %s', (kubernetes, version, severity) => {
    const finding = getPlanFinding(ID, { distro: 'kubeadm', kubernetes }, withContainerd(version), { applying: true });
    expect(finding?.severity).toBe(severity);
  });

  test('changes the default release, but only for kubeadm', () => {
    const getDefaultMinor = (distro: 'kubeadm' | 'k3s', version: string) =>
      buildValidPlan({ distro }, withContainerd(version)).cluster.release.minor;
    expect([getDefaultMinor('kubeadm', '1.6.20'), getDefaultMinor('k3s', '1.6.20')]).toEqual([
      37,
      getDefaultMinor('k3s', 'none'),
    ]);
  });

  test('is a fact that stored files may lack, and they are written back without it', () => {
    const stored = formatFactsFile(parseFacts('{"hostname": "a"}', 'a.json'));
    expect(stored).not.toContain('containerd');
    expect(parseFacts('{"containerd": "1.7.24"}', 'a.json').containerd).toBe('1.7.24');
  });

  test('stops an upgrade before the first drain, also on the last node', async () => {
    const lab = await startKubeadm({ kubernetes: 'v1.37.4' });
    const stderr = 'This host has containerd 1.7.24, and this Kubernetes needs containerd 2.0 or later.';
    lab.host('w1').when(/install-kubeadm\.sh v1\.38\.0 check$/, { exitCode: 1, stderr });
    expect((await lab.applyWith({ kubernetes: 'v1.38.0' })).errors).toContainEqual(expect.objectContaining({ id: ID }));
    expect(lab.listHistory(/drain \w+/)).toEqual([]);
  });
});

describe('a release that cannot be installed from packages', () => {
  const ID = 'kubeadm-packages-unavailable';

  test.each([
    ['1.31', 'debian-13', /Choose 1\.32 or later.* The closest alternative that works is kubernetes: 1\.32/],
    ['1.23', 'debian-13', /Choose 1\.32 or later/],
    ['1.23', 'rocky-9', /Choose 1\.24 or later/],
  ])('%s on %s is refused', (kubernetes, os, fix) => {
    const finding = getPlanFinding(ID, { distro: 'kubeadm', kubernetes }, buildHostFacts(os));
    expect(finding).toMatchObject({ severity: 'error', fix: expect.stringMatching(fix) });
  });

  test('a 32-bit Raspberry Pi is advised to use k3s from 1.27', () => {
    const find = (kubernetes: string) =>
      getPlanFinding(ID, { distro: 'kubeadm', kubernetes }, buildHostFacts('debian-12', { arch: 'arm' }));
    expect([find('1.26'), find('1.27')]).toMatchObject([
      undefined,
      { severity: 'error', fix: expect.stringContaining('distro: k3s') },
    ]);
  });

  test('is accepted with artifacts, with skip, and on a running cluster', () => {
    const find = (spec: object, input = {}) =>
      getPlanFinding(ID, { distro: 'kubeadm', kubernetes: '1.31', ...spec }, buildHostFacts('debian-13'), {
        applying: true,
        ...input,
      })?.severity;
    expect([find({ artifacts: 'downloads' }), find({ skip: [ID] }), find({}, { installed: true })]).toEqual([
      undefined,
      'warning',
      'warning',
    ]);
  });
});

test.each([
  ['start-kubeadm', ['init', 'config']],
  ['start-kubeadm', ['join', 'config']],
  ['upgrade-kubeadm', ['apply', 'mark']],
  ['upgrade-kubeadm', ['node', 'mark']],
])('%s %j gives kubeadm no proxy, which it would copy into pods', (name, args) => {
  const host = makePackageHost('ID=debian', 'dnf');
  host.fake('flock', '');
  host.fake('kubeadm', 'env >seen');
  const script = host.movePaths(buildValidPlan({ distro: 'kubeadm' }).text(`${FIRST_NODE_DIR}/${name}.sh`));
  const exported = 'export HTTPS_PROXY=kim:marked http_proxy=kim:marked NO_PROXY=marked OTHER=kept';
  expect(host.run(`${exported}\n${script}`, ...args)).toMatchObject({ exitCode: 0 });
  expect(host.read('seen')).toContain('OTHER=kept');
  expect(host.read('seen')).not.toContain('marked');
});
