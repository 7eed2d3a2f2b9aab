import { DISTROS } from '../../distros/distros.ts';
import { Installer, type Outlook, type Questions, usesApi } from '../../engine/inventory/installer.ts';
import type { Choices } from '../../engine/inventory/survey.ts';
import { formatSpecFlag, getOwnCommand } from '../../engine/own-command.ts';
import type { Cluster } from '../../model/cluster.ts';
import { Interrupted } from '../../model/errors.ts';
import { hasErrors } from '../../model/finding.ts';
import type { Step } from '../../model/step.ts';
import { BLANK } from '../../ui/lines.ts';
import { isLive, print } from '../../ui/print.ts';
import { listLines, removalLines } from '../../ui/reports/removal.ts';
import type { Terminal } from '../../ui/terminal.ts';
import { confirm } from './confirm.ts';
import type { Examined } from './inspect.ts';

/** With one of these, the cluster or the files that would be compared are not the right ones. */
const PREVENTS_LOOKING = ['other-cluster', 'namespace-changed', 'manifest-missing'];

export function askInTerminal(console: Terminal): Questions {
  return {
    claim(names): Promise<boolean> {
      const heading = 'This folder has applied these, but the cluster does not show that it created them';
      print(console.stream, [...listLines(heading, names), BLANK]);
      return confirm(console, "Are they all this folder's, to change and to remove?", false);
    },
    remove(plan): Promise<boolean> {
      print(console.stream, [...removalLines(plan), BLANK]);
      return confirm(console, 'The folder no longer wants these. Remove them?', false);
    },
  };
}

export function makeInstaller(
  { looking, existing, members, folder }: Examined,
  cluster: Cluster,
  choices: Choices,
  questions?: Questions,
): Installer {
  const distro = DISTROS[cluster.distro];
  // Containers, and nodes that only rke logs in to, keep no records that would make them members.
  const isRunning =
    members.length > 0 || (cluster.installed && (distro.provider === 'containers' || distro.nodes.hasOwnSsh === true));
  const apply = [...getOwnCommand(), 'apply', ...formatSpecFlag(folder)];
  return new Installer(looking, { cluster, existing, isRunning, apply, choices, questions });
}

/** Compares the folder with the running cluster, unless the findings so far say that this is the wrong one. */
export async function lookAtCluster(
  installer: Installer,
  { looking, findings, changes, existing }: Examined,
  steps: readonly Step[],
  console: Terminal,
  wantsPreviews = false,
): Promise<Outlook> {
  const isPrevented = existing ? findings.some(({ id }) => PREVENTS_LOOKING.includes(id)) : hasErrors(findings);
  if (isPrevented) return { findings: [], steps: steps.filter(usesApi), previews: [] };
  // It may download a chart.
  if (existing && isLive(console.stream))
    print(console.stream, [{ text: `Comparing with ${existing.context}…`, tone: 'dim' }]);
  const outlook = await installer.look(looking, steps, changes, wantsPreviews);
  if (looking.signal.aborted) throw new Interrupted();
  return outlook;
}
