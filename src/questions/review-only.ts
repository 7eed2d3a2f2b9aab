// These questions are asked only when their row is chosen in the review.
import type { Spec } from '../model/spec.ts';
import { resolve } from '../plan/resolve/resolve.ts';
import { type FieldParser, parsePodRange, parseServiceRange } from '../spec/fields.ts';
import { checkWithPlan, completeSpec } from './check-choice.ts';
import { HELP } from './help.ts';
import { type Menu, splitAnswer } from './prompts.ts';
import type { Prompt, Question } from './question.ts';

function buildRangeQuestion(key: 'podCidr' | 'serviceCidr', owners: string, parse: FieldParser): Question {
  // A dual-stack cluster keeps its IPv6 range, which is the second item.
  const withRange = (spec: Partial<Spec>, range: string): Partial<Spec> => {
    const [, ipv6] = [spec.network?.[key]].flat();
    return { ...spec, network: { ...spec.network, [key]: ipv6 === undefined ? range : [range, ipv6] } };
  };
  return {
    id: key,
    label: `Range of ${owners}`,
    applies: ({ isOpened }) => isOpened,
    prompt: ({ wizard, spec }): Prompt => ({
      kind: 'text',
      title: `From which range do ${owners} get their addresses?`,
      hint: 'A private IPv4 range that none of your networks uses. It cannot be changed once the cluster runs.',
      initial:
        [spec.network?.[key]].flat()[0] ??
        resolve(wizard.buildPlanInput(completeSpec(spec))).cluster?.network[key] ??
        '',
      check: checkWithPlan(wizard, ['network'], parse, (range) => withRange(spec, range)),
    }),
    answer: ({ spec }, value) => withRange(spec, value),
  };
}

export const podRangeQuestion: Question = buildRangeQuestion('podCidr', 'pods', parsePodRange);
export const serviceRangeQuestion: Question = buildRangeQuestion('serviceCidr', 'Services', parseServiceRange);

function buildKeepQuestion(key: 'charts' | 'mounts', label: string): Question {
  return {
    id: key,
    label,
    applies: ({ isOpened, spec }) => isOpened && (spec[key]?.length ?? 0) > 0,
    prompt({ spec }): Menu {
      const choices = (spec[key] ?? []).map((item) => ({
        value: item.name,
        label: item.name,
        hint: 'chart' in item ? item.chart : item.path,
      }));
      const initial = choices.map(({ value }) => value).join();
      return { kind: 'menu', title: `Which ${key} should stay?`, help: HELP[key], choices, initial, isMultiple: true };
    },
    answer({ spec }, value): Partial<Spec> {
      const kept = [...(spec[key] ?? [])].filter(({ name }) => splitAnswer(value).includes(name));
      return { ...spec, [key]: kept.length === 0 ? undefined : kept };
    },
  };
}

export const chartsQuestion: Question = buildKeepQuestion('charts', 'Charts');
export const mountsQuestion: Question = buildKeepQuestion('mounts', 'Mounts');
