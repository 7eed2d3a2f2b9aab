import { DISTROS } from '../../distros/distros.ts';
import type { InstallPreview, OwnershipPrompts } from '../../engine/inventory/installer.ts';
import { Installer, usesApi } from '../../engine/inventory/installer.ts';
import type { OwnershipChoices } from '../../engine/inventory/scan.ts';
import { formatSpecFlag, getOwnCommand } from '../../engine/own-command.ts';
import type { Cluster } from '../../model/cluster.ts';
import { InterruptedError } from '../../model/errors.ts';
import { hasErrors } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import type { OperationContext, RunEvent } from '../context.ts';
import type { InspectedCluster } from '../providers/provider.ts';

/** With one of these findings, the cluster or the files that would be compared are not the right ones. */
const PREVENTS_REVIEW = ['other-cluster', 'namespace-changed', 'manifest-missing', 'chart-missing'];

/** Returns the installer's questions, if there is a terminal to ask them on. */
export function createOwnershipPrompts({ prompter, emit }: OperationContext<RunEvent>): OwnershipPrompts | undefined {
  if (prompter === undefined) return undefined;
  return {
    claim(names): Promise<boolean> {
      emit({ type: 'objects-unclaimed', names });
      return prompter.confirm('Should this folder own all of them, so that it can change and remove them?', false);
    },
    remove(plan): Promise<boolean> {
      emit({ type: 'prune-planned', plan });
      return prompter.confirm('These are no longer in the folder. Remove them?', false);
    },
  };
}

export function createInstaller(
  { context, existing, members, provider }: InspectedCluster,
  cluster: Cluster,
  choices: OwnershipChoices = { prune: false, claims: [] },
  prompts?: OwnershipPrompts,
): Installer {
  // Nodes that keep no records are never members: containers, and those that only rke logs in to.
  const mayLackRecords = provider.isDisposable || DISTROS[cluster.distro].nodes.hasOwnSsh === true;
  const isRunning = members.length > 0 || (cluster.installed && mayLackRecords);
  const apply = [...getOwnCommand(), 'apply', ...formatSpecFlag(context.folder)];
  return new Installer(context, { cluster, existing, isRunning, apply, choices, prompts });
}

/** Compares the folder with the objects in the cluster, unless the findings so far say that it is the wrong cluster. */
export async function reviewObjects(
  { context, findings, changes, existing }: InspectedCluster,
  installer: Installer,
  steps: readonly Step[],
  { emit }: OperationContext,
  wantsPreviews = false,
): Promise<InstallPreview> {
  const isPrevented = existing ? findings.some(({ id }) => PREVENTS_REVIEW.includes(id)) : hasErrors(findings);
  if (isPrevented) return { findings: [], steps: steps.filter(usesApi), previews: [] };
  // The comparison can take a while, because it may download a chart.
  if (existing) emit({ type: 'message', level: 'progress', text: `Comparing with ${existing.context}…` });
  const preview = await installer.preview(context, steps, changes, wantsPreviews);
  if (context.signal.aborted) throw new InterruptedError();
  return preview;
}
