import type { Choice } from '../../../questions/prompts.ts';
import { fitToWidth, measureWidest } from '../../columns.ts';
import { BLANK, type Line, wrapLines } from '../../lines.ts';
import { describeChoice } from '../script.ts';
import type { Viewport } from './frame.tsx';
import type { MenuState } from './prompt-state.ts';

const DETAIL_ROWS = 3;
const MIN_CHOICES = 3;
/** The rows that are always needed: the blank line on top, one choice, and the scroll position. */
const MIN_ROWS = 3;

function formatChoice(choice: Choice, labelWidth: number, isFocused: boolean, isTicked?: boolean): Line {
  const box = isTicked === undefined ? '' : isTicked ? '[x] ' : '[ ] ';
  const mark = choice.unavailable ? '✖' : choice.isRecommended ? '★' : ' ';
  const text = `${isFocused ? '›' : ' '} ${box}${fitToWidth(choice.label, labelWidth)} ${mark} ${describeChoice(choice)}`;
  return { text, tone: choice.unavailable ? 'dim' : isFocused ? 'accent' : undefined };
}

function formatChoiceDetail(choice: Choice | undefined, isTruncated: boolean): Line[] {
  if (choice === undefined) return [];
  if (choice.unavailable) return [{ text: `Not possible: ${choice.unavailable}`, tone: 'error' }];
  return [
    ...(isTruncated ? [{ text: describeChoice(choice) }] : []),
    ...(choice.caveats ?? []).map((caveat): Line => ({ text: `! ${caveat}`, tone: 'warning', hangingIndent: 2 })),
  ];
}

/** The list scrolls with the cursor. If the terminal is too short, the introduction is shortened first. */
export function formatMenu(
  { menu: { title, about = [], choices }, cursor, ticked }: MenuState,
  intro: readonly Line[],
  { width, height }: Viewport,
): Line[] {
  const titleLines = wrapLines([{ text: title, tone: 'heading' }], width, 'screen').slice(0, 2);
  const aboutLines = wrapLines(
    about.map((text) => ({ text })),
    width,
    'screen',
  );
  const maxAboutRows = Math.max(0, height - titleLines.length - MIN_ROWS);
  const heading = [
    ...titleLines,
    ...(aboutLines.length > 0 && aboutLines.length + 2 <= maxAboutRows
      ? [BLANK, ...aboutLines, BLANK]
      : aboutLines.slice(0, maxAboutRows)),
  ];
  const detailRows = height - heading.length >= 11 ? DETAIL_ROWS : 0;
  const freeRows = Math.max(1, height - heading.length - detailRows - 2);
  const spareRows = freeRows - Math.min(choices.length, Math.max(MIN_CHOICES, freeRows - 8)) - 1;
  const shownIntro =
    intro.length > 0 && spareRows > 0 ? [...wrapLines(intro, width, 'screen').slice(0, spareRows), BLANK] : [];
  const listRows = freeRows - shownIntro.length;
  const isLong = choices.length > listRows;
  const count = isLong ? Math.max(1, listRows - 1) : choices.length;
  const first = Math.max(0, Math.min(cursor - Math.floor(count / 2), choices.length - count));
  const labelWidth = measureWidest(choices.map(({ label }) => label));
  const list = choices
    .slice(first, first + count)
    .map((choice, index) => formatChoice(choice, labelWidth, first + index === cursor, ticked?.includes(choice.value)));
  const position: Line[] = isLong ? [{ text: `  (${cursor + 1} of ${choices.length})`, tone: 'dim' }] : [];
  const detail = formatChoiceDetail(choices[cursor], measureWidest([list[cursor - first]?.text ?? '']) > width);
  return [
    BLANK,
    ...shownIntro,
    ...heading,
    ...list,
    ...position,
    BLANK,
    ...wrapLines(detail, width, 'screen').slice(0, detailRows),
  ];
}
