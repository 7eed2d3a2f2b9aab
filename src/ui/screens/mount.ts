import { type Instance, render } from 'ink';
import type { ReactElement } from 'react';
import stringWidth from 'string-width';

const ERASE_SCROLLBACK = '\x1b[3J';
// The alternate screen keeps the user's earlier output intact, even if a resize garbles the frame.
const ENTER_SCREEN = '\x1b[?1049h\x1b[H';
const LEAVE_SCREEN = '\x1b[?1049l\x1b[?25h';

/** Returns the code that erases the rows which the terminal has added by wrapping a frame at its new width. */
export function eraseRewrappedRows(frame: string, columns: number): string {
  const added = frame
    .split('\n')
    .reduce((sum, line) => sum + Math.max(0, Math.ceil(stringWidth(line) / columns) - 1), 0);
  return added === 0 ? '' : `\x1b[${added}A\x1b[J`;
}

/** Draws below what has been printed so far. */
export function mountInline(element: ReactElement): Instance {
  let lastFrame = '';
  const write = (text: string, done?: () => void): boolean => {
    if (text.includes('\n')) lastFrame = text;
    // Ink erases the scrollback when the terminal has become shorter than its last frame.
    return process.stdout.write(text.replace(ERASE_SCROLLBACK, ''), done);
  };
  const stdout = new Proxy(process.stdout, {
    get(target, key): unknown {
      const value: unknown = key === 'write' ? write : Reflect.get(target, key);
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });
  // Ink erases only as many rows as it has drawn. This listener is added first, so it runs before Ink's.
  const onResize = (): void => void process.stdout.write(eraseRewrappedRows(lastFrame, process.stdout.columns || 80));
  process.stdout.on('resize', onResize);
  // Ink's own Ctrl-C handler would exit as if the work had succeeded.
  const app = render(element, { stdout, exitOnCtrlC: false, patchConsole: false, maxFps: 60 });
  return {
    ...app,
    unmount(): void {
      process.stdout.off('resize', onResize);
      app.unmount();
    },
  };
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
