import cliTruncate from 'cli-truncate';
import type { NodeRow } from '../../../questions/nodes-view.ts';
import { BLANK, type Line, wrapped } from '../../lines.ts';
import { layoutText, nodeTable, troubleLine, troubleLines, whereLine } from '../../reports/node.ts';
import type { Room } from './frame.tsx';
import type { Nodes } from './nodes-state.ts';

const DETAIL_ROWS = 5;
const ROOMY = 14;

const isBlocking = ({ status, isFilesOnly }: NodeRow): boolean =>
  (status?.state === 'failed' || status?.state === 'unknown-key') && !isFilesOnly;

function detailOf({ board, cursor, line, isHeld }: Nodes): Line[] {
  const row = board.rows[cursor];
  if (row !== undefined) return [whereLine(row), ...troubleLines(row)];
  if (line.complaint !== undefined) return [{ text: `✖ ${line.complaint}`, tone: 'error', hang: 2 }];
  const held: Line[] = isHeld && typeof board.obstacle === 'string' ? [{ text: board.obstacle, tone: 'heading' }] : [];
  const worstFirst = board.rows.toSorted((a, b) => Number(isBlocking(b)) - Number(isBlocking(a)));
  return [...held, ...worstFirst.flatMap(troubleLines), ...board.problems.map((trouble) => troubleLine(trouble))];
}

function clipped(lines: Line[], rows: number): Line[] {
  if (lines.length <= rows || rows < 2) return lines.slice(0, rows);
  return [...lines.slice(0, rows - 1), { text: '  … and more: move to a node to see its own', tone: 'dim' }];
}

function typingLine({ board, cursor, line }: Nodes, width: number): Line {
  const isFocused = cursor === board.rows.length;
  const start = `${isFocused ? '›' : ' '} + Add: `;
  const room = Math.max(2, width - start.length - 1);
  const text = cliTruncate(line.text, room, { position: 'start' });
  return { text: `${start}${text}${isFocused ? '█' : ''}`, tone: isFocused ? 'accent' : 'dim' };
}

function positionLine(rows: readonly NodeRow[], first: number, count: number): Line {
  const hidden = rows.toSpliced(first, count);
  const marked = hidden.filter((row) => isBlocking(row) || row.problems.length > 0).length;
  const probing = hidden.filter(({ status }) => status?.state === 'probing').length;
  const notes = [marked > 0 && `${marked} with trouble`, probing > 0 && `${probing} being probed`].filter(Boolean);
  const rest = notes.length > 0 ? `; of the others, ${notes.join(' and ')}` : '';
  return { text: `    (${first + 1}-${first + count} of ${rows.length}${rest})`, tone: 'dim' };
}

/** The table scrolls around the cursor; the line for typing is always there. */
export function nodesLines(nodes: Nodes, { width, height }: Room): Line[] {
  const { prompt, board, cursor } = nodes;
  const isRoomy = height >= ROOMY;
  const title: Line = { text: `${prompt.title}  ${layoutText(board)}`, tone: 'heading' };
  const hint = wrapped([{ text: board.addHostsDialog.prompt.hint, tone: 'dim' }], width, 'screen');
  const { head, lines } = nodeTable(board.rows, width, cursor);
  const top = isRoomy ? [BLANK, title, ...hint, BLANK, head] : [title];
  const free = Math.max(1, height - top.length - 1 - (isRoomy ? DETAIL_ROWS + 1 : 1));
  const isLong = lines.length > free;
  const count = isLong ? Math.max(1, free - 1) : lines.length;
  const first = Math.max(0, Math.min(cursor - Math.floor(count / 2), lines.length - count));
  const upper = [
    ...top,
    ...lines.slice(first, first + count),
    ...(isLong && free > 1 ? [positionLine(board.rows, first, count)] : []),
    typingLine(nodes, width),
    ...(isRoomy ? [BLANK] : []),
  ];
  return [...upper, ...clipped(wrapped(detailOf(nodes), width, 'screen'), Math.max(0, height - upper.length))];
}

/** What the keys do where the cursor is. */
export function nodesKeys({ board, cursor, line }: Nodes): string[] {
  if (cursor < board.rows.length) return ['Enter change it', '↑↓ move', 'Tab add or go on'];
  if (line.text.trim() !== '') return ['Enter add and probe'];
  const hasKey = board.rows.some((row) => isBlocking(row) && row.status?.state === 'unknown-key');
  const isOpen = board.rows.every(({ node }) => node.host === undefined);
  const enter = hasKey
    ? 'see the key'
    : board.rows.some(isBlocking)
      ? 'decide'
      : `go on${isOpen ? ' without hosts' : ''}`;
  return [`Enter ${enter}`, '↑ change a node'];
}
