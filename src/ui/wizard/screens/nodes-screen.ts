import cliTruncate from 'cli-truncate';
import type { NodeRow } from '../../../questions/nodes-view.ts';
import { BLANK, type Line, wrapLines } from '../../lines.ts';
import {
  describeNodeCounts,
  formatNodeDetails,
  formatNodeProblems,
  formatNodeTable,
  formatProblem,
} from '../../reports/node.ts';
import type { Viewport } from './frame.tsx';
import type { NodesState } from './nodes-state.ts';

const DETAIL_ROWS = 5;
const FULL_LAYOUT_ROWS = 14;

const isBlocking = ({ status, isFilesOnly }: NodeRow): boolean =>
  (status?.state === 'failed' || status?.state === 'unknown-key') && !isFilesOnly;

function formatDetail({ view, cursor, hostInput, isBlocked }: NodesState): Line[] {
  const row = view.rows[cursor];
  if (row !== undefined) return [formatNodeDetails(row), ...formatNodeProblems(row)];
  if (hostInput.errorMessage !== undefined)
    return [{ text: `✖ ${hostInput.errorMessage}`, tone: 'error', hangingIndent: 2 }];
  const obstacleLines: Line[] =
    isBlocked && typeof view.obstacle === 'string' ? [{ text: view.obstacle, tone: 'heading' }] : [];
  const blockingFirst = view.rows.toSorted((a, b) => Number(isBlocking(b)) - Number(isBlocking(a)));
  return [
    ...obstacleLines,
    ...blockingFirst.flatMap(formatNodeProblems),
    ...view.problems.map((problem) => formatProblem(problem)),
  ];
}

function clipLines(lines: Line[], rows: number): Line[] {
  if (lines.length <= rows || rows < 2) return lines.slice(0, rows);
  return [...lines.slice(0, rows - 1), { text: '  … and more: select a node to see its problems', tone: 'dim' }];
}

function formatInputLine({ view, cursor, hostInput }: NodesState, width: number): Line {
  const isFocused = cursor === view.rows.length;
  const start = `${isFocused ? '›' : ' '} + Add: `;
  const textWidth = Math.max(2, width - start.length - 1);
  const text = cliTruncate(hostInput.text, textWidth, { position: 'start' });
  return { text: `${start}${text}${isFocused ? '█' : ''}`, tone: isFocused ? 'accent' : 'dim' };
}

function formatScrollPosition(rows: readonly NodeRow[], first: number, count: number): Line {
  const hidden = rows.toSpliced(first, count);
  const problemCount = hidden.filter((row) => isBlocking(row) || row.problems.length > 0).length;
  const probing = hidden.filter(({ status }) => status?.state === 'probing').length;
  const notes = [problemCount > 0 && `${problemCount} with problems`, probing > 0 && `${probing} being probed`].filter(
    Boolean,
  );
  const rest = notes.length > 0 ? `; of the others, ${notes.join(' and ')}` : '';
  return { text: `    (${first + 1}-${first + count} of ${rows.length}${rest})`, tone: 'dim' };
}

/** The table scrolls with the cursor, and the input line is always visible. */
export function formatNodesScreen(nodes: NodesState, { width, height }: Viewport): Line[] {
  const { prompt, view, cursor } = nodes;
  const hasFullLayout = height >= FULL_LAYOUT_ROWS;
  const title: Line = { text: `${prompt.title}  ${describeNodeCounts(view)}`, tone: 'heading' };
  const hint = wrapLines([{ text: view.addHostsDialog.prompt.hint, tone: 'dim' }], width, 'screen');
  const { head, lines } = formatNodeTable(view.rows, width, cursor);
  const top = hasFullLayout ? [BLANK, title, ...hint, BLANK, head] : [title];
  const freeRows = Math.max(1, height - top.length - 1 - (hasFullLayout ? DETAIL_ROWS + 1 : 1));
  const isLong = lines.length > freeRows;
  const count = isLong ? Math.max(1, freeRows - 1) : lines.length;
  const first = Math.max(0, Math.min(cursor - Math.floor(count / 2), lines.length - count));
  const upper = [
    ...top,
    ...lines.slice(first, first + count),
    ...(isLong && freeRows > 1 ? [formatScrollPosition(view.rows, first, count)] : []),
    formatInputLine(nodes, width),
    ...(hasFullLayout ? [BLANK] : []),
  ];
  return [...upper, ...clipLines(wrapLines(formatDetail(nodes), width, 'screen'), Math.max(0, height - upper.length))];
}

/** Lists the key hints for the cursor's current position. */
export function listNodesKeyHints({ view, cursor, hostInput }: NodesState): string[] {
  if (cursor < view.rows.length) return ['Enter edit', '↑↓ move', 'Tab add or continue'];
  if (hostInput.text.trim() !== '') return ['Enter add and probe'];
  const hasUnknownKey = view.rows.some((row) => isBlocking(row) && row.status?.state === 'unknown-key');
  const hasNoHosts = view.rows.every(({ node }) => node.host === undefined);
  const enter = hasUnknownKey
    ? 'show host key'
    : view.rows.some(isBlocking)
      ? 'decide'
      : `continue${hasNoHosts ? ' without hosts' : ''}`;
  return [`Enter ${enter}`, '↑ change a node'];
}
