import type { NodeAccess } from '../../diagnose/gather-node.ts';
import type { ClusterContext, RunContext } from '../../engine/context.ts';
import type { ExistingCluster } from '../../engine/existing-cluster.ts';
import type { FolderComparison } from '../../engine/folder/compare-folder.ts';
import type { RemovalPlan } from '../../engine/inventory/removal-plan.ts';
import type { Scheduler } from '../../engine/scheduler.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import type { Spec } from '../../model/spec.ts';
import type { Step } from '../../model/step.ts';
import type { PlanInput } from '../../plan/input.ts';
import type { RunEvent, Session } from '../context.ts';
import type { Membership } from '../guards/membership.ts';
import type { ConnectedNodes } from '../phases/log-in.ts';
import type { Consent } from '../phases/tools.ts';

/** What the folder's records say about its cluster, before any node is contacted. */
export interface FolderClaim {
  /** An `apply` of this folder has begun to set the cluster up. */
  isClaimed: boolean;
  /** The nodes that `apply` has begun to change. */
  begunNodes: string[];
  /** Narrows a host's facts to what the cluster was created on. */
  pinFacts?(facts: Facts): Facts;
}

/** What a running cluster adds to the spec before it is planned. */
export interface Discovery {
  spec: Spec;
  existing?: ExistingCluster;
  findings: Finding[];
}

/** A plan, and the nodes as they are now. */
export interface PlannedCluster extends Pick<FolderComparison, 'changes' | 'onDisk'> {
  provider: NodeProvider;
  /** The context's `nodes` are only those that were reached. */
  context: ClusterContext;
  plan: Plan;
  /** The plan's steps, without those of nodes that have no host. */
  steps: Step[];
  existing?: ExistingCluster;
}

/** A planned cluster after the guards have run. `findings` also includes those of the plan and the folder. */
export interface InspectedCluster extends PlannedCluster, Membership {}

/** What `destroy` removes: a cluster that the folder built, or the folder's objects in an existing one. */
export type RemovalScope =
  { kind: 'cluster'; loses: string[] } | { kind: 'objects'; context: string; plan: RemovalPlan };

export interface DestructionResult {
  findings: Finding[];
  /** The steps as they were run. */
  steps: Step[];
}

export interface Destruction {
  scope: RemovalScope;
  isEmpty: boolean;
  steps: Step[];
  /** Findings about what will not be removed, and why. */
  findings: Finding[];
  /** Runs after the user has agreed. Returns the reasons not to start. */
  prepare?(): Promise<Finding[]>;
  /** Runs under the lock. */
  execute(context: RunContext, scheduler: Scheduler): Promise<DestructionResult>;
}

/** How `doctor` accesses a node's logs. `kubernetesName` is the name of its Node object. */
export type NodeLocation = Pick<NodeAccess, 'runsOnDocker' | 'container'> & { kubernetesName: string };

/** Where a cluster's nodes come from. An optional member is absent where it does not apply. */
export interface NodeProvider {
  /** Each node is a host of its own, which keeps a record and a lock, and needs root. */
  hasOwnHosts: boolean;
  /** The cluster is cheap to recreate, so `apply` offers that when a change cannot be made in place. */
  isDisposable: boolean;
  readClaim(folder: string, spec: Spec): FolderClaim;
  /** Logs in to the nodes, and reads their facts and records. It changes nothing, and needs no root. */
  connect(spec: Spec, session: Session): Promise<ConnectedNodes>;
  /** Queries an existing cluster for what the plan depends on. With consent, it downloads kubectl. */
  discover?(input: PlanInput, context: ClusterContext, session: Session, consent: Consent): Promise<Discovery>;
  /**
   * Checks that the running cluster belongs to this folder, and that the plan can be applied to it. It needs no root.
   */
  inspect(planned: PlannedCluster): Promise<Membership>;
  /** Checks that the cluster has not been replaced by another. This can need root. */
  checkIdentity?(planned: PlannedCluster): Promise<Finding[]>;
  /** The last checks of `apply`, which need root or a tool that may have just been downloaded. */
  checkBeforeApply?(planned: PlannedCluster, hasNewTools: boolean): Promise<Finding[]>;
  /** Plans the removal without changing anything. Returns findings instead if nothing may be removed. */
  planDestruction(
    state: InspectedCluster,
    session: Session<RunEvent>,
    mayAsk: boolean,
  ): Promise<Destruction | Finding[]>;
  locateNode?(cluster: Cluster, node: Node): NodeLocation;
}
