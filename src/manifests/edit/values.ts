import type { KeyPath } from '../../model/spec.ts';
import { type Extent, extentOf } from '../../util/limits.ts';
import { childrenOf } from './layout.ts';
import { type MapNode, type Node, type Pair, resolved, type ScalarNode } from './tree.ts';

export interface Entry {
  /** The map that contains the pair. For a key that is inherited through `<<`, this is the merged map. */
  owner: MapNode;
  pair: Pair;
}

/** In quotes, `<<` is a key like any other. */
export function isMerge({ name, key }: Pair): boolean {
  return name === '<<' && key.end - key.start === name.length;
}

function listMergedMaps({ value }: Pair): MapNode[] {
  const source = resolved(value);
  return (source.type === 'list' ? source.items.map(resolved) : [source]).filter((node) => node.type === 'map');
}

/**
 * As in kubectl, the last occurrence of a key wins, even if it comes from a `<<`. Within one `<<`, the first map wins.
 */
export function entryOf(map: MapNode, name: string): Entry | undefined {
  for (let index = map.pairs.length - 1; index >= 0; index--) {
    const pair = map.pairs[index] as Pair;
    if (!isMerge(pair)) {
      if (pair.name === name) return { owner: map, pair };
      continue;
    }
    for (const source of listMergedMaps(pair)) {
      const entry = entryOf(source, name);
      if (entry !== undefined) return entry;
    }
  }
  return undefined;
}

export function namesOf({ pairs }: MapNode): string[] {
  if (!pairs.some(isMerge)) return [...new Set(pairs.map(({ name }) => name))];
  const direct = pairs.filter((pair) => !isMerge(pair)).map(({ name }) => name);
  return [...new Set([...direct, ...pairs.filter(isMerge).flatMap(listMergedMaps).flatMap(namesOf)])];
}

const isNonString = (node: Node): node is ScalarNode =>
  node.type === 'scalar' && typeof node.value !== 'string' && node.value !== null;

/** Finds the booleans and numbers below a node, and the keys that Kubernetes reads as a different string. */
export function nonStringsIn(root: Node): { path: KeyPath; isKey: boolean }[] {
  const matches: { path: KeyPath; isKey: boolean }[] = [];
  const path: (string | number)[] = [];
  const enter = (step: string | number, value: Node, key?: Node): void => {
    path.push(step);
    if (key && isNonString(key) && String(key.value) !== key.text) matches.push({ path: [...path], isKey: true });
    visit(resolved(value));
    path.pop();
  };
  const visit = (node: Node): void => {
    if (node.type === 'map') {
      for (const pair of node.pairs)
        if (isMerge(pair)) listMergedMaps(pair).forEach(visit);
        else enter(pair.name, pair.value, pair.key);
    } else if (node.type === 'list') {
      node.items.forEach((item, index) => {
        enter(index, item);
      });
    } else if (isNonString(node)) {
      matches.push({ path: [...path], isKey: false });
    }
  };
  visit(root);
  return matches;
}

export function plainOf(given: Node): unknown {
  const node = resolved(given);
  if (node.type === 'scalar') return node.value;
  if (node.type === 'list') return node.items.map(plainOf);
  if (!node.pairs.some(isMerge)) return Object.fromEntries(node.pairs.map(({ name, value }) => [name, plainOf(value)]));
  return Object.fromEntries(namesOf(node).map((name) => [name, plainOf(entryOf(node, name)?.pair.value ?? node)]));
}

/** Measures the size that the nodes would have with their aliases expanded, without expanding them. */
export function expandedExtent(roots: readonly Node[]): Extent {
  return extentOf(roots, (node) => (node.type === 'scalar' ? node.text : childrenOf(node).map(resolved)));
}

/**
 * Formats a node as one line of YAML, with its aliases expanded. Numbers and booleans keep their source text, which
 * matters if they are quoted later.
 */
export function writtenOut(given: Node | undefined): string {
  const node = given && resolved(given);
  if (node === undefined) return 'null';
  if (node.type === 'list') return `[${node.items.map(writtenOut).join(', ')}]`;
  if (node.type === 'scalar') return typeof node.value === 'string' ? JSON.stringify(node.value) : node.text || 'null';
  return `{${namesOf(node)
    .map((name) => entryOf(node, name)?.pair)
    .map((pair) => `${writtenOut(pair?.key)}: ${writtenOut(pair?.value)}`)
    .join(', ')}}`;
}
