import { Box, Text, type TextProps, useStdout } from 'ink';
import { type ReactElement, useEffect, useState } from 'react';
import { type Line, sanitize, type Tone } from '../../lines.ts';

/** The size of the area between a screen's title line and its key hints. */
export interface Viewport {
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

// The title line, the key hints, and a spare row, because Ink clears the terminal if a frame fills its height.
const FRAME_ROWS = 3;

export function useViewport(): Viewport {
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
  /** The lines must already be wrapped to fit the viewport. */
  lines: readonly Line[];
  keys: string;
  viewport: Viewport;
}

export function Frame({ top = '', lines, keys, viewport }: Props): ReactElement {
  return (
    <Box flexDirection="column" width={viewport.width}>
      <Text wrap="truncate-end">
        <Text bold color="cyan">
          kubeusher
        </Text>
        {sanitize(`  ${top}`)}
      </Text>
      <Box flexDirection="column" height={viewport.height}>
        {lines.slice(0, viewport.height).map(({ text, tone }, row) => (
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
