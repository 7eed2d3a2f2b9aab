import { type Distro, machinesOf } from '../../distros/distro.ts';
import { toolsNeeded } from '../../distros/supply/tools.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { listUnreadFacts, type UnreadFact } from '../../model/unread-facts.ts';
import { listed } from '../../util/text.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

const ID = 'fact-unread';

/**
 * Without one of these, the plan prepares for the worse case or only lacks a warning. A host that lets only root read
 * it can therefore still be set up. Any fact that is not listed stops the run.
 */
const PLANNED_WITHOUT =
  /^(selinux|apparmor|seccomp|swapMiB|sysctls|cniPlugins|iptables|identity|dns|leftovers|diskFreeMiB|missingKernelOptions|containerd|tools\.\w+\.version)\b/;
const UNUSED_BY_CONTAINERS = /^(firewall|services|identity|cniPlugins|missingPrograms)\b/;

function isUsedOnNode({ path }: UnreadFact, distro: Distro): boolean {
  if (/^tools\.\w+\.version$/.test(path)) return false;
  if (path === 'containerd') return distro.id === 'kubeadm';
  if (path.startsWith('engines')) return distro.requirements.engine !== undefined;
  return distro.provider !== 'containers' || !UNUSED_BY_CONTAINERS.test(path);
}

/** Those of a node's facts that the plan uses and that could not be read. */
export function listUnreadOnNode({ facts }: Node, distro: Distro): UnreadFact[] {
  return facts === null ? [] : listUnreadFacts(facts).filter((fact) => isUsedOnNode(fact, distro));
}

/** The same for the machine that runs kubeusher. */
export function listUnreadOnWorkstation(cluster: Cluster, distro: Distro): UnreadFact[] {
  const tools = toolsNeeded(cluster, distro).map((tool) => `tools.${tool}.`);
  const isUsed = ({ path }: UnreadFact): boolean =>
    path === 'tools' ||
    tools.some((tool) => path.startsWith(tool)) ||
    (path === 'engines' && distro.provider === 'containers');
  return cluster.workstation === null ? [] : listUnreadFacts(cluster.workstation).filter(isUsed);
}

function describe(cluster: Cluster, unread: readonly UnreadFact[], isFresh: boolean): Forecast[] {
  // Once the cluster is installed, its own closed folders are what hides the marks of a cluster.
  const isNeeded = ({ path, isLate }: UnreadFact): boolean =>
    isLate || !(PLANNED_WITHOUT.test(path) || (path === 'clusters' && cluster.installed));
  return [...new Set(unread.map(({ reason }) => reason))].map((reason): Forecast => {
    const facts = unread.filter((fact) => fact.reason === reason);
    const message = `Could not read ${listed([...new Set(facts.map(({ path }) => path))])}. ${reason.replace(/\.?$/, '.')}`;
    if (!facts.some(isNeeded))
      return {
        outlook: 'risk',
        message,
        fix: 'What depends on it is not checked. Let this user read it, or log in as root.',
      };
    const remedy = facts.some(({ isLate }) => isLate) ? 'Make it answer' : 'Make that work for this user';
    if (!isFresh)
      return { outlook: 'mendable', message, fix: 'These files may lack a step. apply reads the host again.' };
    return {
      outlook: cluster.skip.includes(ID) ? 'mendable' : 'impossible',
      message,
      fix: `Without it the plan could lack a step. ${remedy}, and run this again.`,
      isBeyondAnswers: true,
    };
  });
}

/** A firewall that is on needs a step, so not knowing it is never harmless, whatever the reason. */
function describeUnknownFirewall({ facts }: Node, distro: Distro, unread: readonly UnreadFact[]): Forecast[] {
  const isUnknown = facts !== null && facts.assumedFrom === undefined && facts.firewall === null;
  if (distro.provider !== 'machines' || !isUnknown || unread.some(({ path }) => path === 'firewall')) return [];
  const message = `Whether a firewall is on is not known. ${facts.unknown.firewall ?? ''}`.trim();
  return [{ outlook: 'mendable', message, fix: `Open the cluster's ports yourself, and add ${ID} to skip.` }];
}

export const factUnread: Pitfall = {
  id: ID,
  title: 'A probe of the host hangs or fails, so the plan could lack a step or a check',
  predict(cluster, distro): Forecast[] {
    const onWorkstation = listUnreadOnWorkstation(cluster, distro);
    const onNodes = machinesOf(cluster, distro).flatMap((node) => {
      const isShared = distro.provider === 'containers';
      const unread = listUnreadOnNode(node, distro).filter(
        ({ path }) => !isShared || !onWorkstation.some((fact) => fact.path === path),
      );
      const forecasts = [
        ...describe(cluster, unread, node.isProbedNow === true),
        ...describeUnknownFirewall(node, distro, unread),
      ];
      return forecasts.map((forecast) => (isShared ? forecast : { ...forecast, node }));
    });
    return [...describe(cluster, onWorkstation, cluster.workstation?.assumedFrom === undefined), ...onNodes];
  },
};
