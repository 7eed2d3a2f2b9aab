import type { Command } from '../../model/command.ts';
import type { Step } from '../../model/step.ts';

/** All kind clusters share this network. The first one creates it, and `kind delete cluster` never removes it. */
export const NETWORK = 'kind';
export const KIND_NETWORK_STEP = 'kind-network';

export function describeNetwork(engine: string): Step['alsoCreates'] {
  const list = [engine, 'network', 'ls', '--quiet', '--filter', `name=^${NETWORK}$`];
  return {
    id: KIND_NETWORK_STEP,
    title: "Create kind's network",
    isMissing: { kind: 'silent', command: { argv: list } },
    // kind may have failed before it created the network.
    remove: {
      argv: ['sh', '-c', `! "$0" network inspect ${NETWORK} >/dev/null 2>&1 || "$0" network rm ${NETWORK}`, engine],
    },
  };
}

/** Includes stopped containers: Docker would remove their network, and then they could not start again. */
export function listNetworkUsers(engine: string): Command {
  return { argv: [engine, 'ps', '--all', '--quiet', '--filter', `network=${NETWORK}`] };
}
