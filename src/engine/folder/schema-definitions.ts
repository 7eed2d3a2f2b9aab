import { isMap } from '../../model/spec.ts';

type Schema = Record<string, unknown>;

function mapSubschemas(schema: Schema, change: (child: Schema) => Schema): Schema {
  const changeIfSchema = (value: unknown): unknown => (isMap(value) ? change(value) : value);
  const { properties, items, additionalProperties } = schema;
  return {
    ...schema,
    properties: isMap(properties)
      ? Object.fromEntries(Object.entries(properties).map(([key, child]) => [key, changeIfSchema(child)]))
      : undefined,
    items: changeIfSchema(items),
    additionalProperties: changeIfSchema(additionalProperties),
  };
}

/** Returns a name for a schema that takes several lines, such as `string-or-number` or `object-with-values`. */
function nameShape({ type, properties }: Schema): string | undefined {
  if (isMap(properties)) return `object-with-${Object.keys(properties).join('-and-')}`;
  return Array.isArray(type) ? type.join('-or-') : undefined;
}

/**
 * Moves each shape that several keys have to `definitions`. A key keeps its own description and examples, which
 * yaml-language-server reads next to a `$ref`.
 */
export function shareDefinitions(root: Schema): Schema {
  const counts = new Map<string, number>();
  const count = (schema: Schema): Schema => {
    const { description: _, examples: __, ...shape } = schema;
    const key = JSON.stringify(shape);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    // The parts of a repeated shape are stored once with it.
    return counts.get(key) === 1 ? mapSubschemas(schema, count) : schema;
  };
  const [definitions, names] = [new Map<string, Schema>(), new Map<string, string>()];
  const share = (schema: Schema): Schema => {
    const { description, examples, ...shape } = schema;
    const [key, name] = [JSON.stringify(shape), nameShape(shape)];
    // Two shapes can have the same name, and only the first gets it.
    if (name === undefined || counts.get(key) === 1 || (names.get(name) ?? key) !== key)
      return mapSubschemas(schema, share);
    names.set(name, key);
    definitions.set(name, mapSubschemas(shape, share));
    return { description, $ref: `#/definitions/${name}`, examples };
  };
  return { ...share(count(root)), definitions: Object.fromEntries(definitions) };
}
