import { describe, expect, it } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { createLabUser, nodes, parseNodeRows, useHosts, waitDuringRun } from '../lab/hosts-user.ts';
import { readCallHistory, readChangedFiles } from '../lab/hosts-watch.ts';

const SPEC = { distro: 'k3s', nodes: [...nodes('control-plane', 'cp'), ...nodes('worker', 'w1', 'w2')] };

// These tests build a single cluster, so each one depends on the one before it.
describe('failures and recovery on real hosts', () => {
  const lab = useHosts({ hosts: ['cp', { name: 'w1', packages: ['nm-cloud-setup', 'firewalld'] }, 'w2'] });
  const user = useComponent('the folder', () => createLabUser(lab(), SPEC));
  const apply = () => user().start('apply', '--yes', '--no-wait');
  const listReadyNodes = async () =>
    parseNodeRows(await user().kubectl('get', 'nodes')).flatMap((row) => /^\w+(?= Ready )/.exec(row) ?? []);

  it('waits for a reboot, locks out a second run, and can be killed in the middle of a step', async () => {
    const hold = await lab().host('w2').hold('install');
    const run = apply();
    await waitDuringRun(run, hold.reached());
    expect(lab().hosts.map((host) => host.boots())).toEqual([1, 2, 1]);
    expect((await lab().host('w1').attempt('test -e /run/nm-cloud-setup-rules')).exitCode).toBe(1);

    const colleague = user().colleague();
    for (const command of ['apply', 'destroy']) expect(await colleague.fails(command, '--yes')).toContain('[locked]');

    lab().workstation.signal(run, 'SIGKILL');
    await run;
    const processes = () => lab().host('w2').run("cat /proc/[0-9]*/cmdline | tr '\\0' ' '; :");
    await expect.poll(processes).not.toContain('install-k3s');
    await hold.release();
  });

  it('resumes, and names the host whose connection drops in the middle of a step', async () => {
    const hold = await lab().host('w1').hold('agent');
    const run = apply();
    await waitDuringRun(run, hold.reached());
    await lab().host('w1').cut();
    const { exitCode, all } = await run;
    await hold.release();
    expect(all).toMatch(/connection to w1 was lost/);
    expect(exitCode).toBe(1);
  });

  it('names an unreachable host, and finishes once it is back', async () => {
    await lab().host('w1').unplug();
    const { exitCode, all } = await apply();
    await lab().host('w1').plugIn();
    expect(all).toContain('Cannot reach w1');
    expect(exitCode).not.toBe(0);

    await user().succeeds('apply', '--yes');
    expect(await listReadyNodes()).toEqual(['cp', 'w1', 'w2']);
    expect(lab().host('w1').boots()).toBe(2);
    expect(await readCallHistory(lab(), /^server: starting/)).toHaveLength(1);
  });

  it('restarts the one node whose config has changed, which k3s would not do by itself', async () => {
    const since = Date.now();
    user().changeSpec({ nodes: SPEC.nodes.with(2, { ...SPEC.nodes[2], config: { 'node-label': ['disk=fast'] } }) });
    await user().succeeds('apply', '--yes', '--no-wait');
    expect(await readCallHistory(lab(), /^(server|agent): starting/, since)).toEqual(['w2: agent: starting']);
  });

  it('drains a node of the running cluster for its reboot, and uncordons it once it is ready', async () => {
    const since = Date.now();
    await lab().host('w1').run('systemctl enable nm-cloud-setup.timer');
    await user().succeeds('apply', '--yes', '--no-wait');
    expect(lab().host('w1').boots()).toBe(3);
    await expect
      .poll(() => readCallHistory(lab(), /^reboot|(?<=kubelet: )(ready|uncordoned)/, since))
      .toEqual(['w1: reboot', 'w1: ready', 'w1: uncordoned']);
  });

  it('refuses nodes whose hosts were swapped', async () => {
    const other = user().colleague();
    const swapped = [SPEC.nodes[0], { ...SPEC.nodes[1], host: 'w2' }, { ...SPEC.nodes[2], host: 'w1' }];
    other.changeSpec({ nodes: swapped });
    const before = await readChangedFiles(lab().host('w1'));
    for (const command of ['apply', 'destroy'])
      expect(await other.fails(command, '--yes')).toContain('[other-machine]');
    expect(await readChangedFiles(lab().host('w1'))).toEqual(before);
  });

  it("refuses another folder's cluster", async () => {
    const before = await readChangedFiles(lab().host('w1'));
    const otherUser = createLabUser(lab(), { ...SPEC, name: 'other' });
    for (const command of ['apply', 'destroy'])
      expect(await otherUser.fails(command, '--yes')).toContain('[other-cluster]');
    expect(await readChangedFiles(lab().host('w1'))).toEqual(before);
  });

  it('refuses a machine that was replaced, and does not start a second cluster on it', async () => {
    const replacement = await lab().replace('cp');
    const before = await readChangedFiles(replacement);
    expect(await user().colleague().fails('apply', '--yes')).toContain('[other-machine]');
    expect(await readChangedFiles(replacement)).toEqual(before);
  });
});
