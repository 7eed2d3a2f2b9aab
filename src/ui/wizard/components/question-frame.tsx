import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { formatTable, measureWidest } from '../../columns.ts';
import { type Line, wrapLines } from '../../lines.ts';
import { Frame, TAGLINE } from '../../screens/frame.tsx';
import { Row } from '../../screens/text.tsx';
import { type Size, useSize } from '../../screens/use-size.ts';
import type { Place } from '../screens.ts';

/** The rows that a question needs for itself. The trail and the introduction get only what is left. */
const QUESTION_ROWS = 20;
const MIN_HEIGHT_FOR_CONTEXT = 14;
const SEPARATOR = ' · ';

/** A tall terminal has a row for each answer. A short one gets the latest answers that fit on two rows. */
function formatTrail(trail: NonNullable<Place['trail']>, { width, height }: Size): Line[] {
  if (trail.length + QUESTION_ROWS < height && height > 30)
    return [
      { text: '' },
      ...formatTable(
        trail.map(([label, answer]) => [`✔ ${label}`, answer]),
        0,
      ),
    ];
  const items = trail.map(([label, answer]) => `${label}: ${answer}`);
  for (let first = 0; ; first++) {
    const rows: string[] = [];
    for (const item of first === 0 ? items : ['…', ...items.slice(first)]) {
      const joined = `${rows.at(-1)}${SEPARATOR}${item}`;
      if (rows.length > 0 && measureWidest([joined]) <= width) rows.splice(-1, 1, joined);
      else rows.push(item);
    }
    if (rows.length <= 2) return rows.map((text) => ({ text }));
  }
}

/** Returns the whole lines that fit, but always the first two, which name the machine and its security module. */
function formatIntro(intro: readonly Line[], { width, height }: Size): Line[] {
  const wrapFirst = (count: number): Line[] => wrapLines(intro.slice(0, count), width, 'screen');
  const count =
    intro.findLastIndex((_, index) => index < 2 || wrapFirst(index + 1).length <= height - QUESTION_ROWS + 2) + 1;
  // A warning about the list of releases matters more than the details of the machine.
  const warnings = intro.slice(count).filter(({ tone }) => tone === 'warning');
  return [{ text: '' }, ...wrapFirst(count), ...wrapLines(warnings, width, 'screen')];
}

interface Props {
  place: Place;
  hints: readonly (string | false)[];
  /** What Esc does while it does not leave the screen. */
  escapeHint?: string;
  children: ReactNode;
}

/** Shows where the user is, above a question. */
export function QuestionFrame({
  place: { heading, trail = [], intro = [], back },
  hints,
  escapeHint,
  children,
}: Props): ReactElement {
  const size = useSize();
  const context =
    intro.length > 0
      ? formatIntro(intro, size)
      : trail.length > 0
        ? formatTrail(trail, size).map((line): Line => ({ ...line, tone: 'dim' }))
        : [];
  const escapeAction = escapeHint ?? back;
  return (
    <Frame heading={heading ?? TAGLINE} hints={[...hints, escapeAction !== undefined && `Esc ${escapeAction}`]}>
      {size.height >= MIN_HEIGHT_FOR_CONTEXT && (
        <Box flexDirection="column" flexShrink={0} marginBottom={1}>
          {context.map((line, row) => (
            <Row key={row} {...line} />
          ))}
        </Box>
      )}
      {children}
    </Frame>
  );
}
