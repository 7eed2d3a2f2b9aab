import { hasHexField, quotesCommand } from './clean.ts';
import { DENIAL, decodeDenial } from './decode-denial.ts';
import { FirstErrors } from './first-errors.ts';
import type { Hint } from './hints.ts';
import { LogEntry, type Match } from './log-entry.ts';
import { LONGEST_PIECE } from './pieces.ts';
import type { Rule, Rules, SignRule } from './rules.ts';
import { type Occurrence, Tally } from './tally.ts';
import { continues } from './unwrap.ts';

/** What one log shows. */
export interface Scan {
  sightings: Occurrence[];
  hints: Hint[];
  errors: FirstErrors['found'];
  /** How many denials were logged and not enforced. */
  onlyLogged: number;
}

interface Piece {
  text: string;
  line: number;
  /** Like `line`, but the lines of a wrapped entry count as one. */
  entry: number;
  /** The rules whose literals it holds. */
  candidates: Rule[] | undefined;
}

/** How many lines up and down a wrapped entry is followed. */
const REACH = 16;
const BATCH = 256;
/** Of one pattern on one line, however long. */
const MOST_TRIES = 50;
/** Joining lines is slow. Where it has so often been in vain for a pattern, the log is not a wrapped one. */
const MOST_VAIN_JOINS = 200;
const EVENT_COUNT = /\(x(\d{1,9})[ )]/;
const SUBJECT = /^(?:Warning \w+ \(x\d+\) )?([A-Z]\w+\/[\w./-]+)[: ]/;
const AUDIT_FIELD = /\b(comm|name|path|[st]context|profile|operation|peer)=/;
const NOT_ENFORCED = /permissive=1|apparmor="?ALLOWED/;

/** Reads one log, piece by piece. Patterns are tried only where the prefilter has found their literals. */
export class Scanner {
  /** A window on the log. Those before `examined` are done, and are kept as the others' neighbours. */
  private readonly pieces: Piece[] = [];
  private examined = 0;
  private prefilterState = 0;
  /** Used again until something is found, to spare a new list for each line. */
  private found: Rule[] = [];
  private readonly tries = new Map<Rule, { line: number; count: number }>();
  private readonly vainJoins = new Map<Rule, number>();
  private readonly hints = new Map<Rule, Hint>();
  private readonly tally = new Tally();
  private readonly errors = new FirstErrors();
  private onlyLogged = 0;

  constructor(private readonly rules: Rules) {}

  add(text: string, line: number, codes: Uint16Array, at: number): void {
    const { found, rules, pieces } = this;
    const above = pieces.at(-1);
    const isSameEntry = above !== undefined && (above.line === line || continues(above.text, text));
    this.prefilterState = rules.prefilter.scan(text, isSameEntry ? this.prefilterState : 0, found, codes, at);
    if (rules.unfiltered.length > 0) found.push(...rules.unfiltered);
    if (found.length > 0) this.found = [];
    const entry = (above?.entry ?? 0) + (isSameEntry ? 0 : 1);
    pieces.push({ text, line, entry, candidates: found.length > 0 ? found : undefined });
    this.errors.add(text, line);
    if (pieces.length < BATCH) return;
    this.examineUpTo(BATCH - REACH);
    pieces.splice(0, this.examined - REACH);
    this.examined = REACH;
  }

  end(): Scan {
    this.examineUpTo(this.pieces.length);
    const { onlyLogged, errors, hints, tally } = this;
    return { sightings: tally.end(), hints: [...hints.values()], errors: errors.found, onlyLogged };
  }

  private examineUpTo(end: number): void {
    for (; this.examined < end; this.examined++) {
      const piece = this.pieces[this.examined];
      if (piece?.candidates === undefined) continue;
      const rules = piece.candidates.filter((rule) => !this.hints.has(rule) && this.mayTry(rule, piece));
      if (rules.length > 0 && !quotesCommand(piece.text))
        this.examine(piece, this.passageAt(this.examined, piece), rules);
    }
  }

  private mayTry(rule: Rule, { line, text }: Piece): boolean {
    if (text.length < LONGEST_PIECE) return true;
    const last = this.tries.get(rule);
    const count = last?.line === line ? last.count + 1 : 1;
    this.tries.set(rule, { line, count });
    return count <= MOST_TRIES;
  }

  /** The piece with as much of its entry, below and above in turn, as a pattern may see at once. */
  private passageAt(index: number, { text, entry, line }: Piece): LogEntry {
    const lines = [text];
    let own = 0;
    let room = LONGEST_PIECE - text.length;
    const take = (at: number): boolean => {
      const other = at < 0 ? undefined : this.pieces[at];
      if (other?.entry !== entry || other.line === line) return false;
      room -= other.text.length + 1;
      if (room < 0) return false;
      if (at > index) lines.push(other.text);
      else {
        lines.unshift(other.text);
        own++;
      }
      return true;
    };
    for (let distance = 1; distance <= REACH; distance++) {
      const grewDown = take(index + distance);
      const grewUp = take(index - distance);
      if (!grewDown && !grewUp) break;
    }
    return new LogEntry(lines, own);
  }

  private find(rule: Rule, passage: LogEntry): Match | undefined {
    const alone = passage.findAlone(rule.pattern);
    if (alone !== undefined || !passage.mayBeWrapped) return alone;
    const inVain = this.vainJoins.get(rule) ?? 0;
    if (inVain >= MOST_VAIN_JOINS) return undefined;
    const joined = passage.findJoined(rule.pattern);
    this.vainJoins.set(rule, joined === undefined ? inVain + 1 : 0);
    return joined;
  }

  private examine(piece: Piece, passage: LogEntry, candidates: Rule[]): void {
    const { line, entry } = piece;
    const denied = candidates.some(({ role }) => role === 'denial') ? passage.findDenial() : undefined;
    const denial = denied && decodeDenial(denied.text.slice(denied.at));
    if (denial?.isRoutine) return;
    if (denial?.isOnlyLogged) {
      this.onlyLogged++;
      return;
    }
    // A literal may have been hidden in a field that was written in hex.
    if (denied && (denied.isJoined || hasHexField(piece.text))) this.rules.prefilter.scan(denied.text, 0, candidates);

    for (const rule of candidates) {
      if (rule.role === 'hint' && this.find(rule, passage)) this.hints.set(rule, rule.hint);
      if (rule.role === 'condition' && this.find(rule, passage)) this.tally.noteCondition(rule.pattern, entry);
    }
    for (const rule of candidates) if (rule.role === 'sign') this.trySign(rule, piece, passage);
    const rule = denial && this.rules.forDenial(denial);
    if (rule && denied) this.tally.add({ rule, match: denied, line, entry, count: 1, denial });
  }

  private trySign(rule: SignRule, { line, entry }: Piece, passage: LogEntry): void {
    const match = this.find(rule, passage);
    if (match === undefined) return;
    const { within, with: needed, unless, until } = rule;
    // A whole output may have been quoted on one line.
    if (until?.test(match.text.slice(match.at + match.length))) return;
    if (within === 0 && ((needed && !passage.holds(needed)) || (unless && passage.holds(unless)))) return;
    // The rest of a wrapped denial that was only logged.
    const mayBeOfDenial = passage.mayBeWrapped && AUDIT_FIELD.test(passage.text);
    if (mayBeOfDenial && passage.holds(DENIAL) && passage.holds(NOT_ENFORCED)) return;
    const count = Number(EVENT_COUNT.exec(match.text)?.[1] ?? 1);
    this.tally.add({ rule, match, line, entry, count, subject: SUBJECT.exec(match.text)?.[1] });
  }
}
