import type { Key } from 'ink';
import type { Dialog, NodesPrompt, NodesView } from '../../../questions/nodes-view.ts';
import { type Asking, asking, keyed, moved, type Typing, typed, typing } from './asking.ts';

export interface Nodes {
  prompt: NodesPrompt;
  value: string;
  board: NodesView;
  /** A row, or past the last one the line on which hosts are typed. */
  cursor: number;
  line: Typing;
  /** Enter was pressed while the board was not ready for it. */
  isHeld?: boolean;
  open?: { dialog: Dialog; asking: Asking; isObstacle: boolean };
}

export function nodesAt(prompt: NodesPrompt, value = prompt.initial): Nodes {
  const board = prompt.buildView(value);
  return { prompt, value, board, cursor: board.rows.length, line: typing(board.addHostsDialog.prompt) };
}

/** After a host has answered. */
export function refreshed(nodes: Nodes): Nodes {
  return { ...nodes, board: nodes.prompt.buildView(nodes.value) };
}

function opened(nodes: Nodes, dialog: Dialog, isObstacle: boolean): Nodes {
  return { ...nodes, open: { dialog, asking: asking(dialog.prompt), isObstacle } };
}

/** What holds things up is asked about in one go; after any other change the cursor stays on its row. */
function after(nodes: Nodes, outcome: string | Dialog, isObstacle: boolean): Nodes {
  if (typeof outcome !== 'string') return opened(nodes, outcome, isObstacle);
  const next = nodesAt(nodes.prompt, outcome);
  const { obstacle, rows } = next.board;
  if (isObstacle && typeof obstacle === 'object') return opened(next, obstacle, true);
  if (nodes.cursor >= nodes.board.rows.length) return next;
  return { ...next, cursor: Math.min(nodes.cursor, rows.length), line: { ...nodes.line, prompt: next.line.prompt } };
}

function inDialog(nodes: Nodes, open: NonNullable<Nodes['open']>, input: string, key: Partial<Key>): Nodes {
  if (key.escape) return { ...nodes, open: undefined };
  const next = keyed(open.asking, input, key);
  if (typeof next !== 'string') return { ...nodes, open: { ...open, asking: next } };
  return after(nodes, open.dialog.answer(next), open.isObstacle);
}

/** The screen after one key, or the way out of it. */
export function inNodes(nodes: Nodes, input: string, key: Partial<Key>): Nodes | 'on' | 'back' {
  const { board, cursor, line, open } = nodes;
  if (open !== undefined) return inDialog(nodes, open, input, key);
  if (key.escape) return 'back';
  const last = board.rows.length;
  if (key.tab) return { ...nodes, cursor: last };
  // Letters are for typing here, so they move nothing.
  if (key.upArrow || key.downArrow || key.pageUp || key.pageDown || key.home || key.end)
    return { ...nodes, cursor: moved(cursor, last, 10, '', key) };
  const row = board.rows[cursor];
  if (key.return && row !== undefined) return opened(nodes, row.openDialog(), false);

  const next = typed(line, input, key);
  if (typeof next !== 'string') return next === line ? nodes : { ...nodes, line: next, cursor: last, isHeld: false };
  if (next !== '') return after(nodes, board.addHostsDialog.answer(next), false);
  if (board.obstacle === undefined) return 'on';
  return typeof board.obstacle === 'string' ? { ...nodes, isHeld: true } : opened(nodes, board.obstacle, true);
}
