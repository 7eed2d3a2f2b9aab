import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { catalogAgeNotice } from '../../catalog/age.ts';
import { formatOwnCommand } from '../../engine/own-command.ts';
import { readJournal } from '../../engine/state/journal.ts';
import { detect } from '../../host/facts/detect.ts';
import { Fleet } from '../../host/transport/fleet.ts';
import { localHost } from '../../host/transport/local-host.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import type { Spec } from '../../model/spec.ts';
import { apply } from '../../operations/apply.ts';
import { type AnswerFlags, type Inputs, readInputs } from '../../operations/folder/inputs.ts';
import { lockFolders } from '../../operations/folder/lock-folders.ts';
import { addManifestFindings } from '../../operations/folder/own-manifests.ts';
import { buildPlanInput, getFolder, type Prepared, prepareFolder } from '../../operations/folder/prepare.ts';
import { writePrepared } from '../../operations/generate.ts';
import { checkImmutableSettings } from '../../operations/guards/ownership.ts';
import { findScope } from '../../operations/guards/scope.ts';
import { getSavedMinor, planFolderUpgrade } from '../../operations/upgrade/folder.ts';
import { planFolderUpdate, planManifestUpgrade, type Work, writeWork } from '../../operations/upgrade/work.ts';
import { createWorkstation } from '../../operations/workstation.ts';
import { plan } from '../../plan/plan.ts';
import { endingMenu } from '../../questions/ending.ts';
import { turnOf } from '../../questions/interview.ts';
import { overSsh, Prober } from '../../questions/prober.ts';
import type { Situation } from '../../questions/question.ts';
import { presetOf } from '../../questions/start.ts';
import { SPEC_FILE } from '../../spec/parse-spec.ts';
import { listed } from '../../util/text.ts';
import { BLANK, command, folderName, type Line } from '../lines.ts';
import { print } from '../print.ts';
import { unifiedDiff } from '../reports/diff.ts';
import { meaningLines } from '../reports/facts.ts';
import { reviewPages } from '../reports/plan.ts';
import { EXIT, type Report, type Terminal } from '../terminal.ts';
import { buildGenerateArguments } from './generate-arguments.ts';
import type { Review, WizardResult, WizardScript } from './script.ts';

export interface Session extends WizardScript {
  /** Writes the files, and applies them if that was chosen. */
  conclude(result: WizardResult): Promise<Report>;
  /** Ends every probe and connection. */
  close(): Promise<void>;
}

function firstError(findings: readonly Finding[]): string | undefined {
  const error = findings.find(({ severity }) => severity === 'error');
  return error && `${error.message} ${error.fix}`;
}

/** With a newer version than the saved one, the user's own manifests are migrated too. */
function proposal(given: Inputs, spec: Spec, machine: Facts): { prepared: Prepared; migration?: Work } {
  const prepared = prepareFolder(given, spec, machine, 'ask');
  const to = prepared.result.cluster?.release.minor ?? 0;
  if (to <= (getSavedMinor(given) ?? to)) return { prepared: addManifestFindings(prepared, false) };
  const { work, own } = planFolderUpgrade(given, prepared);
  const migration = planManifestUpgrade(own, { to, from: to });
  // What needs a person in those files does not stop the others from being written.
  const notes = migration.findings.map(
    (finding): Finding => (finding.severity === 'error' ? { ...finding, severity: 'warning' } : finding),
  );
  const findings = [
    ...new Set([...prepared.findings, ...work.findings]),
    ...notes.filter(({ severity }) => severity !== 'info'),
  ];
  return { prepared: { ...prepared, findings }, migration };
}

const withProbed = (given: Inputs, prober: Prober): Inputs => ({ ...given, probed: prober.facts() });

function unreached(prober: Prober, { nodes = [] }: Spec): string | undefined {
  const names = nodes.filter(({ host }) => (prober.reachOf(host)?.is ?? 'probed') !== 'probed').map(({ name }) => name);
  return names.length === 0
    ? undefined
    : `There is no login to ${listed(names)} yet. Write the files, and apply when there is.`;
}

function reviewOf(given: Inputs, spec: Spec, machine: Facts, prober: Prober, force: boolean): Review {
  const { prepared, migration } = proposal(given, spec, machine);
  const { result, findings, folder } = prepared;
  const { input } = buildPlanInput(given, spec, machine, 'apply');
  const applied = plan(input);
  const scope = applied.cluster === null ? [] : findScope(applied).findings;
  const running =
    applied.cluster !== null && input.installed
      ? checkImmutableSettings(applied.cluster, readJournal(folder).claim)
      : [];
  const obstacles = {
    toWriting: force && result.cluster !== null ? undefined : firstError(findings),
    toApplying: unreached(prober, spec) ?? firstError([...scope, ...running, ...applied.findings, ...findings]),
  };
  const changed = existsSync(join(folder, SPEC_FILE))
    ? [...planFolderUpdate(prepared).files, ...(migration?.files ?? [])]
    : [];
  const diffs = changed.map(({ path, sections }) => unifiedDiff(path, sections));
  return { pages: reviewPages(result, findings, folder, diffs), ending: endingMenu(folder, obstacles) };
}

export function createScript(given: Inputs, machine: Facts, prober: Prober, force = false): WizardScript {
  const situation: Situation = {
    machine: given.assumed ?? machine,
    given: given.answers,
    savedIn: given.source?.file,
    workers: given.workers,
    prober,
    inputOf: (spec) => buildPlanInput(withProbed(given, prober), spec, machine, 'ask').input,
  };
  const ageNotice = catalogAgeNotice(new Date());
  return {
    opening: [
      ...meaningLines(situation.machine),
      ...(ageNotice ? [{ text: ageNotice, tone: 'warning' } as const] : []),
    ],
    turn: (progress) => turnOf(situation, progress),
    review: (spec) => reviewOf(withProbed(given, prober), spec, machine, prober, force),
  };
}

export async function startSession(flags: AnswerFlags, console: Terminal): Promise<Session> {
  const given = readInputs(flags);
  const machine = await detect(localHost(), { signal: console.signal });
  const fleet = new Fleet();
  const prober = new Prober(overSsh(fleet));
  console.signal.addEventListener('abort', () => void prober.stop(), { once: true });
  const conclude = async ({ spec, answers, ending }: WizardResult): Promise<Report> => {
    const { prepared, migration, written } = await lockFolders([getFolder(given, spec)], console, () => {
      const proposed = proposal(withProbed(given, prober), spec, machine);
      return { ...proposed, written: writePrepared(proposed.prepared, flags.force === true) };
    });
    if (written.exitCode !== EXIT.fine) return written;
    const problems = migration === undefined ? [] : writeWork(migration);
    if (problems.length > 0) return { ...written, exitCode: EXIT.failed, problems };
    const migrated = migration?.files.map(({ path }) => path) ?? [];
    if (migrated.length > 0) print(console.stream, [{ text: `Migrated ${migrated.join(', ')}`, hang: 2 }, BLANK]);
    const oneLine = formatOwnCommand(...buildGenerateArguments(spec, presetOf({ answers }), prepared.folder, flags));
    const again: Line[] = [BLANK, { text: 'The same files without the wizard:', tone: 'heading' }, command(oneLine)];
    if (ending === 'write') return { ...written, lines: [...written.lines, ...again] };

    print(console.stream, [{ text: `The files are in ${folderName(prepared.folder)}.` }, BLANK]);
    const applied = await apply(
      { file: join(prepared.folder, SPEC_FILE), step: ending === 'step' },
      console,
      createWorkstation(fleet),
    );
    return applied.exitCode === EXIT.fine ? { ...applied, lines: [...applied.lines, ...again] } : applied;
  };
  const close = async (): Promise<void> => {
    await prober.stop();
    await fleet.close();
  };
  return { ...createScript(given, machine, prober, flags.force), conclude, close };
}
