import { findNodeAddress, getProbedFacts } from '../distros/common/address.ts';
import type { Node } from '../model/cluster.ts';
import type { Path } from './paths.ts';
import type { Outcome, Witness } from './trial.ts';

export type Verdict =
  | { state: 'passes' }
  /** `held`: it could not be tested, since a cluster or another program has the port. */
  | { state: 'blocked' | 'held' | 'not-tested'; reason: string };

/** A verdict, and whether more time could change it. */
type Judged = Verdict & { isOpen?: boolean };

const BLOCKS: Record<Exclude<Outcome, 'unable'>, string> = {
  connected: 'another machine or program answers there',
  sent: 'nothing arrives',
  refused: 'the connection is rejected',
  timeout: 'there is no answer',
  unreachable: 'it is rejected, or there is no route',
  unresolved: 'that name does not resolve',
  failed: 'the connection fails',
};

const NO_TOOL = 'has no perl, python3 or other program for it';
const FIRST_USER_PORT = 1024;

/** Its ports are its own even while it restarts, so nothing else may listen on them. */
export function runsCluster(node: Node): boolean {
  return getProbedFacts(node)?.clusters?.some(({ distro }) => distro !== 'kind') === true;
}

/** An IPv4 address or a name. */
export function testedAddress(node: Node): string | undefined {
  const address = findNodeAddress(node);
  return address !== undefined && /^[\w.-]+$/.test(address) ? address : undefined;
}

function withoutListener({ to, port }: Path): Verdict {
  if (runsCluster(to)) return { state: 'held', reason: 'the cluster holds it' };
  if (to.facts?.network.listening?.some((taken) => `${taken.port}/${taken.protocol}` === port))
    return { state: 'held', reason: 'another program holds it' };
  const isPrivileged = Number.parseInt(port, 10) < FIRST_USER_PORT && !to.facts?.user.root;
  return { state: 'not-tested', reason: isPrivileged ? 'only root may listen on it' : `the receiver ${NO_TOOL}` };
}

export function judge(path: Path, id: number, witnesses: ReadonlyMap<string, Witness>): Judged {
  const notTested = (reason: string): Verdict => ({ state: 'not-tested', reason });
  const [sender, receiver] = [witnesses.get(path.from.name), witnesses.get(path.to.name)];
  if (sender === undefined || receiver === undefined) return notTested('one of the two was not reached');
  if (testedAddress(path.to) === undefined) return notTested('the receiver has no known IPv4 address');
  if (receiver.heard.has(id)) return { state: 'passes' };

  const outcome = sender.tried.get(id);
  if (outcome === 'unable') return notTested(`the sender ${NO_TOOL}`);
  // More rounds would not help, since the sender looks a name up only once.
  if (outcome === 'unresolved') return { state: 'blocked', reason: BLOCKS.unresolved };
  if (receiver.isReady && !receiver.listening.has(path.port)) {
    const unheard = withoutListener(path);
    if (outcome === 'connected' && unheard.state === 'held') return { state: 'passes' };
    // A closed port and a firewall both refuse, and UDP gives no sign at all.
    if (outcome === 'refused' || outcome === 'sent' || outcome === 'failed' || outcome === 'connected') return unheard;
  }
  const isSure = outcome !== undefined && sender.isReliable && receiver.isReliable;
  const verdict: Verdict = isSure
    ? { state: 'blocked', reason: BLOCKS[outcome] }
    : notTested('the test broke off on one of the two');
  return { ...verdict, isOpen: [sender, receiver].every(({ isReady, hasEnded }) => isReady && !hasEnded) };
}
