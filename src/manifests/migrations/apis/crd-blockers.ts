import { isDeepStrictEqual } from 'node:util';
import { isMap } from '../../../model/spec.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { ConversionBlocker } from './conversion.ts';
import { listSchemas } from './crds.ts';
import { findListTypeFault, LIST_TYPE } from './list-types.ts';
import {
  EMBEDDED_RESOURCE,
  findIntOrStringKey,
  getProperties,
  INT_OR_STRING,
  JUNCTORS,
  listChildSchemas,
  PRESERVE_UNKNOWN_FIELDS,
  type Schema,
} from './schema-nodes.ts';

const toSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** The keywords that only restrict a value, and are therefore allowed inside a junctor. */
const VALIDATIONS = toSet(`${JUNCTORS.join(' ')} format maximum exclusiveMaximum minimum exclusiveMinimum maxLength
  minLength pattern maxItems minItems uniqueItems multipleOf enum maxProperties minProperties required items properties
  externalDocs example`);
const STRUCTURE = toSet(`type description title default nullable additionalProperties $schema ${PRESERVE_UNKNOWN_FIELDS}
  ${EMBEDDED_RESOURCE} ${INT_OR_STRING} ${LIST_TYPE} x-kubernetes-list-map-keys x-kubernetes-map-type
  x-kubernetes-validations`);
const UNSUPPORTED = toSet('id $ref definitions patternProperties dependencies additionalItems');
const TYPES = toSet('array boolean integer number object string');
const RESOURCE_FIELD_TYPES = { apiVersion: 'string', kind: 'string', metadata: 'object' };
const INT_OR_STRING_CHOICES = [{ type: 'integer' }, { type: 'string' }];
/** Lookarounds, atomic groups, backreferences and some escapes, which Go's regular expressions lack. */
const NOT_IN_GO = /\(\?(<?[=!]|>)|\\([1-9](?![0-7])|[uhZcek])/;

const SHARED_FIELDS = 'subresources additionalPrinterColumns selectableFields';
const FIELDS = {
  spec: toSet(`group names scope version versions validation conversion preserveUnknownFields ${SHARED_FIELDS}`),
  names: toSet('plural singular shortNames kind listKind categories'),
  version: toSet(`name served storage deprecated deprecationWarning schema ${SHARED_FIELDS}`),
  schema: toSet('openAPIV3Schema'),
  subresources: toSet('status scale'),
  column: toSet('name type format description priority JSONPath jsonPath'),
};

function reportUnknownField(at: Cursor): ConversionBlocker {
  return {
    id: 'crd-field-unknown',
    at,
    message: `A CRD has no field ${at.path.at(-1)} in this place. Old API servers ignored it, but kubectl's strict validation rejects it.`,
    fix: 'Correct its spelling or indentation, or remove it.',
  };
}

function reportInvalid(at: Cursor, message: string, fix: string): ConversionBlocker {
  return { id: 'schema-not-structural', at, message, fix };
}

/** The server checks that a junctor names only the fields of `outer` at the root of a schema, and nowhere else. */
function isOnlyValidation(part: unknown, outer: Schema | undefined): boolean {
  if (Array.isArray(part)) return part.every((item) => isOnlyValidation(item, outer));
  if (!isMap(part)) return true;
  const isDeclared = (inner: unknown, declared: unknown): boolean =>
    outer === undefined ? isOnlyValidation(inner, undefined) : isMap(declared) && isOnlyValidation(inner, declared);
  return (
    Object.entries(part).every(([key, value]) => VALIDATIONS.has(key) || (key === 'nullable' && value === false)) &&
    Object.entries(getProperties(part)).every(
      ([name, inner]) => name !== 'metadata' && isDeclared(inner, getProperties(outer ?? {})[name]),
    ) &&
    (part.items === undefined || isDeclared(part.items, outer?.items)) &&
    JUNCTORS.every((key) => isOnlyValidation(part[key], outer))
  );
}

/** Returns the junctor without the choice between an integer and a string, which the server allows in two places. */
function omitIntOrString(schema: Schema, key: string): unknown {
  const part = schema[key];
  if (key === 'anyOf' && isDeepStrictEqual(part, INT_OR_STRING_CHOICES)) return undefined;
  if (schema[INT_OR_STRING] !== true && findIntOrStringKey(schema) === key) return undefined;
  const [first, ...rest] = key === 'allOf' && Array.isArray(part) ? part : [];
  return isMap(first) && isDeepStrictEqual(first.anyOf, INT_OR_STRING_CHOICES) ? rest : part;
}

function isGoPattern(pattern: string): boolean {
  const repeats = [...pattern.matchAll(/(?<!\\)\{(\d+),?(\d*)\}/g)].flatMap(([, min, max]) => [min, max]);
  // An escaped backslash or bracket, and a bracket in a character class, are plain text.
  const syntax = pattern.replace(/\\[\\([\]]/g, '_').replace(/\[[^\]]*\]/g, (set) => set.replaceAll('(', '_'));
  return !NOT_IN_GO.test(syntax) && repeats.every((count) => Number(count) <= 1000);
}

/** The server still ignores unknown keywords at any depth below `items` and `additionalProperties`. */
function isDecodedStrictly({ path }: Cursor): boolean {
  const keys = path.slice(path.indexOf('openAPIV3Schema') + 1);
  return keys.every((key, index) => index % 2 === 1 || key === 'properties');
}

function* checkKeyword(at: Cursor, schema: Schema, key: string, isRoot: boolean): Generator<ConversionBlocker> {
  const value = schema[key];
  const isStructure = JUNCTORS.includes(key)
    ? !isOnlyValidation(omitIntOrString(schema, key), isRoot ? schema : undefined)
    : key === 'items' && Array.isArray(value);
  if (isStructure) {
    yield reportInvalid(
      at.at(key),
      `A v1 CRD needs a structural schema, but this ${key} defines the type or structure of fields itself.`,
      `Give each field one type, outside any ${key}; or replace it with ${PRESERVE_UNKNOWN_FIELDS}: true.`,
    );
  } else if (UNSUPPORTED.has(key) || (key === 'uniqueItems' && value === true)) {
    yield reportInvalid(at.at(key), `The schema of a CRD cannot have ${key}.`, 'Write the schema without it.');
  } else if (!VALIDATIONS.has(key) && !STRUCTURE.has(key)) {
    if (isDecodedStrictly(at)) yield reportUnknownField(at.at(key));
  } else if (key === 'type' && value && !(isRoot ? value === 'object' : TYPES.has(String(value)))) {
    const fix = isRoot ? 'The root of a schema must be an object.' : `Use one of ${[...TYPES].join(', ')}.`;
    yield reportInvalid(at.at(key), `A v1 CRD does not accept the type ${JSON.stringify(value)} here.`, fix);
  } else if (key === 'pattern' && !isGoPattern(String(value))) {
    const message = 'A v1 CRD needs patterns that Go can compile, and this one has syntax that Go lacks.';
    yield reportInvalid(at.at(key), message, 'Rewrite it in RE2 syntax, or remove it.');
  }
}

function* checkNode(at: Cursor, schema: Schema, isOld: boolean, isRoot = false): Generator<ConversionBlocker> {
  for (const key of Object.keys(schema)) yield* checkKeyword(at, schema, key, isRoot);
  const isResource = isRoot || schema[EMBEDDED_RESOURCE] === true;
  if ((schema.additionalProperties ?? true) !== true && (isResource || Object.keys(getProperties(schema)).length > 0)) {
    const message = `A v1 CRD does not accept additionalProperties ${isResource ? 'for a whole object' : 'next to properties'}.`;
    yield reportInvalid(at.at('additionalProperties'), message, 'Remove it.');
  }
  // The conversion repairs the list types of an old CRD.
  const listFault = isOld ? undefined : findListTypeFault(schema);
  if (listFault !== undefined) {
    const message = `This list cannot have the type ${schema[LIST_TYPE]}, because ${listFault}.`;
    yield reportInvalid(at.at(LIST_TYPE), message, 'Correct the items, or remove the list type and its keys.');
  }
  for (const child of listChildSchemas(at, schema)) {
    const [, needed] = (isResource && Object.entries(RESOURCE_FIELD_TYPES).find(([name]) => name === child.name)) || [];
    if (needed !== undefined && (child.schema.type || needed) !== needed) {
      const message = `In a v1 CRD, ${child.name} must have the type ${needed}.`;
      yield reportInvalid(child.at.at('type'), message, 'Correct the type.');
    } else if (!(isOld && isRoot && child.name === 'metadata')) {
      yield* checkNode(child.at, child.schema, isOld);
    }
  }
}

export function findSchemaBlockers(at: Cursor, isOld: boolean, isRoot: boolean): ConversionBlocker[] {
  const schema = at.value;
  return isMap(schema) ? [...checkNode(at, schema, isOld, isRoot)] : [];
}

function findUnknownFields(spec: Cursor): ConversionBlocker[] {
  const versions = spec.at('versions').items();
  const places: Record<keyof typeof FIELDS, Cursor[]> = {
    spec: [spec],
    names: [spec.at('names')],
    version: versions,
    schema: listSchemas(spec).map(({ parent }) => parent),
    subresources: [spec, ...versions].map((parent) => parent.at('subresources')),
    column: [spec, ...versions].flatMap((parent) => parent.at('additionalPrinterColumns').items()),
  };
  return Object.entries(FIELDS).flatMap(([place, known]) =>
    places[place as keyof typeof FIELDS].flatMap((at) =>
      at.keys().flatMap((key) => (known.has(key) ? [] : reportUnknownField(at.at(key)))),
    ),
  );
}

/** Finds what v1 rejects, and what cannot be converted without changing which objects the CRD accepts. */
export function findCrdBlockers({ root, apiVersion }: KubeObject): ConversionBlocker[] {
  const spec = root.at('spec');
  const isOld = apiVersion.endsWith('/v1beta1');
  return [...findUnknownFields(spec), ...listSchemas(spec).flatMap((at) => findSchemaBlockers(at, isOld, true))];
}
