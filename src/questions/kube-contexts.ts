import { findFailureCause } from '../engine/commands.ts';
import { type KubeconfigContext, listKubeconfigContexts } from '../engine/kubeconfig/contexts.ts';
import type { Host } from '../host/host.ts';

export type ContextStatus =
  | { state: 'answers'; version: string }
  | { state: 'fails'; version?: string; cause: string }
  /** Nothing is known, because there is no kubectl to ask with. */
  | { state: 'unchecked' };

const CHECK_LIMIT_MS = 10_000;
const COMMAND_NOT_FOUND = 127;

/** The contexts in the user's kubeconfig. Only a context that the user has picked is ever contacted. */
export class KubeContexts {
  private readonly statuses = new Map<string, ContextStatus>();

  constructor(
    private readonly kubeconfigs: readonly string[],
    private readonly host: Pick<Host, 'run'>,
    private readonly signal: AbortSignal,
  ) {}

  list(): KubeconfigContext[] {
    return listKubeconfigContexts(this.kubeconfigs);
  }

  getStatus(name: string | undefined): ContextStatus | undefined {
    return name === undefined ? undefined : this.statuses.get(name);
  }

  async check(name: string): Promise<ContextStatus> {
    const status = await this.query(name);
    this.statuses.set(name, status);
    return status;
  }

  private async query(name: string): Promise<ContextStatus> {
    const signal = AbortSignal.any([this.signal, AbortSignal.timeout(CHECK_LIMIT_MS)]);
    let version: string | undefined;
    // Anybody may read /version, so only /api shows whether the login is accepted.
    for (const path of ['/version', '/api']) {
      const command = { argv: ['kubectl', `--context=${name}`, 'get', '--raw', path] };
      const result = await this.host.run(command, { signal });
      if (result.exitCode === COMMAND_NOT_FOUND) return { state: 'unchecked' };
      if (signal.aborted)
        return { state: 'fails', version, cause: `There was no answer within ${CHECK_LIMIT_MS / 1000} seconds.` };
      if (result.exitCode !== 0) return { state: 'fails', version, cause: findFailureCause(command, result) };
      version ??= /"gitVersion":\s*"([^"]+)"/.exec(result.stdout)?.[1];
    }
    return version === undefined
      ? { state: 'fails', cause: 'This is not a Kubernetes API server.' }
      : { state: 'answers', version };
  }
}
