import { formatOwnCommand, formatSpecFlag } from '../../engine/own-command.ts';
import { lockFolders } from '../../operations/folder/lock-folders.ts';
import { getFolder } from '../../operations/folder/prepare.ts';
import { proposeFolder } from '../../operations/generate/proposal.ts';
import { writePreparedFolder } from '../../operations/generate.ts';
import { writeUpgradePlan } from '../../operations/upgrade/upgrade-plan.ts';
import { getChosenPreset } from '../../questions/start.ts';
import { BLANK, command, describeFolder, type Line } from '../lines.ts';
import { print } from '../print.ts';
import { formatFixLines } from '../reports/finding.ts';
import { reportGenerate } from '../reports/generate.ts';
import { EXIT_CODES, type Report, type Terminal } from '../terminal.ts';
import { type AnsweredOutcome, addProbedFacts, type Outcome, type WizardEnvironment } from './environment.ts';
import { buildGenerateArguments } from './generate-arguments.ts';

export type RunCommand = (args: readonly string[]) => Promise<Report>;

function formatEquivalent(heading: string, args: readonly string[]): Line[] {
  return [{ text: heading, tone: 'heading' }, command(formatOwnCommand(...args))];
}

async function writeAndRun(
  outcome: AnsweredOutcome,
  environment: WizardEnvironment,
  terminal: Terminal,
  runCommand: RunCommand,
): Promise<Report> {
  const { flags, inputs, spec, answers, ending } = outcome;
  const { workstation, prober, menuEntries, store } = environment;
  const { prepared, migration, written } = await lockFolders([getFolder(inputs, spec)], terminal, () => {
    const proposed = proposeFolder(addProbedFacts(inputs, prober), spec, workstation);
    return { ...proposed, written: reportGenerate(writePreparedFolder(proposed.prepared, flags.force)) };
  });
  if (written.exitCode !== EXIT_CODES.fine) return written;
  store.clear();
  const problems = migration === undefined ? [] : writeUpgradePlan(migration);
  if (problems.length > 0) return { ...written, exitCode: EXIT_CODES.failed, problems };
  const migrated = migration?.files.map(({ path }) => path) ?? [];
  if (migrated.length > 0)
    print(terminal.stream, [{ text: `Migrated ${migrated.join(', ')}`, hangingIndent: 2 }, BLANK]);

  const { folder } = prepared;
  const entry = menuEntries.find(({ value }) => value === ending);
  const args = entry?.listArguments({ specFlag: formatSpecFlag(folder), isSetUp: false, manifests: [] });
  if (args) print(terminal.stream, [{ text: `Wrote the files in ${describeFolder(folder)}`, tone: 'heading' }, BLANK]);
  const generateArgs = buildGenerateArguments(spec, getChosenPreset({ answers }), folder, flags);
  const report = args ? await runCommand(args) : written;
  if (report.exitCode !== EXIT_CODES.fine) return report;
  return {
    ...report,
    lines: [...report.lines, BLANK, ...formatEquivalent('The same files without the wizard:', generateArgs)],
  };
}

/** Says what has become of the answers of a wizard that ends before it has written anything. */
export function describeKeptAnswers({ store }: WizardEnvironment): string | undefined {
  return store.hasSaved ? `Your answers are kept. To continue, run this here:\n$ ${formatOwnCommand()}` : undefined;
}

/** Does what the user has decided, once the screens are closed. */
export async function finish(
  outcome: Outcome,
  environment: WizardEnvironment,
  terminal: Terminal,
  runCommand: RunCommand,
): Promise<Report> {
  if (outcome === 'quit') {
    const kept = describeKeptAnswers(environment);
    return {
      exitCode: EXIT_CODES.fine,
      data: {},
      lines: [{ text: 'Nothing was written.' }, ...(kept ? formatFixLines(kept, 0) : [])],
    };
  }
  if ('spec' in outcome) return writeAndRun(outcome, environment, terminal, runCommand);
  // The command is printed first, because it may end with an error or an interruption.
  print(terminal.stream, [...formatEquivalent('The same without the wizard:', outcome.args), BLANK]);
  return runCommand(outcome.args);
}
