import { isMap } from '../../../model/spec.ts';
import type { Cursor } from '../../edit/cursor.ts';

export const PRESERVE_UNKNOWN_FIELDS = 'x-kubernetes-preserve-unknown-fields';
export const INT_OR_STRING = 'x-kubernetes-int-or-string';
export const EMBEDDED_RESOURCE = 'x-kubernetes-embedded-resource';
export const JUNCTORS = ['allOf', 'anyOf', 'oneOf', 'not'];

/** One node of a CRD's OpenAPI schema. */
export type Schema = Record<string, unknown>;

export const getProperties = ({ properties }: Schema): Schema => (isMap(properties) ? properties : {});

/** Returns the key, `anyOf` or `oneOf`, whose only choices are an integer and a string, on a node without a type. */
export function findIntOrStringKey(schema: Schema): string | undefined {
  if (schema.type) return undefined;
  return ['anyOf', 'oneOf'].find((key) => {
    const choices = schema[key];
    return (
      Array.isArray(choices) &&
      choices
        .map((choice) => JSON.stringify(choice))
        .sort()
        .join() === '{"type":"integer"},{"type":"string"}'
    );
  });
}

export interface ChildSchema {
  at: Cursor;
  schema: Schema;
  /** The name of the property. The schema of a list's items or a map's values has none. */
  name?: string;
}

export function listChildSchemas(at: Cursor, parent: Schema): ChildSchema[] {
  const children: ChildSchema[] = [];
  for (const [name, value] of Object.entries(getProperties(parent))) {
    const schema = value ?? {};
    if (isMap(schema)) children.push({ at: at.at('properties', name), schema, name });
  }
  for (const key of ['items', 'additionalProperties']) {
    const schema = parent[key];
    if (isMap(schema)) children.push({ at: at.at(key), schema });
  }
  return children;
}
