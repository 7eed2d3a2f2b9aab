import type * as z from 'zod/mini';
import { InputError } from '../../model/errors.ts';

/** Parses JSON that kubeusher stored. `fileKind` names the file in the error's message and id. */
export function parseStored<T>(
  schema: z.ZodMiniType<T>,
  text: string,
  fileKind: string,
  file: string,
  alternativeFix: string,
): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    const message = `This ${fileKind} is damaged, or a newer kubeusher wrote it.`;
    throw new InputError(
      `invalid-${fileKind.replaceAll(' ', '-')}`,
      message,
      `Use that newer kubeusher, or ${alternativeFix}`,
      {
        file,
      },
    );
  }
}

export function formatStored<T>(schema: z.ZodMiniType<T>, value: T): string {
  return `${JSON.stringify(schema.parse(value), null, 2)}\n`;
}
