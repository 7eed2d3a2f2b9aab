// Tests that the stand-ins of the installers and uninstallers behave as upstream's scripts do.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type LoneNode, startLoneNode, writeRelease } from './lone-node.ts';

const K3S = 'v1.34.9+k3s1';
const RKE2 = 'v1.34.10+rke2r1';
const OLD_RKE2 = 'v1.23.17+rke2r1';

const installK3s = (node: LoneNode, variables = '', tag = K3S) =>
  node.attempt(`curl -sfL https://get.k3s.io | INSTALL_K3S_VERSION=${tag} ${variables} sh -`);
const installRke2 = (node: LoneNode, variables = '', tag = RKE2) =>
  node.attempt(`curl -sfL https://get.rke2.io | INSTALL_RKE2_VERSION=${tag} ${variables} sh -`);
const findRke2 = (node: LoneNode) => node.findExisting('/usr/bin/rke2', '/usr/local/bin/rke2', '/opt/rke2/bin/rke2');

const SUCCESS = { exitCode: 0 };
const failure = (text: string) => ({ failed: true, stderr: expect.stringContaining(text) });

/** Runs the server until it ends or is up. */
const startServer = (node: LoneNode, program = 'rke2') =>
  node.attempt(`rm -f /tmp/up; NOTIFY_FILE=/tmp/up ${program} server & pid=$!
    while [ ! -e /tmp/up ] && kill -0 $pid 2>/dev/null; do sleep 0.1; done
    if [ -e /tmp/up ]; then kill $pid; wait $pid || true; else wait $pid; fi`);

describe('get.rke2.io', () => {
  test.for([
    ['debian-12', '/usr/local/bin/rke2'],
    ['rocky-9', '/usr/bin/rke2'],
    ['sles-15', '/usr/local/bin/rke2'],
    ['sles-16', '/usr/bin/rke2'],
    ['sle-micro', '/opt/rke2/bin/rke2'],
    ['flatcar', '/opt/rke2/bin/rke2'],
  ] as const)('on %s installs %s, starts nothing, and its uninstaller removes it', async ([os, path], context) => {
    const node = await startLoneNode(context, { os });
    expect(await installRke2(node)).toMatchObject(SUCCESS);
    expect(await findRke2(node)).toEqual([path]);
    expect(await node.run(`${path} --version`)).toContain(RKE2);
    expect((await node.attempt('systemctl is-enabled rke2-server')).stdout).toBe('disabled');
    expect(await node.attempt(`${path}-uninstall.sh`)).toMatchObject(SUCCESS);
    expect(await findRke2(node)).toEqual([]);
    expect(await node.readUnknownCalls()).toEqual([]);
  });

  test.for([
    ['debian-12', 'v1.32.13+rke2r2', '404'],
    ['rocky-9', 'v1.30.14+rke2r4', 'Unable to find a match'],
    ['rocky-9', OLD_RKE2, '404'],
    ['rocky-10', 'v1.31.14+rke2r1', '404'],
    ['centos-7', RKE2, '404'],
    ['fedora-coreos', RKE2, 'read-only'],
  ] as const)('on %s cannot install %s', async ([os, tag, cause], context) => {
    const node = await startLoneNode(context, { os });
    expect(await installRke2(node, '', tag)).toMatchObject(failure(cause));
    expect(await findRke2(node)).toEqual([]);
  });

  test('refuses a tarball over the RPMs, a misspelt variable and an argument', async (context) => {
    const node = await startLoneNode(context, { os: 'rocky-9' });
    await installRke2(node);
    expect(await installRke2(node, 'INSTALL_RKE2_METHOD=tar')).toMatchObject(failure('existing RKE2 RPMs'));
    await installRke2(node, 'INSTALL_RKE2_ROLE=agent');
    await node.attempt('curl -sfL https://get.rke2.io | sh -s agent');
    expect(await node.readUnknownCalls()).toEqual([expect.stringContaining('INSTALL_RKE2_ROLE'), 'sh agent']);
  });

  test('takes artifacts as a tarball even on a host with yum, and requires their checksums', async (context) => {
    const node = await startLoneNode(context, { os: 'rocky-9' });
    const names = [
      'rke2.linux-amd64.tar.gz',
      'rke2-images.linux-amd64.tar.gz',
      'rke2-images-cilium.linux-amd64.tar.zst',
    ];
    const download = (name: string) =>
      node.run(
        `mkdir -p /srv/a; curl -fL -o /srv/a/${name} https://github.com/rancher/rke2/releases/download/${RKE2}/${name}`,
      );
    const install = () => installRke2(node, 'INSTALL_RKE2_ARTIFACT_PATH=/srv/a');
    for (const name of names) await download(name);
    expect(await install()).toMatchObject(failure('sha256sum-amd64.txt'));
    await download('sha256sum-amd64.txt');
    expect(await install()).toMatchObject(SUCCESS);
    expect(await findRke2(node)).toEqual(['/usr/local/bin/rke2']);
    expect((await node.run('ls /var/lib/rancher/rke2/agent/images')).split('\n').sort()).toEqual([
      names[2],
      'rke2-images.linux-amd64.tar',
    ]);
    await node.run(`echo >>/srv/a/${names[0]}`);
    expect(await install()).toMatchObject(failure('sha256 does not match'));
  });
});

describe('rke2-uninstall.sh', () => {
  test('on an ostree host fails at yum, having removed only itself', async (context) => {
    const node = await startLoneNode(context, { os: 'fedora-coreos' });
    expect(await installRke2(node, 'INSTALL_RKE2_METHOD=tar')).toMatchObject(SUCCESS);
    expect(await node.attempt('rke2-uninstall.sh')).toMatchObject(failure('read-only'));
    expect(await node.run('ls /usr/local/bin')).toBe('rke2\nrke2-killall.sh');
  });

  test('before 1.24 looks for a Red Hat host’s files in /usr, unless it is told where they are', async (context) => {
    const node = await startLoneNode(context, { os: 'rocky-9' });
    await installRke2(node, 'INSTALL_RKE2_METHOD=tar', OLD_RKE2);
    await node.run('rke2-uninstall.sh');
    expect(await findRke2(node)).toEqual(['/usr/local/bin/rke2']);
    await node.run('INSTALL_RKE2_ROOT=/usr/local rke2-uninstall.sh');
    expect(await findRke2(node)).toEqual([]);
  });
});

describe('get.k3s.io', () => {
  test('starts the service, restarts it only after a change, and its uninstaller removes it', async (context) => {
    const node = await startLoneNode(context);
    const countStarts = async () => (await node.readCalls()).filter((call) => call === 'server: up').length;
    expect(await installK3s(node)).toMatchObject(SUCCESS);
    await node.write('/etc/rancher/k3s/config.yaml', 'debug: true\n');
    expect((await installK3s(node)).stdout).toContain('No change detected');
    expect(await countStarts()).toBe(1);
    await installK3s(node, 'K3S_NODE_NAME=other');
    expect(await node.readDerived()).toMatchObject({ name: 'other', flags: { debug: true } });
    await node.run('k3s-uninstall.sh');
    expect(await node.run('ls /usr/local/bin /var/lib/rancher | grep -c k3s || true')).toBe('0');
    expect(await node.readUnknownCalls()).toEqual([]);
  });

  test('fails for a release that does not exist, and for a binary that is not there', async (context) => {
    const node = await startLoneNode(context);
    expect(await installK3s(node, '', 'v1.34.99+k3s1')).toMatchObject(failure('Download failed'));
    expect(await installK3s(node, 'INSTALL_K3S_SKIP_DOWNLOAD=true')).toMatchObject(failure('binary not found'));
  });

  test('follows a channel', async (context) => {
    const node = await startLoneNode(context);
    await installK3s(node, 'INSTALL_K3S_CHANNEL=v1.34 INSTALL_K3S_SKIP_START=true', '');
    expect(await node.run('k3s --version')).toContain(K3S);
  });

  test('on a read-only /usr needs /opt/bin to be there', async (context) => {
    const node = await startLoneNode(context, { os: 'flatcar' });
    expect(await installK3s(node)).toMatchObject(failure('Read-only'));
    await node.run('mkdir -p /opt/bin');
    expect(await installK3s(node, 'INSTALL_K3S_SKIP_START=true')).toMatchObject(SUCCESS);
    expect(await node.run('/opt/bin/k3s --version')).toContain(K3S);
  });

  test('fails where SELinux is on and it has no policy to install', async (context) => {
    const node = await startLoneNode(context, { selinux: 'enforcing' });
    expect(await installK3s(node)).toMatchObject(failure('Failed to find the k3s-selinux policy'));
  });

  test.for(['fedora-coreos', 'sle-micro'] as const)(
    'on %s needs a reboot to load the policy and start',
    async (os, context) => {
      const node = await startLoneNode(context, { os });
      expect(await installK3s(node)).toMatchObject({ ...SUCCESS, stderr: expect.stringContaining('reboot') });
      expect(await node.run('systemctl is-active k3s; semodule -l')).toBe('inactive\ncontainer');
      await node.reboot();
      expect(await node.run('systemctl start k3s; semodule -l')).toBe('container\nk3s');
    },
  );
});

test('rpm-ostree takes a proxy only from its own unit', async (context) => {
  const node = await startLoneNode(context, { os: 'fedora-coreos', internet: 'proxy' });
  const install = () => node.attempt('HTTPS_PROXY=http://proxy.example rpm-ostree install socat');
  expect(await install()).toMatchObject(failure('Could not resolve host'));
  await node.write('/etc/proxy.env', 'HTTPS_PROXY=http://proxy.example\n');
  await node.write('/etc/systemd/system/rpm-ostreed.service.d/a.conf', '[Service]\nEnvironmentFile=/etc/proxy.env\n');
  expect(await install()).toMatchObject(SUCCESS);
});

describe('a server', () => {
  const configure = (node: LoneNode, text: string, product = 'rke2') =>
    node.write(`/etc/rancher/${product}/config.yaml`, text);

  test('of RKE2 with `selinux` needs the module even when permissive', async (context) => {
    const node = await startLoneNode(context, { os: 'flatcar' });
    await installRke2(node);
    expect(await startServer(node, '/opt/rke2/bin/rke2')).toMatchObject(SUCCESS);
    await configure(node, 'selinux: true\n');
    expect(await startServer(node, '/opt/rke2/bin/rke2')).toMatchObject(failure('keycreate: invalid argument'));
  });

  test('of RKE2 under SELinux needs another data-dir to be labelled', async (context) => {
    const node = await startLoneNode(context, { os: 'rocky-9' });
    await installRke2(node);
    await configure(node, 'selinux: true\ndata-dir: /srv/rke2\n');
    expect(await startServer(node)).toMatchObject(failure('permission denied'));
    await node.run('mkdir /srv/rke2; semanage fcontext -a -e /var/lib/rancher/rke2 /srv/rke2; restorecon -R /srv/rke2');
    expect(await startServer(node)).toMatchObject(SUCCESS);
  });

  test('with the CIS profile needs its kernel settings and the user etcd', async (context) => {
    const node = await startLoneNode(context);
    await installRke2(node);
    await configure(node, 'profile: cis\n');
    expect(await startServer(node)).toMatchObject(failure('invalid kernel parameter value'));
    await node.run('sysctl -p /usr/local/share/rke2/rke2-cis-sysctl.conf');
    expect(await startServer(node)).toMatchObject(failure('unknown user etcd'));
  });

  test('of RKE2 1.19 without the internet reads only a plain archive', async (context) => {
    const tag = 'v1.19.16+rke2r1';
    const node = await startLoneNode(context);
    await installRke2(node, '', tag);
    const images = '/var/lib/rancher/rke2/agent/images';
    await node.run(`mkdir -p ${images}; cd ${images}
      curl -fLO https://github.com/rancher/rke2/releases/download/${tag}/rke2-images.linux-amd64.tar.gz
      echo none >/lab/internet`);
    expect(await startServer(node)).toMatchObject(failure('failed to pull the core images'));
    await node.run(`gunzip ${images}/*`);
    expect(await startServer(node)).toMatchObject(SUCCESS);
  });

  test('fails the test for a key that the real program would ignore', async (context) => {
    const node = await startLoneNode(context);
    await installRke2(node);
    await configure(node, 'flannel-iface: eth0\n');
    expect(await startServer(node)).toMatchObject({ exitCode: 99 });
    expect(await node.readUnknownCalls()).toEqual([expect.stringContaining('--flannel-iface')]);
  });

  test('keeps its first token, and gives agents one of their own', async (context) => {
    const node = await startLoneNode(context);
    await installK3s(node, 'INSTALL_K3S_SKIP_ENABLE=true');
    await configure(node, 'token: one\nagent-token: two\n', 'k3s');
    await startServer(node, 'k3s');
    const tokens = await node.run('cd /var/lib/rancher/k3s/server; cat node-token agent-token');
    expect(tokens).toMatch(/^K10(\w{64})::server:one\nK10\1::node:two$/);
    await configure(node, 'token: three\n', 'k3s');
    expect(await startServer(node, 'k3s')).toMatchObject(failure('encrypted with different token'));
  });

  test('on another port takes a snapshot only when the command is given that port', async (context) => {
    const node = await startLoneNode(context);
    await configure(node, 'cluster-init: true\nhttps-listen-port: 7443\n', 'k3s');
    await installK3s(node);
    expect(await node.attempt('k3s etcd-snapshot save')).toMatchObject(failure('127.0.0.1:6443'));
    await node.run('k3s etcd-snapshot save --name mine --etcd-server https://127.0.0.1:7443');
    expect(await node.run('ls /var/lib/rancher/k3s/server/db/snapshots')).toMatch(/^mine-node1-\d+$/);
  });
});

test('a release has only the files that upstream published', async ({ onTestFinished }) => {
  const dir = mkdtempSync(join(tmpdir(), 'kubeusher-release-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  await writeRelease(dir, 'rke2', 'v1.18.20+rke2r1');
  expect(readdirSync(dir)).toEqual([
    'rke2-images.linux-amd64.tar.gz',
    'rke2.linux-amd64.tar.gz',
    'sha256sum-amd64.txt',
  ]);
  await expect(writeRelease(dir, 'rke2', 'v1.31.14+rke2r2')).rejects.toThrow();
});
