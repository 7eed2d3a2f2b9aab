import type { AddonRelease } from '../catalog/types.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Addon, AddonInstallation, InstallContext } from './addon.ts';
import { installChart } from './install/helm.ts';
import { addWebhookStep } from './install/kubectl.ts';
import { buildTolerationValues, listRequiredTolerations } from './install/scheduling.ts';

const NAME = 'cert-manager';
const CHART = { name: NAME, repository: 'https://charts.jetstack.io' };

const RELEASES: readonly AddonRelease[] = [
  { version: 'v1.21.1', from: 33, to: 36 },
  { version: 'v1.20.3', from: 32, to: 35 },
  { version: 'v1.19.6', from: 31, to: 35 },
  { version: 'v1.18.6', from: 29, to: 33 },
];

/** The webhook checks every Issuer, and this one needs no other object. */
const PROBE = { apiVersion: 'cert-manager.io/v1', kind: 'Issuer', spec: { selfSigned: {} } };

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const tolerations = listRequiredTolerations(cluster, context);
  const components = tolerations.length === 0 ? [] : ['webhook', 'cainjector', 'startupapicheck'];
  const values = {
    // The chart marks them to be kept, because removing a CRD would remove every Certificate.
    crds: { enabled: true },
    // By default its Leases are in kube-system, where they would outlast it.
    global: { leaderElection: { namespace: NAME } },
    ...buildTolerationValues(tolerations),
    ...Object.fromEntries(components.map((component) => [component, { tolerations }])),
  };
  const chart = installChart(cluster, context, { ...CHART, namespace: NAME, values, hasOperator: true });
  return { ...chart, changes: [...chart.changes, addWebhookStep(context.access, NAME, NAME, PROBE)] };
}

export const certManager: Addon = {
  name: NAME,
  label: NAME,
  summary: "Gets and renews TLS certificates, as from Let's Encrypt",
  releases: RELEASES,
  installer: {
    phase: 'addons',
    namespace: { name: NAME, podSecurity: 'restricted' },
    chart: CHART,
    install,
    listDownloads: ({ version }) => ({
      images: ['controller', 'webhook', 'cainjector', 'startupapicheck'].map(
        (component) => `quay.io/jetstack/cert-manager-${component}:${version}`,
      ),
    }),
    createdObjects: ['Secret/cert-manager-webhook-ca', 'Lease/*'],
  },
  workload: 'cert-manager-webhook',
};
