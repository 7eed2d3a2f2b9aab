import { readJournal } from '../../engine/state/journal.ts';
import type { Facts } from '../../model/facts.ts';
import type { NodeFacts } from '../folder/node-facts.ts';

/**
 * A kind cluster stays on the engine that it was created with. If another has since been installed, or is the only one
 * that answers, `apply` would otherwise create a second cluster there, and `destroy` would find none.
 */
export function keepEngine(folder: string, known: NodeFacts): NodeFacts {
  const { claim, steps } = readJournal(folder);
  const isCreated = Object.keys(steps).some((key) => key.startsWith('start '));
  const narrow = (facts: Facts): Facts => {
    const own = facts.engines?.find(({ name }) => name === claim?.fixed.engine);
    return isCreated && own !== undefined ? { ...facts, engines: [own] } : facts;
  };
  return {
    ...known,
    facts: new Map([...known.facts].map(([node, facts]) => [node, narrow(facts)])),
    workstation: known.workstation && narrow(known.workstation),
  };
}
