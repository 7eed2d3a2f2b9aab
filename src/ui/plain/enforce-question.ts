import type { Finding } from '../../model/finding.ts';
import { listed } from '../../util/text.ts';
import { BLANK } from '../lines.ts';
import { print, type Stream } from '../print.ts';

const CHOICES = [
  { value: 'enforce', label: 'Yes', hint: 'Refuse pods that fail it (--enforce)' },
  { value: 'warn', label: 'No', hint: 'Only warn; the policies stop nothing any more (--no-enforce)' },
  { value: 'keep', label: 'Later', hint: 'Leave the policies in the files' },
];

/** Asks what replaces the policies that these findings name. `undefined` means that they stay. */
export async function askToEnforce(
  policies: readonly Finding[],
  context: { output: Stream & NodeJS.WritableStream; signal: AbortSignal },
): Promise<boolean | undefined> {
  const names = listed([...new Set(policies.map(({ object = '' }) => object))]);
  const text = `Kubernetes 1.25 no longer enforces ${names}. Each namespace can get the strictest Pod Security level that its workloads in these files pass. That may be privileged, and pods from elsewhere may fail it.`;
  print(context.output, [{ text }, BLANK]);
  const { askMenu } = await import('./prompts.ts');
  const title = 'Should the namespaces enforce that level?';
  const answer = await askMenu({ kind: 'menu', title, choices: CHOICES, initial: 'enforce' }, false, context);
  return answer === 'keep' ? undefined : answer === 'enforce';
}
