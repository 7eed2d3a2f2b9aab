import { render } from 'ink';
import type { WizardResult, WizardScript } from '../script.ts';
import { Wizard } from './wizard.tsx';

// The alternate screen keeps the scrollback intact, even if a resize garbles the frame.
const ENTER_SCREEN = '\x1b[?1049h\x1b[H';
const LEAVE_SCREEN = '\x1b[?1049l\x1b[?25h';

/** Calls `start` after the first frame is drawn. Returns `undefined` if the user quits. */
export async function runScreens(
  start: () => Promise<WizardScript>,
  signal: AbortSignal,
): Promise<WizardResult | undefined> {
  const leave = (): void => void process.stdout.write(LEAVE_SCREEN);
  process.stdout.write(ENTER_SCREEN);
  process.once('exit', leave);
  let unmount = (): void => {};
  try {
    return await new Promise<WizardResult | undefined>((resolve, reject) => {
      if (signal.aborted) return resolve(undefined);
      signal.addEventListener('abort', () => resolve(undefined), { once: true });
      const script = new Promise(setImmediate).then(start);
      // Ink's own Ctrl-C handler would exit as if the user had finished the wizard.
      const app = render(<Wizard script={script} onDone={resolve} onError={reject} />, {
        exitOnCtrlC: false,
        patchConsole: false,
      });
      unmount = () => app.unmount();
      app.waitUntilExit().catch(reject);
    });
  } finally {
    unmount();
    process.off('exit', leave);
    leave();
  }
}
