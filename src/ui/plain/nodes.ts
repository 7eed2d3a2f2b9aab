import { InterruptedError } from '../../model/errors.ts';
import type { Dialog, NodesPrompt, NodesView } from '../../questions/nodes-view.ts';
import type { Menu, TextPrompt } from '../../questions/prompts.ts';
import { joinWords } from '../../util/text.ts';
import { BLANK, type Line } from '../lines.ts';
import { print } from '../print.ts';
import { layoutText, nodeTable, troubleLine, troubleLines } from '../reports/node.ts';
import { askMenu, askText, BACK } from './prompts.ts';

/** What a prompt's own line has no room for is printed above it. */
export function askPlainly(
  prompt: Menu | TextPrompt,
  canGoBack: boolean,
  signal: AbortSignal,
): Promise<string | typeof BACK> {
  const context = { output: process.stdout, signal };
  const isLong = prompt.kind === 'text' && prompt.hint.includes('\n');
  const about = prompt.kind === 'menu' ? (prompt.about ?? []) : isLong ? [prompt.hint] : [];
  print(process.stdout, about.length === 0 ? [] : [BLANK, ...about.map((text) => ({ text }))]);
  return prompt.kind === 'menu'
    ? askMenu(prompt, canGoBack, context)
    : askText(isLong ? { ...prompt, hint: '' } : prompt, context);
}

/** The new value, or none if the user went back. */
async function follow(first: Dialog, signal: AbortSignal): Promise<string | undefined> {
  let next: Dialog | string = first;
  while (typeof next !== 'string') {
    const value = await askPlainly(next.prompt, true, signal);
    if (value === BACK) return undefined;
    next = next.answer(value);
  }
  return next;
}

async function settledBoard(prompt: NodesPrompt, value: string, signal: AbortSignal): Promise<NodesView> {
  const probing = prompt
    .buildView(value)
    .rows.flatMap(({ node, status }) => (status?.state === 'probing' && node.host) || []);
  if (probing.length > 0) print(process.stdout, [{ text: `Probing ${joinWords(probing)}…`, tone: 'dim', hang: 2 }]);
  await prompt.waitForProbes();
  if (signal.aborted) throw new InterruptedError();
  return prompt.buildView(value);
}

function boardLines(board: NodesView): Line[] {
  const { head, lines } = nodeTable(board.rows, process.stdout.columns || 80);
  const troubles = [...board.rows.flatMap(troubleLines), ...board.problems.map((trouble) => troubleLine(trouble))];
  return [BLANK, head, ...lines, ...(troubles.length > 0 ? [BLANK, ...troubles] : []), BLANK];
}

function picking({ rows }: NodesView): Dialog {
  const choices = rows.map(({ node }) => ({ value: node.name, label: node.name, hint: node.host ?? 'No host yet' }));
  const dialog: Dialog = {
    prompt: { kind: 'menu', title: 'Which node?', choices, initial: choices[0]?.value ?? '' },
    answer: (name) => rows.find(({ node }) => node.name === name)?.openDialog() ?? dialog,
  };
  return dialog;
}

function boardMenu(title: string, board: NodesView, isAddingNext: boolean): Menu {
  const { obstacle, rows } = board;
  const hasOpen = rows.some(({ node }) => node.host === undefined);
  const choices = [
    {
      value: 'on',
      label: 'Go on',
      hint: `With ${layoutText(board)}${hasOpen ? '; those without a host get files only' : ''}`,
      unavailable: typeof obstacle === 'string' ? obstacle : undefined,
    },
    { value: 'add', label: 'Add hosts', hint: 'Each is probed over ssh' },
    { value: 'change', label: 'Change a node', hint: 'Its role, name, host or address; probe or remove it' },
  ];
  const initial = typeof obstacle === 'string' ? 'change' : isAddingNext && hasOpen ? 'add' : 'on';
  return { kind: 'menu', title, choices, initial };
}

/** The nodes screen as a series of prompts. A new key, or a host that does not answer, is asked about at once. */
export async function askNodes(prompt: NodesPrompt, signal: AbortSignal): Promise<{ value: string; isBack: boolean }> {
  let value = prompt.initial;
  let [isFirst, isPutOff] = [true, false];
  for (;;) {
    const board = await settledBoard(prompt, value, signal);
    const pending = typeof board.obstacle === 'object' ? board.obstacle : undefined;
    let dialog = pending;
    if (dialog === undefined || isPutOff) {
      print(process.stdout, boardLines(board));
      const choice = await askPlainly(boardMenu(prompt.title, board, isFirst), true, signal);
      dialog = choice === 'on' ? pending : choice === 'add' ? board.addHostsDialog : picking(board);
      if (choice === BACK || dialog === undefined) return { value, isBack: choice === BACK };
      isFirst = false;
    }
    const next = await follow(dialog, signal);
    isPutOff = next === undefined;
    value = next ?? value;
  }
}
