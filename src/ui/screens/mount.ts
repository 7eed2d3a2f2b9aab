import { type Instance, render } from 'ink';
import type { ReactElement } from 'react';

const ERASE_SCROLLBACK = '\x1b[3J';
// The alternate screen keeps the user's earlier output intact, even if a resize garbles the frame.
const ENTER_SCREEN = '\x1b[?1049h\x1b[H';
const LEAVE_SCREEN = '\x1b[?1049l\x1b[?25h';

/** Ink erases the scrollback when the terminal has become shorter than its last frame. */
const stdout = new Proxy(process.stdout, {
  get(target, key): unknown {
    if (key === 'write')
      return (text: string, done?: () => void) => target.write(text.replace(ERASE_SCROLLBACK, ''), done);
    const value: unknown = Reflect.get(target, key);
    return typeof value === 'function' ? value.bind(target) : value;
  },
});

/** Draws below what has been printed so far. */
export function mountInline(element: ReactElement): Instance {
  // Ink's own Ctrl-C handler would exit as if the work had succeeded.
  return render(element, { stdout, exitOnCtrlC: false, patchConsole: false, maxFps: 60 });
}

/** Draws on the alternate screen until `work` ends. */
export async function mountFullScreen<Result>(
  first: ReactElement,
  work: (app: Pick<Instance, 'rerender'>) => Promise<Result>,
): Promise<Result> {
  const leave = (): void => void process.stdout.write(LEAVE_SCREEN);
  process.stdout.write(ENTER_SCREEN);
  process.once('exit', leave);
  const app = mountInline(first);
  const exited = app.waitUntilExit();
  try {
    // Ink exits with an error if a component throws.
    return await Promise.race([work(app), exited.then(() => new Promise<never>(() => {}))]);
  } finally {
    app.unmount();
    await exited.catch(() => {});
    process.off('exit', leave);
    leave();
  }
}
