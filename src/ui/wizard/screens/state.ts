import type { Key } from 'ink';
import type { Spec } from '../../../model/spec.ts';
import type { Ending } from '../../../questions/ending.ts';
import { goBack, recordAnswer, recordDraft, type WizardProgress } from '../../../questions/progress.ts';
import { wrapPage } from '../../lines.ts';
import type { Review, WizardScript } from '../script.ts';
import type { Viewport } from './frame.tsx';
import { createNodesState, handleNodesKey, type NodesState } from './nodes-state.ts';
import { clampIndex, createPromptState, handlePromptKey, moveCursor, type PromptState } from './prompt-state.ts';

type Screen =
  | { is: 'question'; id: string; promptState: PromptState }
  | { is: 'nodes'; id: string; nodes: NodesState }
  | { is: 'review'; spec: Spec; review: Review; page: number; top: number }
  | { is: 'ending'; spec: Spec; review: Review; promptState: PromptState }
  | { is: 'done'; spec: Spec; ending: Ending };

export type WizardState = Screen & { progress: WizardProgress };

export interface ScreenContext {
  script: WizardScript;
  viewport: Viewport;
}

/** The row of tabs, and the blank lines above and below it. */
export const REVIEW_HEAD_ROWS = 3;

export function createWizardState(progress: WizardProgress, script: WizardScript): WizardState {
  const turn = script.getTurn(progress);
  if ('spec' in turn)
    return { is: 'review', progress, spec: turn.spec, review: script.review(turn.spec), page: 0, top: 0 };
  const { id, prompt } = turn;
  return prompt.kind === 'nodes'
    ? { is: 'nodes', progress, id, nodes: createNodesState(prompt) }
    : { is: 'question', progress, id, promptState: createPromptState(prompt) };
}

function handleQuestionKey(
  state: WizardState & { is: 'question' | 'ending' },
  input: string,
  key: Partial<Key>,
  context: ScreenContext,
): WizardState {
  const next = handlePromptKey(state.promptState, input, key);
  if (typeof next !== 'string') return { ...state, promptState: next };
  return state.is === 'question'
    ? createWizardState(recordAnswer(state.progress, state.id, next), context.script)
    : { is: 'done', progress: state.progress, spec: state.spec, ending: next as Ending };
}

function handleNodesScreenKey(
  state: WizardState & { is: 'nodes' },
  input: string,
  key: Partial<Key>,
  { script }: ScreenContext,
): WizardState {
  const { progress, id, nodes } = state;
  const next = handleNodesKey(nodes, input, key);
  if (typeof next !== 'string') return { ...state, nodes: next };
  return createWizardState(
    next === 'continue' ? recordAnswer(progress, id, nodes.value) : goBack(recordDraft(progress, id, nodes.value)),
    script,
  );
}

function handleReviewKey(
  state: WizardState & { is: 'review' },
  input: string,
  key: Partial<Key>,
  { viewport }: ScreenContext,
): WizardState {
  const { pages, ending } = state.review;
  if (key.return) return { ...state, is: 'ending', promptState: createPromptState(ending) };
  const pageOffset = key.leftArrow || (key.tab && key.shift) ? -1 : key.rightArrow || key.tab ? 1 : 0;
  if (pageOffset !== 0) return { ...state, page: (state.page + pageOffset + pages.length) % pages.length, top: 0 };
  const lines = wrapPage(pages[state.page]?.lines ?? [], viewport.width);
  const rows = Math.max(1, viewport.height - REVIEW_HEAD_ROWS);
  const last = lines.length - rows;
  if (input !== 'n' && input !== 'p')
    return { ...state, top: moveCursor(clampIndex(state.top, last), last, rows - 1, input, key) };
  const headings = lines.flatMap(({ tone }, row) => (tone === 'heading' ? row : []));
  const target =
    input === 'n'
      ? (headings.find((row) => row > state.top) ?? state.top)
      : (headings.findLast((row) => row < state.top) ?? 0);
  return { ...state, top: clampIndex(target, last) };
}

/** Returns the wizard's state after a key press. */
export function handleKey(state: WizardState, input: string, key: Partial<Key>, context: ScreenContext): WizardState {
  if (state.is === 'done') return state;
  if (state.is === 'nodes') return handleNodesScreenKey(state, input, key, context);
  if (key.escape) {
    if (state.is === 'ending') return { ...state, is: 'review', page: 0, top: 0 };
    return state.progress.depth === 0 ? state : createWizardState(goBack(state.progress), context.script);
  }
  return state.is === 'review'
    ? handleReviewKey(state, input, key, context)
    : handleQuestionKey(state, input, key, context);
}
