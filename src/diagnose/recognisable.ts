import type { LogSignature, Pitfall } from '../pitfalls/pitfall.ts';

/** A pitfall that can be found in logs. */
export interface RecognisablePitfall extends Pitfall {
  logSignature: LogSignature;
}
