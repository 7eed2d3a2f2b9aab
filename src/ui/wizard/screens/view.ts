import { BLANK, type Line, wrapLines, wrapPage } from '../../lines.ts';
import type { Viewport } from './frame.tsx';
import { formatMenu } from './menu-screen.ts';
import { formatNodesScreen, listNodesKeyHints } from './nodes-screen.ts';
import type { NodesState } from './nodes-state.ts';
import type { PromptState, TextState } from './prompt-state.ts';
import { REVIEW_HEAD_ROWS, type ScreenContext, type WizardState } from './state.ts';

export interface ScreenView {
  top?: string;
  lines: Line[];
  keys: string;
}

const QUIT = 'Ctrl-C quit';
const joinHints = (...hints: (string | false)[]): string => hints.filter(Boolean).join(' · ');

/** If the terminal is too short, the hint is shortened. */
function renderTextPrompt(
  { prompt, text, errorMessage, isUntouched }: TextState,
  { width, height }: Viewport,
): ScreenView {
  const wrap = (line: Line): Line[] => wrapLines([line], width, 'screen');
  const answer = [
    ...wrap({ text: `› ${text}█`, tone: 'accent', hangingIndent: 2 }),
    ...(errorMessage === undefined
      ? []
      : [BLANK, ...wrap({ text: `✖ ${errorMessage}`, tone: 'error', hangingIndent: 2 })]),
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

function renderReview(
  { review: { pages }, page, top }: WizardState & { is: 'review' },
  { width, height }: Viewport,
): ScreenView {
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

function renderPrompt(state: PromptState, intro: readonly Line[], canGoBack: boolean, viewport: Viewport): ScreenView {
  if (!('menu' in state)) return renderTextPrompt(state, viewport);
  const hasStar = state.menu.choices.some(({ isRecommended }) => isRecommended);
  return {
    lines: formatMenu(state, intro, viewport),
    keys: joinHints(
      '↑↓ move',
      ...(state.menu.isMultiple ? ['Space tick', 'Enter continue'] : ['Enter choose']),
      canGoBack && 'Esc back',
      QUIT,
      hasStar && '★ recommended',
    ),
  };
}

function renderNodesScreen(nodes: NodesState, viewport: Viewport): ScreenView {
  if (nodes.open !== undefined) return renderPrompt(nodes.open.promptState, [], true, viewport);
  return { lines: formatNodesScreen(nodes, viewport), keys: joinHints(...listNodesKeyHints(nodes), 'Esc back', QUIT) };
}

export function renderScreen(state: WizardState, { script, viewport }: ScreenContext): ScreenView {
  switch (state.is) {
    case 'nodes':
      return renderNodesScreen(state.nodes, viewport);
    case 'review':
      return renderReview(state, viewport);
    case 'done':
      return { lines: [], keys: '' };
    default: {
      const isFirst = state.progress.depth === 0;
      return renderPrompt(state.promptState, isFirst ? script.intro : [], !isFirst, viewport);
    }
  }
}
