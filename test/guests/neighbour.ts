import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ADDRESS, type Guest, POLL_OPTIONS } from './guest.ts';
import { IMAGE } from './image.ts';

const NAMESPACE = '/run/netns/cni-shop';
const HOST_PORT = 8080;

/** Another user's nginx container on a CNI network, set up with the calls that a container engine makes. */
export function createNeighbour(
  guest: () => Guest,
  { name, device, subnet, plugins }: Record<'name' | 'device' | 'subnet' | 'plugins', string>,
) {
  const network = { cniVersion: '1.0.0', name };
  const ipam = { type: 'host-local', subnet, routes: [{ dst: '0.0.0.0/0' }] };
  const bridge = { type: 'bridge', bridge: device, isGateway: true, ipMasq: true, ipam };
  const portmap = { type: 'portmap', capabilities: { portMappings: true } };
  const runtimeConfig = { portMappings: [{ hostPort: HOST_PORT, containerPort: 80, protocol: 'tcp' }] };
  let prevResult: unknown;
  const call = (command: 'ADD' | 'DEL', plugin: { type: string }) =>
    guest().run(
      `CNI_COMMAND=${command} CNI_CONTAINERID=shop CNI_NETNS=${NAMESPACE} CNI_IFNAME=eth0 CNI_PATH=${plugins} ${plugins}/${plugin.type}`,
      JSON.stringify({ ...network, ...plugin, runtimeConfig, prevResult }),
    );
  const isReachable = async () => {
    const curl = ['curl', '--silent', '--head', '--max-time', '20', `http://${ADDRESS}:${HOST_PORT}/`];
    return (await guest().runOnWorkstation(curl)).stdout.includes('Server: nginx');
  };
  return {
    /** Whether the workstation reaches the container, which needs its device, its rules and IP forwarding. */
    isReachable,
    async start() {
      const conflist = JSON.stringify({ ...network, plugins: [bridge, portmap] });
      await guest().run(
        `install -D -m 644 /dev/stdin /etc/cni/net.d/${name}-shop.conflist; ip netns add cni-shop`,
        conflist,
      );
      prevResult = JSON.parse(await call('ADD', bridge));
      await call('ADD', portmap);
      await guest().run('ctr images import -', readFileSync(join(IMAGE, 'tools.tar')));
      await guest().run(`ctr run --detach --null-io --with-ns network:${NAMESPACE} lab.test/tools:1 shop nginx`);
      await expect.poll(isReachable, POLL_OPTIONS).toBe(true);
    },
    async disconnect() {
      for (const plugin of [portmap, bridge]) await call('DEL', plugin);
    },
  };
}
