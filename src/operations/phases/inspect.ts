import { DISTROS } from '../../distros/distros.ts';
import type { ClusterContext } from '../../engine/context.ts';
import { asUnreachable } from '../../engine/errors.ts';
import { checkExistingCluster, type ExistingCluster, queryExistingCluster } from '../../engine/existing-cluster.ts';
import { readJournal } from '../../engine/state/journal.ts';
import { minorName } from '../../model/cluster.ts';
import { Interrupted } from '../../model/errors.ts';
import { type Finding, gravestFirst } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import type { Step } from '../../model/step.ts';
import type { Member } from '../../plan/stages/upgrade-stages.ts';
import type { Terminal } from '../../ui/terminal.ts';
import { readInputs, requireSpec } from '../folder/inputs.ts';
import { lockFolders } from '../folder/lock-folders.ts';
import { addManifestFindings } from '../folder/own-manifests.ts';
import { buildPlanInput, getFolder, type Prepared, prepareFolder } from '../folder/prepare.ts';
import { checkMembership, type Membership } from '../guards/membership.ts';
import { checkContainers } from '../guards/ownership.ts';
import { readNodeReleases } from '../guards/running-release.ts';
import { findScope } from '../guards/scope.ts';
import type { Workstation } from '../workstation.ts';
import { lookingFrom, reachNodes, withLogins } from './connect.ts';
import { type Consent, provideKubectl, provideTools } from './tools.ts';

/** A plan for the machines and the cluster as they are now. */
export interface Examined extends Prepared {
  /** Its `sites` are the nodes that were reached, each with its `host`. */
  looking: ClusterContext;
  /** Those of the nodes that have a host. */
  steps: Step[];
  /** The nodes of the running cluster. */
  members: Member[];
  /** Those of the findings that say a machine is out of reach, or is not this folder's. */
  strangers: Finding[];
  existing?: ExistingCluster;
}

async function askHosts(
  looking: ClusterContext,
  { cluster }: Plan,
  steps: readonly Step[],
  { changes }: Prepared,
): Promise<Membership> {
  const none = { strangers: [], findings: [], members: [] };
  const { provider } = DISTROS[cluster.distro];
  if (provider === 'existing') return none;
  if (provider === 'containers') return { ...none, findings: await checkContainers(looking, cluster, steps, changes) };
  return checkMembership(looking, cluster, steps).catch((error: unknown) => ({
    ...none,
    strangers: asUnreachable(error),
  }));
}

/**
 * Logs in, probes and plans. The caller closes `machine`.
 * It changes nothing, but with `consent` fetches the kubectl without which an existing cluster cannot be asked.
 */
export async function examine(
  flags: { file?: string },
  console: Terminal,
  machine: Workstation,
  consent: Consent = 'none',
): Promise<Examined> {
  const read = readInputs({ file: flags.file });
  const asked = requireSpec(read, 'Name one with -f, or make one with the wizard or with kubeusher generate.');
  const folder = getFolder(read, asked);
  const journal = readJournal(folder);
  // Before any login, so that a fault in the spec costs no waiting.
  const { input } = buildPlanInput(read, asked, undefined, 'apply');
  const reached = await reachNodes(asked, console, machine);
  const { sites, probed, workstation: facts, findings: unreached } = reached;
  const looking = lookingFrom(machine, { sites, folder, journal, signal: console.signal });

  const setting = { folder, env: machine.env };
  const isGiven = DISTROS[asked.distro].provider === 'existing';
  const kubectl = isGiven
    ? await provideKubectl({ ...input, workstation: facts }, setting, console, consent)
    : undefined;
  if (kubectl !== undefined) machine.equip(kubectl);
  const mayAsk = kubectl !== undefined && (facts.tools.kubectl.installed !== false || kubectl.folders.length > 0);
  const answer = mayAsk ? await queryExistingCluster(looking, asked.context ?? input.lock?.context) : undefined;
  const existing = answer !== undefined && 'context' in answer ? answer : undefined;
  const spec = existing
    ? { ...asked, context: existing.context, kubernetes: asked.kubernetes ?? minorName(existing.minor) }
    : await withLogins(asked, reached);
  const nodeReleases = unreached.length === 0 ? await readNodeReleases(looking, input) : undefined;
  if (console.signal.aborted) throw new Interrupted();

  const prepared = await lockFolders([folder], console, () =>
    addManifestFindings(prepareFolder({ ...read, probed, nodeReleases }, spec, facts, 'apply'), true),
  );
  const { result } = prepared;
  if (result.cluster === null)
    return {
      ...prepared,
      findings: [...unreached, ...prepared.findings],
      looking,
      steps: [],
      members: [],
      strangers: unreached,
    };
  machine.equip(await provideTools(result.cluster, setting, console, 'none'));
  looking.planned = result.files;
  const scope = findScope(result);
  const hosts = await askHosts(looking, result, scope.steps, prepared);
  if (console.signal.aborted) throw new Interrupted();
  const strangers = [...unreached, ...hosts.strangers];
  const told = [...strangers, ...hosts.findings];
  // What a host says about its cluster is more exact than what its facts suggest.
  const isTold = ({ id, host: node }: Finding): boolean =>
    id === 'cluster-already-present' &&
    told.some((other) => other.host === node && /^(other-|cluster-already)/.test(other.id));
  const given =
    answer === undefined ? [] : 'context' in answer ? checkExistingCluster(looking, result.cluster, answer) : [answer];
  const findings = [
    ...told,
    ...prepared.findings.filter((finding) => !isTold(finding)),
    ...scope.findings,
    ...(kubectl?.findings ?? []),
    ...given,
  ];
  return {
    ...prepared,
    findings: gravestFirst(findings),
    looking,
    steps: scope.steps,
    members: hosts.members,
    strangers,
    existing,
  };
}
