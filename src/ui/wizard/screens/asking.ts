import type { Key } from 'ink';
import type { Menu, TextPrompt } from '../../../questions/prompts.ts';

export interface Choosing {
  menu: Menu;
  cursor: number;
}

export interface Typing {
  prompt: TextPrompt;
  text: string;
  /** The suggested text stays selected until the first edit, so typing replaces it. */
  isUntouched: boolean;
  complaint?: string;
}

/** The state of a menu or text prompt while the user answers it. */
export type Asking = Choosing | Typing;

// This is enough to paste all the hosts of the largest cluster at once.
const MAX_TEXT_LENGTH = 20_000;

export const within = (value: number, last: number): number => Math.max(0, Math.min(value, last));

function createMenuState(menu: Menu): Choosing {
  const cursor = menu.choices.findIndex(({ value }) => value === menu.initial);
  return { menu, cursor: Math.max(0, cursor) };
}

export function typing(prompt: TextPrompt): Typing {
  return { prompt, text: prompt.initial, isUntouched: true };
}

export function asking(prompt: Menu | TextPrompt): Asking {
  return prompt.kind === 'menu' ? createMenuState(prompt) : typing(prompt);
}

export function moved(position: number, last: number, page: number, input: string, key: Partial<Key>): number {
  if (key.upArrow || input === 'k') return within(position - 1, last);
  if (key.downArrow || input === 'j') return within(position + 1, last);
  if (key.pageUp) return within(position - page, last);
  if (key.pageDown || input === ' ') return within(position + page, last);
  return key.home ? 0 : key.end ? within(last, last) : position;
}

function handleMenuKey(state: Choosing, input: string, key: Partial<Key>): Choosing | string {
  const { menu, cursor } = state;
  const choice = menu.choices[cursor];
  const last = menu.choices.length - 1;
  // The cursor wraps around, so that the last choice is one key press away.
  if (key.upArrow && cursor === 0) return { menu, cursor: last };
  if (key.downArrow && cursor === last) return { menu, cursor: 0 };
  if (!key.return) return { menu, cursor: moved(cursor, last, 10, input, key) };
  return choice === undefined || choice.unavailable ? state : choice.value;
}

export function typed(state: Typing, input: string, key: Partial<Key>): Typing | string {
  const { prompt } = state;
  const withText = (text: string): Typing => ({ prompt, text: text.slice(0, MAX_TEXT_LENGTH), isUntouched: false });
  if (key.return) {
    const result = prompt.check(state.text.trim());
    return 'value' in result ? result.value : { ...state, complaint: result.fix };
  }
  if (key.backspace || key.delete) return withText([...state.text].slice(0, -1).join(''));
  if (key.ctrl) return input === 'u' ? withText('') : state;
  if (key.rightArrow || key.end) return withText(state.text);
  return input === '' || key.meta || /\p{Cc}/u.test(input)
    ? state
    : withText((state.isUntouched ? '' : state.text) + input);
}

/** Returns the prompt's next state, or the answer if the key submitted it. */
export function keyed(state: Asking, input: string, key: Partial<Key>): Asking | string {
  return 'menu' in state ? handleMenuKey(state, input, key) : typed(state, input, key);
}
