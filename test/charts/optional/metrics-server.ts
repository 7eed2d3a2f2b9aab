import { expect } from 'vitest';
import type { Entry } from './entry.ts';
import { serve } from './services.ts';

const NAME = 'metrics-server';
const GROUP = 'metrics.k8s.io/v1beta1';

const ANSWERS = {
  [`/apis/${GROUP}`]: {
    apiVersion: 'v1',
    kind: 'APIResourceList',
    groupVersion: GROUP,
    resources: [{ name: 'nodes', kind: 'NodeMetrics', namespaced: false, verbs: ['get', 'list'] }],
  },
  [`/apis/${GROUP}/nodes`]: { apiVersion: GROUP, kind: 'NodeMetricsList', items: [] },
};

export default {
  distros: ['existing', 'kubeadm'],
  source: (version) => ({ tag: `${NAME}-helm-chart-${version}`, paths: [`charts/${NAME}`] }),
  makeStandIns: () => [serve({ namespace: NAME, name: NAME, pod: NAME, answer: (path) => ANSWERS[path] })],
  async check({ api }) {
    expect(await api.attempt('GET', `/apis/${GROUP}/nodes`)).toMatchObject({ code: 200 });
    const { spec } = await api.get(`/apis/apps/v1/namespaces/${NAME}/deployments/${NAME}`);
    expect(spec.template.spec.containers[0].args.join(' ')).not.toContain('insecure');
  },
} satisfies Entry;
