import {
  Composer,
  CST,
  type Document,
  isAlias,
  isCollection,
  isPair,
  isScalar,
  Lexer,
  type LineCounter,
  Parser,
  visit,
} from 'yaml';
import { InputError, type Place } from '../model/errors.ts';
import {
  describeExceededLimit,
  formatCount,
  formatMebibytes,
  MAX_DEPTH,
  MAX_SETTINGS_BYTES,
  measureExpandedSize,
  SETTINGS_SIZE_LIMIT,
} from '../util/limits.ts';

// These limits keep parsing fast: the parser compares each key with all earlier ones, and searches all anchors for each
// alias.
const MAX_ENTRIES = 1000;
const MAX_ANCHORS_AND_ALIASES = 5000;

function makeLimitError(message: string, place: Place): InputError {
  return new InputError('past-limit', message, 'Check that this is the file you mean, or make it smaller.', place);
}

export function checkLength(text: string, file: string): void {
  if (text.length > MAX_SETTINGS_BYTES)
    throw makeLimitError(`This file is larger than the limit of ${formatMebibytes(MAX_SETTINGS_BYTES)}.`, { file });
}

/** The parser also creates an item for a trailing comma or comment, which is not counted. */
function hasTooManyEntries({ items }: CST.BlockMap | CST.BlockSequence | CST.FlowCollection): boolean {
  const extra = items[MAX_ENTRIES];
  return extra !== undefined && Boolean(extra.key ?? extra.value ?? items[MAX_ENTRIES + 1]);
}

/** Throws as soon as a limit is exceeded, before the slow or recursive part of parsing begins. */
function* readTokens(text: string, file: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  const makeError = (limit: string, offset: number): InputError =>
    makeLimitError(`This file has more than the limit of ${limit}.`, { file, line: lines.linePos(offset).line });
  let anchorsAndAliases = 0;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    const { stack, offset } = parser;
    // The document and a scalar are on the stack too.
    if (stack.length > MAX_DEPTH + 2) throw makeError(`${MAX_DEPTH} levels of nesting`, offset);
    const top = stack.at(-1);
    if (CST.isCollection(top) && hasTooManyEntries(top))
      throw makeError(`${formatCount(MAX_ENTRIES)} entries in one list or map`, top.offset);
    if (/^[&*]/.test(lexeme) && ++anchorsAndAliases > MAX_ANCHORS_AND_ALIASES)
      throw makeError(`${formatCount(MAX_ANCHORS_AND_ALIASES)} anchors and aliases`, offset);
  }
  yield* parser.end();
}

function checkExpandedSize(documents: readonly Document[], file: string): void {
  const [anchors, targets] = [new Map<string, unknown>(), new Map<unknown, unknown>()];
  for (const document of documents) {
    visit(document, {
      Node(_, node) {
        if (isAlias(node)) targets.set(node, anchors.get(node.source));
        else if (node.anchor !== undefined) anchors.set(node.anchor, node);
      },
    });
  }
  const getParts = (node: unknown): string | unknown[] => {
    if (!isCollection(node)) return isScalar(node) ? (node.source ?? '') : '';
    const parts = node.items.flatMap((item) => (isPair(item) ? [item.key, item.value] : [item]));
    return parts.map((part) => targets.get(part) ?? part);
  };
  const roots = documents.map(({ contents }) => contents);
  const excess = describeExceededLimit(measureExpandedSize<unknown>(roots, getParts), SETTINGS_SIZE_LIMIT);
  if (excess !== undefined)
    throw makeLimitError(`${targets.size > 0 ? 'With its aliases expanded, this file' : 'This file'} has ${excess}.`, {
      file,
    });
}

/** Returns at least one document, each with its own syntax errors. Throws only if the text exceeds a limit. */
export function parseDocumentsWithinLimits(
  text: string,
  file: string,
  lines: LineCounter,
  schema = 'core',
): Document.Parsed[] {
  checkLength(text, file);
  const composer = new Composer({ schema, merge: true, logLevel: 'error' });
  const documents: Document.Parsed[] = [];
  for (const document of composer.compose(readTokens(text, file, lines), true, text.length)) {
    if (documents.push(document) > MAX_ENTRIES)
      throw makeLimitError(`This file has more than the limit of ${formatCount(MAX_ENTRIES)} documents.`, { file });
  }
  checkExpandedSize(documents, file);
  return documents;
}
