import { InputError } from '../../model/errors.ts';
import type { OperationContext, Prompter } from '../context.ts';

/** Returns the prompter with which `command` asks for consent. Without a terminal it throws, with `fix` as the next step. */
export function requirePrompter(
  { prompter }: OperationContext,
  command: string,
  fix = 'Pass --yes to continue.',
): Prompter {
  if (prompter !== undefined) return prompter;
  throw new InputError(
    'consent-needed',
    `${command} asks before it changes anything, and there is no terminal to ask on.`,
    fix,
  );
}
