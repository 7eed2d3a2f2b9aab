import * as z from 'zod/mini';
import { toSchema } from './field-schema.ts';
import type { FieldParser } from './fields.ts';

/** Accepts an IPv4 range, or that and an IPv6 range, as a list or with a comma between them as Kubernetes has them. */
export function makeRangesSchema(parseIpv4: FieldParser, parseIpv6: FieldParser): z.ZodMiniType<string | string[]> {
  return z.pipe(
    z.unknown(),
    z.transform((input, context): string | string[] => {
      const items: unknown[] = typeof input === 'string' ? input.split(',') : [input].flat();
      if (items.length === 0 || items.length > 2) {
        context.issues.push({ code: 'custom', message: 'List one IPv4 range, and at most one IPv6 range.', input });
        return z.NEVER;
      }
      const ranges = items.map((item, index) => {
        const result = toSchema(index === 0 ? parseIpv4 : parseIpv6).safeParse(item);
        const path = Array.isArray(input) ? [index] : [];
        for (const { message } of result.error?.issues ?? [])
          context.issues.push({ code: 'custom', message, input: item, path });
        return result.data ?? '';
      });
      return ranges.length === 1 ? ranges.join() : ranges;
    }),
  );
}
