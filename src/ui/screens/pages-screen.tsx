import { Box, Text } from 'ink';
import { type ReactElement, useMemo, useState } from 'react';
import type { Line, Page } from '../lines.ts';
import { Frame } from './frame.tsx';
import { useKeys } from './key-queue.ts';
import type { KeyPress } from './keyboard.ts';
import { isBefore, Scroller, type ScrollPosition, TOP } from './scroller.ts';
import { getStyle, Row } from './text.tsx';
import { useHeight } from './use-height.ts';
import { useSize } from './use-size.ts';

interface Props {
  heading: string;
  pages: readonly Page[];
  /** This many lines at the top of the first page can be chosen. Each starts with two spaces, for the cursor. */
  choiceCount?: number;
  startsAtEnd?: boolean;
  /** Lists the hints for the keys that `onKey` handles. */
  listHints(choice: number | undefined): (string | false)[];
  /** Gets the keys that do not scroll or change the page. `choice` is the cursor's line, if that is in view. */
  onKey(key: KeyPress, choice: number | undefined): void;
}

const NO_LINES: readonly Line[] = [];
const KEY_ALIASES: Record<string, string> = { k: 'up', j: 'down', space: 'pagedown' };

function Tabs({ pages, current }: { pages: readonly Page[]; current: number }): ReactElement {
  return (
    <Box flexShrink={0} flexWrap="wrap" marginTop={1}>
      {pages.map(({ title }, index) => (
        <Text key={title} bold={index === current} {...getStyle(index === current ? 'accent' : undefined)}>
          {index === current ? `[${title}]` : ` ${title} `}
        </Text>
      ))}
    </Box>
  );
}

/** Pages of text that scroll, with a tab for each if there are several. */
export function PagesScreen({ heading, pages, choiceCount = 0, startsAtEnd, listHints, onKey }: Props): ReactElement {
  const { width } = useSize();
  const [ref, room] = useHeight();
  const [page, setPage] = useState(0);
  const [cursor, setCursor] = useState(0);
  const lines = pages[page]?.lines ?? NO_LINES;
  const [wantedTop, setTop] = useState<ScrollPosition>(startsAtEnd ? { line: lines.length, row: 0 } : TOP);
  const scroller = useMemo(() => new Scroller(lines, width), [lines, width]);
  const sections = useMemo(() => lines.flatMap(({ tone }, line) => (tone === 'heading' ? line : [])), [lines]);

  const isLong = isBefore(TOP, scroller.findTopBefore(lines.length, room));
  const height = Math.max(1, isLong ? room - 1 : room);
  const lastTop = scroller.findTopBefore(lines.length, height);
  const top = isBefore(lastTop, wantedTop) ? lastTop : wantedTop;
  const rows = scroller.listRows(top, height);
  const isCursorRow = ({ line, row }: ScrollPosition): boolean =>
    page === 0 && choiceCount > 0 && line === cursor && row === 0;
  const choice = rows.some(isCursorRow) ? cursor : undefined;

  const focus = (line: number): void => {
    const [showsItsEnd, showsItsStart] = [scroller.findTopBefore(line + 1, height), { line, row: 0 }];
    const lowered = isBefore(top, showsItsEnd) ? showsItsEnd : top;
    setCursor(line);
    setTop(isBefore(showsItsStart, lowered) ? showsItsStart : lowered);
  };
  const moveByRow = (step: 1 | -1): void => {
    if (choice !== undefined && choice + step >= 0 && choice + step < choiceCount) focus(choice + step);
    else setTop(scroller.move(top, step));
  };
  const turnPage = (step: number): void => {
    setPage((page + step + pages.length) % pages.length);
    setTop(TOP);
    setCursor(0);
  };
  useKeys((key) => {
    const actions: Record<string, () => void> = {
      up: () => moveByRow(-1),
      down: () => moveByRow(1),
      pageup: () => setTop(scroller.move(top, 1 - height)),
      pagedown: () => setTop(scroller.move(top, height - 1)),
      home: () => turnPage(0),
      end: () => setTop({ line: lines.length, row: 0 }),
      left: () => turnPage(-1),
      right: () => turnPage(1),
      tab: () => turnPage(key.shift ? -1 : 1),
      n: () => setTop({ line: sections.find((line) => line > top.line) ?? top.line, row: 0 }),
      p: () => setTop({ line: sections.findLast((line) => line < top.line) ?? 0, row: 0 }),
    };
    (actions[KEY_ALIASES[key.name ?? ''] ?? key.name ?? ''] ?? (() => onKey(key, choice)))();
  });

  const percent = Math.floor((100 * (rows.at(-1)?.line ?? 0)) / lines.length);
  const position = isBefore(top, lastTop) ? `↓ more below (${percent}%)` : '↑ more above';
  const hints = [
    page === 0 && choiceCount > 0 ? '↑↓ move' : '↑↓ scroll',
    pages.length > 1 && '←→ page',
    sections.length > 1 && 'n/p section',
    ...listHints(choice),
  ];
  return (
    <Frame heading={heading} hints={hints}>
      {pages.length > 1 && <Tabs pages={pages} current={page} />}
      <Box ref={ref} flexDirection="column" flexGrow={1} flexBasis={0} marginTop={1} overflowY="hidden">
        {rows.map((row, index) =>
          isCursorRow(row) ? (
            <Row key={index} text={`›${row.text.slice(1)}`} tone="accent" />
          ) : (
            <Row key={index} text={row.text} tone={row.tone} />
          ),
        )}
        {isLong && <Row text={position} tone="dim" />}
      </Box>
    </Frame>
  );
}
