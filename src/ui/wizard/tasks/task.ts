import { existsSync } from 'node:fs';
import type { Choice, TextPrompt } from '../../../questions/prompts.ts';
import { parsePath } from '../../../spec/fields.ts';
import { expandHome } from '../../../util/expand-home.ts';
import type { Outcome } from '../environment.ts';
import { BACK, type Back, type Screens } from '../screens.ts';

/** A choice on the first screen that does not lead to the questions for a new cluster. */
export interface Task {
  choice: Choice;
  run(screens: Screens): Promise<Outcome | Back>;
}

/** Asks again whenever the user comes back from what follows the answer. */
export async function askThen(
  ask: (earlier: string | undefined) => Promise<string | Back>,
  follow: (answer: string) => Promise<Outcome | Back>,
): Promise<Outcome | Back> {
  for (let answer = await ask(undefined); answer !== BACK; answer = await ask(answer)) {
    const outcome = await follow(answer);
    if (outcome !== BACK) return outcome;
  }
  return BACK;
}

/** Asks for a path that exists. `findProblem` may refuse it for another reason. */
export function buildPathPrompt(
  text: Omit<TextPrompt, 'kind' | 'check'>,
  findProblem?: (path: string) => string | undefined,
): TextPrompt {
  return {
    kind: 'text',
    ...text,
    check(typed): ReturnType<TextPrompt['check']> {
      const path = expandHome(typed);
      const parsed = parsePath(path);
      if ('fix' in parsed) return parsed;
      const problem = existsSync(path) ? findProblem?.(path) : 'There is no such file or folder.';
      return problem === undefined ? { value: path } : { fix: problem };
    },
  };
}
