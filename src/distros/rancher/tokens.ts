import { type Change, set } from '../../manifests/draft/change.ts';
import { type Cluster, listControlPlanes, type Node } from '../../model/cluster.ts';
import type { Command } from '../../model/command.ts';
import { asRoot, type Secret, type Step, succeeds } from '../../model/step.ts';
import { getConfigPath, getDataFolder, getRancherSetting, locateConfigKey } from './config.ts';
import type { RancherProduct } from './paths.ts';

// If the file has been lost on a running server, that server still has the token that the workers use.
const MAKE_AGENT_TOKEN = `sed -n "s/^K10[0-9a-f]*::node://p" "$1/agent-token" 2>/dev/null | grep . || od -An -N24 -tx1 /dev/urandom | tr -d " \\n"`;

// server/agent-token is a link to the server's token unless an agent token is set, and releases before August 2022 do
// not write it. For those, the full token is built from the CA's hash and the password in the file $2.
const PRINT_WORKER_TOKEN = `if [ -f "$1/agent-token" ] && [ ! -L "$1/agent-token" ]; then cat "$1/agent-token"; elif [ -z "$2" ]; then cat "$1/token"; else hash=$(cut -d: -f1 "$1/token") && password=$(cat "$2") && printf "%s::node:%s" "$hash" "$password"; fi`;

function setsOwnAgentToken(cluster: Cluster): boolean {
  return ['agent-token', 'agent-token-file'].some(
    (key) => getRancherSetting(cluster, cluster.nodes[0], key) !== undefined,
  );
}

function findAgentTokenFile(product: RancherProduct, cluster: Cluster, server: Node): string | undefined {
  const [first] = cluster.nodes;
  const userFile =
    getRancherSetting(cluster, server, 'agent-token-file') ?? getRancherSetting(cluster, first, 'agent-token-file');
  if (userFile !== undefined) return String(userFile);
  return cluster.hasAgentToken && !setsOwnAgentToken(cluster) ? getConfigPath(product, 'agent-token') : undefined;
}

/** Every server needs the same agent token: one that starts without it accepts only the server's token again. */
export function buildAgentTokenChanges(product: RancherProduct, cluster: Cluster, node: Node): Change[] {
  const file = listControlPlanes(cluster).includes(node) ? findAgentTokenFile(product, cluster, node) : undefined;
  const isInSpec = getRancherSetting(cluster, node, 'agent-token-file') !== undefined;
  return file === undefined || isInSpec ? [] : [set(locateConfigKey(node, 'agent-token-file'), file)];
}

/** The first server generates the server token. The full form of a token also pins the cluster's CA. */
export function buildTokenSteps(product: RancherProduct, cluster: Cluster, node: Node): Step[] {
  const [first] = cluster.nodes;
  const server = `${getDataFolder(product, cluster, first)}/server`;
  const readFromFirstNode = (command: Command): Secret => ({ from: 'node', node: first.name, command });
  const buildWriteStep = (id: string, title: string, command: Command, to: string): Step => ({
    id,
    title,
    phase: 'start',
    node: node.name,
    conditions: [succeeds(['test', '-s', to], { root: true })],
    actions: [{ kind: 'hand-over', secret: readFromFirstNode(command), to }],
  });
  const source = findAgentTokenFile(product, cluster, first);
  const userFile = getRancherSetting(cluster, node, 'token-file');
  const joinFile = String(userFile ?? getConfigPath(product, 'token'));
  const fetchJoinToken = (command: Command): Step =>
    buildWriteStep('token', `Fetch the join token from ${first.name}`, command, joinFile);
  if (node.role === 'worker') {
    const command = asRoot('sh', '-c', PRINT_WORKER_TOKEN, 'worker-token', server, source ?? '');
    // A token that the user has put into a file of their own is kept.
    const isSeparate =
      (cluster.hasAgentToken || setsOwnAgentToken(cluster)) && joinFile === getConfigPath(product, 'token');
    // A worker that still has the server's token would be refused at its next start.
    const isCurrent = { kind: 'handed-over', secret: readFromFirstNode(command), to: joinFile } as const;
    return [{ ...fetchJoinToken(command), ...(isSeparate && { conditions: [isCurrent] }) }];
  }
  if (node === first) {
    const generate = asRoot('sh', '-c', MAKE_AGENT_TOKEN, 'agent-token', server);
    const isGenerated = source !== undefined && !setsOwnAgentToken(cluster);
    return isGenerated ? [buildWriteStep('agent-token', 'Create the join token for workers', generate, source)] : [];
  }
  const target = findAgentTokenFile(product, cluster, node);
  return [
    fetchJoinToken(asRoot('cat', `${server}/token`)),
    ...(source === undefined || target === undefined
      ? []
      : [
          buildWriteStep(
            'agent-token',
            `Fetch the workers' token from ${first.name}`,
            asRoot('cat', '--', source),
            target,
          ),
        ]),
  ];
}
