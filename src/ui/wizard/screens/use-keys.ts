import { type Key, useInput } from 'ink';
import { useRef } from 'react';

export type KeyHandler = (input: string, key: Partial<Key>) => void;

/**
 * Ink delivers everything that was typed or pasted between two reads as one string, including Enter and Backspace.
 * This hook calls the handler once for each character.
 */
export function useKeys(handle: KeyHandler): void {
  const latest = useRef(handle);
  latest.current = handle;
  useInput((input, key) => {
    if (input.length < 2) return latest.current(input, key);
    for (const character of input) {
      const specialKeys = { return: /[\r\n]/.test(character), backspace: character === '\x7f' || character === '\b' };
      latest.current(character, specialKeys);
    }
  });
}
