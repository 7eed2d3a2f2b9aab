import { cleaned, quotesCommand } from './clean.ts';

export const SHOWN_ERRORS = 5;
/** So that a log full of one error is not slow. */
const MOST_EXAMINED = 10_000;
/** Tried on every line, so it must be quick. Whatever `isError` accepts holds one of these. */
const MAYBE =
  /[Ee]rr|ERR|[Ff]a(il|tal|ult )|FA(IL|TA)|[EF](\d{4}|:) |panic|crit|Warning|[Dd]enied|[Uu]nable|[Cc]annot|: (command )?not f|preventing/;
const LEVEL =
  /(?:^|[\s"])([IWEF])\d{4} \d\d:|\b(?:level|severity)"?[=:] ?"?([A-Za-z]+)|(?:^|[\s[])(INFO|WARN|WARNING|DEBUG?|ERROR?|FATAL?|Normal)[\][: ]/;
/** For a line that names no level. */
const WORDS = [
  /([Ee]rror|ERROR|[Ff]atal|panic)(:| from| execution)/,
  /\b([Ff]ailed|[Uu]nable) (to|with)\b|\b[Cc]annot \w/,
  /\bWarning [A-Z]\w+ /,
  /"err" ?: ?"/,
  /^E: |: (command )?not found$|Segmentation fault/,
  /[Pp]ermission denied|SELinux is preventing /,
];
/** Healthy nodes print these as errors while they start. */
const ROUTINE =
  /the object has been modified|invalid capacity 0 on image filesystem|Image garbage collection failed once|Skipping pod synchronization|Unable to remove old endpoints|couldn't get (current server API group|resource) list|Failed to start service controller|failed to start cloud node lifecycle/;

function isError(text: string): boolean {
  if (ROUTINE.test(text) || quotesCommand(text)) return false;
  const level = LEVEL.exec(text)?.slice(1).join('');
  return level === undefined ? WORDS.some((words) => words.test(text)) : /^(e|f|panic|crit)/i.test(level);
}

/** The first few errors of a log that differ in more than their numbers. */
export class FirstErrors {
  readonly found: { text: string; line: number }[] = [];
  private readonly shapes = new Set<string>();
  private examined = 0;

  add(raw: string, line: number): void {
    if (this.found.length >= SHOWN_ERRORS || this.examined >= MOST_EXAMINED || !MAYBE.test(raw)) return;
    this.examined++;
    const text = cleaned(raw);
    if (!isError(text) || this.found.at(-1)?.line === line) return;
    // Any word with a digit in it: a number, a hash, or the random end of a pod's name.
    const shape = text.replace(/[\da-z]+/g, (word) => (/\d/.test(word) ? '' : word));
    // A copy, since a slice of a string keeps the whole chunk in memory.
    if (!this.shapes.has(shape)) this.found.push({ text: structuredClone(text), line });
    this.shapes.add(shape);
  }
}
