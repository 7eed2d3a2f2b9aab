import type { Finding } from '../../model/finding.ts';
import type { Plan, RefusedPlan } from '../../model/plan.ts';
import { pluralize } from '../../util/text.ts';
import { describeFolder, type Line, type Page, paragraphs } from '../lines.ts';
import { highlightDiff } from '../reports/diff.ts';
import { abbreviateNodePath, formatFile } from '../reports/file.ts';
import { formatFindings } from '../reports/finding.ts';
import { formatNodeList } from '../reports/node.ts';
import { formatSteps } from '../reports/plan.ts';

const MAX_LISTED_FILES = 40;

function buildFilesPage({ files }: Plan, folder: string): Page {
  const paths = files.map(({ path }) => path);
  const listed = paths.length > MAX_LISTED_FILES ? new Set(paths.map(abbreviateNodePath)) : paths;
  const summary = {
    text: `${pluralize(files.length, 'file')} in ${describeFolder(folder)}: ${[...listed].join(', ')}`,
    hangingIndent: 2,
  };
  const contents = files
    .filter(({ path }) => !path.startsWith('facts/'))
    .map(({ path, text }) => formatFile(path, text));
  return { title: `Files (${files.length})`, lines: paragraphs([summary], ...contents) };
}

/** Builds a plan's review. `findings` cover the plan and its folder, and `diffs` are the changes to that folder. */
export function buildReviewPages(
  result: Plan | RefusedPlan,
  findings: readonly Finding[],
  folder: string,
  diffs: readonly string[],
): Page[] {
  const problems = formatFindings(findings.filter(({ severity }) => severity !== 'info'));
  if (result.cluster === null) return [{ title: 'Answers', lines: problems }];
  const prevented = findings.filter(({ severity }) => severity === 'info');
  const preventedCount = new Set(prevented.map(({ id }) => id)).size;
  const notes: (Line | false)[] = [
    diffs.length > 0 && {
      text: `! This changes ${pluralize(diffs.length, 'file')} of the cluster in ${describeFolder(folder)}. See the Changes page.`,
      tone: 'warning',
      hangingIndent: 2,
    },
    preventedCount > 0 && {
      text: `✔ The plan handles ${pluralize(preventedCount, 'known pitfall')}. See the Prevented page.`,
      tone: 'good',
      hangingIndent: 2,
    },
  ];
  return [
    {
      title: 'Answers',
      lines: paragraphs(
        notes.filter((line) => line !== false),
        problems,
        formatNodeList(result.cluster),
      ),
    },
    ...(diffs.length === 0 ? [] : [{ title: 'Changes', lines: diffs.flatMap(highlightDiff) }]),
    {
      title: `Prevented (${preventedCount})`,
      lines:
        preventedCount === 0 ? [{ text: 'There are no known pitfalls to prevent here.' }] : formatFindings(prevented),
    },
    buildFilesPage(result, folder),
    { title: `Steps (${result.steps.length})`, lines: formatSteps(result.steps, 'commands') },
  ];
}
