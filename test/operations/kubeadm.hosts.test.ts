import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { useComponent } from '../lab/component.ts';
import { API_NAME } from '../lab/hosts.ts';
import { createLabUser, nodes, parseNodeRows, useHosts, waitDuringRun } from '../lab/hosts-user.ts';
import { readCallHistory, readChangedFiles, runRestartGuards, watchProcesses } from '../lab/hosts-watch.ts';
import { read, readAllFiles } from '../support/folders.ts';

const [OLD, NEW] = ['v1.33.13', 'v1.34.3'];
const CONTROL_PLANES = ['cp1', 'cp2', 'cp3'];

// These tests share one cluster, so each one depends on the one before it.
describe('kubeadm on real hosts', () => {
  const lab = useHosts({ hosts: [{ name: 'cp1', packages: ['ufw'] }, 'cp2', 'cp3', { name: 'w', swap: true }] });
  const user = useComponent('the folder', () =>
    createLabUser(lab(), {
      distro: 'kubeadm',
      kubernetes: OLD,
      api: { endpoint: API_NAME },
      nodes: [...nodes('control-plane', ...CONTROL_PLANES), ...nodes('worker', 'w')],
    }),
  );
  const readAllHostFiles = () => Promise.all(lab().hosts.map((host) => readChangedFiles(host)));
  const listNodeRows = async () => parseNodeRows(await user().kubectl('get', 'nodes'));
  const buildExpectedRows = (version: string) => [
    ...CONTROL_PLANES.map((name) => `${name} Ready control-plane ${version}`),
    `w Ready <none> ${version}`,
  ];
  let fresh: object[];

  it('joins the control planes one at a time, and leaks no token', async () => {
    await lab().host('cp1').write('/root/.kube/config', '# of another cluster\n');
    fresh = await readAllHostFiles();
    const { result, processes } = await watchProcesses(lab(), () => user().succeeds('apply', '--yes'));
    expect(await listNodeRows()).toEqual(buildExpectedRows(OLD));
    expect(await readCallHistory(lab(), /^join: \w+/)).toEqual(
      ['cp2', 'cp3', 'w'].flatMap((name) => [`${name}: join: starting`, `${name}: join: done`]),
    );

    const encoded = await user().kubectl('get', 'secrets', '-A', '--output', 'jsonpath={.items[*].data.token-secret}');
    const secrets = encoded.split(' ').map(atob);
    expect(secrets[0]).toHaveLength(16);
    const texts = [result, processes, ...Object.values(readAllFiles(user().home))];
    for (const host of lab().hosts)
      texts.push(await host.run('find /lab/log/sudo /etc/kube* /var/lib/kubeusher -type f -exec cat {} +'));
    expect(secrets.filter((secret) => texts.some((text) => text.includes(secret)))).toEqual([]);
  });

  it('can detect on a control plane whether it may restart, and whether it is back', async () => {
    const spec = parse(read(user().folder, 'kubeusher.yaml'));
    expect(await runRestartGuards(lab(), spec, 'cp1')).toEqual([expect.stringContaining('"name": "cp3"'), 'ok']);
  });

  it('keeps the sysctls, and swap off, across a reboot', async () => {
    await lab().host('w').reboot();
    const kernel = 'sysctl -n net.ipv4.ip_forward net.bridge.bridge-nf-call-iptables; swapon --show --noheadings';
    expect(await lab().host('w').run(kernel)).toBe('1\n1\n');
  });

  it('upgrades behind a proxy, after a snapshot, with no warning afterwards', async () => {
    const since = Date.now();
    Object.assign(user().env, { PROXY_LOGIN: 'kim:marked-password' });
    const proxy = { url: 'http://proxy.lab.test:3128', credentials: { variable: 'PROXY_LOGIN' } };
    user().changeSpec({ kubernetes: NEW, proxy });
    await user().succeeds('apply', '--yes', '--no-wait');
    expect(await listNodeRows()).toEqual(buildExpectedRows(NEW));
    expect(await readCallHistory(lab(), /snapshot save|^kubeadm upgrade \w+|restart kubelet/, since)).toEqual([
      'cp1: snapshot save',
      ...[...CONTROL_PLANES, 'w'].flatMap((name) => [
        `${name}: kubeadm upgrade ${name === 'cp1' ? 'apply' : 'node'}`,
        `${name}: restart kubelet`,
      ]),
    ]);
    expect(await user().succeeds('apply', '--yes', '--no-wait')).not.toContain('kubeadm reads this file only');
    expect(await readCallHistory(lab(), /^kubeadm upgrade/, since)).toHaveLength(4);
  });

  it("keeps the proxy's password out of the pods, and off the nodes once the proxy is removed", async () => {
    const findProxyFiles = () =>
      lab()
        .host('cp1')
        .run('grep -rl -e marked-password -e kubeusher/proxy.env /etc/kube* /etc/systemd /var/lib/kubeusher | sort');
    expect((await findProxyFiles()).trim().split('\n')).toEqual([
      '/etc/kubeusher/proxy.env',
      ...['containerd', 'kubelet'].map((unit) => `/etc/systemd/system/${unit}.service.d/kubeusher-proxy.conf`),
      ...['record.json', 'written.sha256'].map((name) => `/var/lib/kubeusher/${name}`),
    ]);
    user().changeSpec({ proxy: undefined });
    await user().succeeds('apply', '--yes', '--no-wait');
    expect(await findProxyFiles()).toBe('');
  });

  it('is destroyed with its packages, and swap is back', async () => {
    await user().colleague().succeeds('destroy', '--yes');
    expect(await readAllHostFiles()).toEqual(fresh);
    expect(await lab().host('w').run('swapon --show --noheadings; dpkg --get-selections')).toMatch(/^\/swapfile .*\n$/);
  });

  it('is destroyed after two unfinished runs with different versions', async () => {
    const host = lab().host('cp2');
    const before = await readChangedFiles(host);
    const retryingUser = createLabUser(lab(), { distro: 'kubeadm', nodes: nodes('control-plane', 'cp2') });
    for (const kubernetes of [OLD, NEW]) {
      retryingUser.changeSpec({ kubernetes });
      const hold = await host.hold('init');
      const run = retryingUser.start('apply', '--yes');
      await waitDuringRun(run, hold.reached());
      lab().workstation.signal(run, 'SIGINT');
      expect((await run).exitCode).toBe(130);
    }
    await retryingUser.succeeds('destroy', '--yes');
    expect(await readChangedFiles(host)).toEqual(before);
  });

  it("leaves containerd running if it has run someone else's container", async () => {
    const host = lab().host('cp3');
    const owner = createLabUser(lab(), { distro: 'kubeadm', kubernetes: NEW, nodes: nodes('control-plane', 'cp3') });
    await owner.succeeds('apply', '--yes', '--no-wait');
    await host.run('mkdir -p /var/lib/containerd/io.containerd.runtime.v2.task/default');
    expect(await owner.succeeds('destroy', '--yes')).toContain('containerd stays');
    const left = await host.run('systemctl is-active containerd; dpkg --get-selections; ls /var/lib/containerd/*.task');
    expect(left).toMatch(/^active\ncontainerd\s+install\n(runc\s+install\n)?default\n$/);
  });
});
