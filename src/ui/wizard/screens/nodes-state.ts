import type { Key } from 'ink';
import type { Dialog, NodesPrompt, NodesView } from '../../../questions/nodes-view.ts';
import { type Asking, asking, keyed, moved, type Typing, typed, typing } from './asking.ts';

export interface Nodes {
  prompt: NodesPrompt;
  value: string;
  board: NodesView;
  /** The index of the selected row. The index after the last row selects the input line for hosts. */
  cursor: number;
  line: Typing;
  /** The user pressed Enter to continue, but an obstacle prevented it. */
  isHeld?: boolean;
  open?: { dialog: Dialog; promptState: Asking; isObstacle: boolean };
}

export function nodesAt(prompt: NodesPrompt, value = prompt.initial): Nodes {
  const board = prompt.buildView(value);
  return { prompt, value, board, cursor: board.rows.length, line: typing(board.addHostsDialog.prompt) };
}

/** Rebuilds the view after a probe has finished. */
export function refreshed(nodes: Nodes): Nodes {
  return { ...nodes, board: nodes.prompt.buildView(nodes.value) };
}

function openDialog(nodes: Nodes, dialog: Dialog, isObstacle: boolean): Nodes {
  return { ...nodes, open: { dialog, promptState: asking(dialog.prompt), isObstacle } };
}

/** Dialogs for obstacles open one after another. After any other change, the cursor stays on its row. */
function applyDialogResult(nodes: Nodes, result: string | Dialog, isObstacle: boolean): Nodes {
  if (typeof result !== 'string') return openDialog(nodes, result, isObstacle);
  const next = nodesAt(nodes.prompt, result);
  const { obstacle, rows } = next.board;
  if (isObstacle && typeof obstacle === 'object') return openDialog(next, obstacle, true);
  if (nodes.cursor >= nodes.board.rows.length) return next;
  return { ...next, cursor: Math.min(nodes.cursor, rows.length), line: { ...nodes.line, prompt: next.line.prompt } };
}

function handleDialogKey(nodes: Nodes, open: NonNullable<Nodes['open']>, input: string, key: Partial<Key>): Nodes {
  if (key.escape) return { ...nodes, open: undefined };
  const next = keyed(open.promptState, input, key);
  if (typeof next !== 'string') return { ...nodes, open: { ...open, promptState: next } };
  return applyDialogResult(nodes, open.dialog.answer(next), open.isObstacle);
}

/** Returns the screen's next state, or the direction in which the user leaves the screen. */
export function inNodes(nodes: Nodes, input: string, key: Partial<Key>): Nodes | 'continue' | 'back' {
  const { board, cursor, line, open } = nodes;
  if (open !== undefined) return handleDialogKey(nodes, open, input, key);
  if (key.escape) return 'back';
  const last = board.rows.length;
  if (key.tab) return { ...nodes, cursor: last };
  // Letters go to the input line here, so j and k do not move the cursor.
  if (key.upArrow || key.downArrow || key.pageUp || key.pageDown || key.home || key.end)
    return { ...nodes, cursor: moved(cursor, last, 10, '', key) };
  const row = board.rows[cursor];
  if (key.return && row !== undefined) return openDialog(nodes, row.openDialog(), false);

  const next = typed(line, input, key);
  if (typeof next !== 'string') return next === line ? nodes : { ...nodes, line: next, cursor: last, isHeld: false };
  if (next !== '') return applyDialogResult(nodes, board.addHostsDialog.answer(next), false);
  if (board.obstacle === undefined) return 'continue';
  return typeof board.obstacle === 'string' ? { ...nodes, isHeld: true } : openDialog(nodes, board.obstacle, true);
}
