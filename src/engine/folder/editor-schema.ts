import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADDONS } from '../../addons/addons.ts';
import { TYPICAL_HOSTS } from '../../host/facts/typical.ts';
import { LOCAL } from '../../model/spec.ts';
import { PITFALLS } from '../../pitfalls/pitfalls.ts';
import { buildJsonSchema, SCHEMA_FILE } from '../../spec/json-schema.ts';
import { decodeText } from '../../spec/text-file.ts';
import { shareDefinitions } from './schema-definitions.ts';

export function formatEditorSchema(): string {
  const schema = buildJsonSchema(ADDONS, {
    'nodes[].host': [LOCAL],
    'nodes[].os': TYPICAL_HOSTS.map(({ id }) => id),
    'skip[]': PITFALLS.filter(({ predict }) => predict !== undefined)
      .map(({ id }) => id)
      .sort(),
  });
  return `${JSON.stringify(shareDefinitions({ ...schema }), null, 2)}\n`;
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
