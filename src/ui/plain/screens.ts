import type { Choice, Menu, Pending } from '../../questions/prompts.ts';
import type { ReviewRow } from '../../questions/review-rows.ts';
import { formatTable } from '../columns.ts';
import { BLANK, type Page, paragraphs } from '../lines.ts';
import { print } from '../print.ts';
import type { Back, Review, Screens } from '../wizard/screens.ts';
import { askNodes } from './nodes.ts';
import { askPrompt } from './question.ts';

const CHANGE = 'change an answer';
/** A page that is longer than this is printed only on request. */
const MAX_PRINTED_LINES = 40;

function printPage({ title, lines }: Page): void {
  print(process.stdout, [BLANK, { text: title, tone: 'heading' }, ...lines, BLANK]);
}

async function askForRow(rows: readonly ReviewRow[], signal: AbortSignal): Promise<ReviewRow | undefined> {
  const choices = rows.map(({ label, value }) => ({ value: label, label, hint: value }));
  const help = 'You are asked that question again, and any that depend on it. Then the review is shown again.';
  const menu: Menu = { kind: 'menu', title: 'Which answer?', help, choices, initial: choices[0]?.value ?? '' };
  const answer = await askPrompt(menu, { back: 'back' }, signal);
  return rows.find(({ label }) => label === answer);
}

async function askAfterReview(
  { rows, pages, ending }: Review,
  signal: AbortSignal,
): Promise<ReviewRow | string | Back> {
  const table = formatTable(rows.map(({ label, value }) => [label, value]));
  const longPages = pages
    .slice(1)
    .filter(({ title, lines }) => lines.length > MAX_PRINTED_LINES || /^(Files|Steps)/.test(title));
  for (const page of pages.filter((candidate) => !longPages.includes(candidate)))
    printPage(page === pages[0] ? { ...page, lines: paragraphs(table, page.lines) } : page);
  const others: Choice[] = [
    ...(rows.length === 0 ? [] : [{ value: CHANGE, label: 'Change an answer', hint: '' }]),
    ...longPages.map(({ title }) => ({ value: title, label: `Show: ${title}`, hint: '' })),
  ];
  for (;;) {
    const answer = await askPrompt({ ...ending, choices: [...ending.choices, ...others] }, { back: 'back' }, signal);
    const page = longPages.find(({ title }) => title === answer);
    const result = answer === CHANGE ? await askForRow(rows, signal) : page === undefined ? answer : undefined;
    if (result !== undefined) return result;
    if (page !== undefined) printPage(page);
  }
}

/** Asks one prompt after another. The answers stay on the screen, so they need no trail. */
export function createPlainScreens(signal: AbortSignal): Screens {
  let hasPrintedIntro = false;
  return {
    ask(prompt, place): Promise<string | Back> {
      if (place.intro !== undefined && !hasPrintedIntro) print(process.stdout, [...place.intro, BLANK]);
      hasPrintedIntro = true;
      return askPrompt(prompt, place, signal);
    },
    askNodes: (prompt, place, onDraft) => askNodes(prompt, place, onDraft, signal),
    review: (review) => askAfterReview(review, signal),
    wait<Result>({ text, run }: Pending<Result>): Promise<Result> {
      print(process.stdout, [{ text, tone: 'dim' }]);
      return run();
    },
  };
}
