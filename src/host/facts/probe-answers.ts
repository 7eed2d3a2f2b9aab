import type { Facts } from '../../model/facts.ts';
import type { RunResult } from '../host.ts';
import { describeProbe, PROBE_LIMIT_MS, type Probe, type ProbeAnswer, type ProbeReport } from '../probe.ts';
import { summarizeFailure } from '../transport/shell-files.ts';
import { throwUnknown, type WithUnknowns } from './draft.ts';

/** A group of related facts: the probes that they need, and a pure function that derives them from the answers. */
export interface Topic<Key extends keyof Facts> {
  probes: readonly Probe[];
  interpret(answers: ProbeAnswers): WithUnknowns<Pick<Facts, Key>>;
}

export function splitNonBlankLines(text: string): string[] {
  return text.split('\n').filter((line) => line.trim() !== '');
}

export function splitWords(text: string): string[] {
  return text.split(/\s+/).filter((word) => word !== '');
}

export function toSortedUnique(words: Iterable<string>): string[] {
  return [...new Set(words)].sort();
}

/**
 * Looks up the answers in a `ProbeReport`. Every method throws `UnknownFact` for a probe that timed out. All but
 * `getOptionalText` and `hasFailed` also throw it for a probe that failed.
 */
export class ProbeAnswers {
  constructor(private readonly report: ProbeReport) {}

  get isLive(): boolean {
    return this.report.live;
  }

  /** Returns `undefined` if the command is not installed or was skipped. */
  getResult(probe: Probe): RunResult | undefined {
    const answer = this.getAnswer(probe);
    return answer.state === 'ran' ? answer.result : undefined;
  }

  /** Returns a file's text or a command's output, or `undefined` if either is absent. Throws if the command failed. */
  getText(probe: Probe): string | undefined {
    const answer = this.getAnswer(probe);
    if (answer.state !== 'ran') return answer.state === 'found' ? answer.text.trim() : undefined;
    const { result } = answer;
    return result.exitCode === 0
      ? result.stdout.trim()
      : throwUnknown(`${describeProbe(probe)} failed: ${summarizeFailure(result)}`);
  }

  requireText(probe: Probe): string {
    return this.getText(probe) ?? this.throwMissing(probe);
  }

  has(probe: Probe): boolean {
    return this.getAnswer(probe).state !== 'absent';
  }

  hasFailed(probe: Probe): boolean {
    return this.getAnswerOrFailure(probe).state === 'failed';
  }

  /** One probe that found its target is enough, even if the others failed or timed out. */
  hasAny(probes: readonly Probe[]): boolean {
    const isFound = (probe: Probe): boolean => this.report.answers.get(probe)?.state === 'found';
    return probes.some(isFound) || probes.some((probe) => this.has(probe));
  }

  /**
   * Reads a source that has a fallback, and returns `undefined` if it is absent or unreadable. A timeout still throws,
   * because the missing answer might contradict the fallback.
   */
  getOptionalText(probe: Probe): string | undefined {
    const answer = this.getAnswerOrFailure(probe);
    return answer.state === 'found' ? answer.text.trim() : undefined;
  }

  /**
   * Throws if the host is a copied tree that has none of these paths. A copy may be partial, so a missing file proves
   * something only if its surroundings were copied.
   */
  requireCopied(...folders: [Probe, ...Probe[]]): void {
    if (!this.isLive && !this.hasAny(folders)) this.throwMissing(folders[0]);
  }

  throwMissing(probe: Probe): never {
    return throwUnknown(`The ${this.isLive ? 'host' : 'tree'} has no ${describeProbe(probe)}.`);
  }

  private getAnswerOrFailure(probe: Probe): ProbeAnswer {
    const seconds = Math.round((this.report.limitMs ?? PROBE_LIMIT_MS) / 100) / 10;
    return (
      this.report.answers.get(probe) ?? throwUnknown(`No answer from ${describeProbe(probe)} within ${seconds} s.`)
    );
  }

  private getAnswer(probe: Probe): ProbeAnswer {
    const answer = this.getAnswerOrFailure(probe);
    return answer.state === 'failed' ? throwUnknown(answer.reason) : answer;
  }
}
