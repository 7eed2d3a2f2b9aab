import type { Key } from 'ink';
import type { Dialog, NodesPrompt, NodesView } from '../../../questions/nodes-view.ts';
import {
  createPromptState,
  createTextState,
  handlePromptKey,
  handleTextKey,
  moveCursor,
  type PromptState,
  type TextState,
} from './prompt-state.ts';

export interface NodesState {
  prompt: NodesPrompt;
  value: string;
  view: NodesView;
  /** The index of the selected row. The index after the last row selects the input line for hosts. */
  cursor: number;
  hostInput: TextState;
  /** The user pressed Enter to continue, but an obstacle prevented it. */
  isBlocked?: boolean;
  open?: { dialog: Dialog; promptState: PromptState; isObstacle: boolean };
}

export function createNodesState(prompt: NodesPrompt, value = prompt.initial): NodesState {
  const view = prompt.buildView(value);
  return { prompt, value, view, cursor: view.rows.length, hostInput: createTextState(view.addHostsDialog.prompt) };
}

/** Rebuilds the view after a probe has finished. */
export function refreshNodesState(nodes: NodesState): NodesState {
  return { ...nodes, view: nodes.prompt.buildView(nodes.value) };
}

function openDialog(nodes: NodesState, dialog: Dialog, isObstacle: boolean): NodesState {
  return { ...nodes, open: { dialog, promptState: createPromptState(dialog.prompt), isObstacle } };
}

/** Dialogs for obstacles open one after another. After any other change, the cursor stays on its row. */
function applyDialogResult(nodes: NodesState, result: string | Dialog, isObstacle: boolean): NodesState {
  if (typeof result !== 'string') return openDialog(nodes, result, isObstacle);
  const next = createNodesState(nodes.prompt, result);
  const { obstacle, rows } = next.view;
  if (isObstacle && typeof obstacle === 'object') return openDialog(next, obstacle, true);
  if (nodes.cursor >= nodes.view.rows.length) return next;
  return {
    ...next,
    cursor: Math.min(nodes.cursor, rows.length),
    hostInput: { ...nodes.hostInput, prompt: next.hostInput.prompt },
  };
}

function handleDialogKey(
  nodes: NodesState,
  open: NonNullable<NodesState['open']>,
  input: string,
  key: Partial<Key>,
): NodesState {
  if (key.escape) return { ...nodes, open: undefined };
  const next = handlePromptKey(open.promptState, input, key);
  if (typeof next !== 'string') return { ...nodes, open: { ...open, promptState: next } };
  return applyDialogResult(nodes, open.dialog.answer(next), open.isObstacle);
}

/** Returns the screen's next state, or the direction in which the user leaves the screen. */
export function handleNodesKey(nodes: NodesState, input: string, key: Partial<Key>): NodesState | 'continue' | 'back' {
  const { view, cursor, hostInput, open } = nodes;
  if (open !== undefined) return handleDialogKey(nodes, open, input, key);
  if (key.escape) return 'back';
  const last = view.rows.length;
  if (key.tab) return { ...nodes, cursor: last };
  // Letters go to the input line here, so j and k do not move the cursor.
  if (key.upArrow || key.downArrow || key.pageUp || key.pageDown || key.home || key.end)
    return { ...nodes, cursor: moveCursor(cursor, last, 10, '', key) };
  const row = view.rows[cursor];
  if (key.return && row !== undefined) return openDialog(nodes, row.openDialog(), false);

  const next = handleTextKey(hostInput, input, key);
  if (typeof next !== 'string')
    return next === hostInput ? nodes : { ...nodes, hostInput: next, cursor: last, isBlocked: false };
  if (next !== '') return applyDialogResult(nodes, view.addHostsDialog.answer(next), false);
  if (view.obstacle === undefined) return 'continue';
  return typeof view.obstacle === 'string' ? { ...nodes, isBlocked: true } : openDialog(nodes, view.obstacle, true);
}
