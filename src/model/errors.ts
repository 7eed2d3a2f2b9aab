/** A location in a file, for messages. */
export interface Place {
  file?: string;
  line?: number;
}

/** Bad usage or input: shown as one message with its next step, and never with a stack trace. */
export class InputError extends Error {
  constructor(
    readonly id: string,
    message: string,
    readonly fix: string,
    readonly place: Place = {},
  ) {
    super(message);
  }
}

/** The user pressed Ctrl-C, or the process received a termination signal. */
export class InterruptedError extends Error {
  constructor(readonly fix = 'Run the command again to continue.') {
    super('Interrupted.');
  }
}

/** Returns the code of a system error, such as `ENOENT`. */
export function getErrorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
