import { InputError } from '../../model/errors.ts';
import type { Terminal } from '../../ui/terminal.ts';

export async function confirm({ stream, signal }: Terminal, question: string, initial: boolean): Promise<boolean> {
  return (await import('../../ui/plain/prompts.ts')).askYesNo(question, initial, { output: stream, signal });
}

export async function isNamed(question: string, name: string, { stream, signal }: Terminal): Promise<boolean> {
  return (
    (await (await import('../../ui/plain/prompts.ts')).askLine(question, { output: stream, signal })).trim() === name
  );
}

export function consentNeeded(command: string, fix: string): InputError {
  return new InputError(
    'consent-needed',
    `${command} asks before it changes anything, and there is no terminal to ask on.`,
    fix,
  );
}
