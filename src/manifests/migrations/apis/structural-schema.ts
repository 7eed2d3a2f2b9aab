import { isMap } from '../../../model/spec.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { Conversion } from './conversion.ts';
import { repairListType } from './list-types.ts';
import {
  findIntOrStringKey,
  getProperties,
  INT_OR_STRING,
  listChildSchemas,
  PRESERVE_UNKNOWN_FIELDS,
  type Schema,
} from './schema-nodes.ts';

/** Kubernetes validates an object's metadata itself, and lets a schema restrict only `name` and `generateName`. */
function limitMetadata(at: Cursor, schema: Schema): void {
  const names = Object.keys(getProperties(schema));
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

/** Edits the schemas of one CRD so that v1 accepts them, and they accept and store the same objects as before. */
export class SchemaConverter {
  hasAddedDefault = false;

  constructor(
    /** Whether the CRD kept the fields that its schema does not list. v1 prunes them unless each node says otherwise. */
    private readonly keepsUnknown: boolean,
    private readonly warn: Conversion['warn'],
  ) {}

  convert(at: Cursor, isRoot: boolean, schema: unknown = at.value): void {
    if (!isMap(schema)) return;
    const choiceKey = schema[INT_OR_STRING] === true ? undefined : findIntOrStringKey(schema);
    if (choiceKey !== undefined) return void at.replaceKeys([choiceKey], { [INT_OR_STRING]: true });
    this.completeNode(at, schema, isRoot);
    if (repairListType(at, schema, this.warn)) this.hasAddedDefault = true;
    for (const child of listChildSchemas(at, schema)) {
      const name = isRoot ? child.name : undefined;
      if (name === 'metadata') limitMetadata(child.at, child.schema);
      else if (name === 'apiVersion' || name === 'kind') child.at.at('type').setDefault('string');
      else this.convert(child.at, false, child.schema);
    }
  }

  private completeNode(at: Cursor, schema: Schema, isRoot: boolean): void {
    const isObject = isRoot || schema.properties !== undefined || schema.additionalProperties !== undefined;
    const type = schema.type || (isObject ? 'object' : schema.items === undefined ? undefined : 'array');
    if (type !== undefined && !schema.type) at.at('type').set(type, ['description']);
    if (type === 'array' && (schema.items ?? null) === null)
      at.at('items').set({ [PRESERVE_UNKNOWN_FIELDS]: true }, ['type']);
    const prunes =
      type === 'object'
        ? this.keepsUnknown && !isMap(schema.additionalProperties)
        : type === undefined && schema[INT_OR_STRING] !== true;
    if (prunes) at.at(PRESERVE_UNKNOWN_FIELDS).set(true, ['type', 'description']);
    // With `additionalProperties: true`, v1 would keep an unknown field but prune every field inside it.
    if (prunes && schema.additionalProperties === true) at.at('additionalProperties').remove();
    if (schema.$schema !== undefined) at.at('$schema').remove();
  }
}
