import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isAtLeast } from '../../../src/catalog/versions.ts';
import type { StandIn } from '../cluster.ts';
import { type Entry, isRunning } from './entry.ts';
import { serveWebhook } from './services.ts';

const NAME = 'cert-manager';
const CHART = `deploy/charts/${NAME}`;

/** Does what upstream's make/manifests.mk does before it packs the chart. */
function prepare(root: string) {
  const [template, crds] = [join(root, CHART, 'Chart.template.yaml'), join(root, 'deploy/crds')];
  if (existsSync(template)) renameSync(template, join(root, CHART, 'Chart.yaml'));
  if (!existsSync(crds)) return;
  const files = readdirSync(crds).filter((name) => name.endsWith('.yaml'));
  const text = files.map((name) => readFileSync(join(crds, name), 'utf8')).join('\n---\n');
  writeFileSync(join(root, CHART, 'templates/crds.yaml'), text);
}

/** The webhook keeps its authority in a Secret, and the controller elects a leader. Neither object has an owner. */
const createOwnObjects: StandIn = async ({ api }, pods) => {
  const [pod] = pods.filter(
    ({ metadata }) => metadata.name.startsWith(`${NAME}-webhook`) && !metadata.deletionTimestamp,
  );
  if (
    pod === undefined ||
    !isRunning([pod], NAME) ||
    (await api.get(`/api/v1/namespaces/${NAME}/secrets/${NAME}-webhook-ca`))
  )
    return;
  await api.attempt('POST', `/api/v1/namespaces/${NAME}/secrets`, { metadata: { name: `${NAME}-webhook-ca` } });
  await api.attempt('POST', `/apis/coordination.k8s.io/v1/namespaces/${NAME}/leases`, {
    metadata: { name: `${NAME}-controller` },
  });
};

export default {
  distros: ['existing', 'kubeadm', 'k3s'],
  source: (version) => ({
    tag: version,
    // From v1.19, the CRDs are among the chart's templates.
    paths: [CHART, ...(isAtLeast(version, 'v1.19') ? [] : ['deploy/crds'])],
    flags: ['--version', version, '--app-version', version],
    prepare,
  }),
  makeStandIns: () => [
    serveWebhook({ namespace: NAME, name: `${NAME}-webhook`, pod: `${NAME}-webhook` }),
    createOwnObjects,
  ],
  // The API server refuses this until the CRD is there and the webhook answers.
  manifests: [
    { apiVersion: 'cert-manager.io/v1', kind: 'ClusterIssuer', metadata: { name: 'own' }, spec: { selfSigned: {} } },
  ],
  async check({ api }) {
    expect(await api.list('/apis/cert-manager.io/v1/clusterissuers')).toMatchObject([{ metadata: { name: 'own' } }]);
  },
  leftovers: /^(CustomResourceDefinition \S+|APIService v1\.(acme\.)?)cert-manager\.io$/,
} satisfies Entry;
