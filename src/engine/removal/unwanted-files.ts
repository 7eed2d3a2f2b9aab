import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import { type Action, asRoot, type Step, type Warn } from '../../model/step.ts';
import { findStartStep } from '../../plan/stages/quorum.ts';
import { queryOutput, recordOutput, runOrFail } from '../commands.ts';
import { type ClusterContext, readFolderFile, type StepContext } from '../context.ts';
import type { FileChange } from '../folder/compare-folder.ts';
import { updateChecksums } from '../state/checksums.ts';
import { getStepKey, type HostChange } from '../state/step-state.ts';
import { fetchIfEdited } from '../steps/edited-files.ts';
import { buildRestoreCommand, removeBackups } from '../steps/host-changes.ts';

type Removal = Extract<Action, { kind: 'remove-files' }>;

/** The steps whose files tell a node where to download from, often with credentials. */
const DOWNLOAD_CONFIG_STEPS = ['proxy', 'ostree-proxy', 'service-proxy', 'registries', 'containerd'];

export function isDownloadConfigStep(id: string): boolean {
  return DOWNLOAD_CONFIG_STEPS.includes(id);
}

function makeRemovalStep(node: string, label: string, phase: Step['phase'], removal: Omit<Removal, 'kind'>): Step[] {
  const title = `Remove the ${label} files that the spec no longer asks for`;
  const id = `unwanted ${label} files`;
  return removal.paths.length === 0
    ? []
    : [{ id, title, phase, node, conditions: [], actions: [{ kind: 'remove-files', ...removal }] }];
}

/** k3s and RKE2 restart in their own step, which waits until the node can go down safely. */
function planRestart({ distro }: Cluster, start: Step | undefined, paths: readonly string[]): Omit<Removal, 'kind'> {
  const units = paths.flatMap((path) => /^\/etc\/systemd\/system\/(.+)\.service\.d\//.exec(path)?.[1] ?? []);
  const reload = units.length === 0 ? [] : [asRoot('systemctl', 'daemon-reload')];
  if (DISTROS[distro].paths.service !== undefined)
    return { paths, invalidates: start && getStepKey(start), afterwards: reload };
  // Pods, including etcd, keep running through a restart of containerd and the kubelet.
  return { paths, afterwards: reload.flatMap((first) => [first, asRoot('systemctl', 'try-restart', ...units)]) };
}

/**
 * Adds steps that remove the files that a node's record lists but the plan no longer installs. This applies only to
 * files that depend on the spec alone. A host fix also drops out of the plan when the facts show it as done, and an
 * image archive when a clone lacks it, so those stay until `destroy`.
 */
export function addFileRemovals(
  context: ClusterContext,
  cluster: Cluster,
  steps: readonly Step[],
  pending: readonly FileChange[],
): Step[] {
  const readPlannedText = (file: string): string =>
    String(pending.find(({ path }) => path === file)?.text ?? readFolderFile(context, file));
  const [first, later]: [Step[], Step[]] = [[], []];
  for (const [node, { record }] of context.nodes) {
    const placements = steps
      .flatMap((step) => (step.node === node ? step.actions : []))
      .filter((action) => action.kind === 'install');
    // The user's own `config`, or a manual edit, may now refer to the file.
    const isWanted = (path: string): boolean =>
      placements.some(({ to, file }) => to === path || readPlannedText(file).includes(path));
    const listUnwanted = (matchesStep: (id: string) => boolean): string[] =>
      (record?.changes ?? []).flatMap(({ step, file }) =>
        file && matchesStep(step) && !isWanted(file.path) ? file.path : [],
      );
    // These files are removed first, because every download would otherwise still use the old proxy or mirror.
    first.push(
      ...makeRemovalStep(
        node,
        'proxy and mirror',
        'host',
        planRestart(cluster, findStartStep(steps, node), listUnwanted(isDownloadConfigStep)),
      ),
    );
    // These files are removed only once the service no longer runs with a config that refers to them.
    later.push(
      ...makeRemovalStep(node, 'config', 'policy', {
        paths: listUnwanted((id) => /^config( |$)/.test(id)),
        afterwards: [],
      }),
    );
  }
  return [...first, ...steps.flatMap((step) => (step.phase === 'access' ? [step, ...later] : step))];
}

/** Each file stays in the record until the end, so that after an interruption the next run finishes the removal. */
export async function removeFiles(
  context: StepContext,
  step: Step,
  { paths, invalidates, afterwards }: Removal,
  warn: Warn,
): Promise<void> {
  const state = context.stateStore.get(step.node);
  if (invalidates !== undefined) delete state.steps[invalidates];
  await context.stateStore.save(step.node);
  const isRemoved = ({ file }: HostChange): boolean => file !== undefined && paths.includes(file.path);
  const removed = state.changes.filter(isRemoved).flatMap(({ file }) => file ?? []);
  for (const file of removed.toReversed()) {
    await fetchIfEdited(context, step, file.path, warn);
    await queryOutput(context, buildRestoreCommand(file));
    await removeBackups(context, file.path);
    context.report(recordOutput(context, `removed ${file.path}`));
  }
  for (const command of afterwards) await runOrFail(context, command);
  await updateChecksums(context, step, (all) => paths.map((path) => all.delete(path)));
  state.changes = state.changes.filter((change) => !isRemoved(change));
  // A directory that was created for a removed file is removed later, with the last of the other files in it.
  for (const { madeFolder } of removed)
    for (const { file } of state.changes)
      if (madeFolder !== undefined && file?.path.startsWith(`${madeFolder}/`)) file.madeFolder = madeFolder;
  await context.stateStore.save(step.node);
}
