import type { Key } from 'ink';
import { type Menu, splitAnswer, type TextPrompt } from '../../../questions/prompts.ts';

export interface MenuState {
  menu: Menu;
  cursor: number;
  /** The values that are ticked, if the menu takes several. */
  ticked?: readonly string[];
}

export interface TextState {
  prompt: TextPrompt;
  text: string;
  /** The suggested text stays selected until the first edit, so typing replaces it. */
  isUntouched: boolean;
  errorMessage?: string;
}

/** The state of a menu or text prompt while the user answers it. */
export type PromptState = MenuState | TextState;

// This is enough to paste all the hosts of the largest cluster at once.
const MAX_TEXT_LENGTH = 20_000;

export const clampIndex = (value: number, last: number): number => Math.max(0, Math.min(value, last));

function createMenuState(menu: Menu): MenuState {
  if (menu.isMultiple) return { menu, cursor: 0, ticked: splitAnswer(menu.initial) };
  const cursor = menu.choices.findIndex(({ value }) => value === menu.initial);
  return { menu, cursor: Math.max(0, cursor) };
}

export function createTextState(prompt: TextPrompt): TextState {
  return { prompt, text: prompt.initial, isUntouched: true };
}

export function createPromptState(prompt: Menu | TextPrompt): PromptState {
  return prompt.kind === 'menu' ? createMenuState(prompt) : createTextState(prompt);
}

export function moveCursor(position: number, last: number, page: number, input: string, key: Partial<Key>): number {
  if (key.upArrow || input === 'k') return clampIndex(position - 1, last);
  if (key.downArrow || input === 'j') return clampIndex(position + 1, last);
  if (key.pageUp) return clampIndex(position - page, last);
  if (key.pageDown || input === ' ') return clampIndex(position + page, last);
  return key.home ? 0 : key.end ? clampIndex(last, last) : position;
}

function handleMenuKey(state: MenuState, input: string, key: Partial<Key>): MenuState | string {
  const { menu, cursor, ticked } = state;
  const choice = menu.choices[cursor];
  const last = menu.choices.length - 1;
  // The cursor wraps around, so that the last choice is one key press away.
  if (key.upArrow && cursor === 0) return { ...state, cursor: last };
  if (key.downArrow && cursor === last) return { ...state, cursor: 0 };
  if (ticked !== undefined && input === ' ') {
    if (choice === undefined || choice.unavailable) return state;
    const values = menu.choices.map(({ value }) => value);
    return { ...state, ticked: values.filter((value) => ticked.includes(value) !== (value === choice.value)) };
  }
  if (!key.return) return { ...state, cursor: moveCursor(cursor, last, 10, input, key) };
  if (ticked !== undefined) return ticked.join();
  return choice === undefined || choice.unavailable ? state : choice.value;
}

export function handleTextKey(state: TextState, input: string, key: Partial<Key>): TextState | string {
  const { prompt } = state;
  const withText = (text: string): TextState => ({ prompt, text: text.slice(0, MAX_TEXT_LENGTH), isUntouched: false });
  if (key.return) {
    const result = prompt.check(state.text.trim());
    return 'value' in result ? result.value : { ...state, errorMessage: result.fix };
  }
  if (key.backspace || key.delete) return withText([...state.text].slice(0, -1).join(''));
  if (key.ctrl) return input === 'u' ? withText('') : state;
  if (key.rightArrow || key.end) return withText(state.text);
  return input === '' || key.meta || /\p{Cc}/u.test(input)
    ? state
    : withText((state.isUntouched ? '' : state.text) + input);
}

/** Returns the prompt's next state, or the answer if the key submitted it. */
export function handlePromptKey(state: PromptState, input: string, key: Partial<Key>): PromptState | string {
  return 'menu' in state ? handleMenuKey(state, input, key) : handleTextKey(state, input, key);
}
