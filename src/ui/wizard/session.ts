import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describeCatalogAge } from '../../catalog/age.ts';
import { formatOwnCommand } from '../../engine/own-command.ts';
import { detect } from '../../host/facts/detect.ts';
import { Fleet } from '../../host/transport/fleet.ts';
import { createLocalHost } from '../../host/transport/local-host.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import { SPEC_FILE } from '../../model/folder-paths.ts';
import type { Spec } from '../../model/spec.ts';
import { type Inputs, readInputs, type SpecFlags } from '../../operations/folder/inputs.ts';
import { lockFolders } from '../../operations/folder/lock-folders.ts';
import { buildPlanInput, getFolder } from '../../operations/folder/prepare.ts';
import { predictApply, proposeFolder } from '../../operations/generate/proposal.ts';
import { writePreparedFolder } from '../../operations/generate.ts';
import { planFolderUpdate, writeUpgradePlan } from '../../operations/upgrade/upgrade-plan.ts';
import { createWorkstation } from '../../operations/workstation.ts';
import { buildEndingMenu } from '../../questions/ending.ts';
import { getNextTurn } from '../../questions/interview.ts';
import { createSshProbe, Prober } from '../../questions/prober.ts';
import type { WizardContext } from '../../questions/question.ts';
import { getChosenPreset } from '../../questions/start.ts';
import { joinWords } from '../../util/text.ts';
import { BLANK, command, describeFolder, type Line } from '../lines.ts';
import { print } from '../print.ts';
import { formatUnifiedDiff } from '../reports/diff.ts';
import { formatFactsSummary } from '../reports/facts.ts';
import { reportGenerate } from '../reports/generate.ts';
import { buildReviewPages } from '../reports/plan.ts';
import { EXIT_CODES, type Report, type Terminal } from '../terminal.ts';
import { buildGenerateArguments } from './generate-arguments.ts';
import type { MenuEntry } from './menu-entry.ts';
import type { Review, WizardResult, WizardScript } from './script.ts';

export interface WizardSession extends WizardScript {
  /** Writes the files, and runs the operation that was chosen. */
  finish(result: WizardResult): Promise<Report>;
  /** Stops all probes, and closes all connections. */
  close(): Promise<void>;
}

function describeFirstError(findings: readonly Finding[]): string | undefined {
  const error = findings.find(({ severity }) => severity === 'error');
  return error && `${error.message} ${error.fix}`;
}

const addProbedFacts = (inputs: Inputs, prober: Prober): Inputs => ({ ...inputs, probed: prober.getFacts() });

function describeUnreachableNodes(prober: Prober, { nodes = [] }: Spec): string | undefined {
  const names = nodes
    .filter(({ host }) => (prober.getStatus(host)?.state ?? 'probed') !== 'probed')
    .map(({ name }) => name);
  return names.length === 0
    ? undefined
    : `Cannot log in to ${joinWords(names)} yet. Write the files now, and apply later.`;
}

interface ReviewOptions {
  force?: boolean;
  entries: readonly MenuEntry[];
}

function buildReview(
  inputs: Inputs,
  spec: Spec,
  workstationFacts: Facts,
  prober: Prober,
  { force, entries }: ReviewOptions,
): Review {
  const { prepared, migration } = proposeFolder(inputs, spec, workstationFacts);
  const { result, findings, folder } = prepared;
  const obstacles = {
    toWriting: force && result.cluster !== null ? undefined : describeFirstError(findings),
    toApplying:
      describeUnreachableNodes(prober, spec) ??
      describeFirstError([...predictApply(inputs, spec, workstationFacts), ...findings]),
  };
  const changed = existsSync(join(folder, SPEC_FILE))
    ? [...planFolderUpdate(prepared).files, ...(migration?.files ?? [])]
    : [];
  const diffs = changed.map(({ path, sections }) => formatUnifiedDiff(path, sections));
  return {
    pages: buildReviewPages(result, findings, folder, diffs),
    ending: buildEndingMenu(folder, obstacles, entries),
  };
}

export function createScript(
  inputs: Inputs,
  workstationFacts: Facts,
  prober: Prober,
  options: ReviewOptions,
): WizardScript {
  const context: WizardContext = {
    workstation: inputs.assumed ?? workstationFacts,
    initialSpec: inputs.settings,
    savedIn: inputs.source?.file,
    workers: inputs.workers,
    prober,
    buildPlanInput: (spec) => buildPlanInput(addProbedFacts(inputs, prober), spec, workstationFacts, 'ask').input,
  };
  const ageNotice = describeCatalogAge(new Date());
  return {
    intro: [
      ...formatFactsSummary(context.workstation),
      ...(ageNotice ? [{ text: ageNotice, tone: 'warning' } as const] : []),
    ],
    getTurn: (progress) => getNextTurn(context, progress),
    review: (spec) => buildReview(addProbedFacts(inputs, prober), spec, workstationFacts, prober, options),
  };
}

export async function startSession(
  flags: SpecFlags,
  terminal: Terminal,
  entries: readonly MenuEntry[],
): Promise<WizardSession> {
  const inputs = readInputs(flags);
  const workstationFacts = await detect(createLocalHost(), { signal: terminal.signal });
  const fleet = new Fleet();
  const prober = new Prober(createSshProbe(fleet));
  terminal.signal.addEventListener('abort', () => void prober.stop(), { once: true });
  const finish = async ({ spec, answers, ending }: WizardResult): Promise<Report> => {
    const { prepared, migration, written } = await lockFolders([getFolder(inputs, spec)], terminal, () => {
      const proposed = proposeFolder(addProbedFacts(inputs, prober), spec, workstationFacts);
      return { ...proposed, written: reportGenerate(writePreparedFolder(proposed.prepared, flags.force)) };
    });
    if (written.exitCode !== EXIT_CODES.fine) return written;
    const problems = migration === undefined ? [] : writeUpgradePlan(migration);
    if (problems.length > 0) return { ...written, exitCode: EXIT_CODES.failed, problems };
    const migrated = migration?.files.map(({ path }) => path) ?? [];
    if (migrated.length > 0)
      print(terminal.stream, [{ text: `Migrated ${migrated.join(', ')}`, hangingIndent: 2 }, BLANK]);
    const generateCommand = formatOwnCommand(
      ...buildGenerateArguments(spec, getChosenPreset({ answers }), prepared.folder, flags),
    );
    const repeatHint: Line[] = [
      BLANK,
      { text: 'The same files without the wizard:', tone: 'heading' },
      command(generateCommand),
    ];
    const entry = entries.find(({ value }) => value === ending);
    if (entry === undefined) return { ...written, lines: [...written.lines, ...repeatHint] };

    print(terminal.stream, [{ text: `The files are in ${describeFolder(prepared.folder)}.` }, BLANK]);
    const applied = await entry.run(join(prepared.folder, SPEC_FILE), {
      ...terminal,
      workstation: createWorkstation(fleet),
    });
    return applied.exitCode === EXIT_CODES.fine ? { ...applied, lines: [...applied.lines, ...repeatHint] } : applied;
  };
  const close = async (): Promise<void> => {
    await prober.stop();
    await fleet.close();
  };
  return { ...createScript(inputs, workstationFacts, prober, { force: flags.force, entries }), finish, close };
}
