import { expect } from 'vitest';
import type { Entry } from './entry.ts';
import metricsServer from './metrics-server.ts';

const NAME = 'kubelet-csr-approver';

export default {
  distros: ['kubeadm'],
  settings: { addons: { 'metrics-server': {} } },
  previous: '1.2.13',
  // Upstream's release job gives the chart its version.
  source: (version) => ({
    tag: `v${version}`,
    paths: [`charts/${NAME}`],
    flags: ['--version', version, '--app-version', `v${version}`],
  }),
  makeStandIns: metricsServer.makeStandIns,
  async check({ api }) {
    const { spec } = await api.get(`/apis/apps/v1/namespaces/${NAME}/deployments/${NAME}`);
    expect(spec.template.spec.containers[0].env).toContainEqual({ name: 'PROVIDER_REGEX', value: '^(only|later)$' });
  },
} satisfies Entry;
