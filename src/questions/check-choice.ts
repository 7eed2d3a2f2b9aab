import { LOCAL, type Spec } from '../model/spec.ts';
import { isImpossible, type PredictedPitfall } from '../plan/predict.ts';
import { resolve } from '../plan/resolve/resolve.ts';
import { mergeSpecLayers } from '../spec/layers.ts';
import type { Choice } from './prompts.ts';
import type { WizardContext } from './question.ts';

/** Turns the answers so far into a full spec, with kind as the distribution until one is chosen. */
export function completeSpec(spec: Partial<Spec>): Spec {
  return { ...mergeSpecLayers(spec), distro: spec.distro ?? 'kind' };
}

/** A missing address does not count, because the nodes screen asks for it. */
export function needsManualFix({ id, prediction }: PredictedPitfall): boolean {
  return prediction.kind === 'fixable' && id !== 'node-address-missing';
}

/** Prefixes the message with the node's name if the node is remote, since "this host" would be ambiguous. */
function formatPrediction({ prediction: { message, node } }: PredictedPitfall): string {
  return node?.host === undefined || node.host === LOCAL ? message : `${node.name}: ${message}`;
}

/** Checks a menu choice against the pitfalls, so that the menus always agree with `generate`. */
export function checkChoice(wizard: WizardContext, spec: Partial<Spec>): Pick<Choice, 'unavailable' | 'caveats'> {
  const { predictions } = resolve(wizard.buildPlanInput(completeSpec(spec)));
  return {
    unavailable: predictions.filter(isImpossible).map(formatPrediction)[0],
    caveats: [...new Set(predictions.filter(needsManualFix).map(formatPrediction))],
  };
}
