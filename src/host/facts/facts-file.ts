import { LineCounter } from 'yaml';
import { getErrorMessage, InputError, type Place } from '../../model/errors.ts';
import type { Facts } from '../../model/facts.ts';
import { isMap, type KeyPath } from '../../model/spec.ts';
import { findStrayText } from '../../spec/stray-text.ts';
import { checkLength, parseDocumentsWithinLimits } from '../../spec/yaml-limits.ts';
import { formatKeyPath, parseYaml, replaceNoBreakSpaces } from '../../spec/yaml-source.ts';
import { findClosestWord } from '../../util/text.ts';
import { ASSUMED_FORMAT, abbreviateAssumedFacts, expandAssumedFacts } from './assumed-facts.ts';
import { sortKeys, toPrintableLine } from './draft.ts';
import { factsSchema } from './facts-schema.ts';

const CREATE_FILE_FIX = 'Create the file with `kubeusher detect --json` on the host.';
const METADATA_KEYS = ['formatVersion', 'assumedFrom', 'unknown'];

function findYamlErrorOffset(text: string, file: string): number | undefined {
  return parseDocumentsWithinLimits(text, file, new LineCounter(), 'json')[0]?.errors[0]?.pos[0];
}

function parseJson(text: string, file: string): unknown {
  if (text.trim() === '') throw new InputError('invalid-facts', 'The facts file is empty.', CREATE_FILE_FIX, { file });
  try {
    return JSON.parse(text);
  } catch (error) {
    const message = getErrorMessage(error);
    // V8 reports a position for only some errors. JSON is also YAML, and the YAML parser always reports one.
    const position = /at position (\d+)/.exec(message)?.[1] ?? findYamlErrorOffset(text, file);
    const line = position === undefined ? undefined : text.trimEnd().slice(0, Number(position)).split('\n').length;
    const stray = findStrayText(text, line ?? 1);
    if (stray !== undefined)
      throw new InputError('invalid-facts', stray.message, stray.fix, { file, line: stray.line });
    const cause = toPrintableLine(message.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, ''));
    throw new InputError(
      'invalid-facts',
      `This is not valid JSON: ${cause}.`,
      `Correct it, or ${CREATE_FILE_FIX.replace('C', 'c')}`,
      { file, ...(line && { line }) },
    );
  }
}

function locateKey(text: string, file: string, path: KeyPath): Place {
  try {
    return parseYaml(text, file).place(path);
  } catch {
    // The YAML parser can reject valid JSON: it forbids duplicate keys, and has different size limits.
    return { file };
  }
}

/**
 * Finds an unknown key that resembles a missing fact. Other unknown keys are ignored, but ignoring a typo would
 * silently lose that fact.
 */
function findMistypedKey(json: unknown, parsed: unknown, path: KeyPath): { path: KeyPath; meant: string } | undefined {
  if (!isMap(json) || !isMap(parsed)) return undefined;
  const missing = Object.keys(parsed).filter((key) => !Object.hasOwn(json, key));
  for (const key of Object.keys(json)) {
    if (Object.hasOwn(parsed, key)) {
      const inner = findMistypedKey(json[key], parsed[key], [...path, key]);
      if (inner !== undefined) return inner;
    } else {
      const meant = key.length > 2 ? findClosestWord(key, missing) : undefined;
      if (meant !== undefined) return { path: [...path, key], meant };
    }
  }
  return undefined;
}

function containsFact(json: unknown, parsed: unknown): boolean {
  if (!isMap(json) || !isMap(parsed)) return true;
  return Object.keys(json).some(
    (key) => !METADATA_KEYS.includes(key) && Object.hasOwn(parsed, key) && containsFact(json[key], parsed[key]),
  );
}

/** Lists the dotted paths of the facts that are `null` with no reason recorded for them or for their group. */
export function listUnexplainedFacts(facts: Facts): string[] {
  const walk = (value: unknown, path: string): string[] => {
    if (Object.hasOwn(facts.unknown, path) || typeof value !== 'object') return [];
    if (value === null) return [path];
    return Object.entries(value).flatMap(([key, item]) => walk(item, path ? `${path}.${key}` : key));
  };
  return walk(facts, '');
}

/** Parses the output of `detect --json`, any subset of it, or the stored name of an assumed OS. */
export function parseFacts(source: string, file: string): Facts {
  const text = replaceNoBreakSpaces(source.replace(/^\uFEFF/, ''));
  checkLength(text, file);
  const makeError = (message: string, fix: string, path: KeyPath = []): InputError =>
    new InputError('invalid-facts', toPrintableLine(message), fix, locateKey(text, file, path));
  const stored = parseJson(text, file);
  if (!isMap(stored)) throw makeError('A facts file must contain one JSON object.', CREATE_FILE_FIX);
  if (typeof stored.formatVersion === 'number' && stored.formatVersion > ASSUMED_FORMAT) {
    const message = `These facts have format ${stored.formatVersion}, which a newer kubeusher wrote.`;
    throw makeError(message, 'Use that newer kubeusher, or run `kubeusher detect --json` with this one.', [
      'formatVersion',
    ]);
  }
  const json = stored.formatVersion === ASSUMED_FORMAT ? expandAssumedFacts(stored) : stored;
  if (json === undefined) {
    const message = `Facts of format ${ASSUMED_FORMAT} need an OS that this kubeusher knows under assumedFrom.`;
    throw makeError(message, 'Use a name such as rocky-9, or delete the file.', ['assumedFrom']);
  }
  const result = factsSchema.safeParse(json, { reportInput: true });
  if (!result.success) {
    const [issue] = result.error.issues;
    const path = issue?.path.filter((key) => typeof key !== 'symbol') ?? [];
    const problem = issue?.input === undefined ? 'is missing' : `cannot be ${formatValue(issue.input)}`;
    throw makeError(`${formatKeyPath(path)} ${problem}.`, issue?.message ?? CREATE_FILE_FIX, path);
  }
  const facts: Facts = result.data;
  if (!containsFact(json, facts)) throw makeError('This JSON contains no facts about a host.', CREATE_FILE_FIX);
  const typo = findMistypedKey(stored, facts, []);
  if (typo !== undefined)
    throw makeError(`There is no fact ${formatKeyPath(typo.path)}.`, `Did you mean ${typo.meant}?`, typo.path);
  const reasons = Object.fromEntries(listUnexplainedFacts(facts).map((path) => [path, 'The facts file does not say.']));
  return { ...facts, unknown: sortKeys({ ...facts.unknown, ...reasons }) };
}

function formatValue(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value).slice(0, 60);
  return Array.isArray(value) ? 'a list' : 'an object';
}

export function formatFactsFile(facts: Facts): string {
  // Parsing with the schema orders the keys, and drops any properties that are not facts.
  const ordered = factsSchema.parse(facts);
  return `${JSON.stringify(abbreviateAssumedFacts(ordered) ?? ordered, null, 2)}\n`;
}
