import type { DistroId } from '../model/spec.ts';
import { bundleFormat, type Heading, headingOf } from './bundle.ts';
import { type Diagnosed, excerpt, findingsOf, type Scanned, type Source } from './diagnosis.ts';
import { SHOWN_ERRORS } from './first-errors.ts';
import { guessOrigin, type Origin } from './hints.ts';
import { Unreadable } from './log-files.ts';
import { Pieces } from './pieces.ts';
import { knownRules } from './recognise.ts';
import { Scanner } from './scanner.ts';

/** A line that looks like an error, for showing when no pitfall explains the log. */
export interface Lead extends Pick<Source, 'file' | 'source' | 'host'> {
  line?: number;
  text: string;
}

/** Collects the logs of one diagnosis. */
export class LogCollection {
  private readonly scans: Scanned[] = [];
  /** The parts that a bundle lists as not gathered. */
  readonly unread: Pick<Heading, 'source' | 'host' | 'unread'>[] = [];
  /** The distribution that a bundle names. */
  recorded: DistroId | undefined;
  lines = 0;

  /** Scans one log or bundle. If reading fails part-way, the lines before the failure still count. */
  async read(chunks: AsyncIterable<string> | Iterable<string>, file?: string): Promise<void> {
    let [scanner, isBundle, lastLine] = [new Scanner(knownRules()), false, 0];
    let from: Source = { file };
    const splitter = new Pieces((text, line, codes, at) => {
      const format = lastLine === 0 ? bundleFormat(text) : undefined;
      if (format === 'newer') throw new Unreadable('a newer kubeusher wrote this bundle', 'Update kubeusher.');
      isBundle ||= format === 'known';
      const heading = isBundle && line > lastLine ? headingOf(text) : undefined;
      lastLine = line;
      if (heading === undefined) return scanner.add(text, line, codes, at);
      this.scans.push({ ...scanner.end(), from });
      const { distro, unread, ...source } = heading;
      this.recorded ??= distro;
      if (unread !== undefined) this.unread.push({ source: source.source, host: source.host, unread });
      [scanner, from] = [new Scanner(knownRules()), { ...source, file }];
    });
    try {
      for await (const chunk of chunks) splitter.add(chunk);
      splitter.end();
    } finally {
      this.scans.push({ ...scanner.end(), from });
      this.lines += lastLine;
    }
  }

  guess(): Origin {
    const guessed = guessOrigin(this.scans.flatMap(({ hints }) => hints));
    const [family, other] = new Set(this.scans.flatMap(({ from }) => from.family ?? []));
    return { distro: guessed.distro, family: other === undefined ? (family ?? guessed.family) : null };
  }

  findings(origin: Origin): Diagnosed[] {
    return findingsOf(this.scans, origin);
  }

  onlyLogged(): number {
    return this.scans.reduce((sum, { onlyLogged }) => sum + onlyLogged, 0);
  }

  /** Lists the first errors, taken from as many different logs as possible. */
  leads(): Lead[] {
    const all = this.scans
      .filter(({ from }) => !from.isWell)
      .flatMap(({ errors, from }, log) => errors.map((error, index) => ({ ...error, from, log, index })));
    return all
      .sort((a, b) => a.index - b.index)
      .slice(0, SHOWN_ERRORS)
      .sort((a, b) => a.log - b.log)
      .map(({ text, line, from: { file, source, host } }) => ({
        text: excerpt(text),
        ...(file !== undefined && { file, line }),
        source,
        host,
      }));
  }
}
