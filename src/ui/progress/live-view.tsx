import { isCtrlC, listenForKeys } from '../screens/keyboard.ts';
import { mountInline } from '../screens/mount.ts';
import { FRAME_MS, RunProgress } from './run-progress.tsx';
import type { RunState } from './run-state.ts';

/**
 * Draws the run until the returned function is called. If the view `takesKeys`, what the user types meanwhile can
 * neither garble it nor answer the next question.
 */
export function openLiveView(run: RunState, takesKeys: boolean): () => void {
  const app = mountInline(<RunProgress run={run} now={Date.now()} />);
  const timer = setInterval(() => app.rerender(<RunProgress run={run} now={Date.now()} />), FRAME_MS);
  // In raw mode, the terminal does not turn Ctrl-C into a signal.
  const stopListening = takesKeys
    ? listenForKeys(process.stdin, (key) => isCtrlC(key) && process.kill(process.pid, 'SIGINT'))
    : undefined;
  return () => {
    clearInterval(timer);
    stopListening?.();
    app.rerender(<RunProgress run={run} now={Date.now()} isClosing />);
    app.clear();
    app.unmount();
    run.finished = [];
  };
}
