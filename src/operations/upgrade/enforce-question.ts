import type { Finding } from '../../model/finding.ts';
import { joinWords } from '../../util/text.ts';
import type { OperationContext, Prompter } from '../context.ts';

const CHOICES = [
  { value: 'enforce', label: 'Yes', hint: 'Refuse pods that violate it (--enforce)' },
  { value: 'warn', label: 'No', hint: 'Only warn, so no pod is refused any more (--no-enforce)' },
  { value: 'keep', label: 'Later', hint: 'Leave the policies in the files' },
];

/** Asks what replaces the policies that these findings name. `undefined` means that they stay. */
export async function askToEnforce(
  policies: readonly Finding[],
  prompter: Prompter,
  { emit }: OperationContext,
): Promise<boolean | undefined> {
  const names = joinWords([...new Set(policies.map(({ object = '' }) => object))]);
  const text = `Kubernetes 1.25 no longer enforces ${names}. Each namespace can get the strictest Pod Security level that its workloads in these files pass. That may be privileged, and pods that are not in these files may violate it.`;
  emit({ type: 'message', level: 'info', text: `${text}\n` });
  const answer = await prompter.choose('Should the namespaces enforce that level?', CHOICES);
  return answer === 'keep' ? undefined : answer === 'enforce';
}
