import { setTimeout as sleep } from 'node:timers/promises';
import { workload } from '../lab/kubelet.ts';
import { PLAIN_POD } from '../lab/shared-cluster.ts';
import { formatName } from './api.ts';
import { CalicoOperator } from './calico-operator.ts';
import { expectNone } from './expect-none.ts';
import { Kubelet, type NodeSetup } from './kubelet.ts';
import type { Server } from './server.ts';

/** How long a pod may stay unschedulable on a ready node. In a rolling update it waits for the old pod to end. */
const UNSCHEDULABLE_MS = 30_000;
const REFUSAL = /violates PodSecurity|pod security policy|PodSecurityPolicy|is invalid/;

const findSchedulingFailure = ({ status }) =>
  status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False')?.message;

/** Does what an add-on's own pods would. It is called with all pods, over and over, before the kubelet sees them. */
export type StandIn = (server: Server, pods: readonly object[]) => Promise<void>;

/** Simulates the cluster's only node, and watches for pods that are refused or cannot be scheduled. */
export class Cluster {
  server: Server;
  private kubelet: Kubelet;
  private readonly operator = new CalicoOperator();
  private readonly failure = new AbortController();
  private readonly unschedulableSince = new Map<string, number>();
  private loop: Promise<void> | undefined;
  private isRunning = false;
  private needsDns: boolean;

  /** Aborted with the reason when a pod fails, so that nothing waits for its time limit. */
  readonly signal = this.failure.signal;

  /** `hasDns` adds a stand-in for the distribution's CoreDNS, for which `apply` waits. */
  constructor(
    private readonly node: Omit<NodeSetup, 'minor'>,
    hasDns: boolean,
    private readonly standIns: readonly StandIn[] = [],
  ) {
    this.needsDns = hasDns;
  }

  async start(server: Server) {
    this.server = server;
    const isReady = this.kubelet?.isReady ?? this.node.isReady;
    this.kubelet = new Kubelet(server.api, { ...this.node, isReady, minor: server.minor });
    await this.kubelet.register();
    this.isRunning = true;
    this.loop = this.run().catch((error) => this.failure.abort(error));
  }

  async stop() {
    this.isRunning = false;
    await this.loop;
    await this.server?.stop();
  }

  private async run() {
    const { api } = this.server;
    for (let round = 0; this.isRunning; round++) {
      const pods = await api.list('/api/v1/pods');
      for (const standIn of this.standIns) await standIn(this.server, pods);
      await this.kubelet.sync(pods);
      await this.operator.sync(api, pods);
      if (this.needsDns && this.kubelet.isReady) await this.addDns();
      this.checkScheduling(pods);
      if (round % 10 === 0) await this.checkAdmission();
      await sleep(300);
    }
  }

  private async addDns() {
    const dns = workload('Deployment', 'kube-system', 'coredns', {
      ...PLAIN_POD,
      tolerations: [{ operator: 'Exists' }],
    });
    await this.server.api.send('POST', '/apis/apps/v1/namespaces/kube-system/deployments', dns);
    this.needsDns = false;
  }

  private checkScheduling(pods: readonly object[]) {
    for (const pod of this.kubelet.isReady ? pods.filter(findSchedulingFailure) : []) {
      const since = this.unschedulableSince.get(pod.metadata.uid) ?? Date.now();
      this.unschedulableSince.set(pod.metadata.uid, since);
      if (Date.now() - since > UNSCHEDULABLE_MS)
        throw new Error(`The pod ${formatName(pod)} is not scheduled: ${findSchedulingFailure(pod)}`);
    }
  }

  /** A refused pod never exists. Its controller reports it in an event, which outlasts a hook's Job. */
  private async checkAdmission() {
    const events = await this.server.api.list('/api/v1/events?fieldSelector=reason=FailedCreate');
    const refusal = events.find(({ message }) => REFUSAL.test(message));
    if (refusal !== undefined)
      throw new Error(`A pod of ${formatName({ metadata: refusal.involvedObject })} is refused: ${refusal.message}`);
  }

  /** The pods and workloads that are not running, each with the reason. */
  async listUnready(): Promise<string[]> {
    const { api } = this.server;
    const pods = (await api.list('/api/v1/pods')).filter(({ status }) => status.phase === 'Pending');
    const workloads = [
      ...(await api.list('/apis/apps/v1/deployments')),
      ...(await api.list('/apis/apps/v1/daemonsets')),
    ];
    const isRolledOut = ({ metadata, spec, status }) => {
      const ready = status.readyReplicas ?? status.numberReady;
      const updated = status.updatedReplicas ?? status.updatedNumberScheduled;
      const desired = spec.replicas ?? 1;
      return status.observedGeneration === metadata.generation && ready === desired && updated === desired;
    };
    return [
      ...(this.kubelet.isReady ? [] : ['The node is not ready, since no CNI has a pod on it']),
      ...pods.map(
        (pod) => `The pod ${formatName(pod)} is pending: ${findSchedulingFailure(pod) ?? 'it has not started'}`,
      ),
      ...workloads.filter((object) => !isRolledOut(object)).map((object) => `${formatName(object)} is not rolled out`),
    ];
  }

  /** Waits until `list` returns nothing. Throws its last result on a timeout, and throws at once if a pod fails. */
  async waitForNone(heading: string, list: () => Promise<string[]>) {
    for (const end = Date.now() + 90_000; ; await sleep(1000)) {
      const problems = await list();
      this.signal.throwIfAborted();
      if (problems.length === 0) return this.checkAdmission();
      if (Date.now() > end) expectNone(heading, problems);
    }
  }
}
