import { isDeepStrictEqual } from 'node:util';
import { load } from 'js-yaml';
import { isMap, type KeyPath } from '../../model/spec.ts';
import { ManifestFile } from '../edit/manifest-file.ts';
import { joinPath, PRINTED_MAP, type RenderedDocument } from './render/documents.ts';
import { hasPlaceholder } from './render/placeholders.ts';

/**
 * Kubernetes reads a null as a missing key. The key of a port that an action prints is chosen by that action, and
 * annotations that lose their last written entry may keep printed ones. A selector is as empty as the labels it repeats.
 */
function normalize(value: unknown, key?: string): unknown {
  if (Array.isArray(value)) return value.map((item) => normalize(item));
  if (!isMap(value)) return value;
  if (key === 'port' && hasPlaceholder(Object.values(value).join())) return key;
  if (key === 'annotations' && isDeepStrictEqual(value, load(PRINTED_MAP))) return null;
  if (key === 'selector' && isDeepStrictEqual(value, { matchLabels: null })) return null;
  const entries = Object.entries(value).map(([name, item]) => [name, normalize(item, name)]);
  return Object.fromEntries(entries.filter(([, item]) => item !== null));
}

/** Returns the value of a YAML document, or its text if it is not valid. */
export function readDocumentValue(text: string): unknown {
  const { roots, fault, isTemplate } = new ManifestFile({ path: '', text });
  return fault === undefined && !isTemplate ? normalize(roots[0]?.value) : text;
}

/** Lists the paths at which two values differ. */
export function listDifferences(a: unknown, b: unknown, path: KeyPath = []): KeyPath[] {
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length)
    return a.flatMap((item, index) => listDifferences(item, b[index], [...path, index]));
  if (!isMap(a) || !isMap(b)) return isDeepStrictEqual(a, b) ? [] : [path];
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].flatMap((key) =>
    listDifferences(a[key], b[key], [...path, key]),
  );
}

function countRepeatedKeys({ lines }: RenderedDocument): number {
  const keys = lines.flatMap(({ parent, key }) =>
    key === undefined ? [] : `${parent.line} ${joinPath(parent.path, key)}`,
  );
  return keys.length - new Set(keys).size;
}

/** A new selector repeats the actions of the pod labels. */
function listInclusions({ inclusions }: RenderedDocument): string[] {
  return inclusions.flatMap(({ parent, inclusion }) =>
    parent.path === 'spec.selector.matchLabels' ? [] : `${parent.path} ${inclusion?.source}`,
  );
}

/** Whether a document of the edited template has the expected value, and its actions still print into the same maps. */
export function matchesExpected(edited: RenderedDocument, original: RenderedDocument, expected: string): boolean {
  return (
    (edited.text === expected || isDeepStrictEqual(readDocumentValue(edited.text), readDocumentValue(expected))) &&
    countRepeatedKeys(edited) <= countRepeatedKeys(original) &&
    isDeepStrictEqual(listInclusions(edited), listInclusions(original))
  );
}
