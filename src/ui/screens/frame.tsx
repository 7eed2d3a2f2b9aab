import { Box, Text } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { sanitize } from '../lines.ts';
import { getStyle, Paragraph } from './text.tsx';
import { useSize } from './use-size.ts';

interface FrameProps {
  /** Follows the program's name in the top row. */
  heading: string;
  /** Each says what a key does. Items that are `false` are left out. */
  hints: readonly (string | false)[];
  children: ReactNode;
}

export function Title({ heading }: { heading: string }): ReactElement {
  return (
    <Text wrap="truncate-end">
      <Text bold {...getStyle('accent')}>
        kubeusher
      </Text>
      {sanitize(`  ${heading}`)}
    </Text>
  );
}

/** Fills the terminal. The key hints take as many rows as they need, and the content gets the rest. */
export function Frame({ heading, hints, children }: FrameProps): ReactElement {
  const { width, height } = useSize();
  return (
    <Box flexDirection="column" width={width} height={height}>
      <Box flexShrink={0}>
        <Title heading={heading} />
      </Box>
      <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden">
        {children}
      </Box>
      <Box flexShrink={0} flexWrap="wrap" columnGap={width < 80 ? 2 : 3}>
        {[...hints.filter((hint) => hint !== false), 'Ctrl-C quit'].map((hint) => (
          <Text key={hint} dimColor>
            {hint}
          </Text>
        ))}
      </Box>
    </Box>
  );
}

export const TAGLINE = 'Kubernetes that works here, with security left on';

export function WaitScreen({ text }: { text: string }): ReactElement {
  return (
    <Frame heading="" hints={[]}>
      <Box marginTop={1}>
        <Paragraph text={text} />
      </Box>
    </Frame>
  );
}
