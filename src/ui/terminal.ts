import type { Finding } from '../model/finding.ts';
import type { CommonEvent, OperationContext, Prompter, ToolDownloads } from '../operations/context.ts';
import type { Line } from './lines.ts';
import type { OutputStream } from './print.ts';
import { isInteractive, print } from './print.ts';

export const EXIT_CODES = { fine: 0, failed: 1, usage: 2, interrupted: 130 } as const;

/** What a command prints when its operation has ended. Only `main` prints it and sets the exit code. */
export interface Report {
  exitCode: number;
  /** The object for `--json`. */
  data: object;
  lines: Line[];
  /** A file's content, printed as it is in place of the lines. */
  output?: string;
  /** Printed last, to stderr. */
  problems?: readonly Finding[];
}

/** The context of an operation that interacts with the user. */
export interface Terminal extends OperationContext {
  /** stdout, or stderr when stdout is reserved for JSON. */
  stream: OutputStream & NodeJS.WritableStream;
  /** The user has asked for output that is never redrawn, as for a screen reader. */
  isPlain?: boolean;
}

/** Ink draws only on the process's own stdout. */
export function canDrawScreens({ stream, isPlain }: Terminal): boolean {
  return !isPlain && stream === process.stdout && isInteractive(stream);
}

export function formatDownloads({ cacheFolder, tools }: ToolDownloads): Line[] {
  if (tools.length === 0) return [];
  return [
    { text: `Tools to download to ${cacheFolder}`, tone: 'heading' },
    ...tools.map(({ name, version, source }) => ({ text: `  ${name} ${version} from ${source}`, hangingIndent: 4 })),
  ];
}

const MESSAGE_TONES = { progress: 'dim', hint: 'dim', info: undefined, warning: 'warning' } as const;

function drawEvent(stream: OutputStream, event: CommonEvent): void {
  switch (event.type) {
    case 'message':
      if (event.level !== 'progress' || isInteractive(stream))
        print(stream, [{ text: event.text, tone: MESSAGE_TONES[event.level] }]);
      break;
    case 'folder-busy':
      // This goes to stderr, because stdout may be reserved for the command's result.
      print(process.stderr, [{ text: event.text, tone: 'dim' }]);
      break;
    case 'host-key-unknown':
      print(stream, [
        { text: event.text, hangingIndent: 2 },
        { text: 'To verify the key, run this on that host: ssh-keyscan localhost | ssh-keygen -lf -', tone: 'dim' },
      ]);
      break;
    case 'downloads-proposed':
      print(stream, formatDownloads(event.downloads));
  }
}

function createPrompter(output: NodeJS.WritableStream, signal: AbortSignal): Prompter {
  const load = (): Promise<typeof import('./plain/prompts.ts')> => import('./plain/prompts.ts');
  const context = { output, signal };
  return {
    confirm: async (question, initial) => (await load()).askYesNo(question, initial, context),
    askText: async (question) => (await load()).askLine(question, context),
    askPassword: async (question) => (await load()).askPassword(question, context),
    choose: async (title, choices) =>
      (await (await load()).askMenu({ title, choices, initial: choices[0]?.value ?? '' }, context)).join(),
  };
}

export function createTerminal(stream: Terminal['stream'], signal: AbortSignal, canAsk = false): Terminal {
  return {
    stream,
    signal,
    prompter: canAsk ? createPrompter(stream, signal) : undefined,
    emit: (event) => drawEvent(stream, event),
  };
}
