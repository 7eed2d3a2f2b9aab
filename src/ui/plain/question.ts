import type { Menu, TextPrompt } from '../../questions/prompts.ts';
import { BLANK } from '../lines.ts';
import { print } from '../print.ts';
import { BACK, type Back, formatHelp, type Place } from '../wizard/screens.ts';
import { askMenu, askText } from './prompts.ts';

// No answer can have these values, because they are not a single line.
const [HELP_CHOICE, BACK_CHOICE] = ['\nhelp', '\nback'];

/** Asks one of the wizard's prompts. An explanation that does not fit on the prompt's line is printed above it. */
export async function askPrompt(
  prompt: Menu | TextPrompt,
  { heading, back }: Place,
  signal: AbortSignal,
): Promise<string | Back> {
  const context = { output: process.stdout, signal };
  const title = heading === undefined ? prompt.title : `${heading}: ${prompt.title}`;
  const about = prompt.kind === 'menu' ? (prompt.about ?? []) : [prompt.hint];
  print(process.stdout, about.length === 0 ? [] : [BLANK, ...about.map((text) => ({ text }))]);
  if (prompt.kind === 'text') return askText({ ...prompt, title }, context);
  const choices = [
    ...prompt.choices,
    { value: HELP_CHOICE, label: '? Help', hint: '' },
    ...(back === undefined ? [] : [{ value: BACK_CHOICE, label: back === 'back' ? '← Back' : '← Cancel', hint: '' }]),
  ];
  for (let { initial } = prompt; ; ) {
    const values = await askMenu({ ...prompt, title, choices, initial }, context);
    if (values.includes(BACK_CHOICE)) return BACK;
    if (!values.includes(HELP_CHOICE)) return values.join();
    if (prompt.isMultiple) initial = values.filter((value) => value !== HELP_CHOICE).join();
    print(process.stdout, [BLANK, ...formatHelp(prompt), BLANK]);
  }
}
