import type { Spec } from '../model/spec.ts';
import { ADDON_OPTION_QUESTIONS, addonsQuestion } from './addons.ts';
import { completeSpec } from './check-choice.ts';
import { endpointKeeperQuestion, endpointQuestion, virtualAddressQuestion } from './endpoint.ts';
import { hostsQuestion } from './hosts.ts';
import { locationQuestion, nodeCountQuestion, osQuestion } from './machines.ts';
import { mountPathQuestion, mountQuestion } from './mount.ts';
import type { WizardProgress } from './progress.ts';
import { splitAnswer } from './prompts.ts';
import type { Prompt, Question, QuestionContext, WizardContext } from './question.ts';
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
  locationQuestion,
  hostsQuestion,
  upgradeVersionQuestion,
  osQuestion,
  distroQuestion,
  versionQuestion,
  cniQuestion,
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
  mountQuestion,
  mountPathQuestion,
  nameQuestion,
];

export type NextTurn = { id: string; prompt: Prompt } | { spec: Spec };

function withEarlierAnswer(prompt: Prompt, earlier: string | undefined): Prompt {
  // The nodes prompt restores its earlier answer by itself.
  if (prompt.kind === 'nodes') return prompt;
  if (earlier === undefined) return prompt;
  if (prompt.kind === 'text') return { ...prompt, initial: earlier };
  const isAvailable = (item: string): boolean =>
    prompt.choices.some(({ value, unavailable }) => value === item && !unavailable);
  if (prompt.isMultiple) return { ...prompt, initial: splitAnswer(earlier).filter(isAvailable).join() };
  return isAvailable(earlier) ? { ...prompt, initial: earlier } : prompt;
}

/** Replays the answers so far, and returns the next question, or the finished spec if none is left. */
export function getNextTurn(wizard: WizardContext, { answers, depth }: WizardProgress): NextTurn {
  let spec = wizard.initialSpec;
  const asked: string[] = [];
  for (const question of QUESTIONS) {
    const context: QuestionContext = { wizard, answers, asked: [...asked], spec };
    if (!question.applies(context)) continue;
    const value = answers[question.id];
    if (asked.length === depth || value === undefined)
      return { id: question.id, prompt: withEarlierAnswer(question.prompt(context), value) };
    spec = question.answer(context, value);
    asked.push(question.id);
  }
  return { spec: completeSpec(spec) };
}
