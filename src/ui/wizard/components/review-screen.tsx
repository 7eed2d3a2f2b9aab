import { type ReactElement, useMemo } from 'react';
import type { ReviewRow } from '../../../questions/review-rows.ts';
import { formatTable } from '../../columns.ts';
import { type Page, paragraphs } from '../../lines.ts';
import type { KeyPress } from '../../screens/keyboard.ts';
import { PagesScreen } from '../../screens/pages-screen.tsx';
import { BACK, type Back, type Review } from '../screens.ts';

export const CONTINUE = 'continue';

/** The cursor starts on a row of its own, so that Enter alone goes on. */
function addRows({ rows, warning, pages }: Review): Page[] {
  const next = ['Continue', warning ?? 'Or choose a row below to change it'] as const;
  const table =
    rows.length === 0 ? [] : formatTable([next, ...rows.map(({ label, value }) => [label, value] as const)]);
  return pages.map((page, index) => (index === 0 ? { ...page, lines: paragraphs(table, page.lines) } : page));
}

interface Props {
  review: Review;
  onDone(result: ReviewRow | typeof CONTINUE | Back): void;
}

export function ReviewScreen({ review, onDone }: Props): ReactElement {
  const pages = useMemo(() => addRows(review), [review]);
  const findRow = (choice = 0): ReviewRow | undefined => review.rows[choice - 1];
  const handleKey = ({ name }: KeyPress, choice: number | undefined): void => {
    if (name === 'return') onDone(findRow(choice) ?? CONTINUE);
    else if (name === 'escape') onDone(BACK);
  };
  return (
    <PagesScreen
      heading="Review: nothing is written yet"
      pages={pages}
      choiceCount={review.rows.length === 0 ? 0 : review.rows.length + 1}
      listHints={(choice) => [findRow(choice) ? 'Enter change' : 'Enter continue', 'Esc back']}
      onKey={handleKey}
    />
  );
}
