import { BLANK, type Line, wrapPage, wrapped } from '../../lines.ts';
import type { Asking, Typing } from './asking.ts';
import type { Room } from './frame.tsx';
import { menuLines } from './menu-screen.ts';
import { nodesKeys, nodesLines } from './nodes-screen.ts';
import type { Nodes } from './nodes-state.ts';
import { REVIEW_HEAD_ROWS, type Stage, type State } from './state.ts';

export interface View {
  top?: string;
  lines: Line[];
  keys: string;
}

const QUIT = 'Ctrl-C quit';
const joinHints = (...hints: (string | false)[]): string => hints.filter(Boolean).join(' · ');

/** If the terminal is too short, the hint is shortened. */
function renderTextPrompt({ prompt, text, complaint, isUntouched }: Typing, { width, height }: Room): View {
  const wrap = (line: Line): Line[] => wrapped([line], width, 'screen');
  const answer = [
    ...wrap({ text: `› ${text}█`, tone: 'accent', hang: 2 }),
    ...(complaint === undefined ? [] : [BLANK, ...wrap({ text: `✖ ${complaint}`, tone: 'error', hang: 2 })]),
  ];
  const question = [
    BLANK,
    ...wrap({ text: prompt.title, tone: 'heading' }),
    ...wrap({ text: prompt.hint, tone: 'dim' }),
    BLANK,
  ];
  return {
    lines: [...question.slice(0, Math.max(2, height - answer.length)), ...answer],
    keys: joinHints('Enter accept', isUntouched && text !== '' && 'type to replace', 'Esc back', QUIT),
  };
}

function renderReview({ review: { pages }, page, top }: State & { is: 'review' }, { width, height }: Room): View {
  const pageLines = wrapPage(pages[page]?.lines ?? [], width);
  const rows = Math.max(1, height - REVIEW_HEAD_ROWS);
  const first = Math.max(0, Math.min(top, pageLines.length - rows));
  const isLong = pageLines.length > rows;
  const tabs = pages.map(({ title }, index) => (index === page ? `[${title}]` : ` ${title} `)).join(' ');
  const position = isLong
    ? `  ${first + 1}-${first + rows} of ${pageLines.length}${first + rows < pageLines.length ? ' ↓' : ''}`
    : '';
  const hasFiles = pageLines.some(({ tone }) => tone === 'heading');
  return {
    top: 'Review: nothing is written yet',
    lines: [BLANK, { text: tabs + position, tone: 'accent' }, BLANK, ...pageLines.slice(first, first + rows)],
    keys: joinHints('Enter continue', '←→ page', isLong && '↑↓ scroll', hasFiles && 'n/p file', 'Esc back', QUIT),
  };
}

function renderPrompt(state: Asking, intro: readonly Line[], canGoBack: boolean, viewport: Room): View {
  if (!('menu' in state)) return renderTextPrompt(state, viewport);
  const hasStar = state.menu.choices.some(({ isRecommended }) => isRecommended);
  return {
    lines: menuLines(state.menu, state.cursor, intro, viewport),
    keys: joinHints('↑↓ move', 'Enter choose', canGoBack && 'Esc back', QUIT, hasStar && '★ recommended'),
  };
}

function renderNodesScreen(nodes: Nodes, viewport: Room): View {
  if (nodes.open !== undefined) return renderPrompt(nodes.open.promptState, [], true, viewport);
  return { lines: nodesLines(nodes, viewport), keys: joinHints(...nodesKeys(nodes), 'Esc back', QUIT) };
}

export function viewOf(state: State, { script, room: viewport }: Stage): View {
  switch (state.is) {
    case 'nodes':
      return renderNodesScreen(state.nodes, viewport);
    case 'review':
      return renderReview(state, viewport);
    case 'done':
      return { lines: [], keys: '' };
    default: {
      const isFirst = state.progress.depth === 0;
      return renderPrompt(state.promptState, isFirst ? script.opening : [], !isFirst, viewport);
    }
  }
}
