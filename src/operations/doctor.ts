import { existsSync, readFileSync, statSync } from 'node:fs';
import { detectBundleFormat, formatBundle } from '../diagnose/bundle.ts';
import { toPrintable } from '../diagnose/clean.ts';
import type { DiagnosisFinding } from '../diagnose/diagnosis.ts';
import type { UnexplainedError } from '../diagnose/log-collection.ts';
import { LogCollection } from '../diagnose/log-collection.ts';
import { listLogFiles, readLogText, STDIN, toUnreadableLogError } from '../diagnose/log-files.ts';
import type { Origin } from '../diagnose/origin-hints.ts';
import { hideFileSecrets } from '../engine/log.ts';
import { getErrorMessage, InputError, InterruptedError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { SPEC_FILE } from '../model/folder-paths.ts';
import { pluralize } from '../util/text.ts';
import type { OperationContext, Session } from './context.ts';
import type { ResolvedOrigin } from './doctor/origin.ts';
import { type OriginClaim, type OriginFlags, readFlagClaim, readSpecClaim, resolveOrigin } from './doctor/origin.ts';
import { readInputs } from './folder/inputs.ts';

export interface DoctorOptions extends OriginFlags {
  file?: string;
  bundle?: string;
}

export interface Diagnosis {
  /** What was examined, such as `120 lines` or `the cluster edge`. */
  examined: string;
  isLive: boolean;
  findings: readonly DiagnosisFinding[];
  /** A cause was found, and not only symptoms. */
  isExplained: boolean;
  firstErrors: readonly UnexplainedError[];
  origin: ResolvedOrigin;
  unread: readonly { source?: string; host?: string; reason?: string }[];
  allowedDenialCount: number;
  notes: readonly string[];
  bundle?: string;
}

export interface DoctorResult {
  /** Absent if no log could be read. */
  diagnosis?: Diagnosis;
  /** Errors about the files that could not be read or written. */
  problems: Finding[];
}

function diagnose(
  logs: LogCollection,
  claims: OriginClaim[],
  kindCluster?: Origin['kindCluster'],
): Omit<Diagnosis, 'examined' | 'isLive' | 'notes'> {
  const origin = resolveOrigin(claims);
  const findings = logs.listFindings({ ...origin, kindCluster });
  const isExplained = findings.some(({ severity, isSymptom }) => severity === 'error' && !isSymptom);
  const unread = logs.unread.map(({ source, host, unread }) => ({ source, host, reason: unread }));
  return {
    findings,
    isExplained,
    firstErrors: isExplained ? [] : logs.listFirstErrors(),
    origin,
    unread,
    allowedDenialCount: logs.countAllowedDenials(),
  };
}

/** An invalid spec that just happens to be in the current folder must not prevent reading a log. */
function readSpecClaims(options: DoctorOptions, notes: string[]): OriginClaim[] {
  try {
    return [readSpecClaim(readInputs({ file: options.file }))];
  } catch (error) {
    if (options.file !== undefined || !(error instanceof InputError)) throw error;
    notes.push(`${SPEC_FILE} was ignored: ${getErrorMessage(error)}`);
    return [];
  }
}

async function diagnoseLogs(
  paths: readonly string[],
  options: DoctorOptions,
  { signal, emit }: OperationContext,
): Promise<DoctorResult> {
  if (options.bundle !== undefined)
    throw new InputError(
      'usage',
      '--bundle saves what is gathered from a cluster.',
      'Pass either --bundle or log files, not both.',
    );
  const [logs, notes, problems] = [new LogCollection(), [] as string[], [] as Finding[]];
  const [flagClaim, specClaims] = [readFlagClaim(options), readSpecClaims(options, notes)];
  const formatFileName = (file: string): string => (file === STDIN ? 'stdin' : toPrintable(file));
  const onError = (file: string, error: unknown): void => {
    const { message, fix } = toUnreadableLogError(error);
    problems.push({
      id: 'unreadable-file',
      severity: 'error',
      message: toPrintable(message),
      fix,
      file: formatFileName(file),
    });
  };
  const files = [...new Set(paths.flatMap((path) => listLogFiles(path, onError)))];
  let readCount = 0;
  for (const file of files) {
    if (file === STDIN && process.stdin.isTTY)
      emit({ type: 'message', level: 'hint', text: 'Paste the log, then press Ctrl-D.' });
    const before = logs.lineCount;
    await logs.read(readLogText(file, signal), formatFileName(file)).then(
      () => readCount++,
      (error: unknown) => {
        onError(file, error);
        if (logs.lineCount > before) readCount++;
      },
    );
    if (signal.aborted) throw new InterruptedError();
  }
  if (readCount === 0) {
    if (problems.length > 0) return { problems };
    throw new InputError('unreadable-file', 'This folder contains no files.', 'Pass a log file.', {
      file: formatFileName(paths[0] ?? ''),
    });
  }
  const logClaims = [
    { by: 'the bundle', distro: logs.bundleDistro },
    { by: 'the log', ...logs.guessOrigin() },
  ];
  const claims =
    options.file === undefined ? [flagClaim, ...logClaims, ...specClaims] : [flagClaim, ...specClaims, ...logClaims];
  const examined = `${pluralize(logs.lineCount, 'line')}${readCount > 1 ? ` in ${readCount} files` : ''}`;
  return { diagnosis: { ...diagnose(logs, claims), examined, notes, isLive: false }, problems };
}

/** The flag takes a value, so `doctor --bundle kubelet.log` is an easy mistake that would overwrite the log. */
function refuseToOverwrite(file: string): void {
  if (!existsSync(file)) return;
  const stats = statSync(file);
  const isBundle = (): boolean =>
    detectBundleFormat(readFileSync(file).toString('utf8', 0, 100).split('\n')[0] ?? '') !== undefined;
  if (stats.isFile() && stats.size < 2 ** 28 && (stats.size === 0 || isBundle())) return;
  throw new InputError(
    'unwritable-file',
    'This path already exists and is not a bundle.',
    'Pass another file name to --bundle.',
    {
      file,
    },
  );
}

async function diagnoseCluster(options: DoctorOptions, session: Session): Promise<DoctorResult> {
  const { bundle } = options;
  const [flagClaim, inputs] = [readFlagClaim(options), readInputs({ file: options.file })];
  if (bundle !== undefined) refuseToOverwrite(bundle);
  session.emit({ type: 'message', level: 'progress', text: 'Reading the cluster…' });
  const { gatherFromContext, gatherFromFolder } = await import('./doctor/gather.ts');
  const { sections, kindCluster } =
    inputs.source === undefined
      ? { sections: await gatherFromContext(undefined, session) }
      : await gatherFromFolder(inputs, session);
  if (session.signal.aborted) throw new InterruptedError();
  const [logs, text, problems] = [new LogCollection(), formatBundle(sections, hideFileSecrets), [] as Finding[]];
  await logs.read([text]);
  if (bundle !== undefined) {
    await session.workstation.host.write(bundle, text, { mode: 0o600 }).catch((error: unknown) => {
      const message = `${getErrorMessage(error)}.`;
      problems.push({ id: 'unwritable-file', severity: 'error', message, fix: 'Pass another file name to --bundle.' });
    });
  }
  const claims = [
    flagClaim,
    { by: 'the spec', distro: logs.bundleDistro },
    { by: 'the cluster', ...logs.guessOrigin() },
  ];
  const examined = toPrintable(sections[0]?.source ?? 'the cluster');
  const saved = problems.length === 0 ? bundle : undefined;
  return {
    diagnosis: { ...diagnose(logs, claims, kindCluster), examined, notes: [], isLive: true, bundle: saved },
    problems,
  };
}

/** Finds the cause of a failure in these logs. If no paths are given, it gathers logs from the cluster. */
export async function doctor(
  paths: readonly string[],
  options: DoctorOptions,
  context: OperationContext,
): Promise<DoctorResult> {
  if (paths.length > 0) return diagnoseLogs(paths, options, context);
  // Reading a log needs neither ssh nor the planner, so those load only here.
  const { withSession } = await import('./phases/session.ts');
  return withSession(context, (session) => diagnoseCluster(options, session));
}
