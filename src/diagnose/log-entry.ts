import { cleaned } from './clean.ts';
import { DENIAL } from './decode-denial.ts';
import { type Reading, readingsOf } from './unwrap.ts';

export interface Match {
  /** The cleaned line, or the whole entry if it was wrapped. */
  text: string;
  at: number;
  length: number;
  groups: Record<string, string | undefined>;
  isJoined: boolean;
}

const DENIAL_END = / (permissive=\d|denied_mask=.* ouid=)/;
const WHOLE_FIELD =
  / (comm|name|path|[st]context|tclass|permissive|profile|operation|denied_mask|peer)=("[^" ]*"|[\w:,.-]+)(?= [a-z_]+=|$)/g;

/** A line in which a literal was found, among the other lines of its entry. */
export class LogEntry {
  readonly text: string;
  readonly mayBeWrapped: boolean;
  private known: Reading[] | undefined;

  constructor(
    private readonly lines: readonly string[],
    private readonly own: number,
  ) {
    this.text = cleaned(lines[own] ?? '');
    this.mayBeWrapped = lines.length > 1;
  }

  /** A match in the line itself. */
  findAlone(pattern: RegExp): Match | undefined {
    const { text } = this;
    const found = pattern.exec(text);
    if (found === null) return undefined;
    const groups = { ...found.groups };
    // Half a name or half a port number must not end up in a command.
    if (this.own < this.lines.length - 1)
      for (const [name, value] of Object.entries(groups)) if (text.endsWith(value)) delete groups[name];
    return { text, at: found.index, length: found[0].length, groups, isJoined: false };
  }

  /** A match that runs from the line into its neighbours. */
  findJoined(pattern: RegExp): Match | undefined {
    for (const reading of this.readings) {
      const { text } = reading;
      if (!pattern.test(text)) continue;
      const { from, to } = reading.place();
      for (const found of text.matchAll(new RegExp(pattern, `g${pattern.flags}`))) {
        const match = { text, at: found.index, length: found[0].length, groups: found.groups ?? {}, isJoined: true };
        if (match.at < to && match.at + match.length > from) return match;
      }
    }
    return undefined;
  }

  /** A wrapped denial has its last fields further down. The reading that leaves the most fields whole is taken. */
  findDenial(): Match | undefined {
    const match = this.findAlone(DENIAL) ?? this.findJoined(DENIAL);
    if (match === undefined || !this.mayBeWrapped || DENIAL_END.test(match.text)) return match;
    const choices = this.readings.flatMap(({ text, place }) => {
      const start = Math.max(0, place().from - (match.isJoined ? match.length : 0));
      const at = text.slice(start).search(DENIAL);
      return at < 0 ? [] : { text, at: start + at, fields: text.match(WHOLE_FIELD)?.length ?? 0 };
    });
    const [best] = choices.sort((a, b) => b.fields - a.fields);
    return best === undefined ? match : { ...match, text: best.text, at: best.at, isJoined: true };
  }

  /** Whether it matches anywhere in the entry. */
  holds(pattern: RegExp): boolean {
    return pattern.test(this.text) || this.readings.some(({ text }) => pattern.test(text));
  }

  private get readings(): Reading[] {
    this.known ??= this.mayBeWrapped ? readingsOf(this.lines, this.own) : [];
    return this.known;
  }
}
