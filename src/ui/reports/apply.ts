import type { Removal } from '../../distros/distro.ts';
import type { Outlook } from '../../engine/inventory/installer.ts';
import type { Preview } from '../../engine/steps/previews.ts';
import { releaseName } from '../../model/cluster.ts';
import type { Finding } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import type { Step } from '../../model/step.ts';
import type { Member } from '../../plan/stages/upgrade-stages.ts';
import { listed } from '../../util/text.ts';
import { BLANK, type Line, paragraphs } from '../lines.ts';
import { diffLines, unifiedDiff } from './diff.ts';
import { findingLines } from './finding.ts';
import { choiceLines, stepLines } from './plan.ts';
import { removalLines } from './removal.ts';

export interface Intent {
  plan: Plan;
  findings: readonly Finding[];
  members: readonly Member[];
  steps: readonly Step[];
  /** The files of the folder that change. */
  updated: readonly string[];
  /** About the tools that would be fetched. */
  tools: readonly Line[];
  /** For a dry run, which also shows every command. */
  previews?: readonly Preview[];
  outlook: Outlook;
}

const SHOWN_FILES = 8;

export function diffOf({ path, before, after }: Preview): string {
  return unifiedDiff(path, [{ before, after }]);
}

function previewLines(heading: string, previews: readonly Preview[]): Line[] {
  const lines = previews.flatMap((preview): Line[] =>
    preview.unseen === undefined
      ? diffLines(diffOf(preview))
      : [{ text: `── ${preview.path} is not compared: ${preview.unseen}`, tone: 'heading' }],
  );
  return lines.length === 0 ? [] : [{ text: heading, tone: 'heading' }, ...lines];
}

/** The same step on several nodes, said once. */
export function foldedSteps(steps: readonly Step[]): Step[] {
  const groups: { step: Step; nodes: string[] }[] = [];
  for (const step of steps) {
    const isSideBySide =
      step.node !== null && ['host', 'install'].includes(step.phase) && !steps.some(({ phase }) => phase === 'upgrade');
    const group = isSideBySide
      ? groups.find((one) => one.step.title === step.title && one.step.phase === step.phase)
      : undefined;
    if (group === undefined) groups.push({ step, nodes: step.node === null ? [] : [step.node] });
    else group.nodes.push(step.node ?? '');
  }
  const named = (nodes: string[]): string | null =>
    nodes.length > 4 ? `${nodes[0]} and ${nodes.length - 1} more` : nodes.join(', ') || null;
  return groups.map(({ step, nodes }) => ({ ...step, node: named(nodes) }));
}

function updatedLines(paths: readonly string[]): Line[] {
  const shown =
    paths.length > SHOWN_FILES ? [...paths.slice(0, SHOWN_FILES - 1), `${paths.length - SHOWN_FILES + 1} more`] : paths;
  return paths.length === 0 ? [] : [{ text: `Files to bring up to date: ${listed(shown)}`, hang: 2 }];
}

function upgradeLines({ plan, members }: Intent): Line[] {
  const from = [...new Set(members.filter(({ isCurrent }) => !isCurrent).map(({ release }) => release))];
  const text = `This upgrades the running cluster from ${listed(from)} to ${releaseName(plan.cluster.release)}, one node at a time. There is no way back but the snapshot.`;
  return from.length === 0 ? [] : [{ text, tone: 'warning' }];
}

/** What `apply` shows before it asks. */
export function intentLines(intent: Intent): Line[] {
  const { plan, findings, steps, updated, previews, outlook } = intent;
  return paragraphs(
    choiceLines(plan),
    findingLines(findings.filter(({ severity }) => severity === 'warning' || (previews && severity === 'info'))),
    updatedLines(updated),
    intent.tools,
    previews?.length === 0 ? [{ text: 'No file would change.' }] : previewLines('Files', previews ?? []),
    previewLines('Objects in the cluster', outlook.previews),
    [
      { text: 'Steps (each is skipped if it is already done)', tone: 'heading' },
      ...(previews ? stepLines(steps, 'commands') : stepLines(foldedSteps(steps), 'titles')),
    ],
    outlook.removal ? removalLines(outlook.removal) : [],
    upgradeLines(intent),
  ).concat(BLANK);
}

export function lossLines(name: string, { loses }: Pick<Removal, 'loses'>): Line[] {
  return [
    { text: `Lost for good with ${name}:`, tone: 'heading' },
    ...['Every workload, Secret and other object in it', ...loses].map(
      (text): Line => ({ text: `  - ${text}`, tone: 'warning', hang: 4 }),
    ),
  ];
}

/** What `destroy` shows before it asks. */
export function destroyLines(name: string, removal: Pick<Removal, 'loses'>, steps: readonly Step[]): Line[] {
  return paragraphs(
    [{ text: 'Steps', tone: 'heading' }, ...stepLines(foldedSteps(steps), 'titles')],
    lossLines(name, removal),
  ).concat(BLANK);
}
