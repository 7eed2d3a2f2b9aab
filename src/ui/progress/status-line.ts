import type { Progress } from '../../model/progress.ts';
import type { CommonEvent, OperationContext, ProgressEvent } from '../../operations/context.ts';
import { formatCount } from '../../util/limits.ts';
import { sanitize } from '../lines.ts';
import { getPrintWidth, isInteractive, type OutputStream } from '../print.ts';
import type { Terminal } from '../terminal.ts';

/** A run that ends sooner shows nothing. */
const DELAY_MS = 300;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001b[K';

export interface StatusLine {
  show(progress: Progress): void;
  /** Must be called before anything else is printed. */
  clear(): void;
}

/**
 * Shows progress on one line of a terminal, and nothing on any other stream. It draws when it is called, and not from a
 * timer, which would not fire during synchronous work.
 */
export function createStatusLine(stream: OutputStream, now = Date.now): StatusLine {
  const start = now();
  let drawn: { text: string; time: number } | undefined;
  return {
    show({ text, current, total }): void {
      const time = now();
      if (!isInteractive(stream) || time - start < DELAY_MS || (drawn?.text === text && time - drawn.time < REDRAW_MS))
        return;
      const count =
        current === undefined || total === undefined ? '' : ` ${formatCount(current)} of ${formatCount(total)}`;
      // A line that wraps could not be cleared.
      stream.write(CLEAR_LINE + sanitize(`${text}${count}…`).slice(0, getPrintWidth(stream) - 1));
      drawn = { text, time };
    },
    clear(): void {
      if (drawn !== undefined) stream.write(CLEAR_LINE);
      drawn = undefined;
    },
  };
}

/** Runs an operation, and shows its progress events on stderr if `isWanted`. The line is gone when it returns. */
export async function withStatusLine<Result>(
  terminal: Terminal,
  isWanted: boolean,
  run: (context: OperationContext<ProgressEvent>) => Promise<Result>,
): Promise<Result> {
  const line = isWanted && !terminal.isPlain ? createStatusLine(process.stderr) : undefined;
  const emit = (event: CommonEvent | ProgressEvent): void | Promise<void> => {
    if (event.type === 'progress') return line?.show(event);
    line?.clear();
    return terminal.emit(event);
  };
  try {
    return await run({ ...terminal, emit });
  } finally {
    line?.clear();
  }
}
