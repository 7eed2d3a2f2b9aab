import { isMap } from '../../../model/spec.ts';
import type { Cursor } from '../../edit/cursor.ts';
import type { Conversion } from './conversion.ts';
import { getProperties, type Schema } from './schema-nodes.ts';

export const LIST_TYPE = 'x-kubernetes-list-type';
const LIST_MAP_KEYS = 'x-kubernetes-list-map-keys';

const toList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Lists the keys of a `map` list that an item may leave out. */
function listOptionalKeys(list: Schema, item: Schema): string[] {
  return toList(list[LIST_MAP_KEYS])
    .map(String)
    .filter((key) => {
      const property = getProperties(item)[key];
      return isMap(property) && (property.default ?? null) === null && !toList(item.required).includes(key);
    });
}

/** Returns why the API server rejects the list's type, by the rules that it gained after 1.16. */
export function findListTypeFault(list: Schema): string | undefined {
  const { items: item, [LIST_TYPE]: type } = list;
  if (!isMap(item) || (type !== 'map' && type !== 'set')) return undefined;
  if (item.nullable === true) return 'its items are nullable';
  if (type === 'set') {
    const isGranularMap = item.type === 'object' && item['x-kubernetes-map-type'] !== 'atomic';
    return isGranularMap || (item[LIST_TYPE] ?? 'atomic') !== 'atomic' ? 'its items are not atomic' : undefined;
  }
  const nullable = toList(list[LIST_MAP_KEYS]).find((key) => {
    const property = getProperties(item)[String(key)];
    return isMap(property) && property.nullable === true;
  });
  if (nullable !== undefined) return `its key ${nullable} is nullable`;
  const [optional] = listOptionalKeys(list, item);
  return optional && `its key ${optional} is not required and has no default`;
}

/** Returns the schema with a default for `protocol`, if it is a copy of a container's or a Service's list of ports. */
function withDefaultProtocol(list: Schema): Schema | undefined {
  const item = list.items;
  if (!isMap(item) || !/^(containerPort|port),protocol$/.test(toList(list[LIST_MAP_KEYS]).toSorted().join()))
    return undefined;
  const properties = getProperties(item);
  const { protocol } = properties;
  if (!isMap(protocol) || protocol.type !== 'string' || protocol.pattern !== undefined) return undefined;
  if (!toList(protocol.enum ?? ['TCP']).includes('TCP')) return undefined;
  return { ...list, items: { ...item, properties: { ...properties, protocol: { ...protocol, default: 'TCP' } } } };
}

/** Makes the list's type valid, without rejecting an object that was valid. Returns whether it added a default. */
export function repairListType(at: Cursor, list: Schema, warn: Conversion['warn']): boolean {
  const fault = findListTypeFault(list);
  if (fault === undefined) return false;
  const defaulted = withDefaultProtocol(list);
  if (defaulted !== undefined && findListTypeFault(defaulted) === undefined) {
    at.at('items', 'properties', 'protocol', 'default').set('TCP', ['description']);
    return true;
  }
  warn(
    'list-type-dropped',
    at.at(LIST_TYPE),
    `A v1 CRD cannot give this list the type ${list[LIST_TYPE]}, because ${fault}.`,
    'Without a type, the list may have duplicates, and server-side apply replaces it whole. To keep the type, correct the items and add it again.',
  );
  for (const key of [LIST_TYPE, LIST_MAP_KEYS]) at.at(key).remove();
  return false;
}
