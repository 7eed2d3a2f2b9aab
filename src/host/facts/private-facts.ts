import type { Facts } from '../../model/facts.ts';
import { isFailedRead } from '../../model/unread-facts.ts';
import { sortedKeys } from './draft.ts';

const NOT_STORED = 'It is private, so it is not stored.';

/** A program's own words may name a home folder, or the remote host of a container engine. */
function dropComplaint(reason: string): string {
  return reason.replace(/^(\w+ does not answer|`.*?` failed): .*[/@].*/, '$1.');
}

/** What any facts file may hold. A kube context is a user's own, and often names a cloud account. */
export function dropPrivateFacts(facts: Facts): Facts {
  const unknown = Object.fromEntries(Object.entries(facts.unknown).map(([path, why]) => [path, dropComplaint(why)]));
  const isPrivate = Boolean(facts.kubeContext) || isFailedRead(unknown.kubeContext ?? '');
  if (!isPrivate) return { ...facts, unknown };
  return { ...facts, kubeContext: null, unknown: sortedKeys({ ...unknown, kubeContext: NOT_STORED }) };
}

/**
 * What the facts file of the machine that runs kubeusher may hold: not the user's proxy or their other kind clusters.
 * A machine that only runs the nodes' containers also keeps its name, its user and its addresses to itself.
 */
export function dropWorkstationFacts(facts: Facts, clusterName: string, onlyRunsContainers: boolean): Facts {
  const clusters = facts.clusters?.filter(({ distro, name }) => distro !== 'kind' || name === clusterName) ?? null;
  const asNode = { ...facts, clusters, proxy: null, unknown: { ...facts.unknown, proxy: NOT_STORED } };
  if (!onlyRunsContainers) return asNode;
  const dropped = ['hostname', 'identity', 'user.name', 'dns', 'network.address', 'network.addresses'];
  return {
    ...asNode,
    hostname: null,
    identity: { machineId: null, productUuid: null, mac: null },
    user: { ...facts.user, name: null },
    dns: { servers: null, upstream: null },
    network: { ...facts.network, address: null, addresses: null },
    unknown: { ...asNode.unknown, ...Object.fromEntries(dropped.map((path) => [path, NOT_STORED])) },
  };
}

/** They were stored for a machine that only ran containers, so they lack what a node of its own needs. */
export function isOfContainerHost({ unknown }: Facts): boolean {
  return unknown.hostname === NOT_STORED;
}
