import { type Distro, listHostNodes } from '../../distros/distro.ts';
import { listRequiredTools } from '../../distros/supply/tools.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { listUnreadFacts, type UnreadFact } from '../../model/unread-facts.ts';
import { joinWords } from '../../util/text.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const ID = 'fact-unread';

/**
 * Without one of these facts, the plan prepares for the worse case or only lacks a warning. A host that lets only root
 * read them can therefore still be set up. Any other unread fact stops the run.
 */
const OPTIONAL_FACTS =
  /^(selinux|apparmor|seccomp|swapMiB|sysctls|cniPlugins|iptables|identity|dns|leftovers|diskFreeMiB|missingKernelOptions|containerd|tools\.\w+\.version)\b/;
const UNUSED_BY_CONTAINERS = /^(firewall|services|identity|cniPlugins|missingPrograms)\b/;

function isUsedOnNode({ path }: UnreadFact, distro: Distro): boolean {
  if (/^tools\.\w+\.version$/.test(path)) return false;
  if (path === 'containerd') return distro.id === 'kubeadm';
  if (path.startsWith('engines')) return distro.requirements.engine !== undefined;
  return distro.provider !== 'containers' || !UNUSED_BY_CONTAINERS.test(path);
}

/** Lists the facts of a node that the plan uses and that could not be read. */
export function listUnreadOnNode({ facts }: Node, distro: Distro): UnreadFact[] {
  return facts === null ? [] : listUnreadFacts(facts).filter((fact) => isUsedOnNode(fact, distro));
}

/** Lists the facts of the workstation that the plan uses and that could not be read. */
export function listUnreadOnWorkstation(cluster: Cluster, distro: Distro): UnreadFact[] {
  const tools = listRequiredTools(cluster, distro).map((tool) => `tools.${tool}.`);
  const isUsed = ({ path }: UnreadFact): boolean =>
    path === 'tools' ||
    tools.some((tool) => path.startsWith(tool)) ||
    (path === 'engines' && distro.provider === 'containers');
  return cluster.workstation === null ? [] : listUnreadFacts(cluster.workstation).filter(isUsed);
}

function predictUnread(cluster: Cluster, unread: readonly UnreadFact[], isFresh: boolean): Prediction[] {
  // Once the cluster is installed, its own root-only directories are the reason why `clusters` cannot be read.
  const isNeeded = ({ path, isTimeout }: UnreadFact): boolean =>
    isTimeout || !(OPTIONAL_FACTS.test(path) || (path === 'clusters' && cluster.installed));
  return [...new Set(unread.map(({ reason }) => reason))].map((reason): Prediction => {
    const facts = unread.filter((fact) => fact.reason === reason);
    const message = `Could not read ${joinWords([...new Set(facts.map(({ path }) => path))])}. ${reason.replace(/\.?$/, '.')}`;
    if (!facts.some(isNeeded))
      return {
        kind: 'risk',
        message,
        fix: 'The checks that depend on this are skipped. Give this user read access, or log in as root.',
      };
    const nextStep = facts.some(({ isTimeout }) => isTimeout)
      ? 'Fix the command that hangs'
      : 'Make it readable for this user';
    if (!isFresh)
      return { kind: 'fixable', message, fix: 'The generated files may lack a step. apply reads the host again.' };
    return {
      kind: cluster.skip.includes(ID) ? 'fixable' : 'impossible',
      message,
      fix: `Without this information the plan could lack a step. ${nextStep}, and run this again.`,
      hasNoAlternative: true,
    };
  });
}

/** An active firewall needs a step, so an unknown firewall state is never harmless, whatever the reason. */
function predictUnknownFirewall({ facts }: Node, distro: Distro, unread: readonly UnreadFact[]): Prediction[] {
  const isUnknown = facts !== null && facts.assumedFrom === undefined && facts.firewall === null;
  if (distro.provider !== 'machines' || !isUnknown || unread.some(({ path }) => path === 'firewall')) return [];
  const message = `It is not known whether a firewall is on. ${facts.unknown.firewall ?? ''}`.trim();
  return [{ kind: 'fixable', message, fix: `Open the cluster's ports yourself, and add ${ID} to skip.` }];
}

export const factUnread: Pitfall = {
  id: ID,
  title: 'A probe of the host hangs or fails, so the plan could lack a step or a check',
  predict(cluster, distro): Prediction[] {
    const onWorkstation = listUnreadOnWorkstation(cluster, distro);
    const onNodes = listHostNodes(cluster, distro).flatMap((node) => {
      const isShared = distro.provider === 'containers';
      const unread = listUnreadOnNode(node, distro).filter(
        ({ path }) => !isShared || !onWorkstation.some((fact) => fact.path === path),
      );
      const predictions = [
        ...predictUnread(cluster, unread, node.isProbedNow === true),
        ...predictUnknownFirewall(node, distro, unread),
      ];
      return predictions.map((prediction) => (isShared ? prediction : { ...prediction, node }));
    });
    return [...predictUnread(cluster, onWorkstation, cluster.workstation?.assumedFrom === undefined), ...onNodes];
  },
};
