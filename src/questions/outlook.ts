import { LOCAL, type Spec } from '../model/spec.ts';
import { type Foreseen, isImpossible } from '../plan/predict.ts';
import { resolve } from '../plan/resolve/resolve.ts';
import { layered } from '../spec/layers.ts';
import type { Choice } from './prompts.ts';
import type { Situation } from './question.ts';

/** Turns the answers so far into a full spec, with kind as the distribution until one is chosen. */
export function complete(spec: Partial<Spec>): Spec {
  return { ...layered(spec), distro: spec.distro ?? 'kind' };
}

/** A missing address does not count, because the nodes screen asks for it. */
export function needsMending({ id, forecast }: Foreseen): boolean {
  return forecast.outlook === 'mendable' && id !== 'node-address-missing';
}

/** Prefixes the message with the node's name if the node is remote, since "this host" would be ambiguous. */
function formatPrediction({ forecast: { message, node } }: Foreseen): string {
  return node?.host === undefined || node.host === LOCAL ? message : `${node.name}: ${message}`;
}

/** Checks a menu choice against the pitfalls, so that the menus always agree with `generate`. */
export function outlookOf(wizard: Situation, spec: Partial<Spec>): Pick<Choice, 'unavailable' | 'caveats'> {
  const { foreseen: predictions } = resolve(wizard.inputOf(complete(spec)));
  return {
    unavailable: predictions.filter(isImpossible).map(formatPrediction)[0],
    caveats: [...new Set(predictions.filter(needsMending).map(formatPrediction))],
  };
}
