import * as z from 'zod/mini';
import { OS_FAMILIES } from '../model/facts.ts';
import { hideSecrets } from '../model/secrets/detector.ts';
import { DISTRO_IDS } from '../model/spec.ts';
import { cleanLine } from './clean.ts';

const FORMAT = 1;
const LONGEST_LINE = 8000;
const FIRST_LINE = /^\ufeff?# kubeusher doctor bundle (\d+)\s*$/;
const HEADING = /^==> (\{.*\}) <==\s*$/;

const text = z.optional(z.pipe(z.string(), z.transform(cleanLine)));
const headingSchema = z.object({
  source: text,
  host: text,
  subject: text,
  distro: z.optional(z.enum(DISTRO_IDS)),
  family: z.optional(z.enum(OS_FAMILIES)),
  isWell: z.optional(z.boolean()),
  /** Why this part could not be gathered. */
  unread: text,
});

export type Heading = z.output<typeof headingSchema>;

/** One thing that was gathered from a cluster. */
export interface Section extends Heading {
  lines?: readonly string[];
}

/** Plain text that a person can check before sharing it. A live diagnosis reads this too, so both give the same. */
export function bundleText(sections: readonly Section[], hide: (text: string) => string = hideSecrets): string {
  // Before cleaning too, which drops the indentation and the escapes that show where a value ends.
  const hideInLines = (lines: readonly string[]): string[] => hide(lines.join('\n')).split('\n');
  const safe = (line: string): string => hide(cleanLine(line.slice(0, LONGEST_LINE)));
  const parts = sections.map(({ lines = [], ...heading }) => [
    '',
    `==> ${JSON.stringify(heading, (_, value) => (typeof value === 'string' ? safe(value) : value))} <==`,
    ...hideInLines(lines.map((line) => line.replaceAll('\n', ' ')))
      .map((line) => safe(line).replace(/^==>/, ' ==>'))
      .filter(Boolean),
  ]);
  return `${[`# kubeusher doctor bundle ${FORMAT}`, ...parts.flat()].join('\n')}\n`;
}

/** What the first line of a log says about it. */
export function bundleFormat(line: string): 'known' | 'newer' | undefined {
  const number = FIRST_LINE.exec(line)?.[1];
  return number === undefined ? undefined : Number(number) > FORMAT ? 'newer' : 'known';
}

export function headingOf(line: string): Heading | undefined {
  const json = HEADING.exec(line)?.[1];
  try {
    return json === undefined ? undefined : headingSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
