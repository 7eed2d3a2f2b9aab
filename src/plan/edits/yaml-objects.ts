import { isMap as isMapNode, isNode, isScalar, isSeq, LineCounter } from 'yaml';
import { InputError } from '../../model/errors.ts';
import { getValueAt, isMap, type KeyPath } from '../../model/spec.ts';
import { parseDocumentsWithinLimits } from '../../spec/yaml-limits.ts';
import { makeSyntaxError, readYamlValue } from '../../spec/yaml-source.ts';

/** A document of a generated YAML file, normalized to the form that `Draft` uses before it writes the file. */
export interface YamlObject {
  value: Record<string, unknown>;
  /** Set for a kubeadm document that is embedded as text in kind's config. */
  isPatch?: boolean;
  /** Returns the line of the deepest key of this path that exists, and how many keys of the path led to it. */
  locate(path: KeyPath): { line: number; depth: number };
}

/** Maps merge, and anything else replaces. With `joinsLists`, lists grow instead. */
export function mergeValues(base: unknown, override: unknown, joinsLists = false): unknown {
  if (joinsLists && Array.isArray(base) && Array.isArray(override)) return [...base, ...override];
  if (!isMap(base) || !isMap(override)) return override;
  const entries = Object.entries(override).map(([key, item]) => [key, mergeValues(base[key], item, joinsLists)]);
  return { ...base, ...Object.fromEntries(entries) };
}

/** kubeadm's arguments become a map, and `key+` of k3s and RKE2 adds to `key`. */
function normalize(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) {
    if (!/^(extraArgs|kubeletExtraArgs)$/.test(key)) return value.map((item) => normalize(item));
    return Object.fromEntries(value.filter(isMap).map((item) => [item.name, item.value]));
  }
  if (!isMap(value)) return value;
  const result = new Map<string, unknown>();
  for (const [written, item] of Object.entries(value)) {
    const name = written.replace(/\+$/, '');
    const isAdded = name !== written && result.has(name);
    result.set(name, isAdded ? [result.get(name), item].flat() : normalize(item, name));
  }
  return Object.fromEntries(result);
}

/** Follows a path of the normalized value through the nodes as they were written. */
function locateIn(root: unknown, path: KeyPath): { offset: number; depth: number } {
  let [node, offset, depth] = [root, isNode(root) ? (root.range?.[0] ?? 0) : 0, 0];
  for (const key of path) {
    const pair = isMapNode(node)
      ? node.items.findLast((item) => isScalar(item.key) && String(item.key.value).replace(/\+$/, '') === key)
      : undefined;
    const items = isSeq(node) ? node.items : [];
    const item =
      typeof key === 'number'
        ? items[key]
        : items.findLast((candidate) => isMapNode(candidate) && candidate.get('name') === key);
    const marker = pair?.key ?? item;
    if (!isNode(marker)) break;
    [node, offset, depth] = [pair?.value ?? item, marker.range?.[0] ?? offset, depth + 1];
  }
  return { offset, depth };
}

/** Reads the documents as they are written. `linesBefore` is for a text that is embedded in the file. */
export function readDocuments(text: string, file: string, linesBefore = 0): YamlObject[] {
  const lines = new LineCounter();
  const findLine = (offset: number): number =>
    linesBefore + lines.linePos(Math.min(offset, text.trimEnd().length)).line;
  return parseDocumentsWithinLimits(text, file, lines).flatMap((document) => {
    const [error] = document.errors;
    if (error !== undefined)
      throw makeSyntaxError('\n'.repeat(linesBefore) + text, error, { file, line: findLine(error.pos[0]) });
    const locate: YamlObject['locate'] = (path) => {
      const { offset, depth } = locateIn(document.contents, path);
      return { line: findLine(offset), depth };
    };
    const value = readYamlValue({ document, file, place: () => ({ file }) });
    if (value === null) return [];
    if (isMap(value)) return { value, locate };
    const fix = 'Write each setting as "key: value", with a plain space after the colon.';
    throw new InputError('invalid-yaml', 'This document is not a YAML map.', fix, { file, line: locate([]).line });
  });
}

function parseObjects(text: string, file: string, linesBefore = 0): YamlObject[] {
  return readDocuments(text, file, linesBefore).map(({ value, locate }) => ({
    value: normalize(value) as YamlObject['value'],
    locate,
  }));
}

/** kind merges its patches by their `kind`: first the cluster's, then a node's own. */
function mergePatches(cluster: YamlObject, file: string): YamlObject[] {
  const nodes = Array.isArray(cluster.value.nodes) ? cluster.value.nodes : [];
  const owners: [unknown, KeyPath][] = [
    [cluster.value, []],
    ...nodes.map((node, index): [unknown, KeyPath] => [node, ['nodes', index]]),
  ];
  const patches = owners.flatMap(([owner, path]) =>
    [getValueAt(owner, 'kubeadmConfigPatches')].flat().flatMap((text, index) => {
      const { line } = cluster.locate([...path, 'kubeadmConfigPatches', index]);
      return typeof text === 'string' ? parseObjects(text, file, line) : [];
    }),
  );
  return [...new Set(patches.map(({ value }) => value.kind))].map((kind) => {
    const layers = patches.filter(({ value }) => value.kind === kind);
    return {
      value: layers.reduce<unknown>((base, { value }) => mergeValues(base, value), {}) as YamlObject['value'],
      isPatch: true,
      locate: (path) => layers.map((layer) => layer.locate(path)).reduce((a, b) => (b.depth >= a.depth ? b : a)),
    };
  });
}

/** Throws an `InputError` for a text that the program which reads the file could not parse. */
export function readObjects(text: string, file: string): YamlObject[] {
  return parseObjects(text, file).flatMap((object) => {
    if (object.value.kind !== 'Cluster') return object;
    const withoutPatches = JSON.stringify(object.value, (key, item) =>
      key === 'kubeadmConfigPatches' ? undefined : item,
    );
    return [{ ...object, value: JSON.parse(withoutPatches) }, ...mergePatches(object, file)];
  });
}
