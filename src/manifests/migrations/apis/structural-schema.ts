import { isMap } from '../../../model/spec.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { ConversionBlocker } from './conversion.ts';

export const PRESERVE_UNKNOWN_FIELDS = 'x-kubernetes-preserve-unknown-fields';
const INT_OR_STRING = 'x-kubernetes-int-or-string';
const JUNCTORS = ['allOf', 'anyOf', 'oneOf', 'not'];

type Schema = Record<string, unknown>;

/** Returns the key, `anyOf` or `oneOf`, whose only choices are an integer and a string. */
function findIntOrStringKey(schema: Schema): string | undefined {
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

function listChildSchemas(at: Cursor, schema: Schema): [Cursor, Schema][] {
  const properties = Object.entries(isMap(schema.properties) ? schema.properties : {});
  const all: [Cursor, unknown][] = [
    ...properties.map(([name, child]): [Cursor, unknown] => [at.at('properties', name), child ?? {}]),
    [at.at('items'), schema.items],
    [at.at('additionalProperties'), schema.additionalProperties],
  ];
  return all.filter((entry): entry is [Cursor, Schema] => isMap(entry[1]));
}

function completeSchema(at: Cursor, schema: Schema, isRoot: boolean): void {
  const choiceKey = findIntOrStringKey(schema);
  if (choiceKey !== undefined && schema.type === undefined && schema[INT_OR_STRING] !== true) {
    at.replaceKeys([choiceKey], { [INT_OR_STRING]: true });
    return;
  }
  const isObject = isRoot || schema.properties !== undefined || schema.additionalProperties !== undefined;
  const type = schema.type ?? (isObject ? 'object' : schema.items === undefined ? undefined : 'array');
  if (type !== undefined && schema.type === undefined) at.at('type').set(type, ['description']);
  if (type === 'array' && schema.items === undefined) at.at('items').set({ [PRESERVE_UNKNOWN_FIELDS]: true }, ['type']);
  // v1 prunes every field that the schema does not list, whereas v1beta1 kept it.
  const prunes =
    type === 'object' ? !isMap(schema.additionalProperties) : type === undefined && schema[INT_OR_STRING] !== true;
  if (prunes) at.at(PRESERVE_UNKNOWN_FIELDS).set(true, ['type', 'description']);
  for (const [child, value] of listChildSchemas(at, schema)) {
    const name = isRoot && child.parent.path.at(-1) === 'properties' ? child.path.at(-1) : undefined;
    if (name === 'metadata') limitMetadata(child, value);
    else if (name === 'apiVersion' || name === 'kind') child.at('type').setDefault('string');
    else completeSchema(child, value, false);
  }
}

/** Kubernetes validates an object's metadata itself, and lets a schema restrict only `name` and `generateName`. */
function limitMetadata(at: Cursor, schema: Schema): void {
  const names = Object.keys(isMap(schema.properties) ? schema.properties : {});
  const kept: string[] = names.filter((name) => name === 'name' || name === 'generateName');
  at.at('type').setDefault('object');
  for (const key of Object.keys(schema))
    if (key !== 'type' && (key !== 'properties' || kept.length === 0)) at.at(key).remove();
  if (kept.length === 0) return;
  for (const name of names) {
    if (kept.includes(name)) at.at('properties', name, 'type').setDefault('string');
    else at.at('properties', name).remove();
  }
}

/** Gives every node of the schema a type, and makes it preserve the fields that it does not list. */
export function makeStructural(at: Cursor): void {
  const schema = at.value;
  if (isMap(schema)) completeSchema(at, schema, true);
}

function isOnlyValidation(part: unknown, outer: Schema): boolean {
  if (Array.isArray(part)) return part.every((item) => isOnlyValidation(item, outer));
  if (!isMap(part)) return true;
  if (['type', 'description', 'default', 'additionalProperties', 'nullable'].some((key) => key in part)) return false;
  const listed = isMap(outer.properties) ? outer.properties : {};
  const properties = Object.entries(isMap(part.properties) ? part.properties : {});
  return (
    properties.every(([name, inner]) => isMap(listed[name]) && isOnlyValidation(inner, listed[name])) &&
    JUNCTORS.every((key) => isOnlyValidation(part[key], outer))
  );
}

/** Finds the parts that cannot be made structural without changing what the schema accepts. */
export function findSchemaBlockers(at: Cursor, schema: unknown = at.value): ConversionBlocker[] {
  if (!isMap(schema)) return [];
  const isIntOrString = findIntOrStringKey(schema) !== undefined || schema[INT_OR_STRING] === true;
  const key = Array.isArray(schema.items)
    ? 'items'
    : JUNCTORS.find((name) => !isIntOrString && !isOnlyValidation(schema[name], schema));
  const toBlocker = (name: string): ConversionBlocker => ({
    id: 'schema-not-structural',
    at: at.at(name),
    message: `A v1 CRD needs a structural schema, but this ${name} defines the type or structure of fields itself.`,
    fix: `Give each field one type, outside any ${name}; or replace it with ${PRESERVE_UNKNOWN_FIELDS}: true.`,
  });
  return [
    ...(key === undefined ? [] : [toBlocker(key)]),
    ...listChildSchemas(at, schema).flatMap(([child, value]) => findSchemaBlockers(child, value)),
  ];
}
