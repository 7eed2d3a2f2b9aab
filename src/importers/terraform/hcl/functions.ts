// The functions of Terraform's language that configs of clusters use. A call of any other gives an unknown value.
import ipaddr from 'ipaddr.js';
import { stringify } from 'yaml';
import { ManifestFile } from '../../../manifests/edit/manifest-file.ts';
import { markUnknown } from '../../common/unknown-values.ts';
import {
  EvaluationError,
  findAnyUnknown,
  findWhollyUnknown,
  isValueMap,
  listPairs,
  toBoolean,
  toDistinct,
  toList,
  toMap,
  toNumber,
  toSet,
  toText,
  type Value,
} from './values.ts';

type TerraformFunction = (...args: Value[]) => Value;

/** Terraform's own limit for `range`. */
const MAX_RANGE = 1024;

function fail(): never {
  throw new EvaluationError();
}

function format(pattern: Value, ...args: Value[]): string {
  let next = 0;
  return toText(pattern).replace(
    /%(?:%|([-0]?)(\d{0,3})(?:\[(\d+)\])?([sdvq])|.?)/gs,
    (verb, flag, width, position, letter) => {
      if (verb === '%%') return '%';
      if (letter === undefined) return markUnknown('format() with this verb');
      if (position !== undefined) next = Number(position) - 1;
      const value = args[next++] ?? fail();
      const text = letter === 'q' || typeof value === 'object' ? JSON.stringify(value) : toText(value);
      return flag === '-' ? text.padEnd(Number(width)) : text.padStart(Number(width), flag || ' ');
    },
  );
}

function formatList(pattern: Value, ...args: Value[]): Value[] {
  const length = args.find(Array.isArray)?.length ?? 1;
  return Array.from({ length }, (_, index) =>
    format(pattern, ...args.map((arg) => (Array.isArray(arg) ? (arg[index] ?? null) : arg))),
  );
}

function range(...args: Value[]): Value[] {
  const [start = 0, end = 0, step = start <= end ? 1 : -1] = (args.length === 1 ? [0, ...args] : args).map(toNumber);
  const length = Math.ceil((end - start) / step);
  return length <= MAX_RANGE ? Array.from({ length }, (_, index) => start + index * step) : fail();
}

function flatten(list: Value): Value[] {
  return toList(list).flatMap((item) => (Array.isArray(item) ? flatten(item) : [item]));
}

function decodeYaml(text: Value): Value {
  const { roots, fault, isTemplate } = new ManifestFile({ path: '', text: toText(text) });
  if (fault !== undefined || isTemplate) return findAnyUnknown(text) ?? fail();
  return (roots[0]?.value ?? null) as Value;
}

/** Sorts the keys of maps, as Terraform does when it encodes a value. */
function encodeJson(value: Value): string {
  return JSON.stringify(value, (_, part: Value) => (isValueMap(part) ? Object.fromEntries(listPairs(part)) : part));
}

/** Returns the address at an offset in an IPv4 range. The offset is counted in subranges of `prefix` bits. */
function findInRange(cidr: Value, prefix: (own: number) => number, offset: Value): string {
  if (!ipaddr.IPv4.isValidCIDR(toText(cidr))) return markUnknown('a function of an IPv6 range');
  const own = ipaddr.IPv4.parseCIDR(toText(cidr))[1];
  const start = Buffer.from(ipaddr.IPv4.networkAddressFromCIDR(toText(cidr)).toByteArray()).readUInt32BE();
  const [count, index] = [2 ** (prefix(own) - own), toNumber(offset)];
  if (prefix(own) > 32 || index >= count || index < -count) fail();
  const address = start + ((index + count) % count) * 2 ** (32 - prefix(own));
  return [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join('.');
}

/** These only move values around, so an unknown value inside an argument stays in its place in the result. */
const STRUCTURAL: Record<string, TerraformFunction> = {
  chomp: (text) => toText(text).replace(/(?<![\r\n])[\r\n]+$/, ''),
  coalescelist: (...lists) => lists.find((list) => toList(list).length > 0) ?? fail(),
  compact: (list) => toList(list).filter((item) => item !== '' && item !== null),
  concat: (...lists) => lists.flatMap(toList),
  distinct: (list) => toDistinct(toList(list)),
  element: (list, index) => toList(list).at(toNumber(index) % toList(list).length) ?? fail(),
  flatten,
  formatlist: formatList,
  indent: (width, text) => toText(text).replaceAll('\n', `\n${' '.repeat(Math.min(toNumber(width), MAX_RANGE))}`),
  join: (separator, ...lists) => lists.flatMap(toList).map(toText).join(toText(separator)),
  jsondecode: decodeYaml,
  jsonencode: encodeJson,
  keys: (map) => listPairs(toMap(map)).map(([key]) => key),
  length: (value) =>
    typeof value === 'string' ? (findAnyUnknown(value) ?? [...value].length) : listPairs(value).length,
  list: (...items) => items,
  merge: (...maps) => Object.fromEntries(maps.flatMap((map) => Object.entries(toMap(map ?? {})))),
  nonsensitive: (value) => value,
  one: (list) => (toList(list).length > 1 ? fail() : (toList(list)[0] ?? null)),
  // A spec's paths may start with `~`, and it is the reader's home that they should mean.
  pathexpand: toText,
  reverse: (list) => toList(list).toReversed(),
  sensitive: () => markUnknown('sensitive()'),
  slice: (list, start, end) => toList(list).slice(toNumber(start), toNumber(end)),
  tolist: (list) => [...toList(list)],
  tomap: toMap,
  toset: (list) => toSet(toList(list)),
  tostring: (value) => (value === null ? null : toText(value)),
  trimspace: (text) => toText(text).trim(),
  values: (map) => listPairs(toMap(map)).map(([, value]) => value),
  yamldecode: decodeYaml,
  yamlencode: (value) => stringify(JSON.parse(encodeJson(value)), { defaultStringType: 'QUOTE_DOUBLE', lineWidth: 0 }),
  zipmap: (keys, values) =>
    Object.fromEntries(toList(keys).map((key, index) => [toText(key), toList(values)[index] ?? null])),
};

/** These look at the contents of their arguments, so the result is unknown if any part of those is. */
const INSPECTING: Record<string, TerraformFunction> = {
  abs: (number) => Math.abs(toNumber(number)),
  alltrue: (list) => toList(list).every(toBoolean),
  anytrue: (list) => toList(list).some(toBoolean),
  base64decode: (text) => Buffer.from(toText(text), 'base64').toString(),
  base64encode: (text) => Buffer.from(toText(text)).toString('base64'),
  ceil: (number) => Math.ceil(toNumber(number)),
  cidrhost: (cidr, offset) => findInRange(cidr, () => 32, offset),
  cidrsubnet: (cidr, bits, offset) => {
    const prefix = toNumber(toText(cidr).split('/')[1]) + toNumber(bits);
    return `${findInRange(cidr, () => prefix, offset)}/${prefix}`;
  },
  contains: (list, value) => toList(list).some((item) => encodeJson(item) === encodeJson(value)),
  endswith: (text, suffix) => toText(text).endsWith(toText(suffix)),
  floor: (number) => Math.floor(toNumber(number)),
  index: (list, value) => (toList(list).includes(value) ? toList(list).indexOf(value) : fail()),
  lower: (text) => toText(text).toLowerCase(),
  max: (...numbers) => Math.max(...numbers.map(toNumber)),
  min: (...numbers) => Math.min(...numbers.map(toNumber)),
  range,
  replace: (text, search, replacement) =>
    /^\/.+\/$/s.test(toText(search))
      ? markUnknown('replace() with a regular expression')
      : toText(text).split(toText(search)).join(toText(replacement)),
  sort: (list) => toList(list).map(toText).sort(),
  split: (separator, text) => toText(text).split(toText(separator)),
  startswith: (text, prefix) => toText(text).startsWith(toText(prefix)),
  substr: (text, offset, length) =>
    [...toText(text)]
      .slice(toNumber(offset))
      .slice(0, toNumber(length) < 0 ? undefined : toNumber(length))
      .join(''),
  tobool: toBoolean,
  tonumber: toNumber,
  trimprefix: (text, prefix) =>
    toText(text).startsWith(toText(prefix)) ? toText(text).slice(toText(prefix).length) : text,
  trimsuffix: (text, suffix) =>
    toText(text).endsWith(toText(suffix)) ? toText(text).slice(0, toText(text).length - toText(suffix).length) : text,
  upper: (text) => toText(text).toUpperCase(),
};

export function callFunction(name: string, args: Value[]): Value {
  // These have a known result, or a known part of one, even if an argument is unknown.
  if (name === 'format') return findWhollyUnknown(args[0] ?? null) ?? format(args[0] ?? null, ...args.slice(1));
  if (name === 'coalesce') return args.find((arg) => arg !== null && arg !== '') ?? fail();
  if (Object.hasOwn(STRUCTURAL, name)) return findWhollyUnknown(...args) ?? STRUCTURAL[name]?.(...args) ?? null;
  const unknown = findAnyUnknown(...args);
  if (unknown !== undefined) return unknown;
  return Object.hasOwn(INSPECTING, name) ? (INSPECTING[name]?.(...args) ?? null) : markUnknown(`${name}()`);
}
