import { findClosingBracket } from '../model/secrets/dumps.ts';
import { findMatches, type Range } from '../model/secrets/range.ts';

/** Each pattern ends with the opening bracket of an object that kubectl, helm or the API server quotes. */
const OBJECT_STARTS = [
  // A Go value or JSON. Selectors and labels stay visible, because they are the error's cause and are not secret.
  /(?<!(?:selector|labels): )(?:Invalid|Unsupported|Duplicate) value: (?:[\w.*&[\]]{0,80}(?:interface ?\{\})?\{|\[|map\[)/,
  // A Status or an Event stays visible, because its message is the error's cause.
  /\{(?!.{0,100}"(?:Status|Event|Failure)\\{0,7}")(?=\\{0,7}"(?:apiVersion|kind|metadata|spec|\$setElementOrder\/\w+|\$retainKeys)\\{0,7}":)/,
  /&(?:value\.\w{1,30})?\{/,
  /map\[(?:string|interface ?\{\})\]interface ?\{\}\{/,
];
const OBJECT_START = new RegExp(OBJECT_STARTS.map(({ source }) => source).join('|'), 'g');

/** The last group of each pattern captures the echoed value. */
const ECHOES = [
  // The whole patch as a quoted Go map, and a Secret's value that is quoted by itself.
  /Invalid value: "(map\[(?:[^"\\\n]|\\.)*)/dg,
  /\b(?:data|stringData)(?:\[[^\]\s]{1,253}\]|\.\S{1,253}): Invalid value: "(?!<secret contents)((?:[^"\\\n]|\\.)*)/dg,
  /: expected (?:string|map|list), got (?!&)(.*)/dg,
  // A value that starts with `*` is read as an alias.
  /unknown anchor '([^'\n]*)|cannot unmarshal !!\w+ `([^`\n]*)|cannot unmarshal number (\S+) into/dg,
];

/** A line of the diff with which the API server refuses a change to a pod, in Go's or in JSON's form. */
const DIFF_LINE = /^(?:[-+ \u00a0]{1,2}\t|[-+ ] {2,40}"[A-Z]\w{0,60}": |[-+ ] {4,40}"(?![^"\n]*":)).*/gm;
const HARMLESS_FIELD = /^\W+(?:Name|Image|MountPath|\w+Policy)"?:/;
const STRING_VALUE = /"(?:[^"\\]|\\.)*"?:?|`[^`]*`?/g;

function findDiffValues(text: string): Range[] {
  return [...text.matchAll(DIFF_LINE)].flatMap(({ 0: line, index: offset }) =>
    [...(HARMLESS_FIELD.test(line) ? [] : line.matchAll(STRING_VALUE))]
      .filter(([value]) => !value.endsWith(':'))
      .map(({ 0: value, index }) => ({ start: offset + index + 1, end: offset + index + value.length - 1 })),
  );
}

/**
 * Finds where a command's output repeats the user's objects. They are hidden entirely, because no detector can find
 * every secret in them, and the cause of a failure is always printed before or after them.
 */
export function findEchoedObjects(text: string): Range[] {
  const ranges = findDiffValues(text);
  OBJECT_START.lastIndex = 0;
  while (OBJECT_START.test(text)) {
    const start = OBJECT_START.lastIndex;
    OBJECT_START.lastIndex = findClosingBracket(text, start);
    ranges.push({ start, end: OBJECT_START.lastIndex });
  }
  return [...ranges, ...findMatches(text, ECHOES)];
}
