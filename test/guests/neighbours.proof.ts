import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readUninstallers } from '../lab/uninstallers.ts';
import { buildTestPod, SPEC, startKubeadmFolder } from './cluster-spec.ts';
import { type Guest, KERNEL_ARGS, useGuest } from './guest.ts';
import { readHostState } from './host-state.ts';
import { ARTIFACTS } from './image.ts';
import { createNeighbour } from './neighbour.ts';
import { createGuestUser, NODE, type User } from './user.ts';

const listRules = async (guest: Guest) => (await readHostState(guest)).filter((line) => line.startsWith('rule: '));

// The tests share one guest, and each continues from the one before it.
describe('a kubeadm node on which another user later runs containers', () => {
  const guest = useGuest(KERNEL_ARGS.apparmor, ({ run }) =>
    run('dpkg --purge containerd runc; rm -rf /etc/containerd /etc/cni /var/lib/containerd'),
  );
  // This imitates nerdctl's default network, which has the same name as the cluster's.
  const shop = createNeighbour(guest, {
    name: 'bridge',
    device: 'nerdctl0',
    subnet: '10.4.0.0/24',
    plugins: '/opt/cni/bin',
  });
  const rules = () => listRules(guest());
  let user: User;
  beforeAll(async () => {
    user = await startKubeadmFolder(guest(), { ...SPEC, podSecurity: undefined });
  });

  test('with no Pod Security level in its spec, the node is built and enforces baseline', async () => {
    const { json } = await user.kubeusher(0, ['apply', '--yes']);
    expect(json.steps.at(-1)).toMatchObject({ id: 'proof', state: 'done' });
    const create = async (pod: object) =>
      (
        await guest().runOnWorkstation(['kubectl', 'create', '--dry-run=server', '-f', '-'], {
          input: JSON.stringify(pod),
        })
      ).all;
    expect(await create(buildTestPod('privileged', { privileged: true }))).toContain('violates PodSecurity "baseline');
    expect(await create(buildTestPod('root', {}))).toContain('pod/root created');
  });

  test("their container serves on a host port, through the cluster's containerd and plugins", async () => {
    await shop.start();
  });

  test("destroy removes the cluster's network and nothing that theirs needs, and says what stays", async () => {
    const before = await rules();
    expect(before.join('\n')).toMatch(/10\.244\..*KUBE-SERVICES/s);
    const { findings } = await user.kubeusher(0, ['destroy', '--yes']);
    expect(await shop.isReachable()).toBe(true);
    expect(findings.map(({ id, message }) => `${id}: ${message.split(',')[0]}`).sort()).toEqual([
      'not-removed: br_netfilter stays loaded',
      "not-removed: containerd keeps running with the cluster's settings",
      'not-removed: containerd stays',
      'not-removed: net.ipv4.ip_forward keeps its value',
    ]);
    const clusterPattern = /10\.244\.|KUBE-|link: cni0|kubelet|kubeadm|process: (kube|etcd|coredns)/;
    expect((await readHostState(guest())).filter((line) => clusterPattern.test(line))).toEqual([]);
    expect(await rules()).toEqual(before.filter((rule) => !/KUBE-/.test(rule) && isNeighbourRule(rule, before)));
  });

  test('they can still start a container, and take their network down', async () => {
    expect(await guest().run('ctr run --rm lab.test/tools:1 again ls -d /tmp')).toBe('/tmp');
    await shop.disconnect();
    expect((await rules()).filter((rule) => !rule.includes('-A CNI-HOSTPORT-'))).toEqual([]);
    expect(await guest().run('find /var/lib/cni/networks -name "10.*"')).toBe('');
  });
});

describe("k3s's uninstaller beside a container on CRI-O's default network", () => {
  const guest = useGuest(KERNEL_ARGS.neither, ({ run }) =>
    run('mkdir -p /usr/lib/cni; tar -xz -C /usr/lib/cni', readFileSync(join(ARTIFACTS, 'amd64/cni-plugins.tgz'))),
  );
  const shop = createNeighbour(guest, {
    name: 'crio',
    device: 'cni0',
    subnet: '10.85.0.0/16',
    plugins: '/usr/lib/cni',
  });
  // The guest cannot download k3s, so this makes what its flannel, its kube-proxy and a pod leave on a node.
  const CLUSTER = `ip link add flannel.1 type vxlan id 1 dstport 8472; ip address add 10.42.0.0/32 dev flannel.1
    iptables --table nat --new-chain KUBE-SERVICES; iptables --table nat --append PREROUTING --jump KUBE-SERVICES
    ip netns add cni-pod
    systemd-run --slice kubepods.slice --service-type exec --property NetworkNamespacePath=/run/netns/cni-pod sleep 1d`;

  test("destroy removes the cluster's devices, rules and namespaces, and that container keeps serving", async () => {
    const user = createGuestUser(guest(), { distro: 'k3s', nodes: [NODE] });
    await user.kubeusher(1, ['apply', '--yes']);
    await shop.start();
    const network = async () =>
      (await readHostState(guest())).filter((line) => /^(rule|link|mount):|\/cni\/|cni\/net/.test(line));
    const before = await network();
    expect(before).toEqual(expect.arrayContaining(['link: cni0', 'mount: /run/netns/cni-shop']));
    for (const [name, text] of readUninstallers('k3s'))
      await guest().run(`install /dev/stdin /usr/local/bin/${name}`, text);
    await guest().run(CLUSTER);
    await user.kubeusher(0, ['destroy', '--yes']);
    expect(await network()).toEqual(before);
    expect(await shop.isReachable()).toBe(true);
  });
});

/** Whether the rule is in a chain that names none of the cluster's pods. */
function isNeighbourRule(rule: string, all: readonly string[]) {
  const getChain = (line: string) => line.split(' ')[2];
  return !all.some((other) => getChain(other) === getChain(rule) && other.includes('10.244.'));
}
