import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readAllFiles } from '../support/folders.ts';
import { AUDIT_LOG } from './audit-log.ts';
import { buildTestPod, SPEC, startKubeadmFolder } from './cluster-spec.ts';
import { KERNEL_ARGS, POLL_OPTIONS, SWAP_ON, useGuest } from './guest.ts';
import { canReachPort, compareStates, readHostState } from './host-state.ts';
import { ARTIFACTS } from './image.ts';
import { listRanSteps, type User } from './user.ts';

// Debian's policy keeps its firewalld from starting, so that firewall goes with AppArmor.
const SERVERS = [
  {
    name: 'AppArmor, firewalld and dual-stack',
    kernel: KERNEL_ARGS.apparmor,
    // With these purged, `apply` has to install the parser from the repository, and containerd from the artifacts.
    prepare: `systemctl enable --now firewalld; dpkg --purge containerd runc apparmor
      rm -rf /etc/containerd /etc/cni /var/lib/containerd
      echo Address=fd00:1::15/64 >>/etc/systemd/network/10-lab.network; networkctl reload`,
    settings: { network: { podCidr: ['10.244.0.0/16', 'fd00:244::/56'] } },
    podAddresses: /^10\.244\.\S+ fd00:244:\S+$/,
    predicted: ['apparmor-parser-missing'],
    isProtected: 'aa-enabled && firewall-cmd --state',
    confined: /^cri-containerd\.apparmor\.d \(enforce\)/,
  },
  {
    name: 'SELinux enforcing and ufw',
    kernel: KERNEL_ARGS.enforcing,
    prepare: 'ufw allow 22/tcp; ufw --force enable',
    settings: {},
    podAddresses: /^10\.244\.\S+$/,
    predicted: ['kubeadm-selinux-denied'],
    isProtected: '[ "$(getenforce)" = Enforcing ] && ufw status | grep "Status: active"',
    confined: /^system_u:system_r:container_t:s0:c\d+,c\d+/,
  },
];

// The tests share one guest, and each continues from the one before it.
describe.each(SERVERS)('a kubeadm node with $name', (server) => {
  const { kernel, prepare, settings, podAddresses, predicted, isProtected, confined } = server;
  const guest = useGuest(kernel, ({ run }) => run(`${SWAP_ON}; ${prepare}`));
  const state = () => readHostState(guest());
  const testPorts = (...ports: number[]) => Promise.all(ports.map((port) => canReachPort(guest(), port)));
  const expectFixed = async () => {
    const read = 'sysctl -n net.ipv4.ip_forward net.bridge.bridge-nf-call-iptables; swapon --show';
    expect(await guest().run(read)).toBe('1\n1');
    await guest().run(isProtected);
    // The kubelet listens on 10250, which stays closed because there is no other node.
    expect(await testPorts(6443, 10250)).toEqual([true, false]);
  };
  let user: User;
  let isBuilt = false;
  const requireCluster = () => expect(isBuilt, 'apply has not built the node').toBe(true);
  let initialState: string[];
  beforeAll(async () => {
    user = await startKubeadmFolder(guest(), { ...SPEC, ...settings });
  });

  test("before any fix, kubeadm refuses the host, and the firewall drops the API's port", async () => {
    const kubeadm = readFileSync(join(ARTIFACTS, 'amd64/kubeadm'));
    await guest().run('cat >/tmp/kubeadm; chmod 755 /tmp/kubeadm', kubeadm);
    const { all } = await guest().attempt('trap "rm /tmp/kubeadm" EXIT; /tmp/kubeadm init phase preflight');
    expect(all).toMatch(/WARNING Swap.*ERROR FileContent--proc-sys-net-ipv4-ip_forward/s);
    expect((await user.kubeusher(1, ['doctor', '-'], all)).ids).toContain('ip-forward-off');
    expect((await guest().attempt('test -e /proc/sys/net/bridge')).exitCode).toBe(1);
    await guest().run(`socat tcp-listen:6443,fork,reuseaddr /dev/null >/dev/null 2>&1 & echo $! >/tmp/listener
      until ss -Hltn | grep -q :6443; do sleep 1; done`);
    expect(await testPorts(22, 6443)).toEqual([true, false]);
    await guest().run('kill $(cat /tmp/listener)');
  });

  test('check reports each problem, and changes nothing', async () => {
    initialState = await state();
    const { ids } = await user.kubeusher(0, ['check']);
    const problems = ['swap-on', 'br-netfilter-missing', 'ip-forward-off', 'firewall-blocks-api', ...predicted];
    expect(ids).toEqual(expect.arrayContaining(problems));
    // The port test's cleanup waits a few seconds before it kills the listeners.
    await expect.poll(state, { timeout: 60_000 }).toEqual(initialState);
  });

  test('apply builds the node from the artifacts, and the connectivity test passes', async () => {
    const { json } = await user.kubeusher(0, ['apply', '--yes']);
    isBuilt = true;
    expect(json.steps.at(-1)).toMatchObject({ id: 'proof', state: 'done' });
    expect(await user.kubectl(['get', 'nodes', '--no-headers'])).toMatch(/^node1 +Ready /);
  });

  test('apply has fixed each problem, with the security module and the firewall on', expectFixed);

  test('a restricted pod runs confined, and a privileged one is refused', async () => {
    const privileged = JSON.stringify(buildTestPod('privileged', { privileged: true }));
    const refusal = await guest().runOnWorkstation(['kubectl', 'create', '--filename', '-'], { input: privileged });
    expect(refusal.all).toContain('violates PodSecurity "restricted');
    await user.kubectl(['create', '--filename', '-'], JSON.stringify(buildTestPod('restricted')));
    await user.kubectl(['wait', '--for=condition=Ready', '--timeout=10m', 'pod/restricted']);
    await expect.poll(() => user.kubectl(['logs', 'restricted']), POLL_OPTIONS).toMatch(confined);
    expect(await user.kubectl(['get', 'pod/restricted', '--output=jsonpath={.status.podIPs[*].ip}'])).toMatch(
      podAddresses,
    );
  });

  test('doctor finds nothing wrong with it, live or in its logs', async () => {
    expect((await user.kubeusher(0, ['doctor'])).findings).toEqual([]);
    // Before the host was fixed, its firewall did block the API and logged that, so the earlier journal is left out.
    const journal = 'journalctl --since "@$(stat -c %Y /etc/containerd/config.toml)"';
    const logs = await guest().run(`${journal}; cat ${AUDIT_LOG} /var/log/pods/*/*/*.log`);
    const { findings } = await user.kubeusher(0, ['doctor', '-'], logs);
    // Debian's own services cause denials at every boot.
    expect(findings.filter(({ message }) => !message.includes('denied systemd-'))).toEqual([]);
  });

  test('a reboot keeps the fixes, and the pod comes back', async () => {
    requireCluster();
    await guest().reboot();
    const status = ['kubectl', 'get', 'pod', 'restricted', '--no-headers', '--request-timeout=1m'];
    await expect
      .poll(async () => (await guest().runOnWorkstation(status)).stdout, POLL_OPTIONS)
      .toMatch(/1\/1 +Running +[1-9]/);
    await expectFixed();
  });

  test('a second apply changes nothing', async () => {
    requireCluster();
    const readPersistentState = async () =>
      (await state()).filter((line) => !/^(process|mount|link|name: .var.lib.cni|rule: -A (KUBE|CNI))/.test(line));
    const readFiles = () => Object.entries(readAllFiles(user.folder)).filter(([path]) => !path.includes('/local/'));
    const before = [await readPersistentState(), readFiles()];
    const { json } = await user.kubeusher(0, ['apply', '--yes']);
    expect(listRanSteps(json)).toEqual(['nodes', 'workloads']);
    expect([await readPersistentState(), readFiles()]).toEqual(before);
  });

  test('destroy restores the host, and keeps what others have added since', async () => {
    const rule = 'POSTROUTING --source 10.88.0.2 --jump CNI-111111111111111111111111';
    await guest().run(`iptables --table nat --new-chain ${rule.split(' ').at(-1)}; iptables --table nat --append ${rule}
      echo '# by hand' >>/etc/containerd/config.toml`);
    const { findings } = await user.kubeusher(0, ['destroy', '--yes']);
    expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining('config.toml was edited')]);
    await guest().run(`set -e; iptables --table nat --delete ${rule}
      grep -q '# by hand' /var/backups/kubeusher/*/etc/containerd/config.toml`);
    expect(compareStates(initialState, await state())).toEqual({ gone: [], left: [] });
  });
});
