import type { Ending } from '../../questions/ending.ts';
import { goBack, INITIAL_PROGRESS, recordAnswer, recordDraft } from '../../questions/progress.ts';
import type { Menu } from '../../questions/prompts.ts';
import { BLANK } from '../lines.ts';
import { print } from '../print.ts';
import type { Page } from '../reports/plan.ts';
import type { Review, WizardResult, WizardScript } from '../wizard/script.ts';
import { askNodes, askPrompt } from './nodes.ts';
import { askMenu, BACK } from './prompts.ts';

function printPage({ title, lines }: Page): void {
  print(process.stdout, [BLANK, { text: title, tone: 'heading' }, ...lines, BLANK]);
}

/** Prints the review, and asks what to do next. The long pages are printed only on request. */
async function askEnding({ pages, ending }: Review, signal: AbortSignal): Promise<Ending | typeof BACK> {
  const longPages = pages.slice(-2).filter((page) => page !== pages[0]);
  for (const page of pages.filter((candidate) => !longPages.includes(candidate))) printPage(page);
  const showChoices = longPages.map(({ title }) => ({ value: title, label: `Show: ${title}`, hint: '' }));
  const menu: Menu = { ...ending, choices: [...ending.choices, ...showChoices] };
  for (;;) {
    const value = await askMenu(menu, true, { output: process.stdout, signal });
    const page = longPages.find(({ title }) => title === value);
    if (page === undefined) return value as Ending | typeof BACK;
    printPage(page);
  }
}

/** Asks the same questions as the full-screen wizard, one prompt after another. */
export async function runPlainWizard(script: WizardScript, signal: AbortSignal): Promise<WizardResult> {
  print(process.stdout, [...script.intro, BLANK]);
  for (let progress = INITIAL_PROGRESS; ; ) {
    const turn = script.getTurn(progress);
    if ('spec' in turn) {
      const ending = await askEnding(script.review(turn.spec), signal);
      if (ending !== BACK) return { spec: turn.spec, answers: progress.answers, ending };
      progress = goBack(progress);
    } else if (turn.prompt.kind === 'nodes') {
      const { value, isBack } = await askNodes(turn.prompt, signal);
      progress = isBack ? goBack(recordDraft(progress, turn.id, value)) : recordAnswer(progress, turn.id, value);
    } else {
      const value = await askPrompt(turn.prompt, progress.depth > 0, signal);
      progress = value === BACK ? goBack(progress) : recordAnswer(progress, turn.id, value);
    }
  }
}
