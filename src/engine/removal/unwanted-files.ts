import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import { type Action, asRoot, type Step, type Warn } from '../../model/step.ts';
import { findStartStep } from '../../plan/stages/quorum.ts';
import { outputOf, record, runOrFail } from '../commands.ts';
import { type ClusterContext, folderText, type StepContext } from '../context.ts';
import type { FileChange } from '../folder/compare-folder.ts';
import { updateChecksums } from '../state/checksums.ts';
import { type HostChange, keyOf } from '../state/ledger.ts';
import { fetchIfEdited } from '../steps/edited-files.ts';
import { dropCopies, restoreFile } from '../steps/host-changes.ts';

type Removal = Extract<Action, { kind: 'remove-files' }>;

/** The steps whose files tell a node where to download from, often with credentials. */
const SUPPLY_STEPS = ['proxy', 'ostree-proxy', 'service-proxy', 'registries', 'containerd'];

export function isSupplyStep(id: string): boolean {
  return SUPPLY_STEPS.includes(id);
}

function makeRemovalStep(node: string, what: string, phase: Step['phase'], removal: Omit<Removal, 'kind'>): Step[] {
  const title = `Remove the ${what} files that the spec no longer asks for`;
  const id = `unwanted ${what} files`;
  return removal.paths.length === 0
    ? []
    : [{ id, title, phase, node, conditions: [], actions: [{ kind: 'remove-files', ...removal }] }];
}

/** k3s and RKE2 restart in their own step, which waits until the cluster can spare the node. */
function planRestart({ distro }: Cluster, start: Step | undefined, paths: readonly string[]): Omit<Removal, 'kind'> {
  const units = paths.flatMap((path) => /^\/etc\/systemd\/system\/(.+)\.service\.d\//.exec(path)?.[1] ?? []);
  const reload = units.length === 0 ? [] : [asRoot('systemctl', 'daemon-reload')];
  if (DISTROS[distro].paths.service !== undefined)
    return { paths, invalidates: start && keyOf(start), afterwards: reload };
  // Pods, and so etcd, run on through a restart of containerd and the kubelet.
  return { paths, afterwards: reload.flatMap((first) => [first, asRoot('systemctl', 'try-restart', ...units)]) };
}

/**
 * Adds steps that remove the files which a node's record lists and the plan no longer places. That is only so for files
 * that follow from the spec alone. A host fix also leaves the plan when the facts show it as done, and an image archive
 * when a clone lacks it, so those stay until `destroy`.
 */
export function addFileRemovals(
  looking: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
  pending: readonly FileChange[],
): Step[] {
  const readShipped = (file: string): string =>
    String(pending.find(({ path }) => path === file)?.text ?? folderText(looking, file));
  const [first, later]: [Step[], Step[]] = [[], []];
  for (const [node, { record }] of looking.sites) {
    const placements = steps
      .flatMap((step) => (step.node === node ? step.actions : []))
      .filter((action) => action.kind === 'install');
    // The user's own `config`, or an edit, may have come to name the file.
    const isWanted = (path: string): boolean =>
      placements.some(({ to, file }) => to === path || readShipped(file).includes(path));
    const unwanted = (isOfStep: (id: string) => boolean): string[] =>
      (record?.changes ?? []).flatMap(({ step, file }) =>
        file && isOfStep(step) && !isWanted(file.path) ? file.path : [],
      );
    // These go first, since every download would still take that way.
    first.push(
      ...makeRemovalStep(
        node,
        'proxy and mirror',
        'host',
        planRestart(cluster, findStartStep(steps, node), unwanted(isSupplyStep)),
      ),
    );
    // These go only when the service no longer runs with a config that names them.
    later.push(
      ...makeRemovalStep(node, 'config', 'policy', {
        paths: unwanted((id) => id === 'config'),
        afterwards: [],
      }),
    );
  }
  return [...first, ...steps.flatMap((step) => (step.phase === 'access' ? [step, ...later] : step))];
}

/** Each file stays on record until all is done, so that a run that is cut off does the rest. */
export async function removeFiles(
  attempt: StepContext,
  step: Step,
  { paths, invalidates, afterwards }: Removal,
  warn: Warn,
): Promise<void> {
  const ledger = attempt.ledgers.of(step.node);
  if (invalidates !== undefined) delete ledger.steps[invalidates];
  await attempt.ledgers.save(step.node);
  const isRemoved = ({ file }: HostChange): boolean => file !== undefined && paths.includes(file.path);
  const removed = ledger.changes.filter(isRemoved).flatMap(({ file }) => file ?? []);
  for (const file of removed.toReversed()) {
    await fetchIfEdited(attempt, step, file.path, warn);
    await outputOf(attempt, restoreFile(file));
    await dropCopies(attempt, file.path);
    attempt.report(record(attempt, `removed ${file.path}`));
  }
  for (const command of afterwards) await runOrFail(attempt, command);
  await updateChecksums(attempt, step, (all) => paths.map((path) => all.delete(path)));
  ledger.changes = ledger.changes.filter((change) => !isRemoved(change));
  // A folder that was made for a removed file goes with the last of the others in it.
  for (const { madeFolder } of removed)
    for (const { file } of ledger.changes)
      if (madeFolder !== undefined && file?.path.startsWith(`${madeFolder}/`)) file.madeFolder = madeFolder;
  await attempt.ledgers.save(step.node);
}
