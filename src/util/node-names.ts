import { joinWords } from './text.ts';

const MAX_NAMES = 4;

/** Returns "a, b and c", or "a, b, c and 7 more" for a long list. */
export function formatNodeNames(nodes: readonly { name: string }[], maxNames = MAX_NAMES): string {
  const names = nodes.map(({ name }) => name);
  const shown = maxNames - 1;
  return joinWords(names.length > maxNames ? [...names.slice(0, shown), `${names.length - shown} more`] : names);
}
