import { canExport } from '../../distros/distro.ts';
import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import { type Finding, groupAcrossHosts } from '../../model/finding.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import { isAfter, type Step } from '../../model/step.ts';
import { groupBy } from '../../util/group-by.ts';
import {
  type CommandBlock,
  describePlaceholders,
  findGroupName,
  formatBlock,
  formatCodeBlock,
  formatStep,
  joinBlocks,
  listSharedBlocks,
  NODE_VARIABLE,
  QUOTED_NODE_VARIABLE,
  toCommandBlock,
} from './command-blocks.ts';
import { describeChoices, findIngressUrl } from './describe.ts';
import { formatUpgradeSection } from './upgrade-section.ts';

const escapeMarkdown = (text: string): string => text.replace(/[\\`*<[|]/g, '\\$&');

function formatPitfallsSection(cluster: Cluster, findings: readonly Finding[]): string[] {
  if (findings.length === 0) return [];
  const groups = groupBy(findings, ({ host: _, ...finding }) => JSON.stringify(finding));
  const items = [...groups.values()].map((group) => {
    const [{ id, message, fix }] = group;
    const hosts =
      findGroupName(
        cluster,
        group.flatMap(({ host }) => host ?? []),
      ) ?? groupAcrossHosts(group)[0]?.host;
    return `- **${id}**${hosts ? ` (${hosts})` : ''}: ${escapeMarkdown(`${message} ${fix}`)}`;
  });
  return ['## What the steps do about known pitfalls', items.join('\n')];
}

/** A plan sets up each node completely before the steps for the whole cluster. */
const setsUpNode = (step: Step): boolean => step.node !== null && !isAfter(step, 'endpoint');

const MAKE_LOCAL_FOLDER = `mkdir -p -m 700 ${LOCAL_DIR}`;

/** Joins the blocks, and starts each machine's first one with the folder that some steps write to. */
function completeBlocks(blocks: readonly CommandBlock[]): CommandBlock[] {
  const visited = new Set<string | undefined>();
  return joinBlocks(blocks).map(({ nodes, lines }) => {
    const isFirstVisit = !visited.has(nodes[0]);
    for (const node of [nodes[0], ...nodes]) visited.add(node);
    return { nodes, lines: isFirstVisit ? [MAKE_LOCAL_FOLDER, ...lines] : lines };
  });
}

/** One worker gets the block that several would share, so that adding a worker leaves the steps as they are. */
function formatSharedBlock(cluster: Cluster, block: CommandBlock): string {
  if (findGroupName(cluster, block.nodes) !== 'every worker') return formatBlock(cluster, block);
  const code = formatCodeBlock(block.lines).replaceAll(
    ` nodes/${block.nodes[0]}/`,
    () => ` nodes/${QUOTED_NODE_VARIABLE}/`,
  );
  return `On every worker:\n\n${code}`;
}

function formatSteps(cluster: Cluster, steps: readonly Step[], sharesBlocks: boolean): string[] {
  if (DISTROS[cluster.distro].provider !== 'machines')
    return [formatCodeBlock([MAKE_LOCAL_FOLDER, ...steps.flatMap(formatStep)])];
  if (!sharesBlocks) return completeBlocks(steps.map(toCommandBlock)).map((block) => formatBlock(cluster, block));
  const blocks = completeBlocks([
    ...listSharedBlocks(cluster, steps.filter(setsUpNode)),
    ...steps.filter((step) => !setsUpNode(step)).map(toCommandBlock),
  ]);
  const text = blocks.map((block) => formatSharedBlock(cluster, block)).join('\n\n');
  const note = `Where a block is for several nodes, finish it on one before you start it on the next. ${describePlaceholders(text, 'you are on')}`;
  return text.includes(NODE_VARIABLE) ? [note, text] : [text];
}

/** `findings` must depend only on the spec and the stored facts, so that the text is the same on any workstation. */
export function formatReadme(
  cluster: Cluster,
  findings: readonly Finding[],
  steps: readonly Step[],
  { sharesBlocks }: { sharesBlocks: boolean },
): string {
  const distro = DISTROS[cluster.distro];
  const url = findIngressUrl(cluster);
  const where = distro.provider !== 'machines' ? 'in this folder' : 'in a copy of this folder on each machine';
  const rows = describeChoices(cluster).map(([label, value]) => `| ${label} | ${escapeMarkdown(value)} |`);
  const blocks = [
    `# ${cluster.name}`,
    'kubeusher generated this folder from `kubeusher.yaml`. It is safe to commit, and your edits survive `kubeusher generate`.',
    ['| Choice | Value |', '|---|---|', ...rows].join('\n'),
    ...formatPitfallsSection(cluster, findings),
    '## Steps',
    canExport(distro) && cluster.nodes[0].host === undefined
      ? `Give each node a \`host\` and run \`kubeusher apply\` here, or give each machine what \`kubeusher export NODE\` prints, or type these ${where}.`
      : `Run \`kubeusher apply\` here, or type the same steps ${where}.`,
    ...formatSteps(cluster, steps, sharesBlocks),
    ...(url === undefined ? [] : [`The ingress is then reachable at ${url}`]),
    ...formatUpgradeSection(cluster, steps),
  ];
  return `${blocks.join('\n\n')}\n`;
}
