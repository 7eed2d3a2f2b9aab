import { isPlaceholder, isSecretSetting, mayNameSecret } from './names.ts';
import { findMatches, type Range, skipPattern } from './range.ts';

/** A line of indented YAML or JSON, with the lines that are indented below it. */
interface Line extends Range {
  /** The column of its key, or of its text if it has no key. */
  indent: number;
  startsItem: boolean;
  key?: string;
  /** Where the line's value begins. The inherited `end` is the end of the last line nested below it. */
  valueStart: number;
  lineEnd: number;
  opensBlock: boolean;
  children: Line[];
}

const LINE = /^(?<lead>[ \t]*(?<dash>(?:- +)*))(?:["']?(?<key>[^\s"'#{[][^\s"']{0,252}?)["']?:(?:[ \t]+|$))?.*/gm;
const BLOCK_SCALAR = /^(?:[&!]\S+ +)*[|>][+\d-]{0,2}(?: +#.*)?$/;
const OPENS_COLLECTION = /^(?:[&!]\S+ *)*(?:[{[]|#.*)?$/;
const COMMENT_LINES = /(?:[ \t\r]*\n[ \t]*#.*)*/y;
const COMMENTED_VALUE = /^[ \t]*#[ \t#]{0,40}[\w.-]{1,253}: (.+)/dgm;
/** The keys of a Secret that hold none of its values. Any other key may be a mistyped `data`. */
export const PUBLIC_KEYS_OF_SECRET = new Set(['apiVersion', 'kind', 'metadata', 'type', 'immutable', 'sops']);

/** Returns the lines of each mapping. It goes by indentation alone, so it also reads fragments and embedded files. */
function readMappings(text: string): Line[][] {
  const top: Line[] = [];
  const lists = [top];
  const open: Line[] = [];
  const close = (): void => {
    const { end = 0 } = open.pop() ?? {};
    const parent = open.at(-1);
    if (parent !== undefined) parent.end = end;
  };
  for (const { 0: whole, index, groups: { lead = '', dash = '', key } = {} } of text.matchAll(LINE)) {
    const [start, end] = [index + lead.length, index + whole.trimEnd().length];
    if (start >= end) continue;
    const last = open.at(-1);
    if (text[start] === '#' && !(last?.opensBlock && last.indent < lead.length)) {
      // A comment may have any indentation, so it closes nothing. In a block scalar it is part of the value.
      if (last && open.some(({ opensBlock, indent }) => opensBlock && indent < lead.length)) last.end = end;
      continue;
    }
    const afterKey =
      key === undefined
        ? 0
        : (/^["']?:[ \t]*/.exec(whole.slice(whole.indexOf(key, lead.length) + key.length))?.[0].length ?? 0);
    const valueStart = key === undefined ? start : Math.min(end, text.indexOf(key, start) + key.length + afterKey);
    const startsItem = dash !== '' || whole.startsWith('---', lead.length);
    const opensBlock = BLOCK_SCALAR.test(text.slice(valueStart, end));
    const line: Line = {
      start,
      end,
      indent: lead.length,
      startsItem,
      key,
      valueStart,
      lineEnd: end,
      opensBlock,
      children: [],
    };
    while ((open.at(-1)?.indent ?? -1) >= line.indent) close();
    const siblings = open.at(-1)?.children ?? top;
    if (siblings.push(line) === 1 && siblings !== top) lists.push(siblings);
    open.push(line);
  }
  while (open.length > 0) close();
  const mappings: Line[][] = [];
  for (const list of lists)
    for (const [index, line] of list.entries()) {
      if (index === 0 || line.startsItem) mappings.push([]);
      mappings.at(-1)?.push(line);
    }
  return mappings;
}

/** The range of a line's scalar value, without quotes. `undefined` if the line holds a mapping or a list. */
function findScalar(
  text: string,
  { valueStart, lineEnd, end, opensBlock, children: [first] }: Line,
): Range | undefined {
  const inline = text.slice(valueStart, lineEnd);
  if (opensBlock) return first && { start: first.start, end };
  if (OPENS_COLLECTION.test(inline))
    return first === undefined || first.key !== undefined || first.startsItem || /[{[]$/.test(inline)
      ? undefined
      : { start: first.start, end };
  const [quote] = /^["']/.exec(inline) ?? [];
  if (quote === undefined)
    return {
      start: valueStart,
      end: first ? end : valueStart + (inline.split(' #')[0] ?? '').replace(/,$/, '').length,
    };
  const closing = text.slice(valueStart, end).lastIndexOf(quote);
  return { start: valueStart + 1, end: closing > 0 ? valueStart + closing : end };
}

/** Finds the values below a key of a Secret, also those that are commented out. */
function findValuesBelow(text: string, line: Line): Range[] {
  const end = skipPattern(text, line.end, COMMENT_LINES);
  const commented = findMatches(text.slice(line.lineEnd, end), [COMMENTED_VALUE]);
  return [
    ...line.children.map((child) => findScalar(text, child) ?? { start: child.valueStart, end: child.end }),
    ...commented.map((range) => ({ start: line.lineEnd + range.start, end: line.lineEnd + range.end })),
  ];
}

/** Finds what only the indentation shows: a Secret's values, a variable's value, and values that span lines. */
export function findSecretsInBlocks(text: string): Range[] {
  if (!text.includes('\n') || !mayNameSecret(text)) return [];
  // The text is truncated, so that a long value is not read again for each key that it is nested in.
  const read = (range: Range | undefined): string =>
    range ? text.slice(range.start, Math.min(range.end, range.start + 2000)) : '';
  const ranges: Range[] = [];
  const addValues = (values: readonly Range[]): void => {
    for (const value of values) if (!isPlaceholder(read(value))) ranges.push(value);
  };
  // The items of a SecretList have no kind of their own. A mapping always comes before those inside it.
  const secretItems = new Set<Line | undefined>();
  for (const lines of readMappings(text)) {
    const findKey = (key: string): Line | undefined => lines.find((line) => line.key === key);
    const [kind, name = ''] = [findKey('kind'), findKey('name')].map((line) => line && read(findScalar(text, line)));
    const isSecret = kind === 'Secret' || lines.some((line) => secretItems.has(line));
    if (kind === 'SecretList')
      // In JSON, an item's keys are below the line with its opening brace.
      for (const line of findKey('items')?.children ?? [])
        secretItems.add(line.key === undefined ? line.children[0] : line);
    for (const line of findKey('secretGenerator')?.children ?? [])
      if (line.key === 'literals') addValues([{ start: line.valueStart, end: line.end }]);
    for (const line of lines) {
      if (line.key === undefined) continue;
      const scalar = findScalar(text, line);
      if (isSecret && !PUBLIC_KEYS_OF_SECRET.has(line.key)) {
        if (scalar === undefined) addValues(findValuesBelow(text, line));
        else if (/^\{.*:/.test(read(scalar))) addValues([scalar]);
      } else if (scalar !== undefined && (line.key === 'value' || line.children.length > 0)) {
        if (isSecretSetting(line.key === 'value' ? name : line.key, read(scalar))) ranges.push(scalar);
      }
    }
  }
  return ranges;
}
