import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describeCatalogAge } from '../../catalog/age.ts';
import { formatOwnCommand } from '../../engine/own-command.ts';
import { detect } from '../../host/facts/detect.ts';
import { Fleet } from '../../host/transport/fleet.ts';
import { localHost } from '../../host/transport/local-host.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import type { Spec } from '../../model/spec.ts';
import { type AnswerFlags, type Inputs, readInputs } from '../../operations/folder/inputs.ts';
import { lockFolders } from '../../operations/folder/lock-folders.ts';
import { buildPlanInput, getFolder } from '../../operations/folder/prepare.ts';
import { predictApply, proposeFolder } from '../../operations/generate/proposal.ts';
import { writePrepared } from '../../operations/generate.ts';
import { planFolderUpdate, writeWork } from '../../operations/upgrade/work.ts';
import { createWorkstation } from '../../operations/workstation.ts';
import { endingMenu } from '../../questions/ending.ts';
import { getNextTurn } from '../../questions/interview.ts';
import { createSshProbe, Prober } from '../../questions/prober.ts';
import type { WizardContext } from '../../questions/question.ts';
import { getChosenPreset } from '../../questions/start.ts';
import { SPEC_FILE } from '../../spec/parse-spec.ts';
import { joinWords } from '../../util/text.ts';
import { BLANK, command, folderName, type Line } from '../lines.ts';
import { print } from '../print.ts';
import { unifiedDiff } from '../reports/diff.ts';
import { meaningLines } from '../reports/facts.ts';
import { reportGenerate } from '../reports/generate.ts';
import { reviewPages } from '../reports/plan.ts';
import { EXIT, type Report, type Terminal } from '../terminal.ts';
import { buildGenerateArguments } from './generate-arguments.ts';
import type { MenuEntry } from './menu-entry.ts';
import type { Review, WizardResult, WizardScript } from './script.ts';

export interface WizardSession extends WizardScript {
  /** Writes the files, and runs the operation that was chosen. */
  conclude(result: WizardResult): Promise<Report>;
  /** Ends every probe and connection. */
  close(): Promise<void>;
}

function describeFirstError(findings: readonly Finding[]): string | undefined {
  const error = findings.find(({ severity }) => severity === 'error');
  return error && `${error.message} ${error.fix}`;
}

const withProbed = (given: Inputs, prober: Prober): Inputs => ({ ...given, probed: prober.getFacts() });

function describeUnreached(prober: Prober, { nodes = [] }: Spec): string | undefined {
  const names = nodes
    .filter(({ host }) => (prober.getStatus(host)?.state ?? 'probed') !== 'probed')
    .map(({ name }) => name);
  return names.length === 0
    ? undefined
    : `There is no login to ${joinWords(names)} yet. Write the files, and apply when there is.`;
}

interface ReviewOptions {
  force?: boolean;
  entries: readonly MenuEntry[];
}

function buildReview(
  given: Inputs,
  spec: Spec,
  machine: Facts,
  prober: Prober,
  { force, entries }: ReviewOptions,
): Review {
  const { prepared, migration } = proposeFolder(given, spec, machine);
  const { result, findings, folder } = prepared;
  const obstacles = {
    toWriting: force && result.cluster !== null ? undefined : describeFirstError(findings),
    toApplying:
      describeUnreached(prober, spec) ?? describeFirstError([...predictApply(given, spec, machine), ...findings]),
  };
  const changed = existsSync(join(folder, SPEC_FILE))
    ? [...planFolderUpdate(prepared).files, ...(migration?.files ?? [])]
    : [];
  const diffs = changed.map(({ path, sections }) => unifiedDiff(path, sections));
  return { pages: reviewPages(result, findings, folder, diffs), ending: endingMenu(folder, obstacles, entries) };
}

export function createScript(given: Inputs, machine: Facts, prober: Prober, options: ReviewOptions): WizardScript {
  const situation: WizardContext = {
    workstation: given.assumed ?? machine,
    initialSpec: given.answers,
    savedIn: given.source?.file,
    workers: given.workers,
    prober,
    buildPlanInput: (spec) => buildPlanInput(withProbed(given, prober), spec, machine, 'ask').input,
  };
  const ageNotice = describeCatalogAge(new Date());
  return {
    opening: [
      ...meaningLines(situation.workstation),
      ...(ageNotice ? [{ text: ageNotice, tone: 'warning' } as const] : []),
    ],
    turn: (progress) => getNextTurn(situation, progress),
    review: (spec) => buildReview(withProbed(given, prober), spec, machine, prober, options),
  };
}

export async function startSession(
  flags: AnswerFlags,
  terminal: Terminal,
  entries: readonly MenuEntry[],
): Promise<WizardSession> {
  const given = readInputs(flags);
  const machine = await detect(localHost(), { signal: terminal.signal });
  const fleet = new Fleet();
  const prober = new Prober(createSshProbe(fleet));
  terminal.signal.addEventListener('abort', () => void prober.stop(), { once: true });
  const conclude = async ({ spec, answers, ending }: WizardResult): Promise<Report> => {
    const { prepared, migration, written } = await lockFolders([getFolder(given, spec)], terminal, () => {
      const proposed = proposeFolder(withProbed(given, prober), spec, machine);
      return { ...proposed, written: reportGenerate(writePrepared(proposed.prepared, flags.force)) };
    });
    if (written.exitCode !== EXIT.fine) return written;
    const problems = migration === undefined ? [] : writeWork(migration);
    if (problems.length > 0) return { ...written, exitCode: EXIT.failed, problems };
    const migrated = migration?.files.map(({ path }) => path) ?? [];
    if (migrated.length > 0) print(terminal.stream, [{ text: `Migrated ${migrated.join(', ')}`, hang: 2 }, BLANK]);
    const oneLine = formatOwnCommand(
      ...buildGenerateArguments(spec, getChosenPreset({ answers }), prepared.folder, flags),
    );
    const again: Line[] = [BLANK, { text: 'The same files without the wizard:', tone: 'heading' }, command(oneLine)];
    const entry = entries.find(({ value }) => value === ending);
    if (entry === undefined) return { ...written, lines: [...written.lines, ...again] };

    print(terminal.stream, [{ text: `The files are in ${folderName(prepared.folder)}.` }, BLANK]);
    const applied = await entry.run(join(prepared.folder, SPEC_FILE), {
      ...terminal,
      workstation: createWorkstation(fleet),
    });
    return applied.exitCode === EXIT.fine ? { ...applied, lines: [...applied.lines, ...again] } : applied;
  };
  const close = async (): Promise<void> => {
    await prober.stop();
    await fleet.close();
  };
  return { ...createScript(given, machine, prober, { force: flags.force, entries }), conclude, close };
}
