import { Box } from 'ink';
import { type ReactElement, useMemo } from 'react';
import type { NodeRow, NodesView } from '../../../questions/nodes-view.ts';
import { type Line, wrapLines } from '../../lines.ts';
import {
  formatNodeDetails,
  formatNodeProblems,
  formatNodeTable,
  formatViewProblems,
  isBlocking,
} from '../../reports/node.ts';
import { List } from '../../screens/list.tsx';
import { Row } from '../../screens/text.tsx';
import { useSize } from '../../screens/use-size.ts';

/** The rows of the screen that the problems must leave for the frame, the title, a few nodes and the field. */
const ROWS_AROUND_PROBLEMS = 15;

function describeHiddenRows(hidden: readonly NodeRow[]): string {
  const problemCount = hidden.filter((row) => isBlocking(row) || row.problems.length > 0).length;
  const probing = hidden.filter(({ status }) => status?.state === 'probing').length;
  return [problemCount > 0 && `${problemCount} with problems`, probing > 0 && `${probing} being probed`]
    .filter(Boolean)
    .join(', ');
}

interface Props {
  view: NodesView;
  /** The index after the last row is that of the field below the table. */
  cursor: number;
}

export function NodeTable({ view: { rows }, cursor }: Props): ReactElement {
  const { width } = useSize();
  const table = useMemo(() => formatNodeTable(rows, width), [rows, width]);
  return (
    <>
      <Row {...table.head} />
      <List
        count={rows.length}
        cursor={Math.min(cursor, rows.length - 1)}
        renderItem={(index) => <Row key={index} {...table.formatRow(index, index === cursor)} />}
        describeHidden={(first, shown) => describeHiddenRows(rows.toSpliced(first, shown))}
      />
    </>
  );
}

/** Shows the problems of the selected node, or of all nodes. A `notice` comes before them. */
export function NodeProblems({ view, cursor, notice }: Props & { notice?: Line }): ReactElement {
  const { width, height } = useSize();
  const row = view.rows[cursor];
  const shared = useMemo(() => formatViewProblems(view), [view]);
  const lines =
    row === undefined ? [...(notice ? [notice] : []), ...shared] : [formatNodeDetails(row), ...formatNodeProblems(row)];
  const maxRows = Math.max(2, height - ROWS_AROUND_PROBLEMS + Math.max(0, 3 - view.rows.length));
  const candidates = lines.slice(0, maxRows + 1);
  // Wrapping takes a good part of a key's time, and most keys leave these lines as they are.
  const rows = useMemo(() => wrapLines(candidates, width, 'screen'), [JSON.stringify(candidates), width]);
  const more = '  … press ? to read all the problems';
  const shown = rows.length > maxRows ? [...rows.slice(0, maxRows - 1), { text: more, tone: 'dim' } as const] : rows;
  return (
    <Box flexShrink={0} flexDirection="column" marginTop={1}>
      {shown.map((line, index) => (
        <Row key={index} {...line} />
      ))}
    </Box>
  );
}
