import { describe, expect, test } from 'vitest';
import { createLabUser, nodes, parseNodeRows, useHosts } from '../lab/hosts-user.ts';
import { readCallHistory, watchProcesses } from '../lab/hosts-watch.ts';
import { startLoneNode } from '../lab/lone-node.ts';
import { generateForExport, listNodes, TOKEN } from '../support/exports.ts';

const DONE = '/var/lib/kubeusher/setup/done';

describe('k3s from exported scripts that all start at once', () => {
  // The spec assumes Debian, which has no firewall by default.
  const packages = ['ufw'];
  const lab = useHosts({
    hosts: [{ name: 'cp1', packages }, 'cp2', 'cp3', { name: 'pool', hostname: 'Pool-7', packages }],
  });

  test("forms one cluster, with a pool's machine, and a second run restarts nothing", async () => {
    const cluster = await generateForExport({
      distro: 'k3s',
      kubernetes: 'v1.34.9+k3s1',
      network: { nodeCidr: '192.0.2.0/24' },
      nodes: listNodes('debian-12', 3, 0),
    });
    const { tokenFile } = cluster;
    const exports = {
      cp1: ['cp1', { tokenFile }],
      cp2: ['cp2', { tokenCommand: 'cat /srv/token' }],
      cp3: ['cp3', { tokenFile }],
      pool: [undefined, { role: 'worker', tokenFile }],
    } as const;
    await lab().host('cp2').write('/srv/token', `${TOKEN}\n`);
    for (const [host, [node, options]] of Object.entries(exports))
      await lab()
        .host(host)
        .write('/root/node.sh', (await cluster.export(node, { ...options, format: 'script' })).text);
    const runAll = () =>
      Promise.all(
        lab().hosts.map((host) => host.run('sh /root/node.sh 2>&1 || { tail -n 20 /lab/log/journal/k3s* ; exit 0; }')),
      );

    let outputs: string[] = [];
    const { processes } = await watchProcesses(lab(), async () => {
      outputs = await runAll();
    });
    for (const output of outputs) expect(output).toMatch(/This node is set up\.\n$/);
    expect(processes + outputs.join()).not.toContain(TOKEN);
    expect(
      parseNodeRows(await lab().host('cp1').run('k3s kubectl get nodes')).map((row) => row.split(' ', 2).join(' ')),
    ).toEqual(['cp1', 'cp2', 'cp3', 'pool-7'].map((name) => `${name} Ready`));
    expect(await lab().host('pool').run('cat /etc/rancher/k3s/config.yaml')).toMatch(
      /node-ip: 192\.0\.2\.14\n[\s\S]*flannel-iface: "?eth0/,
    );
    expect((await lab().host('pool').attempt(`grep -rlF -f - /etc /root /var/lib/kubeusher`, TOKEN)).stdout).toBe('');

    const listRestarts = () => readCallHistory(lab(), /^(systemctl restart|install-k3s)/);
    const before = await listRestarts();
    for (const output of await runAll()) expect(output).toMatch(/This node is set up\.\n$/);
    expect(await listRestarts()).toEqual(before);

    const wrong = await lab()
      .host('pool')
      .attempt('sh', (await cluster.export('cp1', { tokenFile, format: 'script' })).text);
    expect(wrong).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('is already a node') });
  });

  test('is left alone by apply and by destroy', async () => {
    const user = createLabUser(lab(), { distro: 'k3s', nodes: nodes('control-plane', 'cp1', 'cp2', 'cp3') });
    expect(await user.fails('apply', '--yes')).toContain('cluster-already-present');
    await user.start('destroy', '--yes');
    expect(await lab().host('cp1').run('k3s kubectl get nodes')).toMatch(/cp1 +Ready/);
  });

  test('stops at a firewall that the export has no rules for', async () => {
    await lab().replace('cp3', { packages: ['firewalld'] });
    const cluster = await generateForExport({ distro: 'k3s', nodes: listNodes('debian-12', 1, 0) });
    const run = await lab()
      .host('cp3')
      .attempt('sh', (await cluster.export('cp1', { format: 'script' })).text);
    expect(run).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('firewalld is on, and this export has no rules'),
    });
    expect(run.stdout).not.toContain('Install k3s');
  });
});

test("RKE2 starts on a cloud image of Rocky, which lacks the installer's firewalld", async (context) => {
  const node = await startLoneNode(context, { os: 'rocky-9' });
  const cluster = await generateForExport({
    distro: 'rke2',
    timeouts: { step: '1m' },
    nodes: listNodes('rocky-9', 1, 0),
  });
  // This node has no API server, so the set-up ends at the wait for one.
  const { stderr } = await node.attempt('sh', (await cluster.export('cp1', { format: 'script' })).text);
  expect(stderr).toContain('The set-up failed at this step: Wait until the API server answers');
  expect(await node.readDerived()).toMatchObject({ flags: { selinux: true } });
  expect([
    await node.findExisting('/etc/NetworkManager/conf.d/zz-kubeusher.conf'),
    await node.readUnknownCalls(),
  ]).toEqual([[], []]);
});

test('a hardened RKE2 on CoreOS reboots for its SELinux policy, and then starts by itself', async (context) => {
  const node = await startLoneNode(context, { os: 'fedora-coreos' });
  const cluster = await generateForExport({
    distro: 'rke2',
    podSecurity: 'restricted',
    config: { profile: 'cis' },
    nodes: listNodes('fedora-coreos', 1, 0),
  });
  const { stdout, stderr } = await node.attempt('sh', (await cluster.export('cp1', { format: 'script' })).text);
  expect(stdout + stderr).toContain('Rebooting. The set-up then continues by itself.');
  // This node has no API server, so the set-up stays at the wait for one.
  await expect.poll(() => node.readJournal().catch(String)).toContain('kubeusher: Wait until the API server answers');
  expect(await node.readDerived()).toMatchObject({ flags: { selinux: true, profile: 'cis' } });
  expect([await node.findExisting(DONE), await node.readUnknownCalls()]).toEqual([[], []]);
});
