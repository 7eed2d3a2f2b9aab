import type { Explanation } from '../../operations/explain.ts';
import { joinWords } from '../../util/text.ts';
import { type Line, paragraphs } from '../lines.ts';
import type { Report } from '../terminal.ts';
import { EXIT_CODES } from '../terminal.ts';
import { formatFixLines } from './finding.ts';

function formatSection(heading: string, lines: Line[]): Line[] {
  return lines.length === 0 ? [] : [{ text: heading, tone: 'heading' }, ...lines];
}

const formatSentences = (...texts: (string | false | undefined)[]): Line[] =>
  texts.flatMap((text) => (text ? [{ text: `  ${text}` }] : []));

function formatExplanation(pitfall: Explanation): Line[] {
  const { id, title, cause, why, fix, prevention, predicted, recognised, follows, leadsTo, sources } = pitfall;
  return paragraphs(
    [{ text: `${id}: ${title}`, tone: 'heading', hangingIndent: 2 }],
    formatSection('What happens', formatSentences(cause, why)),
    formatSection('Fix', fix === undefined ? [] : formatFixLines(fix, 2)),
    formatSection(
      'What kubeusher does',
      formatSentences(
        predicted &&
          'generate, check and apply check for this problem in advance, and either fix it or say what to do.',
        prevention,
        recognised && 'doctor recognises this problem, and so does apply when a step fails.',
      ),
    ),
    formatSection(
      'Related',
      formatSentences(
        follows.length > 0 && `It can be caused by ${joinWords(follows, 'or')}.`,
        leadsTo.length > 0 && `It can lead to ${joinWords(leadsTo)}.`,
      ),
    ),
    formatSection('Sources', formatSentences(...sources)),
  );
}

export function reportExplain(result: Explanation | Explanation[]): Report {
  if (!Array.isArray(result))
    return { exitCode: EXIT_CODES.fine, data: { findings: [], pitfall: result }, lines: formatExplanation(result) };
  const lines = result.map(({ id, title }) => ({ text: `${id}: ${title}`, hangingIndent: 4 }));
  return { exitCode: EXIT_CODES.fine, data: { findings: [], pitfalls: result }, lines };
}
