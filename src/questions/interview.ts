import type { Spec } from '../model/spec.ts';
import { endpoint, hosts } from './hosts.ts';
import { nodes, system, where } from './machines.ts';
import { complete } from './outlook.ts';
import type { Progress } from './progress.ts';
import type { Moment, Prompt, Question, Situation } from './question.ts';
import { cni, distro, ingress, name, newerVersion, podSecurity, version } from './software.ts';
import { start } from './start.ts';

const QUESTIONS: readonly Question[] = [
  start,
  where,
  hosts,
  newerVersion,
  system,
  distro,
  version,
  cni,
  podSecurity,
  ingress,
  nodes,
  // If the first node is the workstation, it is known only now whether there are remote nodes too.
  hosts,
  endpoint,
  name,
];

export type Turn = { id: string; prompt: Prompt } | { spec: Spec };

function withEarlierAnswer(prompt: Prompt, earlier: string | undefined): Prompt {
  // The nodes prompt restores its earlier answer by itself.
  if (prompt.kind === 'nodes') return prompt;
  const isAvailable =
    prompt.kind === 'text' || prompt.choices.some(({ value, unavailable }) => value === earlier && !unavailable);
  return earlier !== undefined && isAvailable ? { ...prompt, initial: earlier } : prompt;
}

/** Replays the answers so far, and returns the next question, or the finished spec if none is left. */
export function turnOf(wizard: Situation, { answers, depth }: Progress): Turn {
  let spec = wizard.given;
  const asked: string[] = [];
  for (const question of QUESTIONS) {
    const context: Moment = { situation: wizard, answers, asked: [...asked], spec };
    if (!question.applies(context)) continue;
    const value = answers[question.id];
    if (asked.length === depth || value === undefined)
      return { id: question.id, prompt: withEarlierAnswer(question.prompt(context), value) };
    spec = question.answer(context, value);
    asked.push(question.id);
  }
  return { spec: complete(spec) };
}
