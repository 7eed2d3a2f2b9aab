import { checkbox, confirm, input, password, select } from '@inquirer/prompts';
import { InterruptedError } from '../../model/errors.ts';
import { type Menu, splitAnswer, type TextPrompt } from '../../questions/prompts.ts';
import { fitToWidth, measureWidest } from '../columns.ts';
import { sanitize } from '../lines.ts';
import { describeChoice } from '../wizard/screens.ts';

const PAGE_SIZE = 14;

interface PromptContext {
  output: NodeJS.WritableStream;
  signal?: AbortSignal;
}

async function runPrompt<T>(ask: () => Promise<T>): Promise<T> {
  try {
    return await ask();
  } catch (error) {
    throw error instanceof Error && /^(Exit|Abort)PromptError$/.test(error.name) ? new InterruptedError() : error;
  }
}

export function askYesNo(message: string, initial: boolean, context: PromptContext): Promise<boolean> {
  return runPrompt(() => confirm({ message: sanitize(message), default: initial }, context));
}

export function askPassword(message: string, context: PromptContext): Promise<string> {
  return runPrompt(() => password({ message: sanitize(message) }, context));
}

export function askLine(message: string, context: PromptContext): Promise<string> {
  return runPrompt(() => input({ message: sanitize(message) }, context));
}

/** Returns the value that was chosen, or all that were ticked. */
export async function askMenu(
  { title, choices, initial, isMultiple }: Omit<Menu, 'kind' | 'help'>,
  context: PromptContext,
): Promise<string[]> {
  const width = measureWidest(choices.map(({ label }) => label));
  const options = choices.map((choice) => ({
    value: choice.value,
    short: sanitize(choice.label),
    name: sanitize(
      choice.unavailable
        ? choice.label
        : `${fitToWidth(choice.label, width)} ${choice.isRecommended ? '★' : ' '} ${describeChoice(choice)}`.trimEnd(),
    ),
    description: [choice.isRecommended ? 'Recommended.' : [], choice.caveats ?? []].flat().map(sanitize).join('\n'),
    disabled: choice.unavailable === undefined ? false : sanitize(`(${choice.unavailable})`),
  }));
  const settings = { message: sanitize(title), pageSize: PAGE_SIZE, loop: false };
  if (!isMultiple) return [await runPrompt(() => select({ ...settings, choices: options, default: initial }, context))];
  const boxes = options.map((option) => ({ ...option, checked: splitAnswer(initial).includes(option.value) }));
  // The keys for "all" and "invert" would tick "Help" and "Back" too.
  return runPrompt(() => checkbox({ ...settings, choices: boxes, shortcuts: { all: null, invert: null } }, context));
}

export async function askText({ title, initial, check }: TextPrompt, context: PromptContext): Promise<string> {
  const validate = (text: string): true | string => {
    const result = check(text.trim());
    return 'value' in result || sanitize(result.fix);
  };
  const result = check(
    (await runPrompt(() => input({ message: sanitize(title), default: initial, validate }, context))).trim(),
  );
  return 'value' in result ? result.value : initial;
}
