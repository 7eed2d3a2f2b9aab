import { cleanLine, stripStyles } from './clean.ts';

/** The range of widths at which text is assumed to be wrapped, in columns. */
const MIN_WIDTH = 30;
const MAX_WIDTH = 400;
/** Each line break that may or may not have replaced a space doubles the number of ways to join the lines. */
const MAX_AMBIGUOUS_BREAKS = 3;
const QUOTE_MARK = /^ {0,4}[>│] /;
const FIRST_WORD = /^[\s>│]*\S+/;
const ENTRY_START = new RegExp(
  `^[ \\t>]{0,12}(?:${[
    String.raw`[A-Z][a-z]{2} [ \d]\d \d\d:\d\d`,
    String.raw`\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:`,
    String.raw`[IWEF]\d{4} \d\d:`,
    String.raw`\{"|time=\\?"|type=[A-Z_]+ msg=|\[ *\d+\.\d+\] `,
    String.raw`\[?(?:INFO|WARN(?:ING)?|ERROR?|FATAL?|DEBUG?)[\][: ]`,
    String.raw`\[[a-z-]{3,30}\] `,
    '(?:Normal|Warning) +[A-Z]',
    String.raw`(?:Node|Pod|Deployment|DaemonSet|StatefulSet|Job)/\S+ `,
  ].join('|')})`,
);

/** A date at the start of a line may also be the middle of a sentence: `current time 2026-01-02T03:04:05Z is before`. */
const EXPECTS_DATE = / (time|before|after|since|until|at) ?$/;

function startsEntry(above: string, line: string): boolean {
  return ENTRY_START.test(line) && !(/^[ >]*\d{4}-/.test(line) && EXPECTS_DATE.test(above.slice(-8)));
}

/** Whether `line` may be the rest of `above`, wrapped by a terminal or a mail client. */
export function isContinuation(above: string, line: string): boolean {
  if (above === '' || above.length > MAX_WIDTH || above.length + 1 + line.length < MIN_WIDTH) return false;
  if (startsEntry(above, line)) return false;
  const text = stripStyles(line);
  const firstWord = FIRST_WORD.exec(text)?.[0];
  if (firstWord === undefined || (text !== line && startsEntry(above, text))) return false;
  // If the first word had fitted on the line above, word wrapping would have left it there.
  return above.length + 1 + firstWord.length >= Math.max(MIN_WIDTH, text.length);
}

/** One way of joining the lines of a wrapped entry. */
export interface JoinedText {
  text: string;
  /** Returns the range of `text` that comes from the line being examined. */
  locateLine(): { from: number; to: number };
}

/** The break between two wrapped lines. It either falls between two words or splits one. */
interface LineBreak {
  splitsWord: boolean;
  isAmbiguous: boolean;
}

function classifyBreaks(lines: readonly string[]): LineBreak[] {
  const widths = lines.map((line) => stripStyles(line).length);
  const isAsWide = (a: number, b: number): boolean => widths[a] === widths[b] || lines[a]?.length === lines[b]?.length;
  return lines.slice(1).map((below, at) => {
    const above = lines[at] ?? '';
    // Lines of equal width were wrapped by a terminal, which splits words.
    const splitsWord = isAsWide(at, at + 1) || isAsWide(at, at - 1) || /\w-$/.test(above);
    const hasSpace = /\s$/.test(above) || /^\s/.test(below.replace(QUOTE_MARK, ''));
    return { splitsWord, isAmbiguous: (splitsWord || above.length >= below.length) && !hasSpace };
  });
}

/**
 * For each way to join the lines, lists which breaks split a word. Only the ambiguous breaks nearest to `lineIndex` are
 * tried both ways.
 */
function listJoinChoices(breaks: readonly LineBreak[], lineIndex: number): boolean[][] {
  const getDistance = (at: number): number => Math.abs(at + 0.5 - lineIndex);
  const ambiguous = [...breaks.keys()]
    .filter((at) => breaks[at]?.isAmbiguous)
    .sort((a, b) => getDistance(a) - getDistance(b));
  const choices = [breaks.map(({ splitsWord }) => splitsWord)];
  for (const at of ambiguous.slice(0, MAX_AMBIGUOUS_BREAKS))
    choices.push(...choices.map((splitsWord) => splitsWord.with(at, !splitsWord[at])));
  return [...choices, breaks.map(() => false)];
}

/** Returns the possible ways to join these lines, most likely first. */
export function joinWrappedLines(lines: readonly string[], lineIndex: number): JoinedText[] {
  return listJoinChoices(classifyBreaks(lines), lineIndex).map((splitsWord): JoinedText => {
    const parts = lines.map((line, at) =>
      at === 0 ? line : (splitsWord[at - 1] ? '' : ' ') + line.replace(QUOTE_MARK, ''),
    );
    const joinUpTo = (end?: number): string => cleanLine(parts.slice(0, end).join(''));
    return {
      text: joinUpTo(),
      locateLine: () => ({ from: joinUpTo(lineIndex).length, to: joinUpTo(lineIndex + 1).length }),
    };
  });
}
