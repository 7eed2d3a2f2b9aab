import { PITFALLS } from '../pitfalls/pitfalls.ts';
import { type Diagnosed, findingsOf } from './diagnosis.ts';
import { guessOrigin, type Origin } from './hints.ts';
import { Pieces } from './pieces.ts';
import { compileRules, type Rules } from './rules.ts';
import { Scanner } from './scanner.ts';

let compiled: Rules | undefined;

/** Compiled at their first use, which most commands never reach. */
export function knownRules(): Rules {
  compiled ??= compileRules(PITFALLS);
  return compiled;
}

/** What these lines show, the likeliest cause first. What `known` leaves open is guessed from them. */
export function recognise(lines: Iterable<string>, known: Partial<Origin> = {}, rules = knownRules()): Diagnosed[] {
  const scanner = new Scanner(rules);
  const pieces = new Pieces((...piece) => scanner.add(...piece));
  for (const line of lines) pieces.add(`${line}\n`);
  const scan = scanner.end();
  const guessed = guessOrigin(scan.hints);
  const origin = { ...known, distro: known.distro ?? guessed.distro, family: known.family ?? guessed.family };
  return findingsOf([{ ...scan, from: {} }], origin);
}
