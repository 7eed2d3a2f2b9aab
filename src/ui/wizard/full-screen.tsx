import { TAGLINE, WaitScreen } from '../screens/frame.tsx';
import { mountFullScreen } from '../screens/mount.ts';
import { runOnStage } from '../screens/stage.tsx';
import type { Screens } from './screens.ts';

/** Draws the first frame before anything else is loaded, and then runs `work`. */
export function runFullScreen<Result>(
  signal: AbortSignal,
  work: (screens: Screens) => Promise<Result>,
): Promise<Result> {
  return mountFullScreen(<WaitScreen heading={TAGLINE} text="Inspecting this machine…" />, (app) =>
    runOnStage({ app, stdin: process.stdin, signal }, async (stage) => {
      await new Promise(setImmediate);
      return work((await import('./ink-screens.tsx')).createInkScreens(stage));
    }),
  );
}
