import { InputError } from '../model/errors.ts';
import type { FieldParser } from '../spec/fields.ts';

/** Parses a flag's value by the same rules as the matching key in the spec. */
export function parseFlag<T extends string>(
  flag: string,
  text: string | undefined,
  field: FieldParser<T>,
): T | undefined {
  if (text === undefined) return undefined;
  const result = field(text.trim());
  if ('value' in result) return result.value;
  throw new InputError('usage', `${flag} cannot be ${JSON.stringify(text.slice(0, 60))}.`, result.fix);
}
