import { DISTROS } from '../../distros/distros.ts';
import type { Cluster } from '../../model/cluster.ts';
import { type Finding, groupAcrossHosts } from '../../model/finding.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import type { Step } from '../../model/step.ts';
import { describeChoices, findIngressUrl, formatStepCommands } from './describe.ts';

const escapeMarkdown = (text: string): string => text.replace(/[\\`*<[|]/g, '\\$&');

function formatPitfallsSection(findings: readonly Finding[]): string[] {
  if (findings.length === 0) return [];
  const items = groupAcrossHosts(findings).map(
    ({ id, host, message, fix }) => `- **${id}**${host ? ` (${host})` : ''}: ${escapeMarkdown(`${message} ${fix}`)}`,
  );
  return ['## What the steps do about known pitfalls', items.join('\n')];
}

/** Formats one code block for each sequence of steps on the same machine. */
function formatCommandBlocks(steps: readonly Step[], hasOneMachine: boolean): string[] {
  const blocks: { node: string | null; lines: string[] }[] = [];
  for (const step of steps) {
    const node = hasOneMachine ? null : step.node;
    const isFirstVisit = blocks.every((block) => block.node !== node);
    if (blocks.at(-1)?.node !== node)
      blocks.push({ node, lines: isFirstVisit ? [`mkdir -p -m 700 ${LOCAL_DIR}`] : [] });
    blocks.at(-1)?.lines.push(`# ${step.title}`, ...formatStepCommands(step));
  }
  return blocks.flatMap(({ node, lines }) => [
    ...(hasOneMachine ? [] : [node === null ? 'On your own machine:' : `On ${node}:`]),
    `\`\`\`sh\n${lines.join('\n')}\n\`\`\``,
  ]);
}

/** `findings` must depend only on the spec and the stored facts, so that the text is the same on any workstation. */
export function formatReadme(cluster: Cluster, findings: readonly Finding[], steps: readonly Step[]): string {
  const distro = DISTROS[cluster.distro];
  const url = findIngressUrl(cluster);
  const hasOneMachine = distro.provider !== 'machines';
  const where = hasOneMachine ? 'in this folder' : 'in a copy of this folder on each machine';
  const rows = describeChoices(cluster).map(([label, value]) => `| ${label} | ${escapeMarkdown(value)} |`);
  const blocks = [
    `# ${cluster.name}`,
    'kubeusher generated this folder from `kubeusher.yaml`. It is safe to commit, and your edits survive `kubeusher generate`.',
    ['| Choice | Value |', '|---|---|', ...rows].join('\n'),
    ...formatPitfallsSection(findings),
    '## Steps',
    distro.provider === 'machines' && !distro.nodes.hasOwnSsh && cluster.nodes[0].host === undefined
      ? `Give each node a \`host\` and run \`kubeusher apply\` here, or type these ${where}.`
      : `Run \`kubeusher apply\` here, or type the same steps ${where}.`,
    ...formatCommandBlocks(steps, hasOneMachine),
    ...(url === undefined ? [] : [`The ingress is then reachable at ${url}`]),
  ];
  return `${blocks.join('\n\n')}\n`;
}
