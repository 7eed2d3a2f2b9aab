import { stringify } from 'yaml';
import type { Reply, ScriptedHost } from './scripted-host.ts';

export function buildTestKubeconfig(authority: string, name = 'default') {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server: 'https://127.0.0.1:6443', 'certificate-authority-data': authority } }],
    users: [{ name, user: { 'client-key-data': `secret-key-of-${authority}` } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}

const ROLLED_OUT = { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1 };
const buildReadiness = (isReady: boolean) => ({ conditions: [{ type: 'Ready', status: isReady ? 'True' : 'False' }] });
const replyWithItems = (items: unknown[]) => ({ stdout: JSON.stringify({ items }) });

const SERVICE_ACCOUNT_ERROR =
  'Error from server (Forbidden): error when creating "proof.yaml": pods "server" is forbidden: error looking up service account kubeusher-proof/default: serviceaccount "default" not found';

/** The cluster as kubectl and helm see it. All scripted hosts of one test share it. */
export class ScriptedApi {
  readonly token = 'the-join-token-of-this-cluster';
  /** The agent password that the servers last started with. Without one, agents use the server's token. */
  agentPassword: string | undefined;
  /** Each node's kubelet version. */
  readonly nodes = new Map<string, string | undefined>();
  readonly notReadyNodes = new Set<string>();
  /** The boot id that each node's kubelet last reported, where that is not the first boot's. */
  readonly bootIds = new Map<string, string>();
  /** Nodes whose kubelets report nothing after a boot, so that their old status stays. */
  readonly silentNodes = new Set<string>();
  /** The cluster's state as short strings, such as `applied FILE`. */
  readonly state = new Set<string>();
  /** The changes of all hosts, in order. */
  readonly history: string[] = [];
  kubeconfig = buildTestKubeconfig('first');
  workloads = ['coredns', 'kindnet', 'traefik', 'canal', 'nginx', 'flannel', 'calico-node', 'cilium'];
  /** How many more attempts to create the connectivity test's pods fail because their service account is missing. */
  callsWithoutAccount = 0;
  /** The nodes that kind or rke create with a single command, and their version. */
  createdNodes: { names: string[]; version?: string } = { names: ['only'] };
  /** The seconds since the holder of a lock last renewed it. */
  lockAge = 0;
  beforeCall = async (_host: ScriptedHost) => {};

  join(name: string | undefined, version: string | undefined) {
    if (name !== undefined) this.nodes.set(name, version);
    else for (const nodeName of this.createdNodes.names) this.nodes.set(nodeName, this.createdNodes.version);
  }

  reset() {
    this.nodes.clear();
    this.state.clear();
  }

  answerQuery(argv: readonly string[]): Reply {
    const line = argv.join(' ');
    const succeedIfSet = (entry: string, stdout = '') => (this.state.has(entry) ? { stdout } : { exitCode: 1 });
    const node = ([name, kubeletVersion]: [string, string | undefined]) => ({
      metadata: { name },
      spec: { unschedulable: this.state.has(`cordoned ${name}`) || undefined },
      status: {
        ...buildReadiness(!this.notReadyNodes.has(name)),
        nodeInfo: { kubeletVersion, bootID: this.bootIds.get(name) ?? 'boot-1' },
      },
    });
    const queries: [RegExp, () => Reply][] = [
      [
        /^helm .* list --deployed /,
        () => ({ stdout: [...this.state].flatMap((entry) => /^chart (.*)/.exec(entry)?.[1] ?? []).join('\n') }),
      ],
      [
        /kubectl .* (diff .*|get (--recursive )?-[fk] .* name)$/,
        () => succeedIfSet(`applied ${/(?:-f|-k) (\S+)/.exec(line)?.[1]}`),
      ],
      [/kubectl .* get namespace kube-system/, () => ({ exitCode: Number(this.nodes.size === 0) })],
      [/kubectl .* get --raw \/readyz/, () => ({})],
      [/kubectl .* get customresourcedefinition/, () => succeedIfSet('applied -')],
      [/kubectl .* get nodes/, () => replyWithItems([...this.nodes].map(node))],
      [
        /kubectl .* get pods/,
        () =>
          replyWithItems(Array(this.state.has('applied proof.yaml') ? 2 : 0).fill({ status: buildReadiness(true) })),
      ],
      [
        /kubectl .* get .* json$/,
        () =>
          replyWithItems(
            this.workloads.map((name) => ({ kind: 'Deployment', metadata: { name }, status: ROLLED_OUT })),
          ),
      ],
      [/kubectl .* (logs|get events|get clusterrolebinding)|^helm (.* )?template |^helm version/, () => ({})],
    ];
    return queries.find(([pattern]) => pattern.test(line))?.[1]();
  }

  applyChange(argv: readonly string[]): Reply {
    const line = argv.join(' ');
    const getArgumentAfter = (word: string) => argv[argv.indexOf(word) + 1];
    if (/kubectl .* apply -f proof/.test(line) && this.callsWithoutAccount-- > 0)
      return { exitCode: 1, stderr: SERVICE_ACCOUNT_ERROR };
    if (/^helm .* upgrade --install/.test(line)) this.state.add(`chart ${getArgumentAfter('--install')}`);
    else if (/kubectl .* apply /.test(line)) this.state.add(`applied ${argv.at(-1)}`);
    else if (/kubectl .* delete (pods --all --)?namespace kubeusher-proof/.test(line))
      this.state.delete('applied proof.yaml');
    else if (/kubectl .* drain /.test(line)) this.state.add(`cordoned ${getArgumentAfter('drain')}`);
    else if (/kubectl .* cordon /.test(line)) this.state.add(`cordoned ${getArgumentAfter('cordon')}`);
    else if (/kubectl .* uncordon /.test(line)) this.state.delete(`cordoned ${getArgumentAfter('uncordon')}`);
    else if (/kubectl .* (rollout|delete) /.test(line)) this.state.add(line);
    else return undefined;
    return {};
  }
}
