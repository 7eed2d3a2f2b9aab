import type { Explanation } from '../../operations/explain.ts';
import { joinWords } from '../../util/text.ts';
import { type Line, paragraphs } from '../lines.ts';
import type { Report } from '../terminal.ts';
import { EXIT } from '../terminal.ts';
import { fixLines } from './finding.ts';

function block(heading: string, lines: Line[]): Line[] {
  return lines.length === 0 ? [] : [{ text: heading, tone: 'heading' }, ...lines];
}

const sentences = (...texts: (string | false | undefined)[]): Line[] =>
  texts.flatMap((text) => (text ? [{ text: `  ${text}` }] : []));

function explanationLines(pitfall: Explanation): Line[] {
  const { id, title, cause, why, fix, prevention, predicted, recognised, follows, leadsTo, sources } = pitfall;
  return paragraphs(
    [{ text: `${id}: ${title}`, tone: 'heading', hang: 2 }],
    block('What happens', sentences(cause, why)),
    block('Fix', fix === undefined ? [] : fixLines(fix, 2)),
    block(
      'What kubeusher does',
      sentences(
        predicted && 'generate, check and apply look for it beforehand, and mend it or say what to do.',
        prevention,
        recognised && 'doctor recognises it, and so does a step of apply that fails.',
      ),
    ),
    block(
      'Related',
      sentences(
        follows.length > 0 && `It can come from ${joinWords(follows, 'or')}.`,
        leadsTo.length > 0 && `It can lead to ${joinWords(leadsTo)}.`,
      ),
    ),
    block('Sources', sentences(...sources)),
  );
}

export function reportExplain(result: Explanation | Explanation[]): Report {
  if (!Array.isArray(result))
    return { exitCode: EXIT.fine, data: { findings: [], pitfall: result }, lines: explanationLines(result) };
  const lines = result.map(({ id, title }) => ({ text: `${id}: ${title}`, hang: 4 }));
  return { exitCode: EXIT.fine, data: { findings: [], pitfalls: result }, lines };
}
