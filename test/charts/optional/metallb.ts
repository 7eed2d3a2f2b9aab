import { expect } from 'vitest';
import type { StandIn } from '../cluster.ts';
import { type Entry, isRunning } from './entry.ts';
import { serveWebhook } from './services.ts';

const NAMESPACE = 'metallb-system';
const OBJECTS = `/apis/metallb.io/v1beta1/namespaces/${NAMESPACE}`;

/** Like MetalLB's controller/service.go, it writes an address of a pool into the status of each LoadBalancer. */
const assignAddresses: StandIn = async ({ api }, pods) => {
  const [pool] = isRunning(pods, 'metallb-controller') ? await api.list(`${OBJECTS}/ipaddresspools`) : [];
  for (const { metadata, spec, status } of pool ? await api.list('/api/v1/services') : []) {
    if (spec.type !== 'LoadBalancer' || status.loadBalancer.ingress) continue;
    const loadBalancer = { ingress: [{ ip: pool.spec.addresses[0].split('-')[0] }] };
    await api.send('PATCH', `/api/v1/namespaces/${metadata.namespace}/services/${metadata.name}/status`, {
      status: { loadBalancer },
    });
  }
};

export default {
  distros: ['existing', 'kubeadm', 'k3s', 'kind'],
  // k3s's own Traefik is not in the lab.
  base: (distro) => ({ ingress: distro === 'k3s' ? 'nginx' : 'traefik' }),
  settings: { addons: { metallb: { addresses: ['192.0.2.200-192.0.2.220'] } } },
  previous: '0.15.3',
  source: (version) => ({ tag: `v${version}`, paths: ['charts/metallb'] }),
  makeStandIns: () => [
    serveWebhook({ namespace: NAMESPACE, name: 'metallb-webhook-service', pod: 'metallb-controller' }),
    assignAddresses,
  ],
  async check({ api }, distro) {
    expect(await api.list(`${OBJECTS}/l2advertisements`)).toMatchObject([{ spec: { ipAddressPools: ['default'] } }]);
    // The only node is a control plane, which kubeadm excludes from load balancers.
    const speaker = await api.get(`/apis/apps/v1/namespaces/${NAMESPACE}/daemonsets/metallb-speaker`);
    expect(speaker.spec.template.spec.containers[0].args).toContain('--ignore-exclude-lb');
    const addresses = (await api.list('/api/v1/services')).flatMap(({ status }) => status.loadBalancer.ingress ?? []);
    // kind's ingress is reached through the ports that its node publishes.
    expect(addresses).toMatchObject(distro === 'kind' ? [] : [{ ip: '192.0.2.200' }]);
  },
} satisfies Entry;
