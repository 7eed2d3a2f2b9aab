import { listed } from './text.ts';

const MOST_NAMED = 4;

/** "a, b and c", or for many "a, b, c and 7 more". */
export function namesOf(nodes: readonly { name: string }[]): string {
  const names = nodes.map(({ name }) => name);
  const shown = MOST_NAMED - 1;
  return listed(names.length > MOST_NAMED ? [...names.slice(0, shown), `${names.length - shown} more`] : names);
}
