import type * as z from 'zod/mini';
import { InputError } from '../../model/errors.ts';

/** Reads JSON that kubeusher stored. `what` names it in the message. */
export function parseStored<T>(schema: z.ZodMiniType<T>, text: string, what: string, file: string, orElse: string): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    const message = `This ${what} is damaged, or a newer kubeusher wrote it.`;
    throw new InputError(`invalid-${what.replaceAll(' ', '-')}`, message, `Use that newer kubeusher, or ${orElse}`, {
      file,
    });
  }
}

export function storedText<T>(schema: z.ZodMiniType<T>, value: T): string {
  return `${JSON.stringify(schema.parse(value), null, 2)}\n`;
}
