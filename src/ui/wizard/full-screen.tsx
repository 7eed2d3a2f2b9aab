import { Text } from 'ink';
import { TAGLINE, Title } from '../screens/frame.tsx';
import { mountFullScreen } from '../screens/mount.ts';
import { runOnStage } from '../screens/stage.tsx';
import type { Screens } from './screens.ts';

/** Draws the first frame before anything else is loaded, and then runs `work`. */
export function runFullScreen<Result>(
  signal: AbortSignal,
  work: (screens: Screens) => Promise<Result>,
): Promise<Result> {
  // Ink takes 20 ms longer to draw a frame that fills the terminal.
  const firstFrame = (
    <Text>
      <Title heading={TAGLINE} />
      {'\n\nInspecting this machine…'}
    </Text>
  );
  return mountFullScreen(firstFrame, (app) =>
    runOnStage({ app, stdin: process.stdin, signal }, async (stage) => {
      await new Promise(setImmediate);
      return work((await import('./ink-screens.tsx')).createInkScreens(stage));
    }),
  );
}
