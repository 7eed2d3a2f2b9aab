import { emitKeypressEvents, type Interface, type Key } from 'node:readline';
import { PassThrough } from 'node:stream';

/** A key, as `node:readline` names it. `text` is what it types, and is empty for a control key. */
export interface KeyPress extends Key {
  text: string;
}

/** Node waits 500 ms by default to tell Esc from the start of an escape sequence, which makes Esc feel broken. */
const ESCAPE_TIMEOUT_MS = 40;

export const isCtrlC = ({ ctrl, name }: KeyPress): boolean => ctrl === true && name === 'c';

function toKeyPresses(typed: string | undefined, key: Key): KeyPress[] {
  // Several Esc in quick succession arrive as one key.
  if (key.name === 'escape') return [...(key.sequence ?? '')].map(() => ({ name: 'escape', text: '' }));
  const isText = typed !== undefined && !key.ctrl && !key.meta && !/\p{Cc}/u.test(typed);
  return [{ ...key, name: key.name === 'enter' ? 'return' : key.name, text: isText ? typed : '' }];
}

/**
 * Reads keys in raw mode until the returned function is called. Ink's `useInput` is not used, because it reports
 * Backspace and Delete as the same key, and drops control keys that arrive together with text.
 */
export function listenForKeys(stdin: NodeJS.ReadStream, onKey: (key: KeyPress) => void): () => void {
  const decoder = new PassThrough();
  emitKeypressEvents(decoder, { escapeCodeTimeout: ESCAPE_TIMEOUT_MS } as unknown as Interface);
  decoder.on('keypress', (typed: string | undefined, key: Key) => toKeyPresses(typed, key).forEach(onKey));
  const onData = (data: Buffer | string): void => void decoder.write(data);
  // A terminal that has been closed refuses to leave raw mode. SIGHUP then ends the run.
  const ignoreError = (): void => {};
  stdin.on('error', ignoreError).setRawMode(true);
  stdin.on('data', onData).resume();
  stdin.ref();
  return () => {
    decoder.removeAllListeners('keypress');
    stdin.off('data', onData).setRawMode(false);
    stdin.off('error', ignoreError).pause();
  };
}
