import { Box } from 'ink';
import { type ReactElement, type ReactNode, useRef } from 'react';
import type { KeyPress } from './keyboard.ts';
import { Row } from './text.tsx';
import { useHeight } from './use-height.ts';

const PAGE_ROWS = 10;

/** Returns where a key moves the cursor among `count` items, or `undefined` if it is not a key for moving. */
export function moveCursor(cursor: number, count: number, { name = '', ctrl }: KeyPress): number | undefined {
  const targets: Record<string, number> = ctrl
    ? { p: cursor - 1, n: cursor + 1 }
    : {
        up: cursor - 1,
        down: cursor + 1,
        pageup: cursor - PAGE_ROWS,
        pagedown: cursor + PAGE_ROWS,
        home: 0,
        end: count,
      };
  const target = targets[name];
  return target === undefined ? undefined : Math.max(0, Math.min(target, count - 1));
}

interface ListProps {
  count: number;
  cursor: number;
  /** Renders an item as one row, with a key. */
  renderItem(index: number): ReactNode;
  /** Says more about the items that are out of view. */
  describeHidden?(first: number, shown: number): string;
}

/** The part of a screen that gives way when the terminal is short. It then scrolls with the cursor. */
export function List({ count, cursor, renderItem, describeHidden }: ListProps): ReactElement {
  const [ref, height] = useHeight();
  const top = useRef(0);
  const isLong = count > height;
  const shown = isLong ? Math.max(1, height - 1) : count;
  const first = Math.max(0, Math.min(Math.max(top.current, cursor - shown + 1), cursor, count - shown));
  top.current = first;
  const [above, below] = [first, count - shown - first];
  const more = [
    above > 0 && `↑ ${above} more`,
    below > 0 && `↓ ${below} more`,
    isLong && describeHidden?.(first, shown),
  ];
  return (
    <Box ref={ref} flexDirection="column" height={count} minHeight={Math.min(count, 2)} overflowY="hidden">
      {Array.from({ length: shown }, (_, offset) => renderItem(first + offset))}
      {isLong && <Row text={`  ${more.filter(Boolean).join(', ')}`} tone="dim" />}
    </Box>
  );
}
