import { setImmediate } from 'node:timers/promises';
import { KUBERNETES } from '../catalog/kubernetes.ts';
import { parseMinor } from '../catalog/versions.ts';
import { type InputFile, readFiles, STDIN_PATH } from '../manifests/edit/read-files.ts';
import type { UpgradeTarget } from '../manifests/migrations/migration.ts';
import { CHOICE_NEEDED } from '../manifests/migrations/pod-security/kept-policies.ts';
import { InputError, InterruptedError } from '../model/errors.ts';
import { type Finding, sortBySeverity } from '../model/finding.ts';
import { hideFindingSecrets } from '../model/secrets/findings.ts';
import { parseKubernetesVersion } from '../spec/fields.ts';
import type { OperationContext } from './context.ts';
import { parseFlag } from './flag-value.ts';
import { findSpecFolder, lockFolders } from './folder/lock-folders.ts';
import { readStandardInput } from './standard-input.ts';
import { askToEnforce } from './upgrade/enforce-question.ts';
import { gatherWork, isSpec } from './upgrade/gather.ts';
import { describeOutcome, type Work, writeWork } from './upgrade/work.ts';

export interface UpgradeOptions {
  file?: string;
  to: string;
  from?: string;
  enforce?: boolean;
  write?: boolean;
  check?: boolean;
}

export interface UpgradeResult {
  findings: Finding[];
  /** The files that change, or with `write` have changed. */
  changed: string[];
  files: Work['files'];
  /** The minor version that was migrated to. */
  to: number;
  /** The input came from stdin. */
  isStream: boolean;
  /** That input after the upgrade. It is the document itself, so its secrets stay. */
  piped?: Pick<InputFile, 'text' | 'encode'>;
  /** The user's answer to whether levels are enforced, which the next run needs as a flag. */
  answer?: boolean;
}

const [NEWEST = 0, OLDEST = 0] = [KUBERNETES[0]?.minor, KUBERNETES.at(-1)?.minor];

function usage(message: string, fix: string): InputError {
  return new InputError('usage', message, fix);
}

function parseTarget(paths: readonly string[], options: UpgradeOptions): UpgradeTarget & { version: string } {
  if (options.write && options.check)
    throw usage('--write changes files, and --check promises not to.', 'Give one of them.');
  if (options.file !== undefined && paths.length > 0)
    throw usage('-f and paths are two ways to say what to upgrade.', 'Give one of them.');
  if (paths.includes(STDIN_PATH) && paths.length > 1)
    throw usage('The result of - goes to stdout, where it would mix with the others.', 'Give - alone.');
  const version = parseFlag('--to', options.to, parseKubernetesVersion) ?? '';
  const to = parseMinor(version);
  const from = parseMinor(parseFlag('--from', options.from, parseKubernetesVersion) ?? version);
  if (to < OLDEST) throw usage(`--to cannot be older than 1.${OLDEST}.`, 'Give the version that the cluster will run.');
  if (from > to) throw usage('--from is newer than --to.', 'Give the version that the cluster runs now as --from.');
  return { version, to, from, enforce: options.enforce };
}

/** Node hands over a Ctrl-C only when its event loop has gone round once. */
async function stopIfInterrupted(signal: AbortSignal): Promise<void> {
  await setImmediate();
  await setImmediate();
  if (signal.aborted) throw new InterruptedError();
}

interface Result {
  work: Work;
  sources: InputFile[];
  failures: Finding[];
}

/** Works out the changes, and writes them if asked to. A terminal first asks what replaces any policies. */
async function migrate(
  paths: readonly string[],
  options: UpgradeOptions,
  target: UpgradeTarget & { version: string },
  context: OperationContext,
): Promise<Result & { answer?: boolean }> {
  const { signal, prompter } = context;
  const isStream = paths.includes(STDIN_PATH);
  const reading = readFiles(paths, isStream ? await readStandardInput(signal) : undefined);
  const specs = paths.length === 0 ? [options.file] : reading.files.filter(isSpec).map(({ path }) => path);
  const findUndecided = ({ findings }: Work): Finding[] =>
    prompter && !options.check && !isStream ? findings.filter(({ id }) => id === CHOICE_NEEDED) : [];
  const run = await lockFolders(options.write ? specs.map(findSpecFolder) : [], context, async (): Promise<Result> => {
    const gathered = await gatherWork(paths, reading, specs, target);
    if (options.write) await stopIfInterrupted(signal);
    const writes = options.write && !isStream && findUndecided(gathered.work).length === 0;
    return { ...gathered, failures: writes ? writeWork(gathered.work) : [] };
  });
  const undecided = findUndecided(run.work);
  if (undecided.length === 0 || prompter === undefined) return run;
  const answer = await askToEnforce(undecided, prompter, context);
  // The files are read again, since they may have been edited while the question was open.
  return {
    ...(await migrate(paths, options, { ...target, enforce: answer }, { ...context, prompter: undefined })),
    answer,
  };
}

function byPlace({ file: a = '', line: x = 0 }: Finding, { file: b = '', line: y = 0 }: Finding): number {
  return a === b ? x - y : a < b ? -1 : 1;
}

function warnOfUnknownRelease({ to }: UpgradeTarget): Finding[] {
  const message = `The catalog ends at 1.${NEWEST}, so later removals may be missed.`;
  return to > NEWEST ? [{ id: 'release-unlisted', severity: 'warning', message, fix: 'Update kubeusher.' }] : [];
}

/** Migrates manifests, cluster configs and generated folders to a newer Kubernetes. */
export async function upgrade(
  paths: readonly string[],
  options: UpgradeOptions,
  context: OperationContext,
): Promise<UpgradeResult> {
  const target = parseTarget(paths, options);
  const { work, sources, failures, answer } = await migrate(paths, options, target, context);
  const { changed, findings: found } = describeOutcome(work, failures);
  const findings = hideFindingSecrets(
    sortBySeverity([...failures, ...warnOfUnknownRelease(target), ...found.toSorted(byPlace)]),
  );
  const isStream = paths.includes(STDIN_PATH);
  const [source] = isStream && !options.check ? sources : [];
  const piped = source && {
    encode: source.encode,
    text: work.files[0]?.sections.map(({ after }) => after).join('') ?? source.text,
  };
  return { findings, changed, files: work.files, to: target.to, isStream, piped, answer };
}
