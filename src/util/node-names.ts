import { summarizeWords } from './text.ts';

const MAX_NAMES = 4;

/** Returns "a, b and c", or "a, b, c and 7 more" for a long list. */
export function formatNodeNames(nodes: readonly { name: string }[], maxNames = MAX_NAMES): string {
  const names = nodes.map(({ name }) => name);
  return summarizeWords(names, maxNames);
}
