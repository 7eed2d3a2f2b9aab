import { expect } from 'vitest';
import type { Entry } from './entry.ts';

export default {
  distros: ['kubeadm', 'kind'],
  base: () => ({ ingress: 'traefik' }),
  simulateHost: (host) => host.when(/^sh -c '?curl --fail/, { stdout: 'kubeusher.yaml' }),
  async check({ api }) {
    // The API server fills in the default class, without which no controller would serve the page.
    const ingress = await api.get('/apis/networking.k8s.io/v1/namespaces/hello/ingresses/hello');
    expect(ingress.spec.ingressClassName).toBe('traefik');
  },
} satisfies Entry;
