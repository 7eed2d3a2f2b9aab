import * as z from 'zod/mini';
import type { FieldParser } from './fields.ts';

/** Turns a field parser into a zod schema. Numbers count as text, so an unquoted version or name works. */
export function toSchema<T extends string>(field: FieldParser<T>): z.ZodMiniType<T> {
  return z.pipe(
    z.unknown(),
    z.transform((input, context) => {
      const isText = typeof input === 'string' || typeof input === 'number';
      const result = field(isText ? String(input).trim() : '');
      if ('value' in result) return result.value;
      context.issues.push({ code: 'custom', message: result.fix, input });
      return z.NEVER;
    }),
  );
}
