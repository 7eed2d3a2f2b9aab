import { LineCounter } from 'yaml';
import { getErrorMessage, InputError, type Place } from '../../model/errors.ts';
import type { Facts } from '../../model/facts.ts';
import { isMap, type KeyPath } from '../../model/spec.ts';
import { findStrayText } from '../../spec/stray-text.ts';
import { checkLength, parseDocumentsWithinLimits } from '../../spec/yaml-limits.ts';
import { formatKeyPath, parseYaml, replaceNoBreakSpaces } from '../../spec/yaml-source.ts';
import { findClosestWord } from '../../util/text.ts';
import { printable, sortedKeys } from './draft.ts';
import { factsSchema } from './facts-schema.ts';

const MAKE_ONE = 'Make it with `kubeusher detect --json` on the host.';
const NOT_FACTS = ['formatVersion', 'assumedFrom', 'unknown'];

function yamlFaultAt(text: string, file: string): number | undefined {
  return parseDocumentsWithinLimits(text, file, new LineCounter(), 'json')[0]?.errors[0]?.pos[0];
}

function parseJson(text: string, file: string): unknown {
  if (text.trim() === '') throw new InputError('invalid-facts', 'The facts file is empty.', MAKE_ONE, { file });
  try {
    return JSON.parse(text);
  } catch (error) {
    const message = getErrorMessage(error);
    // V8 gives a position for some faults only. JSON is YAML too, and that parser always gives one.
    const position = /at position (\d+)/.exec(message)?.[1] ?? yamlFaultAt(text, file);
    const line = position === undefined ? undefined : text.trimEnd().slice(0, Number(position)).split('\n').length;
    const stray = findStrayText(text, line ?? 1);
    if (stray !== undefined)
      throw new InputError('invalid-facts', stray.message, stray.fix, { file, line: stray.line });
    const cause = printable(message.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, ''));
    throw new InputError(
      'invalid-facts',
      `This is not valid JSON: ${cause}.`,
      `Correct it, or ${MAKE_ONE.replace('M', 'm')}`,
      { file, ...(line && { line }) },
    );
  }
}

function placeOf(text: string, file: string, path: KeyPath): Place {
  try {
    return parseYaml(text, file).place(path);
  } catch {
    // JSON allows a key twice, and YAML does not. Nor are the limits the same.
    return { file };
  }
}

/** A foreign key is ignored, unless it looks like a fact that is missing: that fact would be lost without a word. */
function mistypedKey(given: unknown, parsed: unknown, path: KeyPath): { path: KeyPath; meant: string } | undefined {
  if (!isMap(given) || !isMap(parsed)) return undefined;
  const missing = Object.keys(parsed).filter((key) => !Object.hasOwn(given, key));
  for (const key of Object.keys(given)) {
    if (Object.hasOwn(parsed, key)) {
      const inner = mistypedKey(given[key], parsed[key], [...path, key]);
      if (inner !== undefined) return inner;
    } else {
      const meant = key.length > 2 ? findClosestWord(key, missing) : undefined;
      if (meant !== undefined) return { path: [...path, key], meant };
    }
  }
  return undefined;
}

function statesAFact(given: unknown, parsed: unknown): boolean {
  if (!isMap(given) || !isMap(parsed)) return true;
  return Object.keys(given).some(
    (key) => !NOT_FACTS.includes(key) && Object.hasOwn(parsed, key) && statesAFact(given[key], parsed[key]),
  );
}

/** The dotted paths of the facts that are `null` without a reason, their own or that of a group. */
export function unexplained(facts: Facts): string[] {
  const walk = (value: unknown, path: string): string[] => {
    if (Object.hasOwn(facts.unknown, path) || typeof value !== 'object') return [];
    if (value === null) return [path];
    return Object.entries(value).flatMap(([key, item]) => walk(item, path ? `${path}.${key}` : key));
  };
  return walk(facts, '');
}

/** Reads the output of `detect --json`, or any part of it. */
export function parseFacts(source: string, file: string): Facts {
  const text = replaceNoBreakSpaces(source.replace(/^\uFEFF/, ''));
  checkLength(text, file);
  const refuse = (message: string, fix: string, path: KeyPath = []): InputError =>
    new InputError('invalid-facts', printable(message), fix, placeOf(text, file, path));
  const given = parseJson(text, file);
  if (!isMap(given)) throw refuse("This is not a host's facts: they are one JSON object.", MAKE_ONE);
  if (typeof given.formatVersion === 'number' && given.formatVersion > 1) {
    const message = `These facts have format ${given.formatVersion}, which a newer kubeusher wrote.`;
    throw refuse(message, 'Use that newer kubeusher, or run `kubeusher detect --json` with this one.', [
      'formatVersion',
    ]);
  }
  const result = factsSchema.safeParse(given, { reportInput: true });
  if (!result.success) {
    const [issue] = result.error.issues;
    const path = issue?.path.filter((key) => typeof key !== 'symbol') ?? [];
    const fault = issue?.input === undefined ? 'is missing' : `cannot be ${shown(issue.input)}`;
    throw refuse(`${formatKeyPath(path)} ${fault}.`, issue?.message ?? MAKE_ONE, path);
  }
  const facts: Facts = result.data;
  if (!statesAFact(given, facts)) throw refuse('This JSON holds no fact about a host.', MAKE_ONE);
  const typo = mistypedKey(given, facts, []);
  if (typo !== undefined)
    throw refuse(`There is no fact ${formatKeyPath(typo.path)}.`, `Did you mean ${typo.meant}?`, typo.path);
  const reasons = Object.fromEntries(unexplained(facts).map((path) => [path, 'The facts file does not say.']));
  return { ...facts, unknown: sortedKeys({ ...facts.unknown, ...reasons }) };
}

function shown(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value).slice(0, 60);
  return Array.isArray(value) ? 'a list' : 'an object';
}

export function factsText(facts: Facts): string {
  // Through the schema, which orders the keys and leaves out whatever else the value carries.
  return `${JSON.stringify(factsSchema.parse(facts), null, 2)}\n`;
}
