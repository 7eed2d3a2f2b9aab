import { type Key, useInput } from 'ink';
import { useRef } from 'react';

export type KeyHandler = (input: string, key: Partial<Key>) => void;

/**
 * Ink hands over as one text what was typed or pasted between two reads, Enter and Backspace included.
 * This gives them one by one.
 */
export function useKeys(handle: KeyHandler): void {
  const latest = useRef(handle);
  latest.current = handle;
  useInput((input, key) => {
    if (input.length < 2) return latest.current(input, key);
    for (const character of input) {
      const named = { return: /[\r\n]/.test(character), backspace: character === '\x7f' || character === '\b' };
      latest.current(character, named);
    }
  });
}
