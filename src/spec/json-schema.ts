import * as z from 'zod/mini';
import { SPEC_FILE } from '../model/folder-paths.ts';
import type { AddonName } from '../model/spec.ts';
import { type KeyDoc, makeKeyDocs } from './key-docs.ts';
import { makeSpecSchema } from './schema.ts';

/**
 * Relative to the spec's folder. Each folder has its own copy, so that editors need no network and the schema matches
 * the release that wrote it.
 */
export const SCHEMA_FILE = '.kubeusher/schema.json';

/** Values that an editor suggests but does not require, keyed by the same paths as `makeKeyDocs`. */
export type Suggestions = Readonly<Record<string, readonly string[]>>;

type Schema = z.core.$ZodType;

/**
 * Finds the structured schema inside a pipe, if any. zod's `toJSONSchema` sees only a pipe's ends, which accept
 * anything.
 */
function findStructure(schema: Schema): Schema | undefined {
  if (schema instanceof z.ZodMiniOptional) return findStructure(schema.def.innerType);
  if (schema instanceof z.ZodMiniPipe) return findStructure(schema.def.in) ?? findStructure(schema.def.out);
  return ['unknown', 'transform'].includes(schema._zod.def.type) ? undefined : schema;
}

function convertSchema(schema: Schema, path: string, docs: Record<string, KeyDoc>, suggestions: Suggestions): object {
  const convertChild = (child: Schema, childPath: string): object => {
    const { text, fallback } = docs[childPath] ?? {};
    const description = text && `${text}.${fallback === undefined ? '' : ` Default: ${fallback}.`}`;
    return { description, ...convertSchema(child, childPath, docs, suggestions) };
  };
  const { choices, types } = docs[path] ?? {};
  const structure = findStructure(schema);
  if (structure instanceof z.ZodMiniLiteral) return { enum: structure.def.values };
  if (structure instanceof z.ZodMiniArray)
    return { type: 'array', items: convertChild(structure.def.element, `${path}[]`) };
  if (structure instanceof z.ZodMiniRecord) {
    const { valueType } = structure.def;
    return { type: 'object', additionalProperties: docs[`${path}.*`] && convertChild(valueType, `${path}.*`) };
  }
  if (structure instanceof z.ZodMiniObject) {
    const keys = Object.entries<Schema>(structure.shape);
    const required = keys.filter(([, child]) => !(child instanceof z.ZodMiniOptional)).map(([key]) => key);
    return {
      type: types ?? 'object',
      properties: Object.fromEntries(
        keys.map(([key, child]) => [key, convertChild(child, path ? `${path}.${key}` : key)]),
      ),
      required: required.length === 0 ? undefined : required,
      additionalProperties: false,
    };
  }
  // As in the spec, a number counts as text.
  return choices === undefined
    ? { type: types ?? ['string', 'number'], examples: suggestions[path] }
    : { enum: choices };
}

/**
 * Uses draft 7, the newest that every YAML editor reads. It covers keys, types and choices; `generate` checks the rest.
 */
export function buildJsonSchema(addons: readonly AddonName[], suggestions: Suggestions): object {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: SPEC_FILE,
    description: 'What a cluster should be.',
    ...convertSchema(makeSpecSchema(addons), '', makeKeyDocs(addons), suggestions),
    required: ['distro'],
  };
}
