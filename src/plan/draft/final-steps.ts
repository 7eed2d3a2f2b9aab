import type { Access } from '../../addons/addon.ts';
import type { PlannedAddon } from '../../addons/chosen.ts';
import { listChosenAddons } from '../../addons/chosen.ts';
import { submitStep, workloadsIn } from '../../addons/install/kubectl.ts';
import { systemNamespaces } from '../../distros/common/pod-security.ts';
import type { Distro } from '../../distros/distro.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Cluster, countJoiningNodes, type UserManifest } from '../../model/cluster.ts';
import type { Command } from '../../model/command.ts';
import { valueAt } from '../../model/spec.ts';
import type { Condition, Step } from '../../model/step.ts';
import { proofChanges } from './proof.ts';

function sourceOf({ path, form }: UserManifest): string[] {
  const argument = path.startsWith('-') ? `./${path}` : path;
  return form === 'kustomization' ? ['-k', argument] : ['--recursive', '-f', argument];
}

function evidence({ kubectl }: Access, addons: readonly PlannedAddon[]): Command[] {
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

/** Unless the user's `config` leaves CoreDNS out, or kubeadm's add-ons, through which it is reached. */
function hasDns({ config }: Cluster): boolean {
  const leftOut = [config.disable, valueAt(config, 'InitConfiguration', 'skipPhases')].flat().join();
  return (
    !/coredns|addon/.test(leftOut) &&
    !/coredns/.test(JSON.stringify([config.kubeadmConfigPatches, config.kubeadmConfigPatchesJSON6902])) &&
    valueAt(config, 'ClusterConfiguration', 'dns', 'disabled') !== true &&
    (valueAt(config, 'dns', 'provider') ?? 'coredns') === 'coredns'
  );
}

function workloads(
  cluster: Cluster,
  distro: Distro,
  { kubectl }: Access,
  addons: readonly PlannedAddon[],
): Condition | undefined {
  // Of a cluster that was given, only what this folder adds is its business.
  const isGiven = distro.provider === 'existing';
  const namespaces = [...systemNamespaces(cluster, distro), ...addons.flatMap(({ namespace }) => namespace ?? [])];
  const system = isGiven
    ? addons.flatMap(({ watch }) => (watch ? [watch.query] : []))
    : [...new Set(namespaces)].map(workloadsIn);
  const manifests = cluster.manifests.map(sourceOf);
  const withPods = listChosenAddons(cluster).filter(
    ({ slot, bundled }) => !(slot === 'cni' && bundled && distro.addons.cniInProcess),
  );
  const expected = [
    ...(!isGiven && hasDns(cluster) ? ['coredns'] : []),
    ...withPods.flatMap(({ workload }) => workload ?? []),
  ];
  const isEmpty = system.length + manifests.length === 0;
  return isEmpty ? undefined : { kind: 'workloads-ready', kubectl, queries: system, manifests, expected };
}

/** The user's own manifests, the waiting and the proof. */
export function finalChanges(
  cluster: Cluster,
  distro: Distro,
  access: Access,
  addons: readonly PlannedAddon[],
): Change[] {
  const { node, kubectl } = access;
  const waiting = (id: string, title: string, condition: Condition | undefined): Step[] =>
    condition === undefined
      ? []
      : [
          {
            id,
            title,
            phase: 'wait',
            node,
            holds: [],
            actions: [],
            result: [condition],
            waits: true,
            evidence: evidence(access, addons),
          },
        ];
  const count = distro.nodes.hasOwnSsh ? cluster.nodes.length : countJoiningNodes(cluster);
  const steps = [
    ...cluster.manifests.map((manifest) =>
      submitStep(access, {
        id: `own ${manifest.path}`,
        title: `Apply ${manifest.path}`,
        phase: 'apps',
        source: sourceOf(manifest),
      }),
    ),
    ...waiting(
      'nodes',
      'Wait until the nodes are ready',
      distro.provider === 'existing' ? undefined : { kind: 'nodes-ready', kubectl, count },
    ),
    ...waiting('workloads', 'Wait until the workloads are ready', workloads(cluster, distro, access, addons)),
  ];
  // A cluster that was given is its owner's to prove.
  const isProvable = distro.provider !== 'existing' && hasDns(cluster);
  return [...steps.map(addStep), ...(isProvable ? proofChanges(cluster, access, count) : [])];
}
