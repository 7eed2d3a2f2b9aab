import type { Addon } from '../addons/addon.ts';
import { OPTIONAL_ADDONS } from '../addons/addons.ts';
import { DISTROS } from '../distros/distros.ts';
import { type AddonOption, getListAt, type Spec } from '../model/spec.ts';
import type { FieldParser } from '../spec/fields.ts';
import { checkAddition, checkWithPlan, completeSpec } from './check-choice.ts';
import { HELP } from './help.ts';
import { findExamples } from './machines.ts';
import { type Choice, splitAnswer } from './prompts.ts';
import type { Prompt, Question, QuestionContext } from './question.ts';
import { isCustom } from './start.ts';

/** An add-on that stays keeps its settings. */
function withAddons(spec: Partial<Spec>, names: readonly string[]): Partial<Spec> {
  const entries = names.map((name) => [name, spec.addons?.[name] ?? {}]);
  return { ...spec, addons: entries.length === 0 ? undefined : Object.fromEntries(entries) };
}

function buildChoice({ wizard, spec }: QuestionContext, { name, summary }: Addon): Choice {
  const distro = DISTROS[completeSpec(spec).distro];
  const isBundled = distro.addons.listBundled?.(spec.config ?? {}).includes(name);
  const choice = { value: name, label: name, hint: isBundled ? `${summary} (bundled)` : summary };
  const { unavailable, caveats = [] } = checkAddition(wizard, withAddons(spec, []), withAddons(spec, [name]));
  // Only the user takes an add-on out of the spec, because its settings go with it.
  if (spec.addons?.[name] !== undefined) return { ...choice, caveats: [unavailable ?? [], caveats].flat() };
  return { ...choice, unavailable, caveats };
}

export const addonsQuestion: Question = {
  id: 'addons',
  label: 'Add-ons',
  applies: isCustom,
  prompt: (context) => ({
    kind: 'menu',
    title: 'Which add-ons?',
    help: HELP.addons,
    choices: OPTIONAL_ADDONS.map((addon) => buildChoice(context, addon)),
    initial: Object.keys(context.spec.addons ?? {}).join(),
    isMultiple: true,
  }),
  answer: ({ spec }, value) => withAddons(spec, splitAnswer(value)),
  isOutdated: ({ wizard }, kept) => checkAddition(wizard, withAddons(kept, []), kept).unavailable !== undefined,
};

function makeListParser({ parseItem }: AddonOption): FieldParser {
  return (text) => {
    const items = splitAnswer(text);
    const results = (items.length === 0 ? [''] : items).map(parseItem);
    const values = results.flatMap((result) => ('value' in result ? result.value : []));
    return results.find((result) => 'fix' in result) ?? { value: values.join(', ') };
  };
}

function buildOptionQuestion(name: string, key: string, option: AddonOption): Question {
  const withAnswer = (spec: Partial<Spec>, value: string): Partial<Spec> => ({
    ...spec,
    addons: { ...spec.addons, [name]: { ...spec.addons?.[name], [key]: splitAnswer(value) } },
  });
  return {
    id: `${name}.${key}`,
    label: name,
    applies(context): boolean {
      const settings = context.spec.addons?.[name];
      return settings !== undefined && (isCustom(context) || getListAt(settings, key).length === 0);
    },
    prompt: (context): Prompt => ({
      kind: 'text',
      title: option.question,
      hint: `${option.hint}\nPut commas between several.`,
      initial: getListAt((findExamples(context) ?? context.spec).addons?.[name], key).join(', '),
      check: checkWithPlan(context.wizard, ['addons', name, key], makeListParser(option), (value) =>
        withAnswer(context.spec, value),
      ),
    }),
    answer: ({ spec }, value) => withAnswer(spec, value),
  };
}

export const ADDON_OPTION_QUESTIONS: readonly Question[] = OPTIONAL_ADDONS.flatMap(({ name, options = {} }) =>
  Object.entries(options).map(([key, option]) => buildOptionQuestion(name, key, option)),
);
