import { isDeepStrictEqual } from 'node:util';
import { Document, isCollection, isMap as isMapNode, isScalar, isSeq, visit } from 'yaml';
import { isMap, type KeyPath, type Spec } from '../model/spec.ts';
import { SCHEMA_FILE } from './json-schema.ts';
import type { SpecSource } from './parse-spec.ts';
import { SPEC_KEYS } from './schema.ts';

const HEADER = ' What this cluster should be. After a change, run: kubeusher generate';
const LANGUAGE_SERVER = 'yaml-language-server:';
const MODELINE = ` ${LANGUAGE_SERVER} $schema=${SCHEMA_FILE}`;

function isFlat(value: unknown): boolean {
  const items = isMap(value) ? Object.values(value) : value;
  return Array.isArray(items) && items.every((item) => typeof item !== 'object');
}

function setValue(document: Document, path: KeyPath, value: unknown): void {
  const old = document.getIn(path, true);
  if (isScalar(old) && old.value !== null && typeof value !== 'object') {
    // Changing the value in place keeps the comment beside it.
    old.value = value;
    return;
  }
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  visit(node, {
    Collection(_, collection) {
      collection.flow = !path.includes('config') && !path.includes('values') && isFlat(collection.toJSON());
    },
  });
  document.setIn(path, node);
}

/** Changes only what differs, so that the user's comments and layout stay. */
function update(document: Document, path: KeyPath, before: unknown, after: unknown): void {
  if (isDeepStrictEqual(before, after)) return;
  const node = path.length === 0 ? document.contents : document.getIn(path, true);
  if (after === undefined) {
    document.deleteIn(path);
  } else if (isMap(before) && isMap(after) && isMapNode(node)) {
    const keys = new Set([...Object.keys(after), ...Object.keys(before)]);
    for (const key of keys) update(document, [...path, key], before[key], after[key]);
  } else if (Array.isArray(before) && Array.isArray(after) && isSeq(node) && node.items.length === before.length) {
    node.items.splice(after.length);
    for (const [index, item] of after.entries()) update(document, [...path, index], before[index], item);
  } else {
    setValue(document, path, after);
  }
}

/**
 * A hand-written spec gets the schema comment once, when its defaults are first filled in. The comment goes at the top,
 * because editors overlook it at the end of a file.
 */
function needsModeline({ spec: before, text }: SpecSource, after: Partial<Spec>): boolean {
  return before.version === undefined && after.version !== undefined && !text.includes(LANGUAGE_SERVER);
}

/** Returns the text of `kubeusher.yaml`. If the spec came from a file, the result is an edit of that file. */
export function formatSpec(spec: Partial<Spec>, source?: SpecSource): string {
  const values = new Map(Object.entries(spec));
  const ordered = Object.fromEntries((SPEC_KEYS.get('') ?? []).map((key) => [key, values.get(key)]));
  const wanted: unknown = JSON.parse(JSON.stringify(ordered));
  if (source !== undefined && isDeepStrictEqual(source.spec, wanted)) return source.text;

  const isEdit = source !== undefined && isCollection(source.document.contents);
  const document = isEdit ? source.document.clone() : new Document({});
  if (!isEdit) document.commentBefore = HEADER;
  if (!isEdit || needsModeline(source, spec))
    document.commentBefore = [document.commentBefore, MODELINE].filter(Boolean).join('\n');
  update(document, [], isEdit ? source.spec : {}, wanted);
  return document.toString({ lineWidth: 0, verifyAliasOrder: false });
}
