import type { AddonContext, ClusterAccess } from '../../addons/addon.ts';
import type { PlannedAddon } from '../../addons/chosen.ts';
import { findBalancedIngress, listChosenAddons } from '../../addons/chosen.ts';
import { buildKubectlApplyStep, buildWorkloadQuery } from '../../addons/install/kubectl.ts';
import { buildReleaseQuery, buildUserChartChanges } from '../../addons/user-charts.ts';
import { listSystemNamespaces } from '../../distros/common/pod-security.ts';
import type { Distro } from '../../distros/distro.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Cluster, countJoiningNodes, type UserManifest } from '../../model/cluster.ts';
import { type Command, formatShellLine } from '../../model/command.ts';
import { getValueAt } from '../../model/spec.ts';
import { type Condition, type Step, succeeds } from '../../model/step.ts';
import { buildConnectivityTestChanges } from './connectivity-test.ts';

function buildSourceArgs({ path, form }: UserManifest): string[] {
  const argument = path.startsWith('-') ? `./${path}` : path;
  return form === 'kustomization' ? ['-k', argument] : ['--recursive', '-f', argument];
}

function buildEvidenceCommands({ kubectl }: ClusterAccess, addons: readonly PlannedAddon[]): Command[] {
  const logs = addons
    .flatMap(({ watch }) => watch ?? [])
    .map(({ namespace, selector }) => [
      'logs',
      '--namespace',
      namespace,
      '--selector',
      selector,
      '--all-containers',
      '--ignore-errors',
      '--tail=50',
    ]);
  const events = ['get', 'events', '--all-namespaces', '--field-selector', 'type=Warning'];
  return [...logs, events].map((args) => ({ argv: [...kubectl, ...args] }));
}

/** False if the user's `config` disables CoreDNS, or skips a kubeadm add-on: CoreDNS is reached through kube-proxy. */
function hasDns({ config }: Cluster): boolean {
  const leftOut = [config.disable, getValueAt(config, 'InitConfiguration', 'skipPhases')].flat().join();
  return (
    !/coredns|addon/.test(leftOut) &&
    !/coredns/.test(JSON.stringify([config.kubeadmConfigPatches, config.kubeadmConfigPatchesJSON6902])) &&
    getValueAt(config, 'ClusterConfiguration', 'dns', 'disabled') !== true &&
    (getValueAt(config, 'dns', 'provider') ?? 'coredns') === 'coredns'
  );
}

function buildWorkloadsCondition(
  cluster: Cluster,
  distro: Distro,
  { kubectl }: ClusterAccess,
  addons: readonly PlannedAddon[],
): Condition | undefined {
  // On an existing cluster, only the workloads that this folder installs are waited for.
  const isExisting = distro.provider === 'existing';
  const namespaces = [...listSystemNamespaces(cluster, distro), ...addons.flatMap(({ namespace }) => namespace ?? [])];
  const system = isExisting
    ? addons.flatMap(({ watch }) => (watch ? [watch.query] : []))
    : [...new Set(namespaces)].map(buildWorkloadQuery);
  const manifests = [...cluster.charts.map(buildReleaseQuery), ...cluster.manifests.map(buildSourceArgs)];
  const withPods = listChosenAddons(cluster).filter(
    ({ slot, bundled }) => !(slot === 'cni' && bundled && distro.addons.cniInProcess),
  );
  const expected = [
    ...(!isExisting && hasDns(cluster) ? ['coredns'] : []),
    ...withPods.flatMap(({ workload }) => workload ?? []),
  ];
  const isEmpty = system.length + manifests.length === 0;
  return isEmpty ? undefined : { kind: 'workloads-ready', kubectl, queries: system, manifests, expected };
}

function buildAddressCondition(cluster: Cluster, context: AddonContext): Condition | undefined {
  const service = findBalancedIngress(cluster, context);
  const output = '--output=go-template={{if .status.loadBalancer.ingress}}address{{end}}';
  return (
    service &&
    succeeds([...context.access.kubectl, 'get', `service/${service.name}`, '--namespace', service.namespace, output], {
      prints: 'address',
      otherwise: `No load balancer has given the Service ${service.name} an address yet.`,
    })
  );
}

/** Builds the last steps: installing the user's charts and manifests, waiting for nodes and workloads, and the connectivity test. */
export function buildFinalChanges(
  cluster: Cluster,
  distro: Distro,
  context: AddonContext,
  addons: readonly PlannedAddon[],
): Change[] {
  const { access } = context;
  const { node, kubectl } = access;
  const buildWaitSteps = (id: string, title: string, condition: Condition | undefined): Step[] =>
    condition === undefined
      ? []
      : [
          {
            id,
            title,
            phase: 'wait',
            node,
            conditions: [],
            actions: [],
            result: [condition],
            waitsForResult: true,
            evidence: buildEvidenceCommands(access, addons),
          },
        ];
  const count = distro.nodes.hasOwnSsh ? cluster.nodes.length : countJoiningNodes(cluster);
  const steps = [
    ...cluster.manifests.map((manifest) =>
      buildKubectlApplyStep(access, {
        id: `own ${manifest.path}`,
        title: `Apply ${manifest.path}`,
        phase: 'apps',
        source: buildSourceArgs(manifest),
      }),
    ),
    ...buildWaitSteps(
      'nodes',
      'Wait until the nodes are ready',
      distro.provider === 'existing' ? undefined : { kind: 'nodes-ready', kubectl, count },
    ),
    ...buildWaitSteps(
      'workloads',
      'Wait until the workloads are ready',
      buildWorkloadsCondition(cluster, distro, access, addons),
    ),
    ...buildWaitSteps(
      'ingress-address',
      'Wait until the ingress has an address',
      buildAddressCondition(cluster, context),
    ).map((step) => ({
      ...step,
      manualCommands: [formatShellLine([...kubectl, 'get', 'services', '--all-namespaces'])],
    })),
  ];
  // Testing an existing cluster is left to its owner.
  const canTestConnectivity = distro.provider !== 'existing' && hasDns(cluster);
  return [
    ...buildUserChartChanges(cluster, access),
    ...steps.map(addStep),
    ...(canTestConnectivity ? buildConnectivityTestChanges(cluster, access, count) : []),
  ];
}
