const MEBIBYTE = 1024 * 1024;

/** A spec, a lock, a facts file, or a config to import. */
export const MAX_SETTINGS_BYTES = MEBIBYTE;
/** Any other file that is read whole. */
export const MAX_FILE_BYTES = 64 * MEBIBYTE;
export const MAX_DEPTH = 100;

/** The size of a value with its aliases written out. */
export interface Extent {
  values: number;
  characters: number;
  depth: number;
}

export const SETTINGS_EXTENT: Extent = { values: 100_000, characters: MAX_SETTINGS_BYTES, depth: MAX_DEPTH };
/** For all the documents of one file that have aliases, together. */
export const MANIFEST_EXTENT: Extent = { values: 2_000_000, characters: MAX_FILE_BYTES, depth: MAX_DEPTH };

const ENDLESS: Extent = { values: Infinity, characters: Infinity, depth: Infinity };

/** 100,000. Not by `toLocaleString`, whose tables take long to load. */
export const inDigits = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');
export const inMebibytes = (bytes: number): string => `${bytes / MEBIBYTE} MiB`;

/**
 * Visits each node once, since a few lines of aliases can name billions.
 * `partsOf` gives a scalar's text, or a collection's keys and values with each alias replaced by its target.
 */
export function extentOf<Node>(roots: readonly Node[], partsOf: (node: Node) => string | readonly Node[]): Extent {
  const known = new Map<Node, Extent>();
  const measure = (node: Node): Extent => {
    const earlier = known.get(node);
    if (earlier !== undefined) return earlier;
    const parts = partsOf(node);
    if (typeof parts === 'string') return { values: 1, characters: parts.length, depth: 0 };
    // What an alias inside its own anchor finds.
    known.set(node, ENDLESS);
    const { values, characters, depth } = total(parts);
    const extent = { values: values + 1, characters, depth: depth + 1 };
    known.set(node, extent);
    return extent;
  };
  const total = (nodes: readonly Node[]): Extent => {
    const sum = { values: 0, characters: 0, depth: 0 };
    for (const node of nodes) {
      const { values, characters, depth } = measure(node);
      sum.values += values;
      sum.characters += characters;
      sum.depth = Math.max(sum.depth, depth);
    }
    return sum;
  };
  return total(roots);
}

/** The limit that is passed, as in "it has …". */
export function excessOf({ values, characters, depth }: Extent, limit: Extent): string | undefined {
  if (depth > limit.depth) return `more than the limit of ${limit.depth} levels of nesting`;
  if (values > limit.values) return `more than the limit of ${inDigits(limit.values)} keys and values`;
  return characters > limit.characters ? `more than the limit of ${inMebibytes(limit.characters)} of text` : undefined;
}
