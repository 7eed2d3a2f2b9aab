import cliTruncate from 'cli-truncate';
import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import { sanitize } from '../lines.ts';
import type { LineEditor } from './line-editor.ts';
import { getStyle } from './text.tsx';
import { useSize } from './use-size.ts';

/** Ink's own `inverse` is switched off with the colours, and a cursor must show with NO_COLOR too. */
const invert = (text: string): string => (text === '' ? '' : `\x1b[7m${text}\x1b[27m`);
/** The columns that are kept for the cursor and for the text after it. */
const LOOK_AHEAD = 6;

interface Props {
  editor: LineEditor;
  label: string;
  isFocused?: boolean;
}

/** One row, which scrolls sideways to keep the cursor in view. */
export function TextField({ editor: { text, cursor, isSelected }, label, isFocused = true }: Props): ReactElement {
  const { width } = useSize();
  const room = Math.max(2, width - label.length - (cursor < text.length ? LOOK_AHEAD : 2));
  // Measuring a long paste would be slow, and no more than this can be seen.
  const before = cliTruncate(sanitize(text.slice(Math.max(0, cursor - 4 * width), cursor)), room, {
    position: 'start',
  });
  const [current, ...after] = sanitize(text.slice(cursor, cursor + width));
  const cursorCell = isFocused ? (current === undefined ? '█' : invert(current)) : (current ?? '');
  return (
    <Box flexShrink={0}>
      <Text wrap="truncate-end" dimColor={!isFocused}>
        <Text {...getStyle(isFocused ? 'accent' : undefined)}>{label}</Text>
        {`${isSelected ? invert(before) : before}${cursorCell}${after.join('')}`}
      </Text>
    </Box>
  );
}
