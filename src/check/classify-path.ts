import { findNodeAddress, getProbedFacts } from '../distros/common/address.ts';
import type { Node } from '../model/cluster.ts';
import type { NetworkPath } from './paths.ts';
import type { NodeReport, SendOutcome } from './port-test.ts';

export type PathResult =
  | { state: 'passes' }
  /** `held` means that the port could not be tested, because a cluster or another process is using it. */
  | { state: 'blocked' | 'held' | 'not-tested'; reason: string };

/** A result, and whether more time could change it. */
type InterimResult = PathResult & { canChange?: boolean };

const BLOCK_REASONS: Record<Exclude<SendOutcome, 'unable'>, string> = {
  connected: 'another machine or program answers there',
  sent: 'nothing arrives',
  refused: 'the connection is rejected',
  timeout: 'there is no answer',
  unreachable: 'the traffic is rejected, or there is no route',
  unresolved: 'that name does not resolve',
  failed: 'the connection fails',
};

const NO_TOOL = 'has no perl, python3 or other tool for the test';
const FIRST_UNPRIVILEGED_PORT = 1024;

/** Whether the node runs a cluster. The test must not listen there, as a restarting service needs its ports back. */
export function runsCluster(node: Node): boolean {
  return getProbedFacts(node)?.clusters?.some(({ distro }) => distro !== 'kind') === true;
}

/** Returns the node's address if the port test supports it: an IPv4 address or a host name. */
export function findTestAddress(node: Node): string | undefined {
  const address = findNodeAddress(node);
  return address !== undefined && /^[\w.-]+$/.test(address) ? address : undefined;
}

function explainMissingListener({ to, port }: NetworkPath): PathResult {
  if (runsCluster(to)) return { state: 'held', reason: 'the cluster is using the port' };
  if (to.facts?.network.listening?.some((taken) => `${taken.port}/${taken.protocol}` === port))
    return { state: 'held', reason: 'another process is using the port' };
  const isPrivileged = Number.parseInt(port, 10) < FIRST_UNPRIVILEGED_PORT && !to.facts?.user.root;
  return {
    state: 'not-tested',
    reason: isPrivileged ? 'only root can listen on ports below 1024' : `the receiver ${NO_TOOL}`,
  };
}

export function classifyPath(path: NetworkPath, id: number, reports: ReadonlyMap<string, NodeReport>): InterimResult {
  const notTested = (reason: string): PathResult => ({ state: 'not-tested', reason });
  const [sender, receiver] = [reports.get(path.from.name), reports.get(path.to.name)];
  if (sender === undefined || receiver === undefined) return notTested('the sender or the receiver was unreachable');
  if (findTestAddress(path.to) === undefined) return notTested('the receiver has no known IPv4 address');
  if (receiver.received.has(id)) return { state: 'passes' };

  const outcome = sender.outcomes.get(id);
  if (outcome === 'unable') return notTested(`the sender ${NO_TOOL}`);
  // More rounds would not help, since the sender looks a name up only once.
  if (outcome === 'unresolved') return { state: 'blocked', reason: BLOCK_REASONS.unresolved };
  if (receiver.isReady && !receiver.listening.has(path.port)) {
    const noListener = explainMissingListener(path);
    if (outcome === 'connected' && noListener.state === 'held') return { state: 'passes' };
    // A closed port and a firewall both refuse a connection, and UDP gives no response at all.
    if (outcome === 'refused' || outcome === 'sent' || outcome === 'failed' || outcome === 'connected')
      return noListener;
  }
  const isConclusive = outcome !== undefined && sender.isReliable && receiver.isReliable;
  const result: PathResult = isConclusive
    ? { state: 'blocked', reason: BLOCK_REASONS[outcome] }
    : notTested('the test was interrupted on the sender or the receiver');
  return { ...result, canChange: [sender, receiver].every(({ isReady, hasEnded }) => isReady && !hasEnded) };
}
