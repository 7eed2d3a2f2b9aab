import { existsSync, readFileSync, statSync } from 'node:fs';
import { bundleFormat, bundleText } from '../diagnose/bundle.ts';
import { printable } from '../diagnose/clean.ts';
import type { Origin } from '../diagnose/hints.ts';
import { LogCollection } from '../diagnose/log-collection.ts';
import { filesAt, STDIN, textOf, unreadable } from '../diagnose/log-files.ts';
import { hideFileSecrets } from '../engine/log.ts';
import { errorMessage, InputError, Interrupted } from '../model/errors.ts';
import { type Finding, hasErrors } from '../model/finding.ts';
import { SPEC_FILE } from '../spec/parse-spec.ts';
import { isLive, print } from '../ui/print.ts';
import { doctorLines, type Outcome } from '../ui/reports/doctor.ts';
import { EXIT, type Report, type Terminal } from '../ui/terminal.ts';
import { pluralize } from '../util/text.ts';
import { type Claim, type OriginFlags, readFlagClaim, readSpecClaim, resolveOrigin } from './doctor/origin.ts';
import { readInputs } from './folder/inputs.ts';
import type { Workstation } from './workstation.ts';

interface Flags extends OriginFlags {
  file?: string;
  bundle?: string;
}

function report(
  book: LogCollection,
  claims: Claim[],
  { kindCluster, ...rest }: Pick<Outcome, 'examined' | 'isLive' | 'notes' | 'bundle'> & Pick<Origin, 'kindCluster'>,
  problems: Finding[] = [],
): Report {
  const origin = resolveOrigin(claims);
  const found = book.findings({ ...origin, kindCluster });
  const isExplained = found.some(({ severity, isSymptom }) => severity === 'error' && !isSymptom);
  const [leads, onlyLogged] = [isExplained ? [] : book.leads(), book.onlyLogged()];
  const unread = book.unread.map(({ source, host, unread }) => ({ source, host, reason: unread }));
  const findings = [...found, ...problems];
  const { examined, bundle } = rest;
  return {
    exitCode: hasErrors(findings) ? EXIT.failed : EXIT.fine,
    data: { findings, firstErrors: leads, examined, origin, unread, deniedButAllowed: onlyLogged, bundle },
    lines: doctorLines({ ...rest, findings: found, isExplained, leads, origin, unread, onlyLogged }),
    problems,
  };
}

/** A spec that only happens to lie here must not keep a log from being read. */
function specClaims(flags: Flags, notes: string[]): Claim[] {
  try {
    return [readSpecClaim(readInputs({ file: flags.file }))];
  } catch (error) {
    if (flags.file !== undefined || !(error instanceof InputError)) throw error;
    notes.push(`${SPEC_FILE} was left aside: ${errorMessage(error)}`);
    return [];
  }
}

async function fromLogs(paths: readonly string[], flags: Flags, { signal, stream }: Terminal): Promise<Report> {
  if (flags.bundle !== undefined)
    throw new InputError(
      'usage',
      '--bundle saves what is gathered from a cluster.',
      'Leave out either it or the logs.',
    );
  const [book, notes, problems] = [new LogCollection(), [] as string[], [] as Finding[]];
  const [asked, spec] = [readFlagClaim(flags), specClaims(flags, notes)];
  const nameOf = (file: string): string => (file === STDIN ? 'stdin' : printable(file));
  const onError = (file: string, error: unknown): void => {
    const { message, fix } = unreadable(error);
    problems.push({ id: 'unreadable-file', severity: 'error', message: printable(message), fix, file: nameOf(file) });
  };
  const files = [...new Set(paths.flatMap((path) => filesAt(path, onError)))];
  let read = 0;
  for (const file of files) {
    if (file === STDIN && process.stdin.isTTY)
      print(stream, [{ text: 'Paste the log, then press Ctrl-D.', tone: 'dim' }]);
    const before = book.lines;
    await book.read(textOf(file, signal), nameOf(file)).then(
      () => read++,
      (error: unknown) => {
        onError(file, error);
        if (book.lines > before) read++;
      },
    );
    if (signal.aborted) throw new Interrupted();
  }
  if (read === 0) {
    if (problems.length > 0) return { exitCode: EXIT.usage, data: { findings: problems }, lines: [], problems };
    throw new InputError('unreadable-file', 'There is no file in it.', 'Name a log.', { file: nameOf(paths[0] ?? '') });
  }
  const own = [
    { by: 'the bundle', distro: book.recorded },
    { by: 'the log', ...book.guess() },
  ];
  const claims = flags.file === undefined ? [asked, ...own, ...spec] : [asked, ...spec, ...own];
  const examined = `${pluralize(book.lines, 'line')}${read > 1 ? ` in ${read} files` : ''}`;
  return report(book, claims, { examined, notes, isLive: false }, problems);
}

/** The flag takes a value, so `doctor --bundle kubelet.log` is an easy slip. */
function refuseToOverwrite(file: string): void {
  if (!existsSync(file)) return;
  const stats = statSync(file);
  const isBundle = (): boolean =>
    bundleFormat(readFileSync(file).toString('utf8', 0, 100).split('\n')[0] ?? '') !== undefined;
  if (stats.isFile() && stats.size < 2 ** 28 && (stats.size === 0 || isBundle())) return;
  throw new InputError('unwritable-file', 'This is there already, and is no bundle.', 'Give --bundle another name.', {
    file,
  });
}

async function fromCluster(flags: Flags, console: Terminal, machine: Workstation): Promise<Report> {
  const { bundle } = flags;
  const [asked, given] = [readFlagClaim(flags), readInputs({ file: flags.file })];
  if (bundle !== undefined) refuseToOverwrite(bundle);
  if (isLive(console.stream)) print(console.stream, [{ text: 'Reading the cluster…', tone: 'dim' }]);
  const { gatherFromContext, gatherFromFolder } = await import('./doctor/gather.ts');
  const sections = await (given.source === undefined
    ? gatherFromContext(undefined, console, machine)
    : gatherFromFolder(given, console, machine));
  if (console.signal.aborted) throw new Interrupted();
  const [book, text, problems] = [new LogCollection(), bundleText(sections, hideFileSecrets), [] as Finding[]];
  await book.read([text]);
  if (bundle !== undefined) {
    await machine.host.write(bundle, text, { mode: 0o600 }).catch((error: unknown) => {
      const message = `${errorMessage(error)}.`;
      problems.push({ id: 'unwritable-file', severity: 'error', message, fix: 'Give --bundle another name.' });
    });
  }
  const claims = [asked, { by: 'the spec', distro: book.recorded }, { by: 'the cluster', ...book.guess() }];
  const examined = printable(sections[0]?.source ?? 'the cluster');
  return report(
    book,
    claims,
    {
      examined,
      notes: [],
      isLive: true,
      kindCluster: sections[0]?.kindCluster,
      bundle: problems.length === 0 ? bundle : undefined,
    },
    problems,
  );
}

export async function doctor(paths: readonly string[], flags: Flags, console: Terminal): Promise<Report> {
  if (paths.length > 0) return fromLogs(paths, flags, console);
  const machine = (await import('./workstation.ts')).createWorkstation();
  return fromCluster(flags, console, machine).finally(() => machine.close());
}
