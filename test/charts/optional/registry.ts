import { expect } from 'vitest';
import type { Entry } from './entry.ts';

export default {
  distros: ['kind'],
  // The nodes get their registries when they are created.
  isForLife: true,
  simulateHost(host) {
    let isCreated = false;
    host.when(/^docker ps .*io\.kubeusher\.registry/, () => ({ stdout: isCreated ? 'lab-registry' : '' }));
    host.when(/^docker (create|start) /, () => {
      isCreated = true;
      return {};
    });
  },
  async check({ api }) {
    const { data } = await api.get('/api/v1/namespaces/kube-public/configmaps/local-registry-hosting');
    expect(data['localRegistryHosting.v1']).toContain('host: "localhost:5001"');
  },
} satisfies Entry;
