import * as z from 'zod/mini';
import type { AddonName } from '../model/spec.ts';
import { type KeyNote, makeKeyNotes } from './key-notes.ts';
import { makeSpecSchema } from './schema.ts';

/** From the spec's folder. A copy lies in each, so that editors need no network and it fits the release that wrote it. */
export const SCHEMA_FILE = '.kubeusher/schema.json';

/** Words that an editor offers but does not insist on, by the same paths as the key notes. */
export type Suggestions = Readonly<Record<string, readonly string[]>>;

type Schema = z.core.$ZodType;

/** The map that a pipe reads, if it reads one. zod's own `toJSONSchema` sees only a pipe's ends, which take anything. */
function structureOf(schema: Schema): Schema | undefined {
  if (schema instanceof z.ZodMiniOptional) return structureOf(schema.def.innerType);
  if (schema instanceof z.ZodMiniPipe) return structureOf(schema.def.in) ?? structureOf(schema.def.out);
  return ['unknown', 'transform'].includes(schema._zod.def.type) ? undefined : schema;
}

function formOf(schema: Schema, path: string, notes: Record<string, KeyNote>, suggestions: Suggestions): object {
  const inner = (child: Schema, at: string): object => {
    const { text, fallback } = notes[at] ?? {};
    const description = text && `${text}.${fallback === undefined ? '' : ` Default: ${fallback}.`}`;
    return { description, ...formOf(child, at, notes, suggestions) };
  };
  const { choices, mayBeUrl } = notes[path] ?? {};
  const structure = structureOf(schema);
  if (structure instanceof z.ZodMiniLiteral) return { enum: structure.def.values };
  if (structure instanceof z.ZodMiniArray) return { type: 'array', items: inner(structure.def.element, `${path}[]`) };
  if (structure instanceof z.ZodMiniRecord) {
    const { valueType } = structure.def;
    return { type: 'object', additionalProperties: structureOf(valueType) && inner(valueType, `${path}.*`) };
  }
  if (structure instanceof z.ZodMiniObject) {
    const keys = Object.entries<Schema>(structure.shape);
    const required = keys.filter(([, child]) => !(child instanceof z.ZodMiniOptional)).map(([key]) => key);
    return {
      type: mayBeUrl ? ['string', 'object'] : 'object',
      properties: Object.fromEntries(keys.map(([key, child]) => [key, inner(child, path ? `${path}.${key}` : key)])),
      required: required.length === 0 ? undefined : required,
      additionalProperties: false,
    };
  }
  // As in the spec, a number counts as text.
  return choices === undefined ? { type: ['string', 'number'], examples: suggestions[path] } : { enum: choices };
}

/** Draft 7, the newest that every YAML editor reads. It knows keys, types and choices; `generate` checks the rest. */
export function jsonSchemaOf(addons: readonly AddonName[], suggestions: Suggestions): object {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'kubeusher.yaml',
    description: 'What a cluster should be.',
    ...formOf(makeSpecSchema(addons), '', makeKeyNotes(addons), suggestions),
    required: ['distro'],
  };
}
