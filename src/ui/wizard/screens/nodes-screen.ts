import cliTruncate from 'cli-truncate';
import type { NodeRow } from '../../../questions/nodes-view.ts';
import { BLANK, type Line, wrapped } from '../../lines.ts';
import { layoutText, nodeTable, troubleLine, troubleLines, whereLine } from '../../reports/node.ts';
import type { Room } from './frame.tsx';
import type { Nodes } from './nodes-state.ts';

const DETAIL_ROWS = 5;
const FULL_LAYOUT_ROWS = 14;

const isBlocking = ({ status, isFilesOnly }: NodeRow): boolean =>
  (status?.state === 'failed' || status?.state === 'unknown-key') && !isFilesOnly;

function formatDetail({ board, cursor, line, isHeld }: Nodes): Line[] {
  const row = board.rows[cursor];
  if (row !== undefined) return [whereLine(row), ...troubleLines(row)];
  if (line.complaint !== undefined) return [{ text: `✖ ${line.complaint}`, tone: 'error', hang: 2 }];
  const obstacleLines: Line[] =
    isHeld && typeof board.obstacle === 'string' ? [{ text: board.obstacle, tone: 'heading' }] : [];
  const blockingFirst = board.rows.toSorted((a, b) => Number(isBlocking(b)) - Number(isBlocking(a)));
  return [
    ...obstacleLines,
    ...blockingFirst.flatMap(troubleLines),
    ...board.problems.map((problem) => troubleLine(problem)),
  ];
}

function clipLines(lines: Line[], rows: number): Line[] {
  if (lines.length <= rows || rows < 2) return lines.slice(0, rows);
  return [...lines.slice(0, rows - 1), { text: '  … and more: select a node to see its problems', tone: 'dim' }];
}

function formatInputLine({ board, cursor, line }: Nodes, width: number): Line {
  const isFocused = cursor === board.rows.length;
  const start = `${isFocused ? '›' : ' '} + Add: `;
  const textWidth = Math.max(2, width - start.length - 1);
  const text = cliTruncate(line.text, textWidth, { position: 'start' });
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
export function nodesLines(nodes: Nodes, { width, height }: Room): Line[] {
  const { prompt, board, cursor } = nodes;
  const hasFullLayout = height >= FULL_LAYOUT_ROWS;
  const title: Line = { text: `${prompt.title}  ${layoutText(board)}`, tone: 'heading' };
  const hint = wrapped([{ text: board.addHostsDialog.prompt.hint, tone: 'dim' }], width, 'screen');
  const { head, lines } = nodeTable(board.rows, width, cursor);
  const top = hasFullLayout ? [BLANK, title, ...hint, BLANK, head] : [title];
  const freeRows = Math.max(1, height - top.length - 1 - (hasFullLayout ? DETAIL_ROWS + 1 : 1));
  const isLong = lines.length > freeRows;
  const count = isLong ? Math.max(1, freeRows - 1) : lines.length;
  const first = Math.max(0, Math.min(cursor - Math.floor(count / 2), lines.length - count));
  const upper = [
    ...top,
    ...lines.slice(first, first + count),
    ...(isLong && freeRows > 1 ? [formatScrollPosition(board.rows, first, count)] : []),
    formatInputLine(nodes, width),
    ...(hasFullLayout ? [BLANK] : []),
  ];
  return [...upper, ...clipLines(wrapped(formatDetail(nodes), width, 'screen'), Math.max(0, height - upper.length))];
}

/** Lists the key hints for the cursor's current position. */
export function nodesKeys({ board, cursor, line }: Nodes): string[] {
  if (cursor < board.rows.length) return ['Enter edit', '↑↓ move', 'Tab add or continue'];
  if (line.text.trim() !== '') return ['Enter add and probe'];
  const hasUnknownKey = board.rows.some((row) => isBlocking(row) && row.status?.state === 'unknown-key');
  const hasNoHosts = board.rows.every(({ node }) => node.host === undefined);
  const enter = hasUnknownKey
    ? 'show host key'
    : board.rows.some(isBlocking)
      ? 'decide'
      : `continue${hasNoHosts ? ' without hosts' : ''}`;
  return [`Enter ${enter}`, '↑ change a node'];
}
