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
  excessOf,
  extentOf,
  inDigits,
  inMebibytes,
  MAX_DEPTH,
  MAX_SETTINGS_BYTES,
  SETTINGS_EXTENT,
} from '../util/limits.ts';

// The parser compares each key with the earlier ones, and looks for each alias among all anchors.
const MAX_ENTRIES = 1000;
const MAX_ANCHORS_AND_ALIASES = 5000;

function pastLimit(message: string, place: Place): InputError {
  return new InputError('past-limit', message, 'Check that this is the file you mean, or make it smaller.', place);
}

export function checkLength(text: string, file: string): void {
  if (text.length > MAX_SETTINGS_BYTES)
    throw pastLimit(`It is larger than the limit of ${inMebibytes(MAX_SETTINGS_BYTES)}.`, { file });
}

/** The parser also makes an item of a last comma or comment. */
function hasTooManyEntries({ items }: CST.BlockMap | CST.BlockSequence | CST.FlowCollection): boolean {
  const extra = items[MAX_ENTRIES];
  return extra !== undefined && Boolean(extra.key ?? extra.value ?? items[MAX_ENTRIES + 1]);
}

/** Stops where a limit is passed, before the slow or recursive part of parsing begins. */
function* tokensOf(text: string, file: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  const refuse = (what: string, offset: number): InputError =>
    pastLimit(`This has more than the limit of ${what}.`, { file, line: lines.linePos(offset).line });
  let marks = 0;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    const { stack, offset } = parser;
    // The document and a scalar lie on the stack too.
    if (stack.length > MAX_DEPTH + 2) throw refuse(`${MAX_DEPTH} levels of nesting`, offset);
    const top = stack.at(-1);
    if (CST.isCollection(top) && hasTooManyEntries(top))
      throw refuse(`${inDigits(MAX_ENTRIES)} entries in one list or map`, top.offset);
    if (/^[&*]/.test(lexeme) && ++marks > MAX_ANCHORS_AND_ALIASES)
      throw refuse(`${inDigits(MAX_ANCHORS_AND_ALIASES)} anchors and aliases`, offset);
  }
  yield* parser.end();
}

function checkExtent(documents: readonly Document[], file: string): void {
  const [anchors, targets] = [new Map<string, unknown>(), new Map<unknown, unknown>()];
  for (const document of documents) {
    visit(document, {
      Node(_, node) {
        if (isAlias(node)) targets.set(node, anchors.get(node.source));
        else if (node.anchor !== undefined) anchors.set(node.anchor, node);
      },
    });
  }
  const partsOf = (node: unknown): string | unknown[] => {
    if (!isCollection(node)) return isScalar(node) ? (node.source ?? '') : '';
    const parts = node.items.flatMap((item) => (isPair(item) ? [item.key, item.value] : [item]));
    return parts.map((part) => targets.get(part) ?? part);
  };
  const roots = documents.map(({ contents }) => contents);
  const excess = excessOf(extentOf<unknown>(roots, partsOf), SETTINGS_EXTENT);
  if (excess !== undefined)
    throw pastLimit(`${targets.size > 0 ? 'With its aliases written out, it' : 'It'} has ${excess}.`, { file });
}

/** At least one document, each with its own faults of syntax. Throws only for a text that is past a limit. */
export function documentsWithinLimits(
  text: string,
  file: string,
  lines: LineCounter,
  schema = 'core',
): Document.Parsed[] {
  checkLength(text, file);
  const composer = new Composer({ schema, merge: true, logLevel: 'error' });
  const documents: Document.Parsed[] = [];
  for (const document of composer.compose(tokensOf(text, file, lines), true, text.length)) {
    if (documents.push(document) > MAX_ENTRIES)
      throw pastLimit(`It has more than the limit of ${inDigits(MAX_ENTRIES)} documents.`, { file });
  }
  checkExtent(documents, file);
  return documents;
}
