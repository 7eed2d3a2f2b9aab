import type { Facts } from '../../model/facts.ts';
import type { RunResult } from '../host.ts';
import { type Answer, PROBE_LIMIT_MS, type Probe, type Survey, subject } from '../probe.ts';
import { complaint } from '../transport/shell-files.ts';
import { type Draft, unknown } from './draft.ts';

/** Some facts: what to ask a host, and a pure reading of its answers. */
export interface Topic<Key extends keyof Facts> {
  probes: readonly Probe[];
  interpret(answers: Answers): Draft<Pick<Facts, Key>>;
}

export function linesOf(text: string): string[] {
  return text.split('\n').filter((line) => line.trim() !== '');
}

export function wordsOf(text: string): string[] {
  return text.split(/\s+/).filter((word) => word !== '');
}

export function sorted(words: Iterable<string>): string[] {
  return [...new Set(words)].sort();
}

/** Reads a survey. A probe that did not answer throws `Unknown`; so does a failed one, except in `peek` and `hasFailed`. */
export class Answers {
  constructor(private readonly survey: Survey) {}

  get live(): boolean {
    return this.survey.live;
  }

  /** `undefined` if the program is not installed or did not apply. */
  result(probe: Probe): RunResult | undefined {
    const answer = this.answer(probe);
    return answer.state === 'ran' ? answer.result : undefined;
  }

  /** The text of a file or of a program that succeeded; `undefined` if there is none. */
  text(probe: Probe): string | undefined {
    const answer = this.answer(probe);
    if (answer.state !== 'ran') return answer.state === 'found' ? answer.text.trim() : undefined;
    const { result } = answer;
    return result.exitCode === 0 ? result.stdout.trim() : unknown(`${subject(probe)} failed: ${complaint(result)}`);
  }

  need(probe: Probe): string {
    return this.text(probe) ?? this.lacks(probe);
  }

  has(probe: Probe): boolean {
    return this.answer(probe).state !== 'absent';
  }

  hasFailed(probe: Probe): boolean {
    return this.timely(probe).state === 'failed';
  }

  /** One that is there is enough, whatever became of the others. */
  hasAny(probes: readonly Probe[]): boolean {
    const isFound = (probe: Probe): boolean => this.survey.answers.get(probe)?.state === 'found';
    return probes.some(isFound) || probes.some((probe) => this.has(probe));
  }

  /** For a source that has a fallback: the text if it was found. One that is late might contradict the fallback. */
  peek(probe: Probe): string | undefined {
    const answer = this.timely(probe);
    return answer.state === 'found' ? answer.text.trim() : undefined;
  }

  /** A tree may be a part of the host. A missing file proves something only if one of these folders was copied. */
  needCopied(...folders: [Probe, ...Probe[]]): void {
    if (!this.live && !this.hasAny(folders)) this.lacks(folders[0]);
  }

  lacks(probe: Probe): never {
    return unknown(`The ${this.live ? 'host' : 'tree'} has no ${subject(probe)}.`);
  }

  private timely(probe: Probe): Answer {
    const seconds = Math.round((this.survey.limitMs ?? PROBE_LIMIT_MS) / 100) / 10;
    return this.survey.answers.get(probe) ?? unknown(`No answer from ${subject(probe)} within ${seconds} s.`);
  }

  private answer(probe: Probe): Answer {
    const answer = this.timely(probe);
    return answer.state === 'failed' ? unknown(answer.reason) : answer;
  }
}
