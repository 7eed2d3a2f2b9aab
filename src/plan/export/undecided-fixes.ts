import { DISTROS } from '../../distros/distros.ts';
import { buildUnknownFacts } from '../../host/facts/unknown-facts.ts';
import { PlanDraft } from '../../manifests/draft/draft.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import type { Facts } from '../../model/facts.ts';
import type { PlannedFile } from '../../model/plan.ts';
import type { Step } from '../../model/step.ts';
import { memoryCgroupMissing } from '../../pitfalls/host/memory-cgroup-missing.ts';
import { firewallBlocksApi } from '../../pitfalls/network/firewall-blocks-api.ts';
import { networkManagerInterferes } from '../../pitfalls/network/network-manager-interferes.ts';
import { nmCloudSetup } from '../../pitfalls/network/nm-cloud-setup.ts';
import { predictAll } from '../predict.ts';
import { type GuardedStep, isPlannedStep, type SetupStep, type ShellStep } from './node-setup.ts';

/** These depend on facts that differ between the images of one OS. Rocky's installer has firewalld, its AMI does not. */
const UNDECIDED = [memoryCgroupMissing, firewallBlocksApi, networkManagerInterferes, nmCloudSetup];
const FIREWALLS = ['firewalld', 'ufw'] as const;
type Firewall = (typeof FIREWALLS)[number];

const formatIsOn = (firewall: Firewall): string => `is_${firewall}_on`;

function findLikelyFirewall({ firewall, os }: Facts): Firewall | undefined {
  if (firewall === 'firewalld' || firewall === 'ufw') return firewall;
  if (os.family === 'debian') return 'ufw';
  return os.family === 'suse' || (os.family === 'redhat' && !os.immutable) ? 'firewalld' : undefined;
}

/** Returns the facts of a machine with this OS that needs every one of the fixes. */
function assumeWorstCase(facts: Facts): Facts {
  const { os, init, cgroups } = facts;
  const mayHaveNetworkManager = init !== 'openrc' && os.family !== 'flatcar';
  return {
    ...facts,
    firewall: findLikelyFirewall(facts) ?? null,
    services: mayHaveNetworkManager ? ['NetworkManager', 'nm-cloud-setup'] : [],
    cgroups: { ...cgroups, controllers: os.raspberryPi ? [] : null },
  };
}

function draftFixes(cluster: Cluster, node: Node, facts: Facts): PlanDraft {
  const worst = { ...node, facts: assumeWorstCase(facts) };
  const [first, ...others] = cluster.nodes;
  const replace = (other: Node): Node => (other === node ? worst : other);
  const predictions = predictAll(
    { ...cluster, nodes: [replace(first), ...others.map(replace)] },
    DISTROS[cluster.distro],
    UNDECIDED,
  );
  const draft = new PlanDraft();
  for (const { id, prediction } of predictions)
    if (prediction.node === worst) draft.apply(prediction.remedy?.changes(draft) ?? [], { owner: id });
  return draft;
}

/** The other fixes have conditions that a machine which does not need them meets. */
function addGuard(step: Step, firewall: Firewall | undefined): GuardedStep {
  if (step.id === 'firewall' && firewall !== undefined)
    return { ...step, title: `${step.title}, if it is on`, onlyIf: formatIsOn(firewall) };
  if (step.id === 'network-manager')
    return { ...step, title: `${step.title}, if it runs`, onlyIf: 'quietly systemctl is-active NetworkManager' };
  return step.id === 'nm-cloud-setup' ? { ...step, title: `${step.title}, if it is enabled` } : step;
}

/** Behind a firewall without rules, the node would start and its pods would reach nothing. */
function buildFirewallCheck({ skip }: Cluster, expected: Firewall | undefined): ShellStep {
  const unexpected = skip.includes(firewallBlocksApi.id) ? [] : FIREWALLS.filter((other) => other !== expected);
  const lines = unexpected.map((firewall) => {
    const message = `${firewall} is on, and this export has no rules for it. Export the node again with the facts of this machine, from kubeusher detect --json.`;
    return [...(expected ? [formatIsOn(expected)] : []), `! ${formatIsOn(firewall)}`, `fail '${message}'`].join(' || ');
  });
  return { id: 'other-firewall', title: 'Look for a firewall that is not expected', lines };
}

/** `ipv6-forward-off` does this only for the devices in the facts, and the machine may have others. */
const KEEP_ROUTES: ShellStep = {
  id: 'ipv6-routes',
  title: 'Keep an IPv6 default route that a router advertises',
  lines: ['keep_advertised_routes'],
};

/**
 * `apply` probes a host before it plans, and an export cannot. So this adds the host fixes that the machine may need,
 * each with a test that the machine runs.
 */
export function addUndecidedFixes(
  cluster: Cluster,
  node: Node,
  planned: readonly SetupStep[],
): { steps: SetupStep[]; files: PlannedFile[] } {
  const facts = node.facts ?? buildUnknownFacts('The node has no facts.');
  const firewall = findLikelyFirewall(facts);
  const draft = draftFixes(cluster, node, facts);
  const added = draft.orderSteps([node.name]).filter(({ id }) => !planned.some((step) => step.id === id));
  const afterHostSteps = planned.findLastIndex((step) => isPlannedStep(step) && step.phase === 'host') + 1;
  const steps = planned.toSpliced(afterHostSteps, 0, ...added).flatMap((step): SetupStep[] => {
    if (step.id === 'sysctl-ipv6') return [KEEP_ROUTES, step];
    return [isPlannedStep(step) ? addGuard(step, firewall) : step];
  });
  return { steps: [buildFirewallCheck(cluster, firewall), ...steps], files: draft.renderFiles() };
}
