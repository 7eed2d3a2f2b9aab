import type { Choice, Menu } from '../../../questions/prompts.ts';
import { fitToWidth, measureWidest } from '../../columns.ts';
import { BLANK, type Line, wrapped } from '../../lines.ts';
import { noteOf } from '../script.ts';
import type { Room } from './frame.tsx';

const DETAIL_ROWS = 3;
const FEWEST_CHOICES = 3;
/** The blank line on top, one choice, and its position. */
const FEWEST_ROWS = 3;

function choiceLine(choice: Choice, labelWidth: number, isFocused: boolean): Line {
  const mark = choice.unavailable ? '✖' : choice.isRecommended ? '★' : ' ';
  const text = `${isFocused ? '›' : ' '} ${fitToWidth(choice.label, labelWidth)} ${mark} ${noteOf(choice)}`;
  return { text, tone: choice.unavailable ? 'dim' : isFocused ? 'accent' : undefined };
}

function detailOf(choice: Choice | undefined, isCut: boolean): Line[] {
  if (choice === undefined) return [];
  if (choice.unavailable) return [{ text: `Not possible: ${choice.unavailable}`, tone: 'error' }];
  return [
    ...(isCut ? [{ text: noteOf(choice) }] : []),
    ...(choice.caveats ?? []).map((caveat): Line => ({ text: `! ${caveat}`, tone: 'warning', hang: 2 })),
  ];
}

/** The list scrolls around the cursor; where rows are short, the introduction gives way first. */
export function menuLines(
  { title, about = [], choices }: Menu,
  cursor: number,
  intro: readonly Line[],
  { width, height }: Room,
): Line[] {
  const asked = wrapped([{ text: title, tone: 'heading' }], width, 'screen').slice(0, 2);
  const told = wrapped(
    about.map((text) => ({ text })),
    width,
    'screen',
  );
  const mayTell = Math.max(0, height - asked.length - FEWEST_ROWS);
  const heading = [
    ...asked,
    ...(told.length > 0 && told.length + 2 <= mayTell ? [BLANK, ...told, BLANK] : told.slice(0, mayTell)),
  ];
  const detailRows = height - heading.length >= 11 ? DETAIL_ROWS : 0;
  const free = Math.max(1, height - heading.length - detailRows - 2);
  const spare = free - Math.min(choices.length, Math.max(FEWEST_CHOICES, free - 8)) - 1;
  const shownIntro = intro.length > 0 && spare > 0 ? [...wrapped(intro, width, 'screen').slice(0, spare), BLANK] : [];
  const listRows = free - shownIntro.length;
  const isLong = choices.length > listRows;
  const count = isLong ? Math.max(1, listRows - 1) : choices.length;
  const first = Math.max(0, Math.min(cursor - Math.floor(count / 2), choices.length - count));
  const labelWidth = measureWidest(choices.map(({ label }) => label));
  const list = choices
    .slice(first, first + count)
    .map((choice, index) => choiceLine(choice, labelWidth, first + index === cursor));
  const position: Line[] = isLong ? [{ text: `  (${cursor + 1} of ${choices.length})`, tone: 'dim' }] : [];
  const detail = detailOf(choices[cursor], measureWidest([list[cursor - first]?.text ?? '']) > width);
  return [
    BLANK,
    ...shownIntro,
    ...heading,
    ...list,
    ...position,
    BLANK,
    ...wrapped(detail, width, 'screen').slice(0, detailRows),
  ];
}
