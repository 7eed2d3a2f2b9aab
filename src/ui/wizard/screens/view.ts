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
const keys = (...hints: (string | false)[]): string => hints.filter(Boolean).join(' · ');

/** Where rows are short, the hint gives way. */
function textView({ prompt, text, complaint, isUntouched }: Typing, { width, height }: Room): View {
  const fitted = (line: Line): Line[] => wrapped([line], width, 'screen');
  const answer = [
    ...fitted({ text: `› ${text}█`, tone: 'accent', hang: 2 }),
    ...(complaint === undefined ? [] : [BLANK, ...fitted({ text: `✖ ${complaint}`, tone: 'error', hang: 2 })]),
  ];
  const question = [
    BLANK,
    ...fitted({ text: prompt.title, tone: 'heading' }),
    ...fitted({ text: prompt.hint, tone: 'dim' }),
    BLANK,
  ];
  return {
    lines: [...question.slice(0, Math.max(2, height - answer.length)), ...answer],
    keys: keys('Enter accept', isUntouched && text !== '' && 'type to replace', 'Esc back', QUIT),
  };
}

function reviewView({ review: { pages }, page, top }: State & { is: 'review' }, { width, height }: Room): View {
  const all = wrapPage(pages[page]?.lines ?? [], width);
  const rows = Math.max(1, height - REVIEW_HEAD_ROWS);
  const first = Math.max(0, Math.min(top, all.length - rows));
  const isLong = all.length > rows;
  const tabs = pages.map(({ title }, index) => (index === page ? `[${title}]` : ` ${title} `)).join(' ');
  const position = isLong
    ? `  ${first + 1}-${first + rows} of ${all.length}${first + rows < all.length ? ' ↓' : ''}`
    : '';
  const hasFiles = all.some(({ tone }) => tone === 'heading');
  return {
    top: 'Review: nothing is written yet',
    lines: [BLANK, { text: tabs + position, tone: 'accent' }, BLANK, ...all.slice(first, first + rows)],
    keys: keys('Enter go on', '←→ page', isLong && '↑↓ scroll', hasFiles && 'n/p file', 'Esc back', QUIT),
  };
}

function askingView(state: Asking, intro: readonly Line[], canGoBack: boolean, room: Room): View {
  if (!('menu' in state)) return textView(state, room);
  const hasStar = state.menu.choices.some(({ isRecommended }) => isRecommended);
  return {
    lines: menuLines(state.menu, state.cursor, intro, room),
    keys: keys('↑↓ move', 'Enter choose', canGoBack && 'Esc back', QUIT, hasStar && '★ recommended'),
  };
}

function nodesView(nodes: Nodes, room: Room): View {
  if (nodes.open !== undefined) return askingView(nodes.open.asking, [], true, room);
  return { lines: nodesLines(nodes, room), keys: keys(...nodesKeys(nodes), 'Esc back', QUIT) };
}

export function viewOf(state: State, { script, room }: Stage): View {
  switch (state.is) {
    case 'nodes':
      return nodesView(state.nodes, room);
    case 'review':
      return reviewView(state, room);
    case 'done':
      return { lines: [], keys: '' };
    default: {
      const isFirst = state.progress.depth === 0;
      return askingView(state.asking, isFirst ? script.opening : [], !isFirst, room);
    }
  }
}
