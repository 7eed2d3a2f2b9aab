import { describe, expect, test } from 'vitest';
import { BACK } from '../../src/ui/wizard/screens.ts';
import {
  BACKSPACE,
  CTRL_U,
  DELETE,
  DOWN,
  END,
  ENTER,
  ESC,
  HOME,
  LEFT,
  openScreens,
  RIGHT,
  UP,
} from '../support/screens.tsx';

const PLACE = { heading: 'Question 2 of 3', back: 'back' };
const textPrompt = (initial: string) => ({
  kind: 'text',
  title: 'Name?',
  hint: 'A hint.',
  initial,
  check: (value) => ({ value }),
});
const FRUITS = ['apple', 'banana', 'cherry', 'date', 'elder', 'fig', 'grape', '日本の梨'];
const menu = (labels = FRUITS, more = {}) => ({
  kind: 'menu',
  title: 'Which fruit?',
  help: 'Fruit grows on plants.',
  choices: labels.map((label) => ({ value: label, label, hint: label === 'fig' ? 'Goes with a banana' : 'Tasty' })),
  initial: labels[1],
  ...more,
});

async function ask(prompt, size?) {
  const screens = openScreens((wizard) => wizard.ask(prompt, PLACE), size);
  await screens.sees(prompt.title);
  return screens;
}

describe('a text field', () => {
  const [CTRL_A, CTRL_D, CTRL_E, CTRL_K, CTRL_W, CTRL_Y, CTRL_Z, ALT_B] = [...'\x01\x04\x05\x0b\x17\x19\x1a', '\x1bb'];

  test.each([
    ['typing replaces the suggestion', ['new'], 'new'],
    ['an arrow keeps the suggestion', [LEFT, LEFT, 'x', RIGHT, 'y'], 'one txwyo'],
    ['Home and Delete', [HOME, DELETE], 'ne two'],
    ['End and Backspace', [HOME, END, BACKSPACE], 'one tw'],
    ['Ctrl-A, Ctrl-D and Ctrl-E', [CTRL_A, CTRL_D, CTRL_E, '!'], 'ne two!'],
    ['Ctrl-W', [CTRL_W, 'three'], 'one three'],
    ['Alt-B, Ctrl-K and Ctrl-Y', [ALT_B, CTRL_K, CTRL_A, CTRL_Y], 'twoone'],
    ['Ctrl-D on an empty line, and Ctrl-Z, do nothing', [CTRL_U, CTRL_D, CTRL_Z, 'a'], 'a'],
    ['wide characters are deleted whole', ['日本🙂語', LEFT, BACKSPACE], '日本語'],
  ])('%s', async (_, keys, expected) => {
    const { seen, press } = await ask(textPrompt('one two'));
    // All the keys arrive at once, as they do over a slow connection.
    await press(keys.join('') + ENTER);
    await expect.poll(() => seen.result).toBe(expected);
  });

  test('shows its cursor, and keeps it in view in a long text', async () => {
    const { app, frame, press } = await ask(textPrompt(''), [40, 20]);
    await press(`start${'語'.repeat(100)}end`);
    expect(frame()).toMatch(/^› …語+end█$/m);
    await press(HOME);
    expect(app.lastFrame()).toContain('› \x1b[7ms\x1b[27mtart語');
  });

  test('keys that are typed ahead go to the next question', async () => {
    const { app, seen, sees } = openScreens(async (wizard) => [
      await wizard.ask(textPrompt(''), PLACE),
      await wizard.ask(textPrompt(''), PLACE),
    ]);
    await sees('Name?');
    app.stdin.write(`a${ENTER}b${ENTER}`);
    await expect.poll(() => seen.result).toEqual(['a', 'b']);
  });
});

describe('a menu', () => {
  test('wraps around', async () => {
    const { frame, press } = await ask(menu());
    await press(UP, UP);
    expect(frame()).toContain('› 日本の梨');
    await press(DOWN);
    expect(frame()).toContain('› apple');
  });

  test('that is long filters as you type, by labels first, and Esc clears the filter before it goes back', async () => {
    const { app, seen, frame, press } = await ask(menu(FRUITS.toReversed()));
    await press('B', 'a', 'n');
    expect(frame()).toMatch(/Filter: Ban█\n› banana .*\n +fig .*\n\n/);
    await press('x');
    app.stdin.write(ENTER);
    expect(frame()).toContain('Nothing matches');
    await press(ESC);
    expect([frame(), seen.result]).toEqual([expect.stringContaining('apple'), undefined]);
    await press(ESC);
    expect(seen.result).toBe(BACK);
  });

  test('keeps the ticks that a filter hides', async () => {
    const { seen, press } = await ask(menu(FRUITS, { isMultiple: true }));
    await press('g', 'r', ' ', ENTER);
    expect(seen.result).toBe('banana,grape');
  });

  test('opens and closes its help with ?, and keeps its cursor', async () => {
    const { frame, press } = await ask(menu(['apple', 'banana', 'fig']));
    await press('j', '?');
    expect(frame()).toMatch(/Fruit grows on plants[\s\S]*fig\n +Goes with a banana/);
    await press('?');
    expect(frame()).toContain('› fig');
  });

  test('scrolls with the cursor, also after a resize, and keeps every key hint', async () => {
    const { resize, sees, press } = await ask(
      menu(Array.from({ length: 30 }, (_, index) => `item ${index}`)),
      [60, 20],
    );
    await press(END);
    await sees(/› item 29.*\n +↑ 1\d more\n/);
    resize(30, 12);
    await sees(/› item 29[\s\S]*↑↓ move\s+Enter choose\s+Type to filter\s+\? help\s+Esc back\s+Ctrl-C quit$/);
  });
});

test('a page scrolls by rows and by sections, and ends with its last line', async () => {
  const lines = ['a', 'b'].flatMap((name) => [
    { text: `── ${name}`, tone: 'heading' },
    ...Array.from({ length: 30 }, (_, index) => ({
      text: `${name}${index} ${'long '.repeat(index)}end of ${name}${index}`,
    })),
  ]);
  const { frame, sees, press } = openScreens(
    (wizard) => wizard.review({ rows: [], pages: [{ title: 'Files', lines }], ending: menu() }),
    [60, 20],
  );
  await sees(/\n\n── a\n[\s\S]*↓ more below/);
  await press(DOWN);
  expect(frame()).toMatch(/yet\n\na0 /);
  await press('n');
  expect(frame()).toMatch(/yet\n\n── b\n/);
  await press(END);
  expect(frame()).toMatch(/end of b29\n↑ more above/);
});
