import { delimiter } from 'node:path';
import { type ApiProbe, probeByTls } from '../engine/kubeconfig/api-endpoint.ts';
import { listNamedKubeconfigs, listUserKubeconfigs } from '../engine/kubeconfig/contexts.ts';
import { suggestNoProxy } from '../engine/tools/workstation-proxy.ts';
import { detect } from '../host/facts/detect.ts';
import type { Host } from '../host/host.ts';
import { Fleet, type RemoteHost } from '../host/transport/fleet.ts';
import { createLocalHost } from '../host/transport/local-host.ts';
import { buildSearchPath } from '../host/transport/search-path.ts';
import { InterruptedError } from '../model/errors.ts';
import type { Facts } from '../model/facts.ts';

/** Everything that an operation uses on the machine that runs kubeusher. */
export interface Workstation {
  host: Host;
  facts(signal: AbortSignal): Promise<Facts>;
  /** Returns the remote host for an ssh destination. */
  remote(destination: string): RemoteHost;
  /** Reads a remote host's facts. */
  probe: typeof detect;
  probeApi: ApiProbe;
  /** The environment that kubeusher was started with. */
  env: NodeJS.ProcessEnv;
  /** Makes later commands find these tools first and get these environment variables. */
  useTools(provided: { folders: readonly string[]; variables: Record<string, string> }): void;
  /** Closes the ssh connections. */
  close(): Promise<void>;
  /** The user's kubeconfig files. */
  kubeconfigs: string[];
  /** Whether commands can run as root from now on. It may ask for a password. */
  becomeRoot(canAsk: boolean, signal: AbortSignal): Promise<boolean>;
  pollMs: number;
}

// Well within the five minutes for which sudo remembers a password.
const SUDO_REFRESH_MS = 60_000;

async function becomeRoot(host: Host, canAsk: boolean, signal: AbortSignal): Promise<boolean> {
  if (process.geteuid?.() === 0) return true;
  const isAllowed = async (): Promise<boolean> =>
    (await host.run({ argv: ['true'], root: true }, { signal })).exitCode === 0;
  if (!(await isAllowed())) {
    if (!canAsk) return false;
    // sudo asks on the terminal itself, so the password never passes through kubeusher.
    await (await import('execa')).execa('sudo', ['-v'], { stdio: 'inherit', reject: false });
    if (signal.aborted) throw new InterruptedError();
    if (!(await isAllowed())) return false;
  }
  setInterval(() => void host.run({ argv: ['sudo', '-n', '-v'] }), SUDO_REFRESH_MS).unref();
  return true;
}

export function createWorkstation(fleet = new Fleet()): Workstation {
  const listed = listNamedKubeconfigs();
  const env: NodeJS.ProcessEnv = { ...process.env, ...(listed.length > 0 && { KUBECONFIG: listed.join(delimiter) }) };
  const host = createLocalHost({ env });
  return {
    host,
    facts: (signal) => detect(host, { signal }),
    remote: (destination) => fleet.host(destination),
    probe: detect,
    async probeApi(endpoint, authority, signal): Promise<boolean> {
      const responds = await probeByTls(endpoint, authority, signal);
      // The probe bypasses any proxy, so kubectl must bypass it too.
      if (responds) env.NO_PROXY = suggestNoProxy(endpoint.address, env) ?? env.NO_PROXY;
      return responds;
    },
    env: process.env,
    useTools: ({ folders, variables }) =>
      void Object.assign(env, variables, { PATH: [...folders, buildSearchPath(process.env)].join(delimiter) }),
    close: () => fleet.close(),
    kubeconfigs: listUserKubeconfigs(),
    becomeRoot: (canAsk, signal) => becomeRoot(host, canAsk, signal),
    pollMs: 2000,
  };
}
