import { type KeyPath, LOCAL, type Spec } from '../model/spec.ts';
import { isImpossible, type PredictedPitfall } from '../plan/predict.ts';
import { resolve } from '../plan/resolve/resolve.ts';
import type { FieldParser } from '../spec/fields.ts';
import { mergeSpecLayers } from '../spec/layers.ts';
import type { Choice } from './prompts.ts';
import type { WizardContext } from './question.ts';

/** Turns the answers so far into a full spec, with kind as the distribution until one is chosen. */
export function completeSpec(spec: Partial<Spec>): Spec {
  return { ...mergeSpecLayers(spec), distro: spec.distro ?? 'kind' };
}

/** A node's missing address and an add-on's missing setting do not count, because the wizard asks for them. */
export function needsManualFix({ id, prediction }: PredictedPitfall): boolean {
  return prediction.kind === 'fixable' && id !== 'node-address-missing' && id !== 'addon-unusable';
}

/** Prefixes the message with the node's name if the node is remote, since "this host" would be ambiguous. */
function formatPrediction({ prediction: { message, node } }: PredictedPitfall): string {
  return node?.host === undefined || node.host === LOCAL ? message : `${node.name}: ${message}`;
}

type Assessment = Pick<Choice, 'unavailable' | 'caveats'>;

const predictFor = (wizard: WizardContext, spec: Partial<Spec>): PredictedPitfall[] =>
  resolve(wizard.buildPlanInput(completeSpec(spec))).predictions;

function assess(predictions: readonly PredictedPitfall[]): Assessment {
  return {
    unavailable: predictions.filter(isImpossible).map(formatPrediction)[0],
    caveats: [...new Set(predictions.filter(needsManualFix).map(formatPrediction))],
  };
}

/** Checks a menu choice against the pitfalls, so that the menus always agree with `generate`. */
export function checkChoice(wizard: WizardContext, spec: Partial<Spec>): Assessment {
  return assess(predictFor(wizard, spec));
}

/** Checks a choice as `checkChoice` does, but leaves out what is already wrong without it. */
export function checkAddition(wizard: WizardContext, before: Partial<Spec>, after: Partial<Spec>): Assessment {
  const known = new Set(predictFor(wizard, before).map(formatPrediction));
  return assess(predictFor(wizard, after).filter((item) => !known.has(formatPrediction(item))));
}

/** Extends a parser, so that it also refuses a value that the pitfalls refuse at `key` or below it. */
export function checkWithPlan(
  wizard: WizardContext,
  key: KeyPath,
  parse: FieldParser,
  buildSpec: (value: string) => Partial<Spec>,
): FieldParser {
  return (text) => {
    const result = parse(text);
    if (!('value' in result)) return result;
    const refusal = predictFor(wizard, buildSpec(result.value))
      .filter(isImpossible)
      .find(({ prediction }) => key.every((part, index) => prediction.at?.[index] === part));
    return refusal === undefined ? result : { fix: `${formatPrediction(refusal)} ${refusal.prediction.fix}` };
  };
}
