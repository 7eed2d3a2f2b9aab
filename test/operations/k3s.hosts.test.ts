import { describe, expect, it } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { API_NAME } from '../lab/hosts.ts';
import { createLabUser, nodes, parseNodeRows, type User, useHosts } from '../lab/hosts-user.ts';
import { readCallHistory, readChangedFiles, watchProcesses } from '../lab/hosts-watch.ts';
import { readAllFiles } from '../support/folders.ts';
import { requireTmux } from '../support/terminal.ts';

const [OLD, NEW] = ['v1.33.13+k3s2', 'v1.34.9+k3s1'];
const SPEC = {
  name: 'edge',
  distro: 'k3s',
  kubernetes: OLD,
  api: { endpoint: API_NAME },
  nodes: [...nodes('control-plane', 'cp1', 'cp2', 'cp3'), ...nodes('worker', 'w1')],
};
const CHANGES =
  /^(systemctl (re)?start|systemctl (enable|stop)|install-k3s|reboot|modprobe|ufw (route )?allow|.*--add-).*/;
/** The empty folders that k3s's own uninstaller leaves. */
const LEFT_BY_K3S = /^\/(etc|var\/lib)\/rancher$/;

// These tests share one cluster, so each one depends on the one before it.
describe('k3s on three control planes and workers behind a jump host', () => {
  const lab = useHosts({
    jump: true,
    hosts: [
      { name: 'cp1', packages: ['firewalld'] },
      { name: 'cp2', packages: ['ufw'], user: 'lab-odd' },
      { name: 'cp3', user: 'root' },
      { name: 'w1', packages: ['firewalld'] },
      'w2',
    ],
  });
  const owner = useComponent('the folder', () => createLabUser(lab(), SPEC));
  const readAllHostFiles = (without?: RegExp) =>
    Promise.all(lab().hosts.map((host) => readChangedFiles(host, without)));
  const rules = () => Promise.all(lab().hosts.map((host) => host.run('ip rule')));
  const readToken = async () => (await lab().host('cp1').run('cat /var/lib/rancher/k3s/server/token')).trim();
  const readAgentToken = async () =>
    (await lab().host('cp1').run('cat /var/lib/rancher/k3s/server/agent-token')).trim();
  const listNodeRows = async () => parseNodeRows(await lab().host('cp1').run('k3s kubectl get nodes'));
  let fresh: { roots: object[]; rules: string[] };
  let first: { output: string; processes: string };
  let colleague: User;

  it('shows commands and diffs in a dry run, and changes nothing', async () => {
    await lab().host('w1').write('/etc/rancher/k3s/config.yaml', 'debug: true\n');
    fresh = { roots: await readAllHostFiles(), rules: await rules() };
    const folder = readAllFiles(owner().folder);
    const output = await owner().succeeds('apply', '--dry-run');
    expect(output).toContain('systemctl restart k3s-agent');
    expect(output).toMatch(/- ?debug: true/);
    expect(output).toMatch(/\+ ?node-name: w1/);
    expect({ roots: await readAllHostFiles(), rules: await rules() }).toEqual(fresh);
    expect(readAllFiles(owner().folder)).toEqual(folder);
  });

  it('builds the cluster with one login per host, and one control plane at a time', async () => {
    const logins = () => lab().hosts.map((host) => host.logins());
    const before = logins();
    const { result, processes } = await watchProcesses(lab(), () => owner().succeeds('apply', '--yes'));
    first = { output: result, processes };
    expect(logins().map((count, index) => count - before[index])).toEqual([1, 1, 1, 1, 0]);
    expect(await readCallHistory(lab(), /^(server|agent): \w+/)).toEqual([
      ...['cp1', 'cp2', 'cp3'].flatMap((name) => [`${name}: server: starting`, `${name}: server: up`]),
      'w1: agent: starting',
      'w1: agent: up',
    ]);
    expect(await listNodeRows()).toEqual([
      ...['cp1', 'cp2', 'cp3'].map((name) => `${name} Ready control-plane,etcd ${OLD}`),
      `w1 Ready <none> ${OLD}`,
    ]);
  });

  it('has run the connectivity test with pods on two nodes, and cleaned up', async () => {
    const started = await readCallHistory(lab(), /^kubelet: started (?=kubeusher)/);
    expect(new Set(started).size).toBeGreaterThan(1);
    // Pods without a controller would block the next drain.
    expect(await lab().host('cp1').run('k3s kubectl get pods --all-namespaces')).not.toContain('kubeusher');
    await expect
      .poll(() => lab().host('cp1').run('k3s kubectl get namespaces --output name'))
      .not.toContain('kubeusher');
  });

  it('keeps the token readable only by root, and out of every other file, log and process list', async () => {
    const [secret = '', agentSecret = ''] = [await readToken(), await readAgentToken()].map((long) =>
      long.split(':').at(-1),
    );
    expect(`${secret} ${agentSecret}`).toMatch(/^[0-9a-f]{32} [0-9a-f]{48}$/);
    expect(first.processes).toMatch(/sudo .*systemctl restart k3s/);
    const texts = [first.output, first.processes, JSON.stringify(readAllFiles(owner().home))];
    for (const host of lab().hosts) texts.push(host.sshdLog(), await host.run('cat /lab/log/calls /lab/log/sudo; :'));
    expect(texts.join('\n')).toContain('COMMAND=');
    expect(texts.filter((text) => text.includes(secret) || text.includes(agentSecret))).toEqual([]);
    const findFilesWithSecret = `grep -rlF -f - /etc/rancher /etc/systemd /var/lib/kubeusher /tmp /home /root | xargs -r stat -c '%a %U %n'`;
    expect(await lab().host('w1').run(findFilesWithSecret, secret)).toBe('');
    expect(await lab().host('w1').run(findFilesWithSecret, agentSecret)).toBe('600 root /etc/rancher/k3s/token\n');
    expect(await lab().host('cp2').run(findFilesWithSecret, agentSecret)).toBe(
      '600 root /etc/rancher/k3s/agent-token\n',
    );
  });

  it("prints a tunnel command that works as pasted, with the user's kubeconfig", async () => {
    const { workstation } = lab();
    const { env } = owner();
    expect((await workstation.run(['kubectl', 'get', 'nodes'], { env })).stderr).toContain('refused');
    const [pasted = 'no tunnel was printed'] = /\bssh .*-\w*L.*/.exec(first.output) ?? [];
    // The tunnel stays open during the next apply, as a user's would.
    await workstation.run(['sh', '-c', `${pasted} >/dev/null 2>&1`], { env });
    expect(parseNodeRows(await owner().kubectl('get', 'nodes'))).toHaveLength(4);
  });

  it('changes nothing the second time', async () => {
    const state = async () => ({ roots: await readAllHostFiles(/lab-store/), rules: await rules() });
    const readSharedFiles = () =>
      Object.entries(readAllFiles(owner().home)).filter(([path]) => !/\/local\/|\/cache\//.test(path));
    const [since, before, files] = [Date.now(), await state(), readSharedFiles()];
    await owner().succeeds('apply', '--yes');
    expect(await readCallHistory(lab(), CHANGES, since)).toEqual([]);
    expect(await state()).toEqual(before);
    expect(readSharedFiles()).toEqual(files);
  });

  it('lets a fresh clone add a node, with the same token', async () => {
    const [since, before] = [Date.now(), await readAgentToken()];
    colleague = owner().colleague();
    colleague.changeSpec({ nodes: [...SPEC.nodes, ...nodes('worker', 'w2')] });
    await colleague.succeeds('apply', '--yes', '--no-wait');
    expect(await listNodeRows()).toContain(`w2 Ready <none> ${OLD}`);
    expect([await readAgentToken(), (await lab().host('w2').run('cat /etc/rancher/k3s/token')).trim()]).toEqual([
      before,
      before,
    ]);
    expect(await readCallHistory(lab(), /^(server|agent): starting/, since)).toEqual(['w2: agent: starting']);
  });

  it.each([
    ['a skipped minor', { kubernetes: '1.35' }, /skip a minor/],
    ['another pod range', { network: { podCidr: '10.50.0.0/16' } }, /podCidr/],
  ])('refuses %s', async (_, to, reason) => {
    const [since, other] = [Date.now(), colleague.colleague()];
    other.changeSpec(to);
    expect(await other.fails('apply', '--yes')).toMatch(reason);
    expect(await readCallHistory(lab(), CHANGES, since)).toEqual([]);
  });

  it('upgrades after a snapshot, one drained node at a time, and stops at an unhealthy one', async () => {
    const since = Date.now();
    colleague = colleague.colleague();
    colleague.changeSpec({ kubernetes: NEW, timeouts: { step: '3m' } });
    await lab().host('cp2').write('/lab/sick', NEW);
    expect(await colleague.fails('apply', '--yes')).toMatch(/cp2/);
    expect(await readCallHistory(lab(), /etcd-snapshot save|^install-k3s|(?<=kubelet: )\w*cordoned/, since)).toEqual([
      'cp1: etcd-snapshot save',
      ...['cp1: cordoned', 'cp1: install-k3s', 'cp1: uncordoned', 'cp2: cordoned', 'cp2: install-k3s'],
    ]);
    expect(await listNodeRows()).toEqual([
      `cp1 Ready control-plane,etcd ${NEW}`,
      `cp2 NotReady,SchedulingDisabled control-plane,etcd ${NEW}`,
      `cp3 Ready control-plane,etcd ${OLD}`,
      `w1 Ready <none> ${OLD}`,
      `w2 Ready <none> ${OLD}`,
    ]);
  });

  it("finishes the upgrade once that node is healthy, and keeps the user's cordon", async () => {
    const since = Date.now();
    await lab().host('cp2').run('rm /lab/sick');
    await lab().host('cp1').run('k3s kubectl cordon w2');
    colleague.changeSpec({ timeouts: { step: '10m' } });
    await colleague.succeeds('apply', '--yes', '--no-wait');
    expect(await readCallHistory(lab(), /^install-k3s/, since)).toEqual(
      ['cp3', 'w1', 'w2'].map((name) => `${name}: install-k3s`),
    );
    expect((await listNodeRows()).map((row) => row.replace(/^\w+ (\S+) \S+/, '$1'))).toEqual([
      ...Array(4).fill(`Ready ${NEW}`),
      `Ready,SchedulingDisabled ${NEW}`,
    ]);
  });

  it('lets a fresh clone destroy the cluster by name, and leaves the hosts as they were', async () => {
    requireTmux();
    const terminal = await colleague.colleague().inTerminal('destroy');
    await terminal.sees(/volumes[\s\S]*name/);
    await terminal.press('edge', 'Enter').sees('exit code');
    expect(await terminal.screen('-J')).toContain('exit code 0');
    const before = fresh.roots.map((root) => Object.entries(root).filter(([path]) => !LEFT_BY_K3S.test(path)));
    expect(await readAllHostFiles(LEFT_BY_K3S)).toEqual(before.map((entries) => Object.fromEntries(entries)));
    expect(await rules()).toEqual(fresh.rules);
  });
});
