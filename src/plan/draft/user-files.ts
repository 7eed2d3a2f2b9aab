import type { Distro } from '../../distros/distro.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Cluster, listUserFiles, type Node, type UserFile } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import { planFileInstall, runAsRoot, type Step, succeeds, USER_FILE_STEP } from '../../model/step.ts';
import { toExplicitPath } from '../../util/explicit-path.ts';

function buildStep(node: Node, { from, to, mode }: UserFile): Step {
  const { conditions, actions } = planFileInstall({ file: toExplicitPath(from), to, mode });
  const octal = mode.toString(8);
  return {
    id: USER_FILE_STEP + to,
    title: `Write ${to}`,
    phase: 'install',
    node: node.name,
    conditions: [...conditions, succeeds(['stat', '-L', '-c', '%a', '--', to], { prints: octal, root: true })],
    // A file that already has the right content is not written again, so its mode is set separately.
    actions: [...actions, runAsRoot('chmod', octal, '--', to)],
  };
}

/** Plans the spec's `files` for each node. */
export function buildUserFileChanges(cluster: Cluster, { provider, nodes }: Distro): Change[] {
  return (provider === 'existing' ? [] : cluster.nodes).flatMap((node) =>
    listUserFiles(cluster, node).flatMap(
      (file) => nodes.provideFile?.(cluster, node, file.from, file.to) ?? addStep(buildStep(node, file)),
    ),
  );
}

/** Two steps that write the same path would undo each other's work in every run. */
export function reportTakenPaths({ files }: Cluster, steps: readonly Step[]): Finding[] {
  const ids = new Set(steps.map(({ node, id }) => `${node} ${id}`));
  const taken = (files.length === 0 ? [] : steps)
    .filter(({ id }) => !id.startsWith(USER_FILE_STEP))
    .flatMap(({ node, actions }) =>
      actions.flatMap((action) =>
        action.kind === 'install' && ids.has(`${node} ${USER_FILE_STEP}${action.to}`) ? action.to : [],
      ),
    );
  return [...new Set(taken)].map((path) => ({
    id: 'config-conflict',
    severity: 'error',
    message: `files lists ${path}, which kubeusher writes itself.`,
    fix: "Remove it from files. Put its settings under the spec's config, or edit the generated file.",
  }));
}
