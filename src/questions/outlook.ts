import { LOCAL, type Spec } from '../model/spec.ts';
import { type Foreseen, isImpossible } from '../plan/predict.ts';
import { resolve } from '../plan/resolve/resolve.ts';
import { layered } from '../spec/layers.ts';
import type { Choice } from './prompts.ts';
import type { Situation } from './question.ts';

/** A wizard's spec, once the distribution is chosen. */
export function complete(spec: Partial<Spec>): Spec {
  return { ...layered(spec), distro: spec.distro ?? 'kind' };
}

/** A missing address is left out, since the nodes screen itself asks for it. */
export function needsMending({ id, forecast }: Foreseen): boolean {
  return forecast.outlook === 'mendable' && id !== 'node-address-missing';
}

/** Among several machines, "this host" needs a name. */
function sentence({ forecast: { message, node } }: Foreseen): string {
  return node?.host === undefined || node.host === LOCAL ? message : `${node.name}: ${message}`;
}

/** What the pitfalls say about a choice, so that the menus cannot drift from what `generate` does. */
export function outlookOf(situation: Situation, spec: Partial<Spec>): Pick<Choice, 'unavailable' | 'caveats'> {
  const { foreseen } = resolve(situation.inputOf(complete(spec)));
  return {
    unavailable: foreseen.filter(isImpossible).map(sentence)[0],
    caveats: [...new Set(foreseen.filter(needsMending).map(sentence))],
  };
}
