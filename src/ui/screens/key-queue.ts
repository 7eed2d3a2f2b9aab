import { type Context, createContext, useContext, useLayoutEffect, useReducer } from 'react';
import type { KeyPress } from './keyboard.ts';

interface Receiver {
  receive(key: KeyPress): void;
  takesText: boolean;
}

/**
 * Hands keys to the screen one at a time, each after the screen has rendered the last. Keys that are typed ahead or
 * pasted therefore reach the screen that they were meant for, and never a stale one.
 */
export class KeyQueue {
  private readonly keys: KeyPress[] = [];
  private receiver: Receiver | undefined;

  constructor(private readonly onError: (error: unknown) => void) {}

  push(key: KeyPress): void {
    if (this.keys.push(key) === 1) queueMicrotask(() => this.deliver());
  }

  clear(): void {
    this.keys.length = 0;
  }

  /** Asks for one key. Returns a function that withdraws the request. */
  request(receiver: Receiver): () => void {
    this.receiver = receiver;
    queueMicrotask(() => this.deliver());
    return () => {
      if (this.receiver === receiver) this.receiver = undefined;
    };
  }

  private deliver(): void {
    const { receiver, keys } = this;
    const [first] = keys;
    if (receiver === undefined || first === undefined) return;
    this.receiver = undefined;
    // A paste is delivered whole, because rendering after each of its characters would take seconds.
    const textLength = receiver.takesText ? [...keys, { text: '' }].findIndex(({ text }) => text === '') : 0;
    const taken = keys.splice(0, Math.max(1, textLength));
    try {
      receiver.receive({ ...first, text: taken.map(({ text }) => text).join('') });
    } catch (error) {
      this.onError(error);
    }
  }
}

/** It has no value while a screen that has been answered waits for the next one. */
export const KeyQueueContext: Context<KeyQueue | undefined> = createContext<KeyQueue | undefined>(undefined);

/** Only one component at a time may be active. */
export function useKeys(handle: (key: KeyPress) => void, { isActive = true, takesText = false } = {}): void {
  const queue = useContext(KeyQueueContext);
  const [, rerender] = useReducer((count: number) => count + 1, 0);
  useLayoutEffect(() => {
    const receive = (key: KeyPress): void => {
      rerender();
      handle(key);
    };
    return isActive ? queue?.request({ receive, takesText }) : undefined;
  });
}
