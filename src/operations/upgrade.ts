import { basename, dirname, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { KUBERNETES } from '../catalog/kubernetes.ts';
import { minorOf } from '../catalog/versions.ts';
import { type ReadFile, type Reading, readFiles, refuseIfAllBad, STDIN } from '../manifests/edit/read-files.ts';
import type { Target } from '../manifests/migrations/migration.ts';
import { CHOICE_NEEDED } from '../manifests/migrations/pod-security/kept-policies.ts';
import { InputError, Interrupted } from '../model/errors.ts';
import { type Finding, gravestFirst, hasErrors } from '../model/finding.ts';
import { hideFindingSecrets } from '../model/secrets/findings.ts';
import { kubernetesVersion } from '../spec/fields.ts';
import { type Line, paragraphs } from '../ui/lines.ts';
import { askToEnforce } from '../ui/plain/enforce-question.ts';
import { print } from '../ui/print.ts';
import { diffLines, unifiedDiff } from '../ui/reports/diff.ts';
import { findingLines } from '../ui/reports/finding.ts';
import { EXIT, type Report, type Terminal } from '../ui/terminal.ts';
import { pluralize } from '../util/text.ts';
import { parseFlag } from './flag-value.ts';
import { findSpecFolder, lockFolders } from './folder/lock-folders.ts';
import { readStandardInput } from './standard-input.ts';
import { describeOutcome, isGenerated, joinWork, planManifestUpgrade, type Work, writeWork } from './upgrade/work.ts';

export interface UpgradeFlags {
  file?: string;
  to: string;
  from?: string;
  enforce?: boolean;
  write?: boolean;
  check?: boolean;
  sarif?: string;
  json?: boolean;
}

const SPEC_NAME = 'kubeusher.yaml';
const [NEWEST = 0, OLDEST = 0] = [KUBERNETES[0]?.minor, KUBERNETES.at(-1)?.minor];

function usage(message: string, fix: string): InputError {
  return new InputError('usage', message, fix);
}

function targetOf(paths: readonly string[], flags: UpgradeFlags): Target & { version: string } {
  if (flags.write && flags.check)
    throw usage('--write changes files, and --check promises not to.', 'Give one of them.');
  if (flags.file !== undefined && paths.length > 0)
    throw usage('-f and paths are two ways to say what to upgrade.', 'Give one of them.');
  if (paths.includes(STDIN) && paths.length > 1)
    throw usage('The result of - goes to stdout, where it would mix with the others.', 'Give - alone.');
  const version = parseFlag('--to', flags.to, kubernetesVersion) ?? '';
  const to = minorOf(version);
  const from = minorOf(parseFlag('--from', flags.from, kubernetesVersion) ?? version);
  if (to < OLDEST) throw usage(`--to cannot be older than 1.${OLDEST}.`, 'Give the version that the cluster will run.');
  if (from > to) throw usage('--from is newer than --to.', 'Give the version that the cluster runs now as --from.');
  return { version, to, from, enforce: flags.enforce };
}

const isSpec = ({ path }: ReadFile): boolean => basename(path) === SPEC_NAME;

async function gather(
  paths: readonly string[],
  reading: Reading,
  specs: readonly (string | undefined)[],
  target: Target & { version: string },
): Promise<{ work: Work; sources: ReadFile[] }> {
  if (specs.length > 0 && target.from < target.to) {
    throw usage(
      `--from cannot hold back generated files: they are made for 1.${target.to} alone.`,
      'Give only the paths of your own manifests now, and upgrade the folder without --from when the cluster moves.',
    );
  }
  // The planner is loaded only for a generated folder.
  const folders =
    specs.length === 0
      ? []
      : await import('./upgrade/folder.ts').then(({ regenerate }) =>
          specs.map((file) => regenerate(file, target.version)),
        );
  const loose = reading.files.filter(
    (file) => !isSpec(file) && !specs.some((spec) => isGenerated(dirname(spec ?? ''), file.path)),
  );
  const own = folders.map((folder) => folder.own);
  const files = [...loose, ...own.flatMap((one) => one.files)];
  const manifests = {
    files: [...new Map(files.map((file) => [resolve(file.path), file])).values()],
    findings: [reading, ...own].flatMap(({ findings }) => findings),
    paths: [...paths, ...own.flatMap((one) => one.paths)],
  };
  const work = joinWork(...folders.map((folder) => folder.work), planManifestUpgrade(manifests, target));
  work.findings.push(...reading.findings);
  refuseIfAllBad(work.readable, work.findings);
  if (work.readable === 0 && work.findings.length === 0)
    throw usage(`There is no YAML or JSON in ${paths.join(', ')}.`, 'Check the path.');
  return { work, sources: manifests.files };
}

/** Node hands over a Ctrl-C only when its event loop has gone round once. */
async function stopIfInterrupted(signal: AbortSignal): Promise<void> {
  await setImmediate();
  await setImmediate();
  if (signal.aborted) throw new Interrupted();
}

interface Result {
  work: Work;
  sources: ReadFile[];
  failures: Finding[];
}

/** Works out the changes, and writes them if asked to. A terminal first asks what replaces any policies. */
async function runUpgrade(
  paths: readonly string[],
  flags: UpgradeFlags,
  target: Target & { version: string },
  console: Terminal,
): Promise<Result & { answer?: boolean }> {
  const { stream, signal, canAsk } = console;
  const isStream = paths.includes(STDIN);
  const reading = readFiles(paths, isStream ? await readStandardInput(signal) : undefined);
  const specs = paths.length === 0 ? [flags.file] : reading.files.filter(isSpec).map(({ path }) => path);
  const findUndecided = ({ findings }: Work): Finding[] =>
    canAsk && !flags.check && !isStream ? findings.filter(({ id }) => id === CHOICE_NEEDED) : [];
  const run = await lockFolders(flags.write ? specs.map(findSpecFolder) : [], console, async (): Promise<Result> => {
    const gathered = await gather(paths, reading, specs, target);
    if (flags.write) await stopIfInterrupted(signal);
    const writes = flags.write && !isStream && findUndecided(gathered.work).length === 0;
    return { ...gathered, failures: writes ? writeWork(gathered.work) : [] };
  });
  const undecided = findUndecided(run.work);
  if (undecided.length === 0) return run;
  const answer = await askToEnforce(undecided, { output: stream, signal });
  // The files are read again, since they may have been edited while the question was open.
  return { ...(await runUpgrade(paths, flags, { ...target, enforce: answer }, { ...console, canAsk: false })), answer };
}

function byPlace({ file: a = '', line: x = 0 }: Finding, { file: b = '', line: y = 0 }: Finding): number {
  return a === b ? x - y : a < b ? -1 : 1;
}

/** Each kind of edit once, with how often it is made. */
function editLines(findings: readonly Finding[]): Line[] {
  const counts = new Map<string, number>();
  for (const { severity, message, fix } of findings) {
    const text = fix.startsWith('Nothing more') ? message : `${message} ${fix}`;
    if (severity === 'info') counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  return [...counts].map(([text, count]) => ({ text: `✔ ${count > 1 ? `${count} × ` : ''}${text}`, hang: 2 }));
}

/** `answer` is the choice that the user made in the terminal, which the next run needs as a flag. */
function verdict(
  changed: readonly string[],
  { to }: Target,
  flags: UpgradeFlags,
  isStream: boolean,
  answer: boolean | undefined,
): Line[] {
  const choice = answer === undefined ? '' : ` --${answer ? '' : 'no-'}enforce`;
  const files = pluralize(changed.length, 'file');
  if (changed.length === 0)
    return [{ text: `No file ${flags.write ? 'was changed' : 'changes'} for Kubernetes 1.${to}.`, tone: 'heading' }];
  if (isStream && !flags.check) return [];
  const headline = flags.write
    ? `Changed ${files} for Kubernetes 1.${to}.`
    : `${files} would change for Kubernetes 1.${to}. To change ${changed.length > 1 ? 'them' : 'it'}, ${flags.check ? 'give --write in place of --check' : `add --write${choice}`}.`;
  return [
    { text: headline, tone: 'heading' },
    ...(flags.write || flags.check ? changed.map((path) => ({ text: `  ${path}` })) : []),
  ];
}

export async function upgrade(paths: readonly string[], flags: UpgradeFlags, console: Terminal): Promise<Report> {
  const { stream } = console;
  const target = targetOf(paths, flags);
  const isStream = paths.includes(STDIN);
  const { work, sources, failures, answer } = await runUpgrade(paths, flags, target, console);
  const { changed, findings: found } = describeOutcome(work, failures);
  const unknown: Finding[] =
    target.to <= NEWEST
      ? []
      : [
          {
            id: 'release-unlisted',
            severity: 'warning',
            message: `The catalog ends at 1.${NEWEST}, so later removals may be missed.`,
            fix: 'Update kubeusher.',
          },
        ];
  const findings = hideFindingSecrets(gravestFirst([...failures, ...unknown, ...found.toSorted(byPlace)]));
  if (flags.sarif !== undefined) (await import('../ui/reports/write-sarif.ts')).writeSarif(flags.sarif, findings);

  const exitCode = hasErrors(findings) || (flags.check && changed.length > 0) ? EXIT.failed : EXIT.fine;
  const diff =
    flags.write || flags.check || isStream
      ? ''
      : work.files.map(({ path, sections }) => unifiedDiff(path, sections)).join('');
  const [source] = isStream && !flags.check ? sources : [];
  // This is the upgraded document itself, so its secrets stay.
  const output = source && (work.files[0]?.sections.map(({ after }) => after).join('') ?? source.text);
  if (flags.json) {
    return {
      exitCode,
      data: { findings, changed, written: flags.write === true && !isStream, diff: diff || undefined, output },
      lines: [],
    };
  }
  const summary = paragraphs(
    editLines(findings),
    findingLines(findings.filter(({ severity }) => severity !== 'info')),
    verdict(changed, target, flags, isStream, answer),
  );
  if (source !== undefined && output !== undefined) {
    stream.write(source.encode(output));
    print(process.stderr, summary);
    return { exitCode, data: {}, lines: [] };
  }
  // Off a terminal the diff is exact, so that patch can apply it.
  if (!stream.isTTY && diff !== '') stream.write(`${diff}\n`);
  return { exitCode, data: {}, lines: paragraphs(stream.isTTY ? diffLines(diff) : [], summary) };
}
