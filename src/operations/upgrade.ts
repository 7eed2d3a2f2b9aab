import { KUBERNETES } from '../catalog/kubernetes.ts';
import { parseMinor } from '../catalog/versions.ts';
import { type InputFile, STDIN_PATH } from '../manifests/edit/read-files.ts';
import type { UpgradeTarget } from '../manifests/migrations/migration.ts';
import { CHOICE_NEEDED } from '../manifests/migrations/pod-security/kept-policies.ts';
import type { Coverage } from '../manifests/search/coverage.ts';
import { readRepository } from '../manifests/search/read-repository.ts';
import { InputError } from '../model/errors.ts';
import { type Finding, sortBySeverity } from '../model/finding.ts';
import type { Progress } from '../model/progress.ts';
import { hideFindingSecrets } from '../model/secrets/findings.ts';
import { parseKubernetesVersion } from '../spec/version-field.ts';
import type { OperationContext, ProgressEvent } from './context.ts';
import { parseFlag } from './flag-value.ts';
import { findSpecFolder, lockFolders } from './folder/lock-folders.ts';
import { readStandardInput } from './standard-input.ts';
import { askToEnforce } from './upgrade/enforce-question.ts';
import { isSpec, planUpgrade } from './upgrade/gather.ts';
import { stopIfInterrupted } from './upgrade/interruption.ts';
import { describeOutcome, type UpgradePlan, writeUpgradePlan } from './upgrade/upgrade-plan.ts';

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
  files: UpgradePlan['files'];
  coverage: Coverage;
  /** The minor version that was migrated to. */
  to: number;
  /** The input came from stdin. */
  isStream: boolean;
  /** The upgraded input from stdin. It is the document itself, so its secrets are not hidden. */
  piped?: Pick<InputFile, 'text' | 'encode'>;
  /** The user's answer to whether Pod Security levels are enforced, which the next run needs as a flag. */
  answer?: boolean;
}

const FILES_BETWEEN_INTERRUPTS = 200;
const [NEWEST = 0, OLDEST = 0] = [KUBERNETES[0]?.minor, KUBERNETES.at(-1)?.minor];

function buildUsageError(message: string, fix: string): InputError {
  return new InputError('usage', message, fix);
}

function parseTarget(paths: readonly string[], options: UpgradeOptions): UpgradeTarget & { version: string } {
  if (options.write && options.check)
    throw buildUsageError('--write and --check cannot be used together.', 'Use only one of them.');
  if (options.file !== undefined && paths.length > 0)
    throw buildUsageError('-f and paths cannot be used together.', 'Use only one of them.');
  if (paths.includes(STDIN_PATH) && paths.length > 1)
    throw buildUsageError(
      'The result of - goes to stdout, where it would mix with the output for other paths.',
      'Pass - as the only path.',
    );
  const version = parseFlag('--to', options.to, parseKubernetesVersion) ?? '';
  const to = parseMinor(version);
  const from = parseMinor(parseFlag('--from', options.from, parseKubernetesVersion) ?? version);
  if (to < OLDEST)
    throw buildUsageError(
      `--to cannot be older than 1.${OLDEST}.`,
      'Set --to to the version that the cluster will run.',
    );
  if (from > to)
    throw buildUsageError('--from is newer than --to.', 'Set --from to the version that the cluster runs now.');
  return { version, to, from, enforce: options.enforce };
}

interface MigrationResult {
  work: UpgradePlan;
  sources: InputFile[];
  coverage: Coverage;
  failures: Finding[];
}

/**
 * Computes the changes, and writes them if requested. In a terminal, it first asks what replaces any PodSecurityPolicy.
 */
async function migrate(
  paths: readonly string[],
  options: UpgradeOptions,
  target: UpgradeTarget & { version: string },
  context: OperationContext<ProgressEvent>,
): Promise<MigrationResult & { answer?: boolean }> {
  const { signal, prompter, emit } = context;
  const onProgress = (progress: Progress): void => void emit({ type: 'progress', ...progress });
  const isStream = paths.includes(STDIN_PATH);
  const input = await readRepository(paths, target, {
    stdin: isStream ? await readStandardInput(signal) : undefined,
    async onFile(current, total) {
      onProgress({ text: 'Reading file', current, total });
      if (current % FILES_BETWEEN_INTERRUPTS === 0) await stopIfInterrupted(signal);
    },
  });
  const specs = paths.length === 0 ? [options.file] : input.files.filter(isSpec).map(({ path }) => path);
  const findUndecided = ({ findings }: UpgradePlan): Finding[] =>
    prompter && !options.check && !isStream ? findings.filter(({ id }) => id === CHOICE_NEEDED) : [];
  const result = await lockFolders(
    options.write ? specs.map(findSpecFolder) : [],
    context,
    async (): Promise<MigrationResult> => {
      const gathered = await planUpgrade(paths, input, specs, target, { signal, onProgress });
      if (options.write) await stopIfInterrupted(signal);
      const shouldWrite = options.write && !isStream && findUndecided(gathered.work).length === 0;
      return { ...gathered, failures: shouldWrite ? writeUpgradePlan(gathered.work) : [] };
    },
  );
  const undecided = findUndecided(result.work);
  if (undecided.length === 0 || prompter === undefined) return result;
  const answer = await askToEnforce(undecided, prompter, context);
  // The files are read again, since they may have been edited while the question was open.
  return {
    ...(await migrate(paths, options, { ...target, enforce: answer }, { ...context, prompter: undefined })),
    answer,
  };
}

function compareByLocation({ file: a = '', line: x = 0 }: Finding, { file: b = '', line: y = 0 }: Finding): number {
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
  context: OperationContext<ProgressEvent>,
): Promise<UpgradeResult> {
  const target = parseTarget(paths, options);
  const { work, sources, coverage, failures, answer } = await migrate(paths, options, target, context);
  const { changed, findings: workFindings } = describeOutcome(work, failures);
  const findings = hideFindingSecrets(
    sortBySeverity([...failures, ...warnOfUnknownRelease(target), ...workFindings.toSorted(compareByLocation)]),
  );
  const isStream = paths.includes(STDIN_PATH);
  const [source] = isStream && !options.check ? sources : [];
  const piped = source && {
    encode: source.encode,
    text: work.files[0]?.sections.map(({ after }) => after).join('') ?? source.text,
  };
  return { findings, changed, files: work.files, coverage, to: target.to, isStream, piped, answer };
}
