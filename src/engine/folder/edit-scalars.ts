import { type Document, isScalar, parseDocument, type Scalar, stringify } from 'yaml';
import { formatYamlDocuments, toYamlDocuments } from '../../manifests/draft/documents.ts';
import { mergeThreeWays } from './merge.ts';

/**
 * Sets a scalar's text. If the old text had the default quoting style, the YAML writer chooses the new style, so that
 * the file has the same bytes as one that was generated with this text.
 */
export function setScalarText(scalar: Scalar, text: string): void {
  const defaultScalar = parseDocument(stringify(scalar.value, { lineWidth: 0 })).contents;
  if (isScalar(defaultScalar) && defaultScalar.type === scalar.type) scalar.type = undefined;
  scalar.value = text;
}

/** Edits the documents of a generated YAML file. The lines that do not change keep the layout that the user gave them. */
export function editDocuments(path: string, text: string, edit: (document: Document) => void): string {
  const documents = toYamlDocuments(text);
  const before = formatYamlDocuments(documents);
  for (const document of documents) edit(document);
  const after = formatYamlDocuments(documents);
  const merged = mergeThreeWays(path, before, text, after);
  return merged.conflicts.length === 0 ? merged.text : after;
}
