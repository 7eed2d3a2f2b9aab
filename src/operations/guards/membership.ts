import { join } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import type { ConnectedNode } from '../../engine/connected-node.ts';
import { type ClusterContext, on } from '../../engine/context.ts';
import { IDENTITY_FILE, type Identity, machinesIn, REMOVED, readIdentity } from '../../engine/state/identity.ts';
import type { NodeRecord } from '../../engine/state/node-record.ts';
import { checkAll } from '../../engine/steps/conditions.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { quoteShellWord } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { NODE_DIR, type Step } from '../../model/step.ts';
import { findStartStep } from '../../plan/stages/quorum.ts';
import type { Member } from '../../plan/stages/upgrade-stages.ts';
import { joinWords } from '../../util/text.ts';
import { checkImmutableSettings } from './ownership.ts';
import { checkReleaseChange, readMember } from './running-release.ts';

/** What the nodes say about the cluster that runs on them. */
export interface Membership {
  /** Reasons to touch nothing: the machines are not this folder's. */
  strangers: Finding[];
  /** About what the spec asks of the running cluster. */
  findings: Finding[];
  members: Member[];
}

function error(id: string, message: string, fix: string, host?: string): Finding {
  return { id, severity: 'error', message, fix, ...(host !== undefined && { host }) };
}

async function isRunning(looking: ClusterContext, steps: readonly Step[], { name }: Node): Promise<boolean> {
  const start = findStartStep(steps, name);
  return start !== undefined && (await checkAll(on(looking, name), start.conditions)).holds;
}

function recordedElsewhere(
  file: string,
  identity: Identity | undefined,
  { name }: Node,
  record: NodeRecord,
  site: ConnectedNode,
): Finding[] {
  const { id, distro, name: clusterName } = record.cluster;
  if (id !== identity?.id) {
    const adopt = `echo ${quoteShellWord(JSON.stringify({ formatVersion: 1, id, hasAgentToken: record.hasAgentToken }))} > ${quoteShellWord(file)}`;
    const fix = `Check the node's host. If that is this folder's cluster, get ${IDENTITY_FILE} from whoever applied it, or write it:\n$ ${adopt}\nIf that cluster is gone, uninstall it there and remove ${NODE_DIR}.`;
    return [
      error(
        'other-cluster',
        `This machine is part of the ${distro} cluster ${clusterName}, which another folder set up.`,
        fix,
        name,
      ),
    ];
  }
  if (record.node !== name)
    return [
      error(
        'other-machine',
        `Its host, ${site.host.name}, was set up as the node ${record.node}.`,
        'Correct the host. A node keeps its name for life.',
        name,
      ),
    ];
  if (record.machine === undefined || site.machine === undefined || record.machine === site.machine) return [];
  const message = `Its host, ${site.host.name}, has this node's record and another machine id, as a copy of its disk would.`;
  return [error('other-machine', message, 'Correct the host, or use a fresh machine under a new name.', name)];
}

function unrecorded(
  file: string,
  identity: Identity | undefined,
  { name, facts }: Node,
  site: ConnectedNode,
  runs: boolean,
): Finding[] {
  const known = machinesIn(identity).get(name);
  if (known && known !== site.machine) {
    const fix = `Correct the host, or give the new machine a new name. If the whole cluster is gone, delete ${file}.`;
    return [
      error(
        'other-machine',
        `Its host, ${site.host.name}, is another machine than the one that was set up.`,
        fix,
        name,
      ),
    ];
  }
  if (!runs && !facts?.clusters?.some(({ distro }) => distro !== 'kind')) return [];
  const message =
    'This host already has a cluster, which this folder did not set up. kubeusher never installs over a cluster.';
  return [error('cluster-already-present', message, 'Remove it first, or add to it with distro: existing.', name)];
}

function droppedNode(file: string, { distro }: Cluster, host: string): Finding {
  const leave = DISTROS[distro].nodes.hasOwnSsh
    ? 'To have rke remove it,'
    : `To be rid of it: drain it, delete its Node, uninstall it and remove ${NODE_DIR} there. Then, or if the machine is gone,`;
  const fix = `If a colleague added it, get the folder as it was last applied. Otherwise put it back.\n${leave} set "${host}": "${REMOVED}" under "machines" in ${file}.`;
  return error('node-dropped', 'This node is part of the cluster, and the spec lacks it.', fix, host);
}

function layoutFindings(
  file: string,
  identity: Identity | undefined,
  cluster: Cluster,
  members: readonly Member[],
  { sites }: ClusterContext,
): Finding[] {
  const { nodes, distro } = cluster;
  const isDropped = (name: string): boolean =>
    identity?.machines[name] !== REMOVED && !nodes.some((node) => node.name === name);
  const recorded = [...machinesIn(identity).keys()];
  if (recorded.length > 0 && recorded.every(isDropped)) {
    const fix = `Put them back, or for a new cluster delete ${file}.`;
    return [
      error('other-cluster', `This folder's cluster is on ${joinWords(recorded)}, and the spec has none of them.`, fix),
    ];
  }
  const known = new Set([...recorded, ...[...sites.values()].flatMap(({ record }) => record?.peers ?? [])]);
  const findings = [...known].filter(isDropped).map((name) => droppedNode(file, cluster, name));
  const [first] = nodes;
  if (members.length > 0 && members[0]?.node !== first && sites.has(first.name) && !DISTROS[distro].nodes.hasOwnSsh) {
    const message = 'The first control plane is not part of the running cluster, so it would found a second one.';
    findings.push(error('unchangeable', message, 'List a running control plane first.', first.name));
  }
  return findings;
}

function changeFindings(cluster: Cluster, node: Node, record: NodeRecord, isMember: boolean): Finding[] {
  const { name, role } = node;
  if (record.isLeaving)
    return [error('half-destroyed', 'destroy was begun here, and has not finished.', 'Run destroy again first.', name)];
  if (!isMember) return [];
  if (record.hasAgentToken && !cluster.hasAgentToken) {
    const message = `The cluster has an agent token, and ${IDENTITY_FILE} does not say so. Without it the workers would be locked out.`;
    return [error('unchangeable', message, 'Add "hasAgentToken": true to that file.')];
  }
  const fixed = { ...record.fixed, distro: record.cluster.distro };
  if (record.role === role) return checkImmutableSettings(cluster, { fixed }, node);
  return [
    error(
      'unchangeable',
      `It joined as a ${record.role}, and cannot become a ${role}.`,
      'Set it back, and add another node.',
      name,
    ),
  ];
}

/** Only reads. */
export async function checkMembership(
  looking: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
): Promise<Membership> {
  const [identity, file] = [readIdentity(looking.folder), join(looking.folder, IDENTITY_FILE)];
  const each = await Promise.all(
    cluster.nodes.map(async (node): Promise<Partial<Membership>> => {
      const site = looking.sites.get(node.name);
      if (site === undefined) return {};
      const { record } = site;
      const runs = record?.hasStarted || (await isRunning(looking, steps, node));
      if (record === undefined) return { strangers: unrecorded(file, identity, node, site, runs) };
      const strangers = recordedElsewhere(file, identity, node, record, site);
      if (strangers.length > 0) return { strangers };
      const members = runs ? [await readMember(looking, cluster, steps, node, record)] : [];
      return { findings: changeFindings(cluster, node, record, runs), members };
    }),
  );
  const [strangers, members] = [each.flatMap((one) => one.strangers ?? []), each.flatMap((one) => one.members ?? [])];
  const findings = [
    ...new Map(each.flatMap((one) => one.findings ?? []).map((finding) => [JSON.stringify(finding), finding])).values(),
    ...checkReleaseChange(cluster, members),
    ...(strangers.length > 0 ? [] : layoutFindings(file, identity, cluster, members, looking)),
  ];
  return { strangers, findings, members };
}
