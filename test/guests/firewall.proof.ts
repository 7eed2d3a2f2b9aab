import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { KERNEL_ARGS, useGuest } from './guest.ts';
import { canReachPort, readHostState } from './host-state.ts';
import { createGuestUser, NODE, type User } from './user.ts';

// The workstation has all of these addresses, and so stands in for the other nodes.
const [NAMED, MOVED, WORKER, STRANGER] = ['10.0.2.21', '10.0.2.22', '10.0.2.23', '10.0.2.24'];
const [API, ETCD, KUBELET] = [6443, 2379, 10250];
const SPEC = {
  distro: 'k3s',
  ingress: 'none',
  nodes: [
    NODE,
    { name: 'named', role: 'control-plane', address: 'named.lab.test' },
    { name: 'unknown', role: 'control-plane' },
    { name: 'worker', role: 'worker', address: WORKER },
  ],
};

// The tests share one guest, and each continues from the one before it.
describe.each([
  ['firewalld', 'systemctl enable --now firewalld'],
  ['ufw', 'ufw allow 22/tcp; ufw --force enable'],
])("%s and the cluster's other nodes", (_, enableFirewall) => {
  const guest = useGuest(KERNEL_ARGS.neither, async ({ run, runOnWorkstation }) => {
    await run(enableFirewall);
    for (const address of [NAMED, MOVED, WORKER, STRANGER])
      await runOnWorkstation(['/usr/sbin/ip', 'address', 'add', `${address}/24`, 'dev', 'guest']);
  });
  const resolveTo = (address: string) =>
    guest().run(`sed -i /named.lab.test/d /etc/hosts; ${address && `echo ${address} named.lab.test >>/etc/hosts`}`);
  /** For each port, the addresses that get through to it. */
  const listAllowedSources = async () => {
    const ports = [API, ETCD, KUBELET];
    const listeners = ports.map(
      (port) => `socat tcp-listen:${port},fork,reuseaddr /dev/null >/dev/null 2>&1 & echo $!
        until ss -Hltn | grep -q :${port}; do sleep 1; done`,
    );
    const ids = await guest().run(listeners.join('\n'));
    const open: Record<number, string[]> = {};
    for (const port of ports) {
      const sources = [NAMED, MOVED, WORKER, STRANGER];
      const results = await Promise.all(sources.map((from) => canReachPort(guest(), port, from)));
      open[port] = sources.filter((_source, index) => results[index]);
    }
    await guest().run(`kill ${ids.replaceAll('\n', ' ')}`);
    return open;
  };
  /** apply fails at the download, because the guest has no network. */
  const apply = async () => {
    const { findings } = await user.kubeusher(1, ['apply', '--yes']);
    expect(findings.find(({ id }) => id === 'step-failed')?.message).toContain('Install k3s');
    return findings;
  };
  const ALL = [NAMED, MOVED, WORKER, STRANGER];
  let user: User;
  let initialState: string[];
  beforeAll(async () => {
    user = createGuestUser(guest(), SPEC);
    initialState = await readHostState(guest());
  });

  test('only the API is open to all, although one node has a name and one no address', async () => {
    expect(await listAllowedSources()).toEqual({ [API]: [], [ETCD]: [], [KUBELET]: [] });
    await resolveTo(NAMED);
    expect(await apply()).toContainEqual(
      expect.objectContaining({ id: 'firewall-blocks-api', severity: 'warning', host: 'unknown' }),
    );
    expect(await listAllowedSources()).toEqual({ [API]: ALL, [ETCD]: [NAMED], [KUBELET]: [NAMED, WORKER] });
  });

  test('the rules stay while the name does not resolve, and follow it when it moves', async () => {
    await resolveTo('');
    await apply();
    expect(await listAllowedSources()).toEqual({ [API]: ALL, [ETCD]: [NAMED], [KUBELET]: [NAMED, WORKER] });
    await resolveTo(MOVED);
    await apply();
    expect(await listAllowedSources()).toEqual({ [API]: ALL, [ETCD]: [MOVED], [KUBELET]: [MOVED, WORKER] });
  });

  test('a node that is removed from the spec loses its rules', async () => {
    writeFileSync(join(user.folder, 'kubeusher.yaml'), stringify({ ...SPEC, nodes: SPEC.nodes.slice(0, -1) }));
    await apply();
    expect(await listAllowedSources()).toEqual({ [API]: ALL, [ETCD]: [MOVED], [KUBELET]: [MOVED] });
  });

  test('destroy closes all the ports again', async () => {
    await user.kubeusher(0, ['destroy', '--yes']);
    await resolveTo('');
    expect(await listAllowedSources()).toEqual({ [API]: [], [ETCD]: [], [KUBELET]: [] });
    expect(await readHostState(guest())).toEqual(initialState);
  });
});
