import { atLeast } from '../catalog/versions.ts';
import { addStep, type Change } from '../manifests/draft/change.ts';
import type { Cluster } from '../model/cluster.ts';
import { succeeds } from '../model/step.ts';
import {
  type Access,
  type Addon,
  type AddonContext,
  chartArtifact,
  chartChanges,
  chartSource,
  followsNodeAddresses,
  SERVER_SIDE,
  workloadsIn,
} from './addon.ts';

const REPOSITORY = 'https://docs.tigera.io/calico/charts';
export const CALICO_CHART = 'tigera-operator';
const DEFINITIONS = { name: 'crd.projectcalico.org.v1', repository: REPOSITORY };

/** From v3.32 the definitions are a chart of their own, and too large for a Helm release. */
function definitions(cluster: Cluster, { node, helm, kubectl }: Access, version: string): Change {
  const render = [...helm, 'template', 'calico-crds', ...chartSource(cluster, { ...DEFINITIONS, version })];
  return addStep({
    id: 'calico-definitions',
    title: `Apply the resource definitions of Calico ${version}`,
    phase: 'network',
    node,
    holds: [succeeds([...kubectl, 'get', 'customresourcedefinition', 'installations.operator.tigera.io'])],
    inputs: [],
    installs: { kind: 'manifests', source: ['-f', '-'], from: { argv: render }, isServerSide: true },
    actions: [
      {
        kind: 'pipe',
        from: { argv: render },
        to: { argv: [...kubectl, 'apply', ...SERVER_SIDE, '-f', '-'] },
      },
    ],
  });
}

export function calico(cluster: Cluster, { access, exposure }: AddonContext, version: string): Addon {
  const values = {
    installation: {
      calicoNetwork: {
        bgp: 'Disabled',
        ipPools: [{ cidr: cluster.network.podCidr, encapsulation: 'VXLAN', natOutgoing: 'Enabled' }],
        // The operator writes `firstFound: true` into a running cluster, and refuses two methods at once.
        ...(followsNodeAddresses(cluster) && {
          nodeAddressAutodetectionV4: { firstFound: false, kubernetes: 'NodeInternalIP' },
        }),
        ...(exposure.by === 'service-lb' && { containerIPForwarding: 'Enabled' }),
      },
    },
    ...(atLeast(version, 'v3.30') && { goldmane: { enabled: false }, whisker: { enabled: false } }),
  };
  const namespace = 'tigera-operator';
  const chart = { name: CALICO_CHART, repository: REPOSITORY, version, namespace, values };
  const hasDefinitionsChart = atLeast(version, 'v3.32');
  return {
    namespace,
    artifacts: [chart, ...(hasDefinitionsChart ? [{ ...DEFINITIONS, version }] : [])].map(chartArtifact),
    changes: [
      ...(hasDefinitionsChart ? [definitions(cluster, access, version)] : []),
      ...chartChanges(cluster, access, {
        ...chart,
        phase: 'network',
        hasOperator: true,
        hasDefinitions: !hasDefinitionsChart,
      }),
    ],
    watch: { query: workloadsIn('calico-system'), namespace: 'calico-system', selector: 'k8s-app=calico-node' },
  };
}
