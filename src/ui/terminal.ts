import type { Finding } from '../model/finding.ts';
import type { Line } from './lines.ts';
import type { Stream } from './print.ts';

export const EXIT = { fine: 0, failed: 1, usage: 2, interrupted: 130 } as const;

/** How a command talks to its user. */
export interface Terminal {
  /** For people: stdout, or stderr when stdout is kept for JSON. */
  stream: Stream & NodeJS.WritableStream;
  canAsk: boolean;
  /** Ends at Ctrl-C. */
  signal: AbortSignal;
}

/** What a command gives back. Only `main` prints it and sets the exit code. */
export interface Report {
  exitCode: number;
  /** The object for `--json`. */
  data: object;
  lines: Line[];
  /** Printed last, to stderr. */
  problems?: readonly Finding[];
}
