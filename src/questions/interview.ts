import type { Spec } from '../model/spec.ts';
import { ADDON_OPTION_QUESTIONS, addonsQuestion } from './addons.ts';
import { completeSpec } from './check-choice.ts';
import { contextQuestion } from './context.ts';
import { endpointKeeperQuestion, endpointQuestion, virtualAddressQuestion } from './endpoint.ts';
import { hostsQuestion } from './hosts.ts';
import { locationQuestion, nodeCountQuestion, osQuestion } from './machines.ts';
import { mountPathQuestion, mountQuestion } from './mount.ts';
import type { WizardProgress } from './progress.ts';
import { isAcceptable, splitAnswer } from './prompts.ts';
import type { Prompt, Question, QuestionContext, WizardContext } from './question.ts';
import { chartsQuestion, mountsQuestion, podRangeQuestion, serviceRangeQuestion } from './review-only.ts';
import {
  cniQuestion,
  distroQuestion,
  ingressQuestion,
  nameQuestion,
  podSecurityQuestion,
  upgradeVersionQuestion,
  versionQuestion,
} from './software.ts';
import { startQuestion } from './start.ts';

const QUESTIONS: readonly Question[] = [
  startQuestion,
  contextQuestion,
  locationQuestion,
  hostsQuestion,
  upgradeVersionQuestion,
  osQuestion,
  distroQuestion,
  // Without a preset or a flag, it is known only now that the cluster exists already.
  contextQuestion,
  versionQuestion,
  cniQuestion,
  podRangeQuestion,
  serviceRangeQuestion,
  podSecurityQuestion,
  ingressQuestion,
  nodeCountQuestion,
  // If the first node is the workstation, it is known only now whether there are remote nodes too.
  hostsQuestion,
  endpointQuestion,
  endpointKeeperQuestion,
  virtualAddressQuestion,
  addonsQuestion,
  ...ADDON_OPTION_QUESTIONS,
  chartsQuestion,
  mountQuestion,
  mountPathQuestion,
  mountsQuestion,
  nameQuestion,
];

export interface QuestionTurn {
  id: string;
  prompt: Prompt;
  /** The ids of the questions before this one. */
  asked: readonly string[];
  /** The number of questions in all, if the answers to come bring no others. */
  total: number;
}

export type NextTurn = QuestionTurn | { spec: Spec; asked: readonly string[] };

export const getQuestionLabel = (id: string): string => QUESTIONS.find((question) => question.id === id)?.label ?? id;

function withEarlierAnswer(prompt: Prompt, earlier: string | undefined): Prompt {
  // These restore their earlier answers by themselves.
  if (prompt.kind === 'nodes' || prompt.kind === 'dialog' || earlier === undefined) return prompt;
  if (prompt.kind === 'text') return { ...prompt, initial: earlier };
  if (!prompt.isMultiple) return isAcceptable(prompt, earlier) ? { ...prompt, initial: earlier } : prompt;
  const available = splitAnswer(earlier).filter((item) => isAcceptable(prompt, item));
  return { ...prompt, initial: available.join() };
}

function countQuestions(context: QuestionContext, index: number, { opened }: WizardProgress): number {
  const asked = [...context.asked, QUESTIONS[index]?.id ?? ''];
  for (const { id, applies } of QUESTIONS.slice(index + 1))
    if (applies({ ...context, asked, isOpened: opened.includes(id) })) asked.push(id);
  return asked.length;
}

/** Replays the answers so far, and returns the next question, or the finished spec if none is left. */
export function getNextTurn(wizard: WizardContext, progress: WizardProgress): NextTurn {
  const { answers, answered, opened, change } = progress;
  let spec = wizard.initialSpec;
  const asked: string[] = [];
  for (const [index, question] of QUESTIONS.entries()) {
    const { id } = question;
    const context: QuestionContext = {
      wizard,
      answers,
      asked: [...asked],
      spec,
      isOpened: opened.includes(id),
      reviewed: change?.reviewed,
    };
    const ask = (prompt: Prompt): QuestionTurn => ({
      id,
      prompt,
      asked,
      total: countQuestions(context, index, progress),
    });
    const [applies, value] = [question.applies(context), answers[id]];
    if (applies && (value === undefined || !answered.includes(id)))
      return ask(withEarlierAnswer(question.prompt(context), value));
    const kept = applies && value !== undefined ? question.answer(context, value) : spec;
    const mayBeOutdated = change?.ids.some((changed) => asked.includes(changed)) && !change.settled.includes(id);
    const reopened = { ...context, isOpened: true };
    if (mayBeOutdated && question.applies(reopened) && question.isOutdated?.(context, kept))
      return ask(question.prompt(reopened));
    spec = kept;
    if (applies) asked.push(id);
  }
  return { spec: completeSpec(spec), asked };
}
