import type { Finding } from '../../model/finding.ts';
import type { Plan, RefusedPlan } from '../../model/plan.ts';
import type { Step } from '../../model/step.ts';
import { describeChoices, formatStepCommands } from '../../plan/render/describe.ts';
import { pluralize } from '../../util/text.ts';
import { formatTable } from '../columns.ts';
import { BLANK, command, describeFolder, type Line, paragraphs } from '../lines.ts';
import { highlightDiff } from './diff.ts';
import { formatFindings } from './finding.ts';
import { formatNodeList } from './node.ts';

export function formatChoices({ cluster }: Plan): Line[] {
  return formatTable(describeChoices(cluster));
}

export function formatStepTitle({ title, node }: Step): string {
  return node === null ? title : `${node}: ${title}`;
}

export function formatSteps(steps: readonly Step[], detail: 'titles' | 'commands'): Line[] {
  if (steps.length === 0) return [{ text: '  This spec adds nothing to the cluster.' }];
  return steps.flatMap((step, index) => [
    { text: `${String(index + 1).padStart(3)}. ${formatStepTitle(step)}`, hangingIndent: 5 },
    ...(detail === 'commands'
      ? formatStepCommands(step).map((text): Line => ({ ...command(text, 7), tone: 'dim' }))
      : []),
  ]);
}

export interface Page {
  title: string;
  lines: Line[];
}

/** Builds a plan's review. `findings` cover the plan and its folder, and `diffs` are the changes to that folder. */
export function buildReviewPages(
  result: Plan | RefusedPlan,
  findings: readonly Finding[],
  folder: string,
  diffs: readonly string[],
): Page[] {
  const problemLines = formatFindings(findings.filter(({ severity }) => severity !== 'info'));
  if (result.cluster === null) return [{ title: 'Answers', lines: problemLines }];
  const prevented = findings.filter(({ severity }) => severity === 'info');
  const ids = [...new Set(prevented.map(({ id }) => id))];
  const preventedSummary: Line[] =
    ids.length === 0
      ? []
      : [
          {
            text: `✔ The plan handles ${pluralize(ids.length, 'known pitfall')}. See the Prevented page.`,
            tone: 'good',
            hangingIndent: 2,
          },
        ];
  const files = result.files.filter(({ path }) => !path.startsWith('facts/'));
  const contents = files.flatMap(({ path, text }): Line[] => [
    BLANK,
    { text: `── ${path}`, tone: 'heading' },
    ...text
      .trimEnd()
      .split('\n')
      .map((line) => ({ text: line })),
  ]);
  const changes: Line[] =
    diffs.length === 0
      ? []
      : [
          {
            text: `! This changes ${pluralize(diffs.length, 'file')} of the cluster in ${describeFolder(folder)}. See the Changes page.`,
            tone: 'warning',
            hangingIndent: 2,
          },
        ];
  return [
    {
      title: 'Answers',
      lines: paragraphs(
        formatChoices(result),
        [...changes, ...preventedSummary],
        problemLines,
        formatNodeList(result.cluster),
      ),
    },
    ...(diffs.length === 0 ? [] : [{ title: 'Changes', lines: diffs.flatMap(highlightDiff) }]),
    {
      title: `Prevented (${ids.length})`,
      lines: ids.length === 0 ? [{ text: 'There are no known pitfalls to prevent here.' }] : formatFindings(prevented),
    },
    {
      title: `Files (${result.files.length})`,
      lines: [
        {
          text: `${pluralize(result.files.length, 'file')} in ${describeFolder(folder)}: ${result.files.map(({ path }) => path).join(', ')}`,
          hangingIndent: 2,
        },
        ...contents,
      ],
    },
    { title: `Steps (${result.steps.length})`, lines: formatSteps(result.steps, 'commands') },
  ];
}
