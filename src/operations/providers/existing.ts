import { hostname } from 'node:os';
import type { ClusterContext } from '../../engine/context.ts';
import { queryExistingCluster } from '../../engine/existing-cluster.ts';
import { toUnreadableFindings } from '../../engine/inventory/connect.ts';
import { usesApi } from '../../engine/inventory/installer.ts';
import { isRemovalEmpty } from '../../engine/inventory/removal-plan.ts';
import { listScheduledSteps } from '../../engine/inventory/schedule.ts';
import { Uninstaller } from '../../engine/inventory/uninstaller.ts';
import { readJournal } from '../../engine/state/journal.ts';
import { formatMinor } from '../../model/cluster.ts';
import { InterruptedError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { PlanInput } from '../../plan/input.ts';
import type { RunEvent, Session } from '../context.ts';
import { checkExistingCluster } from '../guards/existing-cluster.ts';
import { checkRecordedDistro, reportCannotDestroy } from '../guards/ownership.ts';
import { createOwnershipPrompts } from '../phases/review.ts';
import type { Consent } from '../phases/tools.ts';
import { provideKubectl } from '../phases/tools.ts';
import type {
  Destruction,
  DestructionResult,
  Discovery,
  FolderClaim,
  InspectedCluster,
  NodeProvider,
} from './provider.ts';

async function discover(
  input: PlanInput,
  context: ClusterContext,
  session: Session,
  consent: Consent,
): Promise<Discovery> {
  const { spec, lock, workstation } = input;
  const { findings, folders } = await provideKubectl(input, context.folder, session, consent);
  if (workstation?.tools.kubectl.installed === false && folders.length === 0) return { spec, findings };
  const result = await queryExistingCluster(context, spec.context ?? lock?.context);
  if (!('context' in result)) return { spec, findings: [...findings, result] };
  const kubernetes = spec.kubernetes ?? formatMinor(result.minor);
  return { spec: { ...spec, context: result.context, kubernetes }, existing: result, findings };
}

async function planDestruction(
  { context, plan, existing, findings, steps }: InspectedCluster,
  session: Session<RunEvent>,
  mayAsk: boolean,
): Promise<Destruction | Finding[]> {
  const otherDistro = checkRecordedDistro(context.journal.claim?.distro, plan.cluster.distro);
  if (otherDistro.length > 0) return otherDistro;
  const obstacles = findings.filter(({ id }) => id === 'other-cluster' || id === 'cluster-unreachable');
  if (obstacles.length > 0) return obstacles;
  if (existing === undefined)
    return reportCannotDestroy('kubectl is not installed, so the cluster cannot be queried.', 'Install kubectl.');

  const uninstaller = new Uninstaller(plan.cluster, existing, steps.filter(usesApi));
  const preview = await uninstaller
    .preview(context, mayAsk ? createOwnershipPrompts(session)?.claim : undefined)
    .catch(toUnreadableFindings);
  if (session.signal.aborted) throw new InterruptedError();
  if (Array.isArray(preview)) return preview;
  return {
    scope: { kind: 'objects', context: existing.context, plan: preview.plan },
    isEmpty: isRemovalEmpty(preview.plan) && !preview.hasInventory,
    steps: listScheduledSteps(preview.schedule),
    findings: preview.findings,
    async execute(runContext, scheduler): Promise<DestructionResult> {
      const removed = await uninstaller.uninstall(runContext, preview.plan, (batch) =>
        scheduler.runSteps(runContext, batch),
      );
      return { steps: removed.steps, findings: [...scheduler.findings, ...removed.findings] };
    },
  };
}

/** A cluster that kubeusher did not create. Only its API is used, never its nodes. */
export const existingProvider: NodeProvider = {
  hasOwnHosts: false,
  isDisposable: false,
  readClaim(folder, { distro }): FolderClaim {
    const { claim } = readJournal(folder);
    return { isClaimed: claim?.hostname === hostname() && claim.distro === distro, begunNodes: [] };
  },
  connect: async () => ({ nodes: new Map(), probed: new Map(), unreached: [] }),
  discover,
  inspect: async ({ context, plan, existing }) => ({
    blockers: [],
    findings: existing ? checkExistingCluster(context, plan.cluster, existing) : [],
    members: [],
  }),
  planDestruction,
};
