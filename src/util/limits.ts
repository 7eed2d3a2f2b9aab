const MEBIBYTE = 1024 * 1024;

/** The size limit for a spec, a lock, a facts file, or a config to import. */
export const MAX_SETTINGS_BYTES = MEBIBYTE;
/** The size limit for any other file that is read into memory. */
export const MAX_FILE_BYTES = 64 * MEBIBYTE;
export const MAX_DEPTH = 100;

/** The size of a value with its YAML aliases expanded. */
export interface ExpandedSize {
  values: number;
  characters: number;
  depth: number;
}

export const SETTINGS_SIZE_LIMIT: ExpandedSize = { values: 100_000, characters: MAX_SETTINGS_BYTES, depth: MAX_DEPTH };
/** The combined limit for all documents of one file that have aliases. */
export const MANIFEST_SIZE_LIMIT: ExpandedSize = { values: 2_000_000, characters: MAX_FILE_BYTES, depth: MAX_DEPTH };

const INFINITE_SIZE: ExpandedSize = { values: Infinity, characters: Infinity, depth: Infinity };

/** Adds thousands separators. `toLocaleString` is avoided because its locale data is slow to load. */
export const formatCount = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');
export const formatMebibytes = (bytes: number): string => `${bytes / MEBIBYTE} MiB`;

/**
 * Measures a tree as if its aliases were expanded. Each node is visited once, because a few lines of aliases can expand
 * to billions. `getParts` returns a scalar's text, or a collection's keys and values with each alias replaced by its
 * target.
 */
export function measureExpandedSize<Node>(
  roots: readonly Node[],
  getParts: (node: Node) => string | readonly Node[],
): ExpandedSize {
  const cache = new Map<Node, ExpandedSize>();
  const measure = (node: Node): ExpandedSize => {
    const cached = cache.get(node);
    if (cached !== undefined) return cached;
    const parts = getParts(node);
    if (typeof parts === 'string') return { values: 1, characters: parts.length, depth: 0 };
    // An alias inside its own anchor finds this entry, and so measures as infinite.
    cache.set(node, INFINITE_SIZE);
    const { values, characters, depth } = sumSizes(parts);
    const size = { values: values + 1, characters, depth: depth + 1 };
    cache.set(node, size);
    return size;
  };
  const sumSizes = (nodes: readonly Node[]): ExpandedSize => {
    const sum = { values: 0, characters: 0, depth: 0 };
    for (const node of nodes) {
      const { values, characters, depth } = measure(node);
      sum.values += values;
      sum.characters += characters;
      sum.depth = Math.max(sum.depth, depth);
    }
    return sum;
  };
  return sumSizes(roots);
}

/** Describes the first limit that is exceeded, in words that can follow "it has". */
export function describeExceededLimit(
  { values, characters, depth }: ExpandedSize,
  limit: ExpandedSize,
): string | undefined {
  if (depth > limit.depth) return `more than the limit of ${limit.depth} levels of nesting`;
  if (values > limit.values) return `more than the limit of ${formatCount(limit.values)} keys and values`;
  return characters > limit.characters
    ? `more than the limit of ${formatMebibytes(limit.characters)} of text`
    : undefined;
}
