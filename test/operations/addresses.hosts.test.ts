import { describe, expect, it } from 'vitest';
import { createLabUser, useHosts } from '../lab/hosts-user.ts';

/** As in Vagrant, every host has the same address on its default route, which reaches no other host. */
const ADD_NAT = `ip -batch - <<END
link add name nat type veth peer name nat-end
address add 10.0.2.15/24 dev nat
link set nat up
link set nat-end up
route replace default via 10.0.2.2
END`;

describe.for(['k3s', 'rke2'])('%s on hosts whose default routes do not lead to each other', (distro) => {
  const lab = useHosts({ hosts: ['cp', 'w'] });

  it("runs flannel between the nodes' addresses", async () => {
    const { hosts } = lab();
    for (const host of hosts) await host.run(ADD_NAT);
    const nodes = hosts.map(({ name, address }) => ({
      name,
      role: name === 'cp' ? 'control-plane' : 'worker',
      host: name,
      address,
    }));
    await createLabUser(lab(), { distro, kubernetes: '1.34', nodes }).succeeds('apply', '--yes');
    for (const { run, address } of hosts) {
      const readTunnel = async () => JSON.parse(await run('cat /lab/log/node.json')).tunnel;
      await expect.poll(readTunnel).toEqual({ device: 'eth0', address });
    }
  });
});
