import { Document, isMap, isNode, isScalar, isSeq, LineCounter, type YAMLError } from 'yaml';
import { getErrorMessage, InputError, type Place } from '../model/errors.ts';
import type { KeyPath } from '../model/spec.ts';
import { findStrayText } from './stray-text.ts';
import { parseDocumentsWithinLimits } from './yaml-limits.ts';

/** A parsed YAML file that can look up the line of a key. */
export interface YamlSource {
  file: string;
  document: Document;
  /** Returns the line of the key or, if the key is missing, of its nearest parent. */
  place(path: KeyPath): Place;
}

function findOffset(document: Document, path: KeyPath): number | undefined {
  let node: unknown = document.contents;
  let offset: number | undefined;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    node = isSeq(node) ? node.get(key, true) : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0];
  }
  return offset;
}

/** Text copied from a web page has no-break spaces, which YAML does not treat as spaces. */
export function replaceNoBreakSpaces(text: string): string {
  return text.replaceAll('\u00a0', ' ');
}

/**
 * Removes what the parser quotes from the file, because a password that starts with `*`, `!` or `|` is a likely cause.
 */
function dropQuotedText(message: string): string {
  return message.replace(/(?<=\S): .*|(?<=escape sequence|directive) .*|(?<=^The) !.*(?= tag)/s, '').slice(0, 200);
}

export function makeSyntaxError(text: string, { code, message }: YAMLError, { file, line = 1 }: Place): InputError {
  if (code === 'DUPLICATE_KEY')
    return new InputError('invalid-yaml', 'This key appears twice.', 'Remove one of the two.', { file, line });
  const problem = findStrayText(text, line) ?? {
    message: `This is not valid YAML: ${dropQuotedText(message)}.`,
    fix: 'Check the indentation, brackets and quotes on this line and the one before.',
    line,
  };
  return new InputError('invalid-yaml', problem.message, problem.fix, { file, line: problem.line });
}

/** Whether the document is only a `---` with nothing after it. */
const isEmpty = ({ contents }: Document): boolean =>
  isScalar(contents) && contents.source === '' && contents.value === null;

export function parseYaml(rawText: string, file: string): YamlSource {
  const [text, lines] = [replaceNoBreakSpaces(rawText), new LineCounter()];
  const documents = parseDocumentsWithinLimits(text, file, lines);
  const toPlace = (offset: number | undefined): Place =>
    offset === undefined ? { file } : { file, line: lines.linePos(offset).line };
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error !== undefined) throw makeSyntaxError(text, error, toPlace(error.pos[0]));
  const [document = new Document(), second] = documents.filter((candidate) => !isEmpty(candidate));
  if (second !== undefined) {
    const place = toPlace(second.range[0]);
    throw new InputError('invalid-yaml', 'A second document starts here.', 'Keep one document in the file.', place);
  }
  return { file, document, place: (path) => toPlace(findOffset(document, path)) };
}

export function readYamlValue({ document, file }: YamlSource): unknown {
  try {
    // Parsing has checked what the aliases expand to.
    return document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    const cause = dropQuotedText(getErrorMessage(error));
    throw new InputError('invalid-yaml', `This file's aliases cannot be expanded: ${cause}.`, 'Write the values out.', {
      file,
    });
  }
}

/** Formats a path as in `nodes[0].name`. */
export function formatKeyPath(path: KeyPath): string {
  return path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .replace(/^\./, '');
}
