import { parseMinor } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import { type Cluster, formatMinor, formatReleaseName } from '../../model/cluster.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import type { Step } from '../../model/step.ts';
import { groupBy } from '../../util/group-by.ts';
import { joinWords } from '../../util/text.ts';
import { type ManualUpgrade, planManualUpgrade } from '../stages/manual-upgrade.ts';
import {
  type CommandBlock,
  describePlaceholders,
  formatBlock,
  formatCodeBlock,
  generalize,
  joinBlocks,
  listSharedBlocks,
  NODE_VARIABLE,
  type NodeText,
  QUOTED_NODE_VARIABLE,
  toCommandBlock,
} from './command-blocks.ts';

function formatBlocks(cluster: Cluster, blocks: readonly CommandBlock[]): string {
  return joinBlocks(blocks)
    .map((block) => formatBlock(cluster, block))
    .join('\n\n');
}

function formatOpening(cluster: Cluster, steps: readonly Step[]): string[] {
  const blocks = [...groupBy(steps, ({ id }) => id).values()].flatMap((group) =>
    group.length > 1 ? listSharedBlocks(cluster, group) : toCommandBlock(group[0]),
  );
  blocks[0]?.lines.unshift(`mkdir -p -m 700 ${LOCAL_DIR}`);
  const text = formatBlocks(cluster, blocks);
  return text.includes(NODE_VARIABLE) ? [describePlaceholders(text, 'you are on'), text] : [text];
}

/** Formats each node's turn. Nodes that follow each other share a section if only their names differ. */
function formatTurns(cluster: Cluster, turns: ManualUpgrade['turns']): string[] {
  const groups: NodeText[][] = [];
  for (const { node, steps } of turns) {
    const turn = { node, text: formatBlocks(cluster, steps.map(toCommandBlock)) };
    const last = groups.at(-1);
    if (last !== undefined && generalize([...last.slice(0, 2), turn]) !== undefined) last.push(turn);
    else groups.push([turn]);
  }
  return groups.flatMap((group) => {
    const text = generalize(group.slice(0, 2)) ?? '';
    const note = `Finish one node before you start the next. ${describePlaceholders(text, 'you are upgrading, on each machine that you type on')}`;
    return [
      `### Upgrade ${joinWords(group.map(({ node }) => node.name))}`,
      ...(group.length > 1 ? [note] : []),
      text.replaceAll(`On ${QUOTED_NODE_VARIABLE}:`, 'On the node that you are upgrading:'),
    ];
  });
}

function formatProcedure(cluster: Cluster, steps: readonly Step[], from: string): string[] {
  const { label, provider } = DISTROS[cluster.distro];
  if (provider === 'containers')
    return [
      `${label} cannot upgrade a cluster. Deleting it loses everything in it, except what is in mounted folders. Save what you need, delete the cluster, and then type the steps above.`,
      formatCodeBlock([`kind delete cluster --name ${cluster.name}`]),
    ];
  const next = parseMinor(from) + 1;
  if (cluster.release.minor > next)
    return [
      `A running cluster cannot skip a minor version. Run \`kubeusher generate --kubernetes ${formatMinor(next)}\`, and follow this section as it is then.`,
    ];
  const { opening, turns, closing } = planManualUpgrade(cluster, steps, from);
  const program = cluster.release.rke?.program;
  const notes = [
    `\`kubeusher apply\` upgrades a cluster that runs ${from}. To do that yourself, put this version of the folder on each machine, and type the steps below. Stop if a command fails.`,
    'If the new version has added a step that prepares the hosts, or changed the files of one, type that step first.',
    ...(opening.some(({ id }) => id === 'snapshot') ? [] : ['The datastore is external, so back it up yourself.']),
    ...(program === undefined
      ? []
      : [
          `Use rke ${program}, with the cluster's \`cluster.rkestate\` in this folder. It upgrades all nodes in one run, and drains them only if \`upgrade_strategy\` says so.`,
        ]),
  ];
  return [
    notes.join(' '),
    turns.length === 0 ? '### Upgrade the cluster' : '### Before the first node',
    ...formatOpening(cluster, opening),
    ...formatTurns(cluster, turns),
    ...(closing === undefined
      ? []
      : [
          '### After the upgrade',
          `Under "Steps", type everything from "${closing.title}" on. That updates the add-ons, and tests the cluster.`,
        ]),
  ];
}

/** Returns the README's paragraphs on upgrading a running cluster, if the folder's version has changed. */
export function formatUpgradeSection(cluster: Cluster, steps: readonly Step[]): string[] {
  const from = cluster.upgradeFrom;
  if (from === undefined) return [];
  return [
    `## Upgrading from ${from} to ${formatReleaseName(cluster.release)}`,
    ...formatProcedure(cluster, steps, from),
  ];
}
