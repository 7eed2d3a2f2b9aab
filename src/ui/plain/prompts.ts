import { checkbox, confirm, input, password, select } from '@inquirer/prompts';
import { InterruptedError } from '../../model/errors.ts';
import { type Menu, splitAnswer, type TextPrompt } from '../../questions/prompts.ts';
import { fitToWidth, measureWidest } from '../columns.ts';
import { sanitize } from '../lines.ts';
import { describeChoice } from '../wizard/script.ts';

export const BACK = Symbol('back');

interface PromptContext {
  output: NodeJS.WritableStream;
  signal?: AbortSignal;
}

async function runPrompt<T>(ask: () => Promise<T>): Promise<T> {
  // Ink unrefs stdin when it exits, which would make the next prompt abort at once.
  process.stdin.ref();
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

export async function askMenu(
  { title, choices, initial, isMultiple }: Menu,
  canGoBack: boolean,
  context: PromptContext,
): Promise<string | typeof BACK> {
  const width = measureWidest(choices.map(({ label }) => label));
  const options = choices.map((choice) => ({
    value: choice.value,
    short: choice.label,
    name: sanitize(
      choice.unavailable
        ? choice.label
        : `${fitToWidth(choice.label, width)} ${choice.isRecommended ? '★' : ' '} ${describeChoice(choice)}`,
    ),
    description: [choice.isRecommended ? 'Recommended.' : [], choice.caveats ?? []].flat().map(sanitize).join('\n'),
    disabled: choice.unavailable === undefined ? false : sanitize(`(${choice.unavailable})`),
  }));
  const all = [...options, ...(canGoBack ? [{ value: BACK, name: '← Back' } as const] : [])];
  if (isMultiple) {
    const boxes = all.map((option) => ({
      ...option,
      checked: splitAnswer(initial).some((value) => value === option.value),
    }));
    const ticked = await runPrompt(() =>
      checkbox<string | typeof BACK>(
        // The keys for "all" and "invert" would tick "Back" too.
        { message: sanitize(title), choices: boxes, pageSize: 12, loop: false, shortcuts: { all: null, invert: null } },
        context,
      ),
    );
    return ticked.includes(BACK) ? BACK : ticked.join();
  }
  return runPrompt(() =>
    select<string | typeof BACK>(
      { message: sanitize(title), choices: all, default: initial, pageSize: 12, loop: false },
      context,
    ),
  );
}

export async function askText({ title, hint, initial, check }: TextPrompt, context: PromptContext): Promise<string> {
  const validate = (text: string): true | string => {
    const result = check(text.trim());
    return 'value' in result || sanitize(result.fix);
  };
  const result = check(
    (
      await runPrompt(() => input({ message: sanitize(`${title} ${hint}`), default: initial, validate }, context))
    ).trim(),
  );
  return 'value' in result ? result.value : initial;
}
