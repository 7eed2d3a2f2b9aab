import { completeSpec } from './check-choice.ts';
import { HELP } from './help.ts';
import type { ContextStatus } from './kube-contexts.ts';
import { getProviderId } from './machines.ts';
import { buildMenu, type Choice, type DialogPrompt, type Pending } from './prompts.ts';
import type { Question, QuestionContext } from './question.ts';
import { getChosenPreset, isCustom } from './start.ts';

const ID = 'context';
/** No context has an empty name. */
const DECIDE_LATER = '';

function describeStatus(status: ContextStatus): string[] {
  if (status.state === 'unchecked')
    return ['Version  unknown', 'Answers  not checked, because kubectl is not installed'];
  return [
    `Version  ${status.version ?? 'unknown'}`,
    `Answers  ${status.state === 'answers' ? 'yes' : `no: ${status.cause}`}`,
  ];
}

function checkContext(context: QuestionContext, name: string, server = 'unknown'): Pending<DialogPrompt> {
  const run = async (): Promise<DialogPrompt> => {
    const status = await context.wizard.kubeContexts.check(name);
    const hasFailed = status.state === 'fails';
    const choices = [
      {
        value: 'use',
        label: 'Use it',
        hint: hasFailed ? 'Write the files now, and apply later' : 'It is not changed until you apply',
      },
      { value: 'other', label: 'Pick another', hint: 'Go back to the list of contexts' },
      ...(hasFailed ? [{ value: 'again', label: 'Check again', hint: 'After you have fixed the cause' }] : []),
    ];
    const about = [`Server   ${server}`, ...describeStatus(status)];
    return {
      kind: 'dialog',
      prompt: { kind: 'menu', title: `Install into ${name}?`, about, help: HELP.contextCheck, choices, initial: 'use' },
      answer(value): ReturnType<DialogPrompt['answer']> {
        if (value === 'use') return name;
        return value === 'other' ? buildContextDialog(context, name) : checkContext(context, name, server);
      },
    };
  };
  return { text: `Contacting ${server}…`, run };
}

function buildContextDialog(context: QuestionContext, picked: string | undefined): DialogPrompt {
  const { wizard, spec } = context;
  const contexts = wizard.kubeContexts.list();
  const pinned = spec.context ?? wizard.buildPlanInput(completeSpec(spec)).lock?.context;
  const choices = contexts.map(
    ({ name, server = '', isCurrent }): Choice => ({
      value: name,
      label: name,
      hint: isCurrent ? `${server} (current)` : server,
    }),
  );
  // A clone of a folder may be on a machine whose kubeconfig lacks the context, and that must not change the spec.
  if (pinned !== undefined && !contexts.some(({ name }) => name === pinned))
    choices.unshift({ value: pinned, label: pinned, hint: 'Not in your kubeconfig' });
  if (pinned === undefined)
    choices.push({ value: DECIDE_LATER, label: 'Decide later', hint: 'The first apply uses the current context' });
  const text = {
    title: 'Which cluster?',
    about: contexts.length === 0 ? ['Your kubeconfig has no contexts.'] : [],
    help: HELP.context,
  };
  const preferred = pinned ?? contexts.find(({ isCurrent }) => isCurrent)?.name ?? DECIDE_LATER;
  return {
    kind: 'dialog',
    prompt: buildMenu(text, choices, [preferred], picked),
    answer: (name) =>
      name === DECIDE_LATER ? name : checkContext(context, name, contexts.find((item) => item.name === name)?.server),
  };
}

export const contextQuestion: Question = {
  id: ID,
  label: 'Context',
  applies: (context) =>
    !context.asked.includes(ID) &&
    getProviderId(context.spec) === 'existing' &&
    (isCustom(context) || getChosenPreset(context) !== undefined || context.wizard.savedIn === undefined),
  prompt: (context) => buildContextDialog(context, context.answers[ID]),
  answer: ({ spec }, value) => ({ ...spec, context: value === DECIDE_LATER ? undefined : value }),
  isOutdated: ({ reviewed }) => reviewed?.distro !== 'existing',
};
