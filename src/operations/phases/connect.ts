import type { Login } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import { type ConnectedNode, readSite } from '../../engine/connected-node.ts';
import type { ClusterContext } from '../../engine/context.ts';
import type { RemoteHost } from '../../host/transport/fleet.ts';
import { isRemote } from '../../model/cluster.ts';
import { shellLine } from '../../model/command.ts';
import { InputError } from '../../model/errors.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import type { NodeSpec, Spec } from '../../model/spec.ts';
import { nodesOf } from '../../spec/layers.ts';
import { print } from '../../ui/print.ts';
import type { Terminal } from '../../ui/terminal.ts';
import type { Workstation } from '../workstation.ts';

export interface Reached {
  /** By node name, the control planes first. */
  sites: Map<string, ConnectedNode>;
  /** Of the other machines, by their `host`. */
  probed: Map<string, Facts>;
  workstation: Facts;
  /** One for each node that could not be reached. */
  findings: Finding[];
}

/** `--yes` does not answer this: only a person can compare a fingerprint. */
async function confirmKeys(host: RemoteHost, { canAsk, stream, signal }: Terminal, accepted: string[]): Promise<void> {
  // An earlier answer may have settled it, as for a shared jump host.
  for (;;) {
    const key = await host.login({ signal, accepted });
    if (key === undefined) return;
    const message = `The host key of ${key.host} is not known: ${key.keyType} ${key.fingerprint}`;
    if (canAsk)
      print(stream, [
        { text: message, hang: 2 },
        { text: 'To compare, on that host: ssh-keyscan localhost | ssh-keygen -lf -', tone: 'dim' },
      ]);
    if (
      !canAsk ||
      !(await (
        await import('../../ui/plain/prompts.ts')
      ).askYesNo('Trust it from now on?', false, { output: stream, signal }))
    ) {
      const fix = `Check and accept it: run this in a terminal, or ${shellLine(['ssh', host.name])} once.`;
      throw new InputError('unknown-host-key', message, fix);
    }
    accepted.push(key.fingerprint);
  }
}

/** For a distribution that logs in by itself. A node of the cluster keeps the address that it has. */
export async function withLogins(spec: Spec, { sites, probed }: Reached): Promise<Spec> {
  const pin = DISTROS[spec.distro].nodes.withLogins;
  if (pin === undefined) return spec;
  const logins = [...sites].flatMap(([node, { remote, record }]) =>
    remote === undefined || record?.hasStarted ? [] : [{ node, remote }],
  );
  const read = logins.map(
    async ({ node, remote }): Promise<[string, Login]> => [
      node,
      { settings: await remote.settings(), address: probed.get(remote.name)?.network.address ?? null },
    ],
  );
  return pin(spec, new Map(await Promise.all(read)));
}

/** Logs in to all nodes at once, and reads their facts and records. It changes nothing, and needs no root. */
export async function reachNodes(spec: Spec, console: Terminal, machine: Workstation): Promise<Reached> {
  const { signal } = console;
  const { provider } = DISTROS[spec.distro];
  const own = machine.facts(signal);
  const [probed, findings, accepted] = [new Map<string, Facts>(), [] as Finding[], [] as string[]];
  let asking: Promise<unknown> = Promise.resolve();

  const reach = async (node: NodeSpec): Promise<ConnectedNode> => {
    if (provider === 'containers') return { host: machine.host };
    if (!isRemote(node)) return { host: machine.host, ...(await readSite(machine.host, signal)) };
    const remote = machine.remote(node.host ?? '');
    if ((await remote.login({ signal })) !== undefined) {
      const turn = asking.then(() => confirmKeys(remote, console, accepted));
      asking = turn.catch((error: unknown) => (error instanceof InputError ? undefined : Promise.reject(error)));
      asking.catch(() => {});
      await turn;
    }
    const [facts, site] = await Promise.all([machine.probe(remote, { signal }), readSite(remote, signal)]);
    probed.set(remote.name, facts);
    return { host: remote, remote, ...site };
  };
  const entryOf = async (node: NodeSpec): Promise<[string, ConnectedNode][]> => {
    try {
      return [[node.name, await reach(node)]];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      findings.push({
        id: error.id,
        severity: 'error',
        message: error.message,
        fix: error.fix,
        host: node.name,
        ...error.place,
      });
      return [];
    }
  };
  const nodes = nodesOf(spec)
    .filter(({ host }) => provider === 'containers' || (provider === 'machines' && host !== undefined))
    .toSorted((a, b) => Number(a.role === 'worker') - Number(b.role === 'worker'));
  const [workstation, ...entries] = await Promise.all([own, ...nodes.map(entryOf)]);
  return { sites: new Map(entries.flat()), probed, workstation, findings };
}

export function lookingFrom(
  { host, kubeconfigs, probeApi }: Workstation,
  at: Pick<ClusterContext, 'sites' | 'folder' | 'journal' | 'signal'>,
): ClusterContext {
  return { ...at, host, workstation: host, kubeconfigs, api: { probe: probeApi } };
}
