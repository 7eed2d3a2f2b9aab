import { Box, Text, type TextProps, useStdout } from 'ink';
import { type ReactElement, useEffect, useState } from 'react';
import { type Line, sanitize, type Tone } from '../../lines.ts';

/** The room between a screen's top line and its line of keys. */
export interface Room {
  width: number;
  height: number;
}

const STYLES: Record<Tone, TextProps> = {
  heading: { bold: true },
  dim: { dimColor: true },
  good: { color: 'green' },
  warning: { color: 'yellow' },
  error: { color: 'red' },
  accent: { color: 'cyan' },
};

// The top line, the keys, and one spare row: Ink wipes the terminal for a frame as tall as it.
const FRAME_ROWS = 3;

export function useRoom(): Room {
  const { stdout } = useStdout();
  const [, setResizes] = useState(0);
  useEffect(() => {
    const onResize = (): void => setResizes((count) => count + 1);
    stdout.on('resize', onResize);
    return () => void stdout.off('resize', onResize);
  }, [stdout]);
  return { width: Math.max(10, stdout.columns || 80), height: Math.max(1, (stdout.rows || 24) - FRAME_ROWS) };
}

interface Props {
  top?: string;
  /** Already fitted to the room. */
  lines: readonly Line[];
  keys: string;
  room: Room;
}

export function Frame({ top = '', lines, keys, room }: Props): ReactElement {
  return (
    <Box flexDirection="column" width={room.width}>
      <Text wrap="truncate-end">
        <Text bold color="cyan">
          kubeusher
        </Text>
        {sanitize(`  ${top}`)}
      </Text>
      <Box flexDirection="column" height={room.height}>
        {lines.slice(0, room.height).map(({ text, tone }, row) => (
          <Text key={row} wrap="truncate-end" {...(tone && STYLES[tone])}>
            {sanitize(text) || ' '}
          </Text>
        ))}
      </Box>
      <Text wrap="truncate-end" dimColor>
        {keys}
      </Text>
    </Box>
  );
}
