// Terraform and shell scripts compute values when they run. Such a value is carried along as a marker inside the text,
// so the text around it can still be split into flags or parsed as YAML, and only the setting that has it is lost.
import { groupBy } from '../../util/group-by.ts';
import { summarizeWords } from '../../util/text.ts';
import type { ConfigEntry, SourcePlace } from './entry.ts';
import type { ImportJob } from './job.ts';

/** The name is in hexadecimal between two private-use characters, so no syntax gives any part of it a meaning. */
const MARKER = /\ue000([\da-f]*)\ue001/g;

/** `name` is shown to the user, so it must be the name of a value and never the value. */
export function markUnknown(name: string): string {
  return `\ue000${Buffer.from(name).toString('hex')}\ue001`;
}

export function listUnknownNames(text: string): string[] {
  return [...new Set([...text.matchAll(MARKER)].map(([, hex = '']) => Buffer.from(hex, 'hex').toString()))];
}

export function hasUnknown(text: string): boolean {
  return text.search(MARKER) >= 0;
}

export function isWhollyUnknown(text: string): boolean {
  return text !== '' && text.replace(MARKER, '') === '';
}

const SHORT_FIX = 'Add the setting to the spec.';
const MAX_NAMES = 3;

/** `subjects` name the settings that are lost, and `text` has their markers. */
export function reportUnknown(
  job: ImportJob,
  place: SourcePlace,
  subjects: readonly string[],
  text: string,
  fix: string,
): void {
  const names = summarizeWords(listUnknownNames(text), MAX_NAMES);
  const message = `${summarizeWords(subjects, MAX_NAMES)} ${subjects.length > 1 ? 'are' : 'is'} left out, because import cannot know the value of ${names}.`;
  // One source often has many such values, and the longer advice holds for all of them.
  const isRepeated = job.findings.some((finding) => finding.id === 'import-unresolved' && finding.fix === fix);
  job.report('warning', 'import-unresolved', place, message, isRepeated ? SHORT_FIX : fix);
}

const getOwnText = ({ key, text = '' }: ConfigEntry): string => key + text;

function listUnknownEntries(parent: ConfigEntry): ConfigEntry[] {
  return parent.remaining.flatMap((entry) => (hasUnknown(getOwnText(entry)) ? [entry] : listUnknownEntries(entry)));
}

/** Leaves out each setting that has an unknown value in it. The settings of one line share a finding. */
export function dropUnknownValues(job: ImportJob, root: ConfigEntry, fix: string): void {
  for (const entries of groupBy(listUnknownEntries(root), ({ file, line }) => `${file}:${line}`).values()) {
    reportUnknown(job, entries[0], [...new Set(entries.map(({ name }) => name))], entries.map(getOwnText).join(), fix);
    for (const entry of entries) entry.take();
  }
}

const VARIABLE = /\$\{[A-Za-z_]\w*\}|\$[A-Z_][A-Z_\d]+\b|<[A-Za-z][\w -]{0,60}>/g;

/** For YAML that is filled in before it is used, by k3d, by envsubst or by hand: `${NAME}`, `$NAME` and `<name>`. */
export function markVariables(entry: ConfigEntry): void {
  const { text = '' } = entry;
  // A password may contain a dollar sign, and the rest of it must not be shown as the name of a variable.
  const isLiteralSecret = /token|password|key$/i.test(entry.key) && text.replace(VARIABLE, '') !== '';
  if (text.search(VARIABLE) >= 0 && !isLiteralSecret) entry.set(text.replace(VARIABLE, markUnknown));
  for (const child of entry.remaining) markVariables(child);
}
