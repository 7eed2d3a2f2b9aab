import { Document, isMap, isNode, isScalar, type Node, parseAllDocuments } from 'yaml';
import type { KeyPath } from '../../model/spec.ts';
import { wrapComment } from './template.ts';

// Kubernetes reads YAML 1.1, where `on`, `0644` and `1_000` are not strings unless they are quoted.
const OPTIONS = { compat: 'yaml-1.1', aliasDuplicateObjects: false } as const;

export function toYamlDocuments(content: string | readonly object[]): Document[] {
  if (typeof content !== 'string') return content.map((value) => new Document(value, OPTIONS));
  return parseAllDocuments(content, OPTIONS).map((document) => {
    if (document.errors[0] !== undefined) throw document.errors[0];
    if (document.directives) document.directives.docStart = null;
    return document;
  });
}

export function createYamlNode(document: Document, value: unknown): Node {
  return document.createNode(value, OPTIONS);
}

export function formatYamlComment(text: string): string {
  return wrapComment(text)
    .map((line) => ` ${line}`)
    .join('\n');
}

/** Adds the text as a comment above the key or list item at this path, unless the comment is already there. */
export function addYamlComment(document: Document, path: KeyPath, text: string): void {
  const parent = path.length === 1 ? document.contents : document.getIn(path.slice(0, -1), true);
  const last = path.at(-1);
  const pair = isMap(parent) ? parent.items.find(({ key }) => (isScalar(key) ? key.value : key) === last) : undefined;
  if (pair !== undefined && !isNode(pair.key)) pair.key = createYamlNode(document, pair.key);
  const commented = pair?.key ?? document.getIn(path, true);
  if (!isNode(commented) || commented.commentBefore?.includes(formatYamlComment(text))) return;
  commented.commentBefore = [commented.commentBefore, formatYamlComment(text)].filter(Boolean).join('\n');
}

export function formatYamlDocuments(documents: readonly Document[]): string {
  return documents.map((document) => document.toString({ lineWidth: 0, flowCollectionPadding: false })).join('---\n');
}
