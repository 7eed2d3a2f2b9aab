import { stringify } from 'yaml';
import type { Reply, ScriptedHost } from './scripted-host.ts';

export function kubeconfigOf(authority: string, name = 'default') {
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
const readiness = (isReady: boolean) => ({ conditions: [{ type: 'Ready', status: isReady ? 'True' : 'False' }] });
const json = (items: unknown[]) => ({ stdout: JSON.stringify({ items }) });

/** What the scripted hosts of one test share: the cluster, as kubectl and helm see it. */
const NO_ACCOUNT =
  'Error from server (Forbidden): error when creating "proof.yaml": pods "server" is forbidden: error looking up service account kubeusher-proof/default: serviceaccount "default" not found';

export class ScriptedApi {
  readonly token = 'the-join-token-of-this-cluster';
  /** The password that the servers last started with for agents. Without one they take the server's. */
  agentPassword: string | undefined;
  /** Each node's kubelet version. */
  readonly nodes = new Map<string, string | undefined>();
  readonly unwell = new Set<string>();
  /** The boot id that each node's kubelet last reported, where that is not the first boot's. */
  readonly bootIds = new Map<string, string>();
  /** Nodes whose kubelets report nothing after a boot, so that their old status stays. */
  readonly silent = new Set<string>();
  /** Small truths, such as `applied FILE`. */
  readonly state = new Set<string>();
  /** The changes of all hosts, in order. */
  readonly history: string[] = [];
  kubeconfig = kubeconfigOf('first');
  workloads = ['coredns', 'kindnet', 'traefik', 'canal', 'nginx', 'flannel', 'calico-node', 'cilium'];
  /** For so many more calls the controller manager is not at work, and no pod finds its service account. */
  callsWithoutAccount = 0;
  /** The nodes that kind or rke make at once, and their version. */
  madeAtOnce: { names: string[]; version?: string } = { names: ['only'] };
  /** The seconds since a lock's holder last showed that it lives. */
  lockAge = 0;
  beforeCall = async (_host: ScriptedHost) => {};

  join(name: string | undefined, version: string | undefined) {
    if (name !== undefined) this.nodes.set(name, version);
    else for (const one of this.madeAtOnce.names) this.nodes.set(one, this.madeAtOnce.version);
  }

  reset() {
    this.nodes.clear();
    this.state.clear();
  }

  answer(argv: readonly string[]): Reply {
    const line = argv.join(' ');
    const holds = (truth: string, stdout = '') => (this.state.has(truth) ? { stdout } : { exitCode: 1 });
    const node = ([name, kubeletVersion]: [string, string | undefined]) => ({
      metadata: { name },
      spec: { unschedulable: this.state.has(`cordoned ${name}`) || undefined },
      status: {
        ...readiness(!this.unwell.has(name)),
        nodeInfo: { kubeletVersion, bootID: this.bootIds.get(name) ?? 'boot-1' },
      },
    });
    const questions: [RegExp, () => Reply][] = [
      [
        /^helm .* list --deployed /,
        () => ({ stdout: [...this.state].flatMap((truth) => /^chart (.*)/.exec(truth)?.[1] ?? []).join('\n') }),
      ],
      [
        /kubectl .* (diff .*|get (--recursive )?-[fk] .* name)$/,
        () => holds(`applied ${/(?:-f|-k) (\S+)/.exec(line)?.[1]}`),
      ],
      [/kubectl .* get namespace kube-system/, () => ({ exitCode: Number(this.nodes.size === 0) })],
      [/kubectl .* get --raw \/readyz/, () => ({})],
      [/kubectl .* get customresourcedefinition/, () => holds('applied -')],
      [/kubectl .* get nodes/, () => json([...this.nodes].map(node))],
      [
        /kubectl .* get pods/,
        () => json(Array(this.state.has('applied proof.yaml') ? 2 : 0).fill({ status: readiness(true) })),
      ],
      [
        /kubectl .* get .* json$/,
        () => json(this.workloads.map((name) => ({ kind: 'Deployment', metadata: { name }, status: ROLLED_OUT }))),
      ],
      [/kubectl .* (logs|get events|get clusterrolebinding)|^helm (.* )?template |^helm version/, () => ({})],
    ];
    return questions.find(([pattern]) => pattern.test(line))?.[1]();
  }

  act(argv: readonly string[]): Reply {
    const line = argv.join(' ');
    const after = (word: string) => argv[argv.indexOf(word) + 1];
    if (/kubectl .* apply -f proof/.test(line) && this.callsWithoutAccount-- > 0)
      return { exitCode: 1, stderr: NO_ACCOUNT };
    if (/^helm .* upgrade --install/.test(line)) this.state.add(`chart ${after('--install')}`);
    else if (/kubectl .* apply /.test(line)) this.state.add(`applied ${argv.at(-1)}`);
    else if (/kubectl .* delete (pods --all --)?namespace kubeusher-proof/.test(line))
      this.state.delete('applied proof.yaml');
    else if (/kubectl .* drain /.test(line)) this.state.add(`cordoned ${after('drain')}`);
    else if (/kubectl .* cordon /.test(line)) this.state.add(`cordoned ${after('cordon')}`);
    else if (/kubectl .* uncordon /.test(line)) this.state.delete(`cordoned ${after('uncordon')}`);
    else if (/kubectl .* (rollout|delete) /.test(line)) this.state.add(line);
    else return undefined;
    return {};
  }
}
