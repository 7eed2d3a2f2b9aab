import type { Facts } from '../../model/facts.ts';
import { isFailedRead } from '../../model/unread-facts.ts';
import { sortKeys } from './draft.ts';

const NOT_STORED = 'It is private, so it is not stored.';

/** A command's error message may contain a home directory, or the remote host of a container engine. */
function dropErrorDetails(reason: string): string {
  return reason.replace(/^(\w+ does not answer|`.*?` failed): .*[/@].*/, '$1.');
}

/** Removes what no facts file may contain. A kube context is personal, and often names a cloud account. */
export function dropPrivateFacts(facts: Facts): Facts {
  const unknown = Object.fromEntries(
    Object.entries(facts.unknown).map(([path, reason]) => [path, dropErrorDetails(reason)]),
  );
  const isPrivate = Boolean(facts.kubeContext) || isFailedRead(unknown.kubeContext ?? '');
  if (!isPrivate) return { ...facts, unknown };
  return { ...facts, kubeContext: null, unknown: sortKeys({ ...unknown, kubeContext: NOT_STORED }) };
}

/**
 * Removes the user's proxy and other kind clusters from the workstation's facts. If the workstation only runs the
 * nodes' containers, its name, identity, user, name servers and addresses are removed too.
 */
export function dropWorkstationFacts(facts: Facts, clusterName: string, onlyRunsContainers: boolean): Facts {
  const clusters = facts.clusters?.filter(({ distro, name }) => distro !== 'kind' || name === clusterName) ?? null;
  const nodeFacts = { ...facts, clusters, proxy: null, unknown: { ...facts.unknown, proxy: NOT_STORED } };
  if (!onlyRunsContainers) return nodeFacts;
  const { ipv6 } = facts.network;
  const droppedPaths = ['hostname', 'identity', 'user.name', 'dns', 'network.address', 'network.addresses'];
  return {
    ...nodeFacts,
    hostname: null,
    identity: { machineId: null, productUuid: null, mac: null },
    user: { ...facts.user, name: null },
    dns: { servers: null, upstream: null },
    network: { ...facts.network, address: null, addresses: null, ipv6: ipv6 && { ...ipv6, addresses: [] } },
    unknown: { ...nodeFacts.unknown, ...Object.fromEntries(droppedPaths.map((path) => [path, NOT_STORED])) },
  };
}

/** Whether the facts were stored for a machine that only ran containers. Such facts lack what a real node needs. */
export function isContainerHostFacts({ unknown }: Facts): boolean {
  return unknown.hostname === NOT_STORED;
}
