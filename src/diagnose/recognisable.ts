import type { Pitfall, Signs } from '../pitfalls/pitfall.ts';

/** A pitfall that can be found in logs. */
export interface Recognisable extends Pitfall {
  signs: Signs;
}
