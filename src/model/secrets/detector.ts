import { isMap, type KeyPath } from '../spec.ts';
import { findSecretsInBlocks, PUBLIC_KEYS_OF_SECRET } from './blocks.ts';
import { findDataDumps } from './dumps.ts';
import { isPlaceholder, isSecretSetting } from './names.ts';
import { dropOverlapping, findMatches, mergeRanges, type Range, replaceRanges } from './range.ts';
import { findReferences, hasReferences } from './reference.ts';
import { findSecretSettings } from './settings.ts';
import { findSecretShapes } from './shapes.ts';

export const HIDDEN = '[hidden]';

const SECRET_KIND = /\bkind(?:\\{0,15}["'])?: ?(?:\\{0,15}["'])?Secret\b/;
/** What generated files have in place of a proxy's or a mirror's login. */
const LOGIN_PLACEHOLDER = /\{\{credentials:[^\s{}]{1,300}\}\}/dg;
/** The secret is the last group, or else the whole match. */
const FRAGMENTS = [
  // A line of a PEM file without its BEGIN line, and a base64-encoded PEM file that may be truncated.
  /(?<!\S)[A-Za-z\d+/]{64}$(?<![\da-f]{64})|\bLS0tLS1[\w+/=]{20,}/dgm,
  // A Secret in YAML that a log has put on one line.
  /(?<!\.)string_?data:(?:\\{1,8}n| ) *[\w.-]{1,253}: (.*)|\bkind: Secret\b.{0,500}?(?:\\n| )data:(?:\\{1,8}n| ) *[\w.-]{1,253}: (.*)/dgi,
  // An older API server quotes the bytes around a decoding error, which may span lines.
  /(?:byte of|bigger context) \.\.\.\|(.*)/dg,
  /\|\.\.\.(?=$|,)(?<=^(.{1,60})\|\.\.\.)/dgm,
];

/** Finds the secrets in free text, or in a file of any syntax. The ranges are sorted and do not overlap. */
export function findSecretRanges(text: string): Range[] {
  const ranges = [
    ...findSecretShapes(text),
    ...findSecretSettings(text),
    ...findSecretsInBlocks(text),
    ...(SECRET_KIND.test(text) ? findDataDumps(text) : []),
  ];
  return mergeRanges(
    dropOverlapping(ranges, mergeRanges([...findReferences(text), ...findMatches(text, [LOGIN_PLACEHOLDER])])),
  );
}

/** Replaces the ranges with `[hidden]`, line by line, keeping line breaks and indentation. */
export function hideRanges(text: string, ranges: readonly Range[]): string {
  return replaceRanges(text, mergeRanges(ranges), (part) => part.replace(/\S.*/g, HIDDEN));
}

/**
 * Finds secrets, and also text that might be one. Displayed text is often a fragment, and hiding too much of it does
 * less harm than rejecting a harmless file would.
 */
export function findPossibleSecrets(text: string): Range[] {
  return [...findSecretRanges(text), ...findDataDumps(text), ...findMatches(text, FRAGMENTS)];
}

/** Hides the secrets in free text, and keeps the number of lines. */
export function hideSecrets(text: string): string {
  return hideRanges(text, findPossibleSecrets(text));
}

/** A scalar of a parsed document, and the parts of it that are secret. */
export interface SecretScalar {
  path: KeyPath;
  text: string;
  ranges: Range[];
}

function findInScalar(text: string, name: string, isInSecret: boolean): Range[] {
  if (hasReferences(text)) return findSecretRanges(text);
  const isSecret = isInSecret ? text !== '' && !isPlaceholder(text.trim()) : isSecretSetting(name, text);
  if (isSecret) return [{ start: 0, end: text.length }];
  // In a list of variables or arguments, the value is all that follows the first `=`.
  const [prefix = '', variable = ''] = /^([\w.-]{1,100})=(?!.*(?:\n|[;,&\s][\w -]{1,40}=))/.exec(text) ?? [];
  if (isSecretSetting(variable, text.slice(prefix.length))) return [{ start: prefix.length, end: text.length }];
  return findSecretRanges(text);
}

/** Returns the name that describes a child: its key, the `name` beside a `value`, or the flag before an argument. */
function nameChild(parent: object, key: string | number, parentName: string): string {
  if (isMap(parent)) return key === 'value' && typeof parent.name === 'string' ? parent.name : String(key);
  const [previous, item]: unknown[] = Array.isArray(parent) ? [parent[Number(key) - 1], parent[Number(key)]] : [];
  const followsFlag = typeof previous === 'string' && /^--?[\w-]+$/.test(previous) && !String(item).startsWith('-');
  return followsFlag ? previous : parentName;
}

/** Finds the scalars of parsed YAML or JSON that hold a secret. What an alias repeats is reported once. */
export function findSecretScalars(root: unknown): SecretScalar[] {
  const scalars: SecretScalar[] = [];
  const [seen, seenInSecret] = [new Set<object>(), new Set<object>()];
  // The API server leaves out the kind of a list's items.
  const secretItems = new Set<unknown>();
  const visit = (value: unknown, path: KeyPath, name: string, isInSecret: boolean): void => {
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint') {
      const ranges = findInScalar(String(value), name, isInSecret);
      if (ranges.length > 0) scalars.push({ path, text: String(value), ranges });
    }
    const visited = isInSecret ? seenInSecret : seen;
    if (typeof value !== 'object' || value === null || visited.has(value)) return;
    visited.add(value);
    const isSecretObject = isMap(value) && (value.kind === 'Secret' || secretItems.has(value));
    if (isMap(value) && value.kind === 'SecretList') for (const item of [value.items].flat()) secretItems.add(item);
    for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      // A reference to a Secret has the same `kind`, but only scalars beside it.
      const hasSecretValues =
        isSecretObject &&
        !PUBLIC_KEYS_OF_SECRET.has(String(key)) &&
        (typeof child === 'object' || /data/i.test(String(key)));
      const isGenerated = key === 'literals' && path.at(-2) === 'secretGenerator';
      visit(child, [...path, key], nameChild(value, key, name), isInSecret || hasSecretValues || isGenerated);
    }
  };
  visit(root, [], '', false);
  return scalars;
}

/**
 * Finds the secrets in parsed YAML or JSON. `path` leads to a scalar, and `value` is the secret itself: the whole
 * scalar, or a part of it such as the password of a URL or of an embedded file.
 */
export function findSecrets(value: unknown): { path: KeyPath; value: string }[] {
  return findSecretScalars(value).flatMap(({ path, text, ranges }) =>
    ranges.map(({ start, end }) => ({ path, value: text.slice(start, end) })),
  );
}
