import { render } from 'ink';
import type { WizardResult, WizardScript } from '../script.ts';
import { Wizard } from './wizard.tsx';

// A screen of its own leaves the scrollback as it was, whatever a resize does to the frame.
const ENTER_SCREEN = '\x1b[?1049h\x1b[H';
const LEAVE_SCREEN = '\x1b[?1049l\x1b[?25h';

/** `begin` is called once the first frame is drawn. Gives no result if the user quits. */
export async function runScreens(
  begin: () => Promise<WizardScript>,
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
      const script = new Promise(setImmediate).then(begin);
      // Ink's own Ctrl-C would carry on as if the wizard had been finished.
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
