import { join } from 'node:path';
import { Writable } from 'node:stream';
import type { ApiProbe } from '../../src/engine/kubeconfig/api-endpoint.ts';
import type { Host } from '../../src/host/host.ts';
import type { RemoteHost } from '../../src/host/transport/fleet.ts';
import { InputError } from '../../src/model/errors.ts';
import type { Facts } from '../../src/model/facts.ts';
import type { Finding } from '../../src/model/finding.ts';
import type { ApplyOptions } from '../../src/operations/apply/job.ts';
import { apply } from '../../src/operations/apply.ts';
import type { Prompter } from '../../src/operations/context.ts';
import { destroy } from '../../src/operations/destroy.ts';
import type { Workstation } from '../../src/operations/workstation.ts';
import { reportApply, watchApply } from '../../src/ui/reports/apply.ts';
import { reportDestroy, watchDestroy } from '../../src/ui/reports/destroy.ts';
import { createTerminal } from '../../src/ui/terminal.ts';

export const USER_KUBECONFIG = '/home/admin/.kube/config';

export interface ApplyOnOptions extends ApplyOptions {
  command?: 'apply' | 'destroy';
  signal?: AbortSignal;
  isRootGranted?: boolean;
  pollMs?: number;
  /** The remote hosts, keyed by the `host` value of their node in the spec. */
  remotes?: ReadonlyMap<string, { host: RemoteHost & { isGone?: boolean }; facts: Facts }>;
  probeApi?: ApiProbe;
  kubeconfig?: string;
  prompter?: Prompter;
}

/** Runs `apply` or `destroy` without a terminal, on hosts that the test supplies. */
export async function applyOn(host: Host, facts: Facts, folder: string, options: ApplyOnOptions = {}) {
  const {
    signal = new AbortController().signal,
    isRootGranted = true,
    pollMs = 5,
    remotes,
    probeApi = async () => true,
    command = 'apply',
    kubeconfig = USER_KUBECONFIG,
    prompter,
    ...flags
  } = options;
  let printed = '';
  const stream = new Writable({
    write(chunk, _, done) {
      printed += chunk;
      done();
    },
  });
  const getRemote = (destination: string) => {
    const entry = remotes?.get(destination);
    if (entry === undefined || entry.host.isGone)
      throw new InputError('unreachable-host', `Cannot reach ${destination}.`, 'Check it.');
    return entry;
  };
  const workstation: Workstation = {
    host,
    facts: async () => facts,
    remote: (destination) => getRemote(destination).host,
    // The test supplies the facts, but the batch read must still run, because other reads share its round trip.
    async probe(node) {
      const { facts } = getRemote(node.name);
      await node.readProbes?.([]);
      return facts;
    },
    probeApi,
    env: { XDG_CACHE_HOME: join(folder, 'no-cache') },
    useTools: () => {},
    close: async () => {},
    kubeconfigs: [kubeconfig],
    becomeRoot: async () => isRootGranted,
    pollMs,
  };
  const terminal = { ...createTerminal(stream, signal), prompter, workstation };
  const allFlags = { file: join(folder, 'kubeusher.yaml'), yes: true, ...flags };
  const report =
    command === 'apply'
      ? reportApply(await apply(allFlags, watchApply(terminal, allFlags)))
      : reportDestroy(await destroy(allFlags, watchDestroy(terminal, allFlags)));
  const data = report.data as {
    findings: Finding[];
    steps: { id: string; host: string | null; state: string }[];
    log?: string;
  };
  return {
    ...data,
    exitCode: report.exitCode,
    errors: data.findings.filter(({ severity }) => severity === 'error'),
    states: Object.fromEntries(data.steps.map(({ id, state }) => [id, state])),
    printed: printed + report.lines.map(({ text }) => text).join('\n'),
  };
}
