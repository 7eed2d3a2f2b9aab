import type { Line } from '../lines.ts';
import { WaitScreen } from '../screens/frame.tsx';
import { mountFullScreen } from '../screens/mount.ts';
import { PagesScreen } from '../screens/pages-screen.tsx';
import { runOnStage } from '../screens/stage.tsx';

/** Shows a run's log from its end, where the failure is. */
export function runLogScreen(path: string, lines: Line[], signal: AbortSignal): Promise<void> {
  const pages = [{ title: 'Log', lines }];
  return mountFullScreen(<WaitScreen text="" />, (app) =>
    runOnStage({ app, stdin: process.stdin, signal }, (stage) =>
      stage.show<void>((onDone) => (
        <PagesScreen
          heading={path}
          pages={pages}
          startsAtEnd
          listHints={() => ['Esc back']}
          onKey={({ name = '' }) => ['escape', 'return', 'q'].includes(name) && onDone()}
        />
      )),
    ),
  );
}
