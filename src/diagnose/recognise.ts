import { PITFALLS } from '../pitfalls/pitfalls.ts';
import { type Diagnosed, findingsOf } from './diagnosis.ts';
import { guessOrigin, type Origin } from './hints.ts';
import { Pieces } from './pieces.ts';
import { compileRules, type Rules } from './rules.ts';
import { Scanner } from './scanner.ts';

let compiled: Rules | undefined;

/** The rules are compiled on first use, because most commands never need them. */
export function knownRules(): Rules {
  compiled ??= compileRules(PITFALLS);
  return compiled;
}

/** Returns the findings in these lines, most likely first. Whatever `known` leaves out is guessed from the lines. */
export function recognise(lines: Iterable<string>, known: Partial<Origin> = {}, rules = knownRules()): Diagnosed[] {
  const scanner = new Scanner(rules);
  const splitter = new Pieces((...piece) => scanner.add(...piece));
  for (const line of lines) splitter.add(`${line}\n`);
  const scan = scanner.end();
  const guessed = guessOrigin(scan.hints);
  const origin = { ...known, distro: known.distro ?? guessed.distro, family: known.family ?? guessed.family };
  return findingsOf([{ ...scan, from: {} }], origin);
}
