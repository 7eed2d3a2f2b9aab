import { Box, Text, type TextProps } from 'ink';
import type { ReactElement } from 'react';
import { type Line, sanitize, type Tone } from '../lines.ts';

const STYLES: Record<Tone, TextProps> = {
  heading: { bold: true },
  dim: { dimColor: true },
  good: { color: 'green' },
  // Yellow cannot be read on a light background.
  warning: { color: 'magenta' },
  error: { color: 'red' },
  accent: { color: 'cyan' },
  yaml: {},
};

export const getStyle = (tone: Tone | undefined): TextProps => (tone === undefined ? {} : STYLES[tone]);

/** One row, cut at the right edge. */
export function Row({ text, tone }: Line): ReactElement {
  const clean = sanitize(text);
  const [, lead = '', key = ''] = (tone === 'yaml' && /^([\s-]*)([\w./"-]+:)(?=\s|$)/.exec(clean)) || [];
  return (
    <Box flexShrink={0}>
      <Text wrap="truncate-end" {...getStyle(tone)}>
        {lead}
        {key !== '' && <Text {...STYLES.accent}>{key}</Text>}
        {clean.slice(lead.length + key.length) || ' '}
      </Text>
    </Box>
  );
}

/** Text that wraps. The mark or indent that a line starts with keeps a column of its own. */
export function Paragraph({ text, tone, hangingIndent }: Line): ReactElement {
  const indent = hangingIndent ?? text.search(/\S|$/);
  return (
    <Box flexShrink={0} width="100%">
      <Box flexShrink={0} width={indent}>
        <Text {...getStyle(tone)}>{sanitize(text.slice(0, indent))}</Text>
      </Box>
      <Box flexGrow={1} flexBasis={0}>
        <Text {...getStyle(tone)}>{text.slice(indent).split('\n').map(sanitize).join('\n') || ' '}</Text>
      </Box>
    </Box>
  );
}
