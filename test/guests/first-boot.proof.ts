import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { writeFiles } from '../support/folders.ts';
import { buildSlowProbesPatch, buildTestPod, COREFILE, PATCHED_COMPONENTS, PATCHES, SPEC } from './cluster-spec.ts';
import {
  ADDRESS,
  type Guest,
  INSTALL,
  KERNEL_ARGS,
  LONG_TIME_SLICES,
  POLL_OPTIONS,
  SWAP_ON,
  useGuest,
} from './guest.ts';
import { IMAGE } from './image.ts';
import { createGuestUser, type User } from './user.ts';

const SETUP = '/var/lib/kubeusher/setup';
const NODE = { name: 'node1', role: 'control-plane', address: ADDRESS };
const ENDED = /kubeusher: (This node is set up|To continue from there)/;

/** The lab's network, host keys and package source stay as they are. */
const LAB_SETTINGS = {
  datasource_list: ['NoCloud'],
  network: { config: 'disabled' },
  ssh_deletekeys: false,
  ssh_genkeytypes: [],
  users: [],
  resize_rootfs: false,
  apt: { preserve_sources_list: true },
  bootcmd: [LONG_TIME_SLICES],
};

/** Sends a router advertisement (RFC 4861) with a lifetime of 9000 s. The kernel fills in its checksum. */
const ADVERTISE_ROUTE = `import socket
sender = socket.socket(socket.AF_INET6, socket.SOCK_RAW, socket.IPPROTO_ICMPV6)
sender.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_HOPS, 255)
sender.sendto(bytes.fromhex('8600000040002328') + bytes(8), ('ff02::1', 0, 0, socket.if_nametoindex('lan')))`;

/** Starts a guest that is like a cloud image. Debian's cloud-init removes firewalld, with which it conflicts. */
function useCloudImage(prepare: string) {
  return useGuest(KERNEL_ARGS.apparmor, async ({ run }) => {
    await run(`${INSTALL} cloud-init >/dev/null; ${prepare}`);
    await run('cat >/etc/cloud/cloud.cfg.d/99-lab.cfg', stringify(LAB_SETTINGS));
  });
}

/** Boots the guest with this user data. Nobody logs in until the set-up has ended. */
async function bootWith(guest: Guest, userData: string) {
  const seed = '/var/lib/cloud/seed/nocloud';
  await guest.run(`mkdir -p ${seed}; echo 'instance-id: first' >${seed}/meta-data; cat >${seed}/user-data`, userData);
  const dropIns = '/etc/systemd/system/kubeusher-setup.service.d';
  await guest.run(`mkdir ${dropIns}; printf '[Service]\\nStandardOutput=journal+console\\n' >${dropIns}/lab.conf`);
  await guest.reboot(() => expect.poll(guest.readConsole, { timeout: 2_400_000, interval: 5000 }).toMatch(ENDED));
}

async function exportWithFacts(user: User, ...args: string[]): Promise<string> {
  const { json: facts } = await user.kubeusher(0, ['detect', '--host', 'admin@node1']);
  writeFiles(user.folder, { 'facts/node1.json': JSON.stringify(facts) });
  await user.kubeusher(0, ['generate']);
  return (await user.kubeusher(0, ['export', 'node1', '--format', 'cloud-init', ...args])).json.text;
}

describe('cloud-init, with the export of a kubeadm node', () => {
  const guest = useCloudImage(`${SWAP_ON}; ufw allow 22/tcp; ufw --force enable
      dpkg --purge containerd runc; rm -rf /etc/containerd /etc/cni /var/lib/containerd`);
  const kubectl = (args: string) => guest().run(`kubectl --kubeconfig /etc/kubernetes/admin.conf ${args}`);
  const spec = { ...SPEC, nodes: [NODE], api: { endpoint: ADDRESS }, network: { nodeCidr: '10.0.2.0/24' } };

  test('builds it with nobody logged in, up to a running pod, with AppArmor and the firewall on', async () => {
    const user = createGuestUser(guest(), {
      ...spec,
      manifests: ['own.yaml', 'pod.yaml'],
      files: PATCHED_COMPONENTS.map((name) => ({ from: `${name}.json`, to: `${PATCHES}/${name}.json` })),
    });
    writeFiles(user.folder, {
      'own.yaml': stringify(COREFILE),
      'pod.yaml': stringify(buildTestPod('restricted')),
      '../token': 'MARKED-token-of-the-cluster\n',
      ...Object.fromEntries(
        PATCHED_COMPONENTS.map((name) => [`${name}.json`, JSON.stringify(buildSlowProbesPatch(name))]),
      ),
    });
    const copy = `tar -C ${IMAGE} -c artifacts | ssh root@node1 'mkdir -p /var/lib/kubeusher && tar -C /var/lib/kubeusher -x'`;
    expect(await guest().runOnWorkstation(['sh', '-c', copy])).toMatchObject({ exitCode: 0 });
    await bootWith(guest(), await exportWithFacts(user, '--token-file', '../token'));

    expect(guest().readConsole()).toContain('kubeusher: This node is set up.');
    expect(await guest().run('cloud-init status --wait || true')).toContain('status: done');
    const journal = await guest().run('journalctl --boot --output cat');
    expect(journal.slice(0, journal.indexOf('This node is set up.'))).not.toContain('Accepted publickey');
    expect(await kubectl('get nodes --no-headers')).toMatch(/^node1 +Ready /);
    expect(await kubectl('logs restricted')).toMatch(/^cri-containerd\.apparmor\.d \(enforce\)/);
    expect(await guest().run('aa-enabled; ufw status | head -n 1; swapon --show')).toBe('Yes\nStatus: active');
    const [, token, , key] = (await guest().run('cat /etc/kubeusher/token')).split(' ');
    for (const secret of ['MARKED', token, key]) expect(journal + guest().readConsole()).not.toContain(secret);
  });

  test("lets kubeadm find the cluster and its certificates with the config of a pool's control plane", async () => {
    // The bridge CNI allows no second node. The CNI plays no part in a join.
    const other = createGuestUser(guest(), { ...spec, cni: 'none', manifests: [], files: [] });
    await other.kubeusher(0, ['generate']);
    const { json } = await other.kubeusher(0, [
      'export',
      '--role',
      'control-plane',
      '--token-command',
      'echo MARKED-token-of-the-cluster',
    ]);
    // A second node has no room here. So the export runs up to its join, in folders of its own, and kubeadm's phase then
    // does the part of a join that uses the token and the key.
    const [, setup] = /setup\.sh <<'END_OF_FILE_'\n([\s\S]*)\nEND_OF_FILE_\n/.exec(json.text) ?? [];
    const [, config] = /kubeadm-join\.yaml <<'END_OF_FILE'\n([\s\S]*?\n)END_OF_FILE\n/.exec(json.text) ?? [];
    const blocks = setup.split(/^(?=begin_step )/m);
    const script = blocks.filter((block, index) => index === 0 || /^begin_step (own-name|token|server) /.test(block));
    await guest().run('cat >/etc/kubeusher/kubeadm-join.yaml', config);
    await guest().run('cat >/root/second.sh', script.join('').replaceAll(SETUP, '/root/second'));
    await guest().run('sh /root/second.sh');
    const phase = 'kubeadm join phase control-plane-prepare download-certs --config /root/second/join.yaml';
    const checksum = 'sha256sum /etc/kubernetes/pki/ca.key';
    const downloaded = await guest().run(
      `unshare --mount sh -ec 'mount -t tmpfs none /etc/kubernetes; ${phase} >&2; ${checksum}'`,
    );
    expect(downloaded).toBe(await guest().run(checksum));
  });

  test('changes nothing when its script is run again', async () => {
    const readState = () =>
      guest().run(`systemctl show --property MainPID kubelet containerd; stat -c '%n %Y' /etc/kubernetes/*.conf`);
    const before = await readState();
    expect(await guest().run(`sh ${SETUP}/setup.sh`)).not.toContain('created');
    expect(await readState()).toBe(before);
  });
});

describe('cloud-init, with an export that knows only the OS', () => {
  // Debian has no nm-cloud-setup, so a unit of that name stands in for it.
  const unit = '[Service]\\nExecStart=/bin/true\\n[Install]\\nWantedBy=multi-user.target\\n';
  const guest = useCloudImage(`printf '${unit}' >/etc/systemd/system/nm-cloud-setup.service
    systemctl enable nm-cloud-setup; ufw allow 22/tcp; ufw --force enable`);
  const exportK3s = async (format: string, keys = {}): Promise<string> => {
    const user = createGuestUser(guest(), { distro: 'k3s', nodes: [{ ...NODE, os: 'debian-13' }], ...keys });
    await user.kubeusher(0, ['generate']);
    return (await user.kubeusher(0, ['export', '--format', format])).json.text;
  };

  test('makes the fixes that this machine needs, goes on after a reboot, and stops at a download', async () => {
    await bootWith(guest(), await exportK3s('cloud-init'));
    expect(guest().readConsole()).toMatch(
      /Disable nm-cloud-setup[\s\S]*Rebooting\.[\s\S]*The set-up failed at this step: Install k3s/,
    );
    expect(
      guest()
        .readConsole()
        .match(/Rebooting\. The set-up/g),
    ).toHaveLength(1);
    await expect.poll(() => guest().run('systemctl is-failed kubeusher-setup || true'), POLL_OPTIONS).toBe('failed');
    expect(await guest().run('ufw status')).toMatch(/^6443\/tcp +ALLOW/m);
    expect((await guest().attempt(`ls -d ${SETUP}/done /etc/NetworkManager/conf.d/*`)).stdout).toBe('');
  });

  test('keeps an advertised IPv6 default route, which forwarding alone drops', async () => {
    const listRoutes = () => guest().run('ip -6 route show default');
    const advertise = async () => {
      await guest().run('ip netns exec router python3', ADVERTISE_ROUTE);
      return listRoutes();
    };
    await guest().run(`ip netns add router; ip link add uplink up type veth peer name lan netns router
      ip -n router link set lan up`);
    await expect.poll(advertise, POLL_OPTIONS).toContain('dev uplink');
    await guest().run('sysctl net.ipv6.conf.all.forwarding=1; sysctl net.ipv6.conf.all.forwarding=0');
    expect(await listRoutes()).toBe('');

    await expect.poll(advertise, POLL_OPTIONS).toContain('dev uplink');
    const network = { podCidr: ['10.42.0.0/16', 'fd00:42::/56'], serviceCidr: ['10.43.0.0/16', 'fd00:43::/112'] };
    await guest().attempt('sh', await exportK3s('script', { network }));
    expect(await listRoutes()).toContain('dev uplink');
    const settings = 'net.ipv6.conf.uplink.accept_ra net.ipv6.conf.all.forwarding';
    const afterReload = `sysctl -q net.ipv6.conf.uplink.accept_ra=1; /usr/lib/systemd/systemd-sysctl; sysctl -n ${settings}`;
    expect(await guest().run(afterReload)).toBe('2\n1');
  });
});
