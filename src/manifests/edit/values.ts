import type { KeyPath } from '../../model/spec.ts';
import { type ExpandedSize, measureExpandedSize } from '../../util/limits.ts';
import { listChildNodes } from './layout.ts';
import { type MapNode, resolveAlias, type ScalarNode, type YamlNode, type YamlPair } from './tree.ts';

export interface MapEntry {
  /** The map that contains the pair. For a key that is inherited through `<<`, this is the merged map. */
  owner: MapNode;
  pair: YamlPair;
}

/** In quotes, `<<` is a key like any other. */
export function isMergeKey({ name, key }: YamlPair): boolean {
  return name === '<<' && key.end - key.start === name.length;
}

function listMergedMaps({ value }: YamlPair): MapNode[] {
  const source = resolveAlias(value);
  return (source.type === 'list' ? source.items.map(resolveAlias) : [source]).filter((node) => node.type === 'map');
}

/**
 * As in kubectl, the last occurrence of a key wins, even if it comes from a `<<`. Within one `<<`, the first map wins.
 */
export function findMapEntry(map: MapNode, name: string): MapEntry | undefined {
  for (let index = map.pairs.length - 1; index >= 0; index--) {
    const pair = map.pairs[index] as YamlPair;
    if (!isMergeKey(pair)) {
      if (pair.name === name) return { owner: map, pair };
      continue;
    }
    for (const source of listMergedMaps(pair)) {
      const entry = findMapEntry(source, name);
      if (entry !== undefined) return entry;
    }
  }
  return undefined;
}

export function listMapKeys({ pairs }: MapNode): string[] {
  if (!pairs.some(isMergeKey)) return [...new Set(pairs.map(({ name }) => name))];
  const direct = pairs.filter((pair) => !isMergeKey(pair)).map(({ name }) => name);
  return [...new Set([...direct, ...pairs.filter(isMergeKey).flatMap(listMergedMaps).flatMap(listMapKeys)])];
}

const isNonString = (node: YamlNode): node is ScalarNode =>
  node.type === 'scalar' && typeof node.value !== 'string' && node.value !== null;

/** Finds the booleans and numbers below a node, and the keys that Kubernetes reads as a different string. */
export function findNonStrings(root: YamlNode): { path: KeyPath; isKey: boolean }[] {
  const matches: { path: KeyPath; isKey: boolean }[] = [];
  const path: (string | number)[] = [];
  const enter = (step: string | number, value: YamlNode, key?: YamlNode): void => {
    path.push(step);
    if (key && isNonString(key) && String(key.value) !== key.text) matches.push({ path: [...path], isKey: true });
    visit(resolveAlias(value));
    path.pop();
  };
  const visit = (node: YamlNode): void => {
    if (node.type === 'map') {
      for (const pair of node.pairs)
        if (isMergeKey(pair)) listMergedMaps(pair).forEach(visit);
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

export function readNodeValue(given: YamlNode): unknown {
  const node = resolveAlias(given);
  if (node.type === 'scalar') return node.value;
  if (node.type === 'list') return node.items.map(readNodeValue);
  if (!node.pairs.some(isMergeKey))
    return Object.fromEntries(node.pairs.map(({ name, value }) => [name, readNodeValue(value)]));
  return Object.fromEntries(
    listMapKeys(node).map((name) => [name, readNodeValue(findMapEntry(node, name)?.pair.value ?? node)]),
  );
}

/** Measures the size that the nodes would have with their aliases expanded, without expanding them. */
export function measureExpanded(roots: readonly YamlNode[]): ExpandedSize {
  return measureExpandedSize(roots, (node) =>
    node.type === 'scalar' ? node.text : listChildNodes(node).map(resolveAlias),
  );
}

/**
 * Formats a node as one line of YAML, with its aliases expanded. Numbers and booleans keep their source text, which
 * matters if they are quoted later.
 */
export function formatExpanded(given: YamlNode | undefined): string {
  const node = given && resolveAlias(given);
  if (node === undefined) return 'null';
  if (node.type === 'list') return `[${node.items.map(formatExpanded).join(', ')}]`;
  if (node.type === 'scalar') return typeof node.value === 'string' ? JSON.stringify(node.value) : node.text || 'null';
  return `{${listMapKeys(node)
    .map((name) => findMapEntry(node, name)?.pair)
    .map((pair) => `${formatExpanded(pair?.key)}: ${formatExpanded(pair?.value)}`)
    .join(', ')}}`;
}
