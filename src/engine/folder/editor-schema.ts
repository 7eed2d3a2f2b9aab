import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADDONS } from '../../addons/addons.ts';
import { TYPICAL_HOSTS } from '../../host/facts/typical.ts';
import { isMap, LOCAL } from '../../model/spec.ts';
import { PITFALLS } from '../../pitfalls/pitfalls.ts';
import { buildJsonSchema, SCHEMA_FILE } from '../../spec/json-schema.ts';
import { decodeText } from '../../spec/text-file.ts';

/** Gives each key of the spec one line, so that a key which a new release adds is one line of the folder's diff. */
function formatSchema(value: unknown, indent: string): string {
  if (!isMap(value)) return JSON.stringify(value);
  const formatEntries = (map: object, format: (key: string, item: unknown) => string): string[] =>
    Object.entries(map).flatMap(([key, item]) =>
      item === undefined ? [] : `${JSON.stringify(key)}: ${format(key, item)}`,
    );
  const inner = `${indent}  `;
  const formatKeys = (keys: object): string =>
    `{\n${inner}${formatEntries(keys, (_, item) => formatSchema(item, inner)).join(`,\n${inner}`)}\n${indent}}`;
  const entries = formatEntries(value, (key, item) =>
    key === 'properties' && isMap(item) ? formatKeys(item) : formatSchema(item, indent),
  );
  return `{ ${entries.join(', ')} }`;
}

export function formatEditorSchema(): string {
  const schema = buildJsonSchema(ADDONS, {
    'nodes[].host': [LOCAL],
    'nodes[].os': TYPICAL_HOSTS.map(({ id }) => id),
    'skip[]': PITFALLS.filter(({ predict }) => predict !== undefined)
      .map(({ id }) => id)
      .sort(),
  });
  return `${formatSchema(schema, '')}\n`;
}

function readOrEmpty(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch {
    return '';
  }
}

/**
 * Lists the JSON Schema that the spec points editors to, if the folder's copy is outdated. It is replaced, never
 * merged.
 */
export function listEditorSchemaChanges(folder: string): { path: string; text: string }[] {
  const text = formatEditorSchema();
  return readOrEmpty(join(folder, SCHEMA_FILE)) === text ? [] : [{ path: SCHEMA_FILE, text }];
}
