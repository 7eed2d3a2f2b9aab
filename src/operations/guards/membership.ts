import { join } from 'node:path';
import { DISTROS } from '../../distros/distros.ts';
import type { ConnectedNode } from '../../engine/connected-node.ts';
import { type ClusterContext, toNodeContext } from '../../engine/context.ts';
import {
  IDENTITY_FILE,
  type Identity,
  listClaimedMachines,
  REMOVED,
  readIdentity,
} from '../../engine/state/identity.ts';
import type { NodeRecord } from '../../engine/state/node-record.ts';
import { checkConditions } from '../../engine/steps/conditions.ts';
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
  /** Errors that forbid any change, because a machine is unreachable or does not belong to this folder's cluster. */
  blockers: Finding[];
  /** Findings about the changes that the spec would make to the running cluster. */
  findings: Finding[];
  members: Member[];
}

function buildError(id: string, message: string, fix: string, host?: string): Finding {
  return { id, severity: 'error', message, fix, ...(host !== undefined && { host }) };
}

async function isRunning(context: ClusterContext, steps: readonly Step[], { name }: Node): Promise<boolean> {
  const start = findStartStep(steps, name);
  return start !== undefined && (await checkConditions(toNodeContext(context, name), start.conditions)).isMet;
}

function checkRecordedNode(
  file: string,
  identity: Identity | undefined,
  { name }: Node,
  record: NodeRecord,
  connected: ConnectedNode,
): Finding[] {
  const { id, distro, name: clusterName } = record.cluster;
  if (id !== identity?.id) {
    const adoptCommand = `echo ${quoteShellWord(JSON.stringify({ formatVersion: 1, id, hasAgentToken: record.hasAgentToken }))} > ${quoteShellWord(file)}`;
    const fix = `Check the node's host. If that is this folder's cluster, get ${IDENTITY_FILE} from whoever applied it, or write it:\n$ ${adoptCommand}\nIf that cluster is gone, uninstall it there and remove ${NODE_DIR}.`;
    return [
      buildError(
        'other-cluster',
        `This machine is part of the ${distro} cluster ${clusterName}, which another folder set up.`,
        fix,
        name,
      ),
    ];
  }
  if (record.node !== name)
    return [
      buildError(
        'other-machine',
        `This node's host, ${connected.host.name}, was set up as the node ${record.node}.`,
        'Correct the host. A node cannot be renamed.',
        name,
      ),
    ];
  if (record.machine === undefined || connected.machine === undefined || record.machine === connected.machine)
    return [];
  const message = `This node's host, ${connected.host.name}, has the node's record but a different machine id, so it may be a clone.`;
  return [buildError('other-machine', message, 'Correct the host, or use a fresh machine under a new name.', name)];
}

function checkUnrecordedNode(
  file: string,
  identity: Identity | undefined,
  { name, facts }: Node,
  connected: ConnectedNode,
  hasStarted: boolean,
): Finding[] {
  const known = listClaimedMachines(identity).get(name);
  if (known && known !== connected.machine) {
    const fix = `Correct the host, or give the new machine a new name. If the whole cluster is gone, delete ${file}.`;
    return [
      buildError(
        'other-machine',
        `This node's host, ${connected.host.name}, is not the machine that was set up.`,
        fix,
        name,
      ),
    ];
  }
  if (!hasStarted && !facts?.clusters?.some(({ distro }) => distro !== 'kind')) return [];
  const message =
    'This host already has a cluster, which this folder did not set up. kubeusher never installs over a cluster.';
  return [buildError('cluster-already-present', message, 'Remove it first, or add to it with distro: existing.', name)];
}

function reportDroppedNode(file: string, { distro }: Cluster, host: string): Finding {
  const howToRemove = DISTROS[distro].nodes.hasOwnSsh
    ? 'To have rke remove it,'
    : `To remove it: drain it, delete its Node, uninstall it and remove ${NODE_DIR} there. Then, or if the machine is gone,`;
  const fix = `If a colleague added it, get the folder as it was last applied. Otherwise add it to the spec again.\n${howToRemove} set "${host}": "${REMOVED}" under "machines" in ${file}.`;
  return buildError('node-dropped', 'This node is part of the cluster, but is missing from the spec.', fix, host);
}

function checkNodeList(
  file: string,
  identity: Identity | undefined,
  cluster: Cluster,
  members: readonly Member[],
  { nodes: connectedNodes }: ClusterContext,
): Finding[] {
  const { nodes, distro } = cluster;
  const isDropped = (name: string): boolean =>
    identity?.machines[name] !== REMOVED && !nodes.some((node) => node.name === name);
  const recorded = [...listClaimedMachines(identity).keys()];
  if (recorded.length > 0 && recorded.every(isDropped)) {
    const fix = `Add them to the spec again or, for a new cluster, delete ${file}.`;
    return [
      buildError(
        'other-cluster',
        `This folder's cluster is on ${joinWords(recorded)}, and the spec has none of them.`,
        fix,
      ),
    ];
  }
  const known = new Set([...recorded, ...[...connectedNodes.values()].flatMap(({ record }) => record?.peers ?? [])]);
  const findings = [...known].filter(isDropped).map((name) => reportDroppedNode(file, cluster, name));
  const [first] = nodes;
  if (
    members.length > 0 &&
    members[0]?.node !== first &&
    connectedNodes.has(first.name) &&
    !DISTROS[distro].nodes.hasOwnSsh
  ) {
    const message = 'The first control plane is not part of the running cluster, so it would create a second cluster.';
    findings.push(buildError('unchangeable', message, 'List a running control plane first.', first.name));
  }
  return findings;
}

function checkNodeChanges(cluster: Cluster, node: Node, record: NodeRecord, isMember: boolean): Finding[] {
  const { name, role } = node;
  if (record.isLeaving)
    return [
      buildError(
        'half-destroyed',
        'destroy was started on this node and did not finish.',
        'Run destroy again first.',
        name,
      ),
    ];
  if (!isMember) return [];
  if (record.hasAgentToken && !cluster.hasAgentToken) {
    const message = `The cluster has an agent token, and ${IDENTITY_FILE} does not say so. Without it the workers would be locked out.`;
    return [buildError('unchangeable', message, 'Add "hasAgentToken": true to that file.')];
  }
  const fixed = { ...record.fixed, distro: record.cluster.distro };
  if (record.role === role) return checkImmutableSettings(cluster, { fixed }, node);
  return [
    buildError(
      'unchangeable',
      `This node joined as a ${record.role}, and cannot become a ${role}.`,
      'Restore its role in the spec, and add another node.',
      name,
    ),
  ];
}

/**
 * Checks that the nodes belong to this folder's cluster, and that the spec can be applied to them. It changes nothing.
 */
export async function checkMembership(
  context: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
): Promise<Membership> {
  const [identity, file] = [readIdentity(context.folder), join(context.folder, IDENTITY_FILE)];
  const results = await Promise.all(
    cluster.nodes.map(async (node): Promise<Partial<Membership>> => {
      const connected = context.nodes.get(node.name);
      if (connected === undefined) return {};
      const { record } = connected;
      const hasStarted = record?.hasStarted || (await isRunning(context, steps, node));
      if (record === undefined) return { blockers: checkUnrecordedNode(file, identity, node, connected, hasStarted) };
      const blockers = checkRecordedNode(file, identity, node, record, connected);
      if (blockers.length > 0) return { blockers };
      const members = hasStarted ? [await readMember(context, cluster, steps, node, record)] : [];
      return { findings: checkNodeChanges(cluster, node, record, hasStarted), members };
    }),
  );
  const [blockers, members] = [
    results.flatMap((result) => result.blockers ?? []),
    results.flatMap((result) => result.members ?? []),
  ];
  const findings = [
    ...new Map(
      results.flatMap((result) => result.findings ?? []).map((finding) => [JSON.stringify(finding), finding]),
    ).values(),
    ...checkReleaseChange(cluster, members),
    ...(blockers.length > 0 ? [] : checkNodeList(file, identity, cluster, members, context)),
  ];
  return { blockers, findings, members };
}
