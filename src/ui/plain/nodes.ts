import { InterruptedError } from '../../model/errors.ts';
import { HELP } from '../../questions/help.ts';
import type { Dialog, NodesPrompt, NodesView } from '../../questions/nodes-view.ts';
import type { Menu } from '../../questions/prompts.ts';
import { joinWords } from '../../util/text.ts';
import { BLANK, type Line } from '../lines.ts';
import { print } from '../print.ts';
import { describeNodeCounts, formatNodeTable, formatViewProblems } from '../reports/node.ts';
import { BACK, type Back, type Place } from '../wizard/screens.ts';
import { askPrompt } from './question.ts';

const MAX_NAMED_HOSTS = 5;

/** Asks a dialog and its follow-ups. Returns the new value, or `undefined` if the user went back. */
async function runDialog(first: Dialog, signal: AbortSignal): Promise<string | undefined> {
  let next: Dialog | string = first;
  while (typeof next !== 'string') {
    const value = await askPrompt(next.prompt, { back: 'back' }, signal);
    if (value === BACK) return undefined;
    next = next.answer(value);
  }
  return next;
}

async function waitForView(prompt: NodesPrompt, value: string, signal: AbortSignal): Promise<NodesView> {
  const probing = prompt
    .buildView(value)
    .rows.flatMap(({ node, status }) => (status?.state === 'probing' && node.host) || []);
  if (probing.length > 0)
    print(process.stdout, [
      {
        text: `Probing ${probing.length > MAX_NAMED_HOSTS ? `${probing.length} hosts` : joinWords(probing)}…`,
        tone: 'dim',
        hangingIndent: 2,
      },
    ]);
  await prompt.waitForProbes();
  if (signal.aborted) throw new InterruptedError();
  return prompt.buildView(value);
}

function formatView(view: NodesView): Line[] {
  const { head, formatRow } = formatNodeTable(view.rows, process.stdout.columns || 80);
  const [lines, problems] = [view.rows.map((_, index) => formatRow(index)), formatViewProblems(view)];
  return [BLANK, head, ...lines, ...(problems.length > 0 ? [BLANK, ...problems] : []), BLANK];
}

function buildNodePicker({ rows }: NodesView): Dialog {
  const choices = rows.map(({ node }) => ({ value: node.name, label: node.name, hint: node.host ?? 'No host yet' }));
  const dialog: Dialog = {
    prompt: { kind: 'menu', title: 'Which node?', help: HELP.node, choices, initial: choices[0]?.value ?? '' },
    answer: (name) => rows.find(({ node }) => node.name === name)?.openDialog() ?? dialog,
  };
  return dialog;
}

function buildNodesMenu({ title, help }: NodesPrompt, view: NodesView, isAddingNext: boolean): Menu {
  const { obstacle, rows } = view;
  const hasNodeWithoutHost = rows.some(({ node }) => node.host === undefined);
  const choices = [
    {
      value: 'continue',
      label: 'Continue',
      hint: `With ${describeNodeCounts(view)}${hasNodeWithoutHost ? '; nodes without a host only get files' : ''}`,
      unavailable: typeof obstacle === 'string' ? obstacle : undefined,
    },
    { value: 'add', label: 'Add hosts', hint: 'Each host is probed over ssh' },
    { value: 'change', label: 'Change a node', hint: 'Edit its role, name, host or address; probe or remove it' },
  ];
  const initial = typeof obstacle === 'string' ? 'change' : isAddingNext && hasNodeWithoutHost ? 'add' : 'continue';
  return { kind: 'menu', title, help, choices, initial };
}

/** Runs the nodes screen as a series of prompts. It asks about a new host key or an unreachable host at once. */
export async function askNodes(
  prompt: NodesPrompt,
  place: Place,
  onDraft: (value: string) => void,
  signal: AbortSignal,
): Promise<string | Back> {
  let value = prompt.initial;
  let [isFirst, isPostponed] = [true, false];
  for (;;) {
    const view = await waitForView(prompt, value, signal);
    const pending = typeof view.obstacle === 'object' ? view.obstacle : undefined;
    let dialog = pending;
    if (dialog === undefined || isPostponed) {
      print(process.stdout, formatView(view));
      const choice = await askPrompt(buildNodesMenu(prompt, view, isFirst), place, signal);
      dialog = choice === 'continue' ? pending : choice === 'add' ? view.addHostsDialog : buildNodePicker(view);
      if (choice === BACK || dialog === undefined) return choice === BACK ? BACK : value;
      isFirst = false;
    }
    const next = await runDialog(dialog, signal);
    isPostponed = next === undefined;
    value = next ?? value;
    onDraft(value);
  }
}
