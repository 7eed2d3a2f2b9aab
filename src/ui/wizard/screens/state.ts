import type { Key } from 'ink';
import type { Spec } from '../../../model/spec.ts';
import type { Ending } from '../../../questions/ending.ts';
import { goBack, recordAnswer, recordDraft, type WizardProgress } from '../../../questions/progress.ts';
import { wrapPage } from '../../lines.ts';
import type { Review, WizardScript } from '../script.ts';
import { type Asking, asking, keyed, moved, within } from './asking.ts';
import type { Room } from './frame.tsx';
import { inNodes, type Nodes, nodesAt } from './nodes-state.ts';

type Screen =
  | { is: 'question'; id: string; promptState: Asking }
  | { is: 'nodes'; id: string; nodes: Nodes }
  | { is: 'review'; spec: Spec; review: Review; page: number; top: number }
  | { is: 'ending'; spec: Spec; review: Review; promptState: Asking }
  | { is: 'done'; spec: Spec; ending: Ending };

export type State = Screen & { progress: WizardProgress };

export interface Stage {
  script: WizardScript;
  room: Room;
}

/** The row of tabs, and the blank lines above and below it. */
export const REVIEW_HEAD_ROWS = 3;

export function stateAt(progress: WizardProgress, script: WizardScript): State {
  const turn = script.turn(progress);
  if ('spec' in turn)
    return { is: 'review', progress, spec: turn.spec, review: script.review(turn.spec), page: 0, top: 0 };
  const { id, prompt } = turn;
  return prompt.kind === 'nodes'
    ? { is: 'nodes', progress, id, nodes: nodesAt(prompt) }
    : { is: 'question', progress, id, promptState: asking(prompt) };
}

function handleQuestionKey(
  state: State & { is: 'question' | 'ending' },
  input: string,
  key: Partial<Key>,
  context: Stage,
): State {
  const next = keyed(state.promptState, input, key);
  if (typeof next !== 'string') return { ...state, promptState: next };
  return state.is === 'question'
    ? stateAt(recordAnswer(state.progress, state.id, next), context.script)
    : { is: 'done', progress: state.progress, spec: state.spec, ending: next as Ending };
}

function handleNodesScreenKey(
  state: State & { is: 'nodes' },
  input: string,
  key: Partial<Key>,
  { script }: Stage,
): State {
  const { progress, id, nodes } = state;
  const next = inNodes(nodes, input, key);
  if (typeof next !== 'string') return { ...state, nodes: next };
  return stateAt(
    next === 'continue' ? recordAnswer(progress, id, nodes.value) : goBack(recordDraft(progress, id, nodes.value)),
    script,
  );
}

function handleReviewKey(state: State & { is: 'review' }, input: string, key: Partial<Key>, { room }: Stage): State {
  const { pages, ending } = state.review;
  if (key.return) return { ...state, is: 'ending', promptState: asking(ending) };
  const pageOffset = key.leftArrow || (key.tab && key.shift) ? -1 : key.rightArrow || key.tab ? 1 : 0;
  if (pageOffset !== 0) return { ...state, page: (state.page + pageOffset + pages.length) % pages.length, top: 0 };
  const lines = wrapPage(pages[state.page]?.lines ?? [], room.width);
  const rows = Math.max(1, room.height - REVIEW_HEAD_ROWS);
  const last = lines.length - rows;
  if (input !== 'n' && input !== 'p')
    return { ...state, top: moved(within(state.top, last), last, rows - 1, input, key) };
  const headings = lines.flatMap(({ tone }, row) => (tone === 'heading' ? row : []));
  const target =
    input === 'n'
      ? (headings.find((row) => row > state.top) ?? state.top)
      : (headings.findLast((row) => row < state.top) ?? 0);
  return { ...state, top: within(target, last) };
}

/** Returns the wizard's state after a key press. */
export function pressed(state: State, input: string, key: Partial<Key>, context: Stage): State {
  if (state.is === 'done') return state;
  if (state.is === 'nodes') return handleNodesScreenKey(state, input, key, context);
  if (key.escape) {
    if (state.is === 'ending') return { ...state, is: 'review', page: 0, top: 0 };
    return state.progress.depth === 0 ? state : stateAt(goBack(state.progress), context.script);
  }
  return state.is === 'review'
    ? handleReviewKey(state, input, key, context)
    : handleQuestionKey(state, input, key, context);
}
