import type { ParameterExpansionPart, Word, WordPart } from 'unbash';
import { formatMebibytes, MAX_SETTINGS_BYTES } from '../../util/limits.ts';
import { markUnknown } from '../common/unknown-values.ts';

export interface Variable {
  /** An array has any number of items, and another variable has one. */
  items: readonly string[];
  line: number;
  isExported: boolean;
}

export type Variables = Map<string, Variable>;

/** Stands between the fields of a word until it is split. A source cannot contain it. */
const SEPARATOR = '\0';

function expandParameter(part: ParameterExpansionPart, variables: Variables): readonly string[] {
  const { parameter, operation, index, prefix } = part;
  const all = variables.get(parameter)?.items;
  const isAll = parameter === '@' || /^[@*]$/.test(index?.text ?? '');
  const items = isAll ? all : all?.slice(Number(index?.text ?? 0)).slice(0, 1);
  const unknown = [markUnknown(`$${parameter}`)];
  if (prefix !== undefined || (!isAll && !/^\d*$/.test(index?.text ?? ''))) return unknown;
  if (operation === undefined) return items ?? unknown;
  if (operation.type !== 'Default') return unknown;
  const isSet = items !== undefined && (items.join('') !== '' || !operation.operator.startsWith(':'));
  if (operation.operator.endsWith('?')) return items ?? unknown;
  if (operation.operator.endsWith('+'))
    return items === undefined ? unknown : [isSet ? expandText(operation.operand, variables) : ''];
  if (isSet) return items;
  // The default is what the script does unless its caller sets the variable.
  const value = [expandText(operation.operand, variables)];
  if (operation.operator.endsWith('=')) variables.set(parameter, { items: value, line: 1, isExported: false });
  return value;
}

function expandPart(part: WordPart, variables: Variables, isQuoted: boolean): string {
  const toFields = (items: readonly string[]): string =>
    isQuoted ? items.join(SEPARATOR) : items.join(' ').replace(/\s+/g, SEPARATOR);
  switch (part.type) {
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, variables, true);
    case 'SimpleExpansion':
      return toFields(variables.get(part.text.slice(1))?.items ?? [markUnknown(part.text)]);
    case 'ParameterExpansion':
      return toFields(expandParameter(part, variables));
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      // Only the program is named, because its arguments may have a password.
      return markUnknown(`$(${[/^[$<>`(\s]+([\w./-]{1,60})/.exec(part.text)?.[1] ?? [], '…'].flat().join(' ')})`);
    case 'ArithmeticExpansion':
      return markUnknown('$((…))');
    case 'BraceExpansion':
    case 'ExtendedGlob':
      return /^[^$`]*$/.test(part.text) ? part.text : markUnknown('{…}');
    default:
      return part.value;
  }
}

/** A word that repeats a long variable is unknown, so that a short script cannot use up the memory. */
function expandParts(parts: readonly WordPart[], variables: Variables, isQuoted: boolean): string {
  let text = '';
  for (const part of parts) {
    text += expandPart(part, variables, isQuoted);
    if (text.length > MAX_SETTINGS_BYTES)
      return markUnknown(`a word of more than ${formatMebibytes(MAX_SETTINGS_BYTES)}`);
  }
  return text;
}

type Expandable = Pick<Word, 'value' | 'parts'>;

function expand({ value, parts }: Expandable, variables: Variables, isQuoted: boolean): string {
  return parts === undefined ? value : expandParts(parts, variables, isQuoted);
}

/** Expands the value of an assignment, or a here-document, which the shell does not split. */
export function expandText(word: Expandable, variables: Variables): string {
  return expand(word, variables, true).replaceAll(SEPARATOR, ' ');
}

/** Expands a word of a command into its arguments. */
export function expandFields(word: Word, variables: Variables): string[] {
  const fields = expand(word, variables, false).split(SEPARATOR);
  return fields.length === 1 && /^["']/.test(word.text) ? fields : fields.filter((field) => field !== '');
}
