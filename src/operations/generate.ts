import { join } from 'node:path';
import { DISTROS } from '../distros/distros.ts';
import { hasSpecChanged } from '../engine/folder/compare-folder.ts';
import { writeFolder } from '../engine/folder/write-folder.ts';
import { escapeLeadingDash, formatOwnCommand, formatSpecFlag } from '../engine/own-command.ts';
import { detect } from '../host/facts/detect.ts';
import { localHost } from '../host/transport/local-host.ts';
import { shellLine } from '../model/command.ts';
import { hasErrors } from '../model/finding.ts';
import type { Plan } from '../model/plan.ts';
import type { Spec } from '../model/spec.ts';
import { ingressUrl } from '../plan/render/describe.ts';
import { SPEC_FILE } from '../spec/parse-spec.ts';
import { command, folderName, type Line, paragraphs } from '../ui/lines.ts';
import { findingLines } from '../ui/reports/finding.ts';
import { choiceLines } from '../ui/reports/plan.ts';
import { EXIT, type Report, type Terminal } from '../ui/terminal.ts';
import { pluralize } from '../util/text.ts';
import { type AnswerFlags, type Inputs, readInputs, requireSpec } from './folder/inputs.ts';
import { lockFolders } from './folder/lock-folders.ts';
import { readKnownFacts, wantsProbe } from './folder/node-facts.ts';
import { addManifestFindings } from './folder/own-manifests.ts';
import { findRecordsFolder, getFolder, type Prepared, prepareFolder } from './folder/prepare.ts';

const MOST_FILES_NAMED = 10;

function writtenLines({ folder, changes }: Prepared): Line[] {
  const visible = changes.filter(({ path }) => !path.startsWith('.kubeusher/'));
  if (visible.length === 0) return [{ text: `All is up to date in ${folderName(folder)}.`, tone: 'heading' }];
  const names = visible.map(({ path, text }) => {
    if (text === null) return `${path} (removed)`;
    return visible.length > MOST_FILES_NAMED ? path.replace(/^(nodes|facts)\/.*/, '$1/…') : path;
  });
  return [
    { text: `Wrote ${pluralize(visible.length, 'file')} in ${folderName(folder)}`, tone: 'heading' },
    { text: `  ${[...new Set(names)].join(', ')}`, tone: 'dim' },
  ];
}

function nextLines(plan: Plan, folder: string): Line[] {
  const { nodes, distro } = plan.cluster;
  const url = ingressUrl(plan.cluster);
  const lacksHosts = DISTROS[distro].provider === 'machines' && nodes.some(({ host }) => host === undefined);
  const applying: Line[] = [
    {
      text: `To set the cluster up${lacksHosts ? `, give each node its host in ${SPEC_FILE}, then` : ''}:`,
      tone: 'heading',
    },
    command(formatOwnCommand('apply', ...formatSpecFlag(folder))),
  ];
  const byHand: Line[] = [
    { text: 'Or type the steps on each machine:', tone: 'heading' },
    command(shellLine(['cat', escapeLeadingDash(join(folder, 'README.md'))])),
  ];
  return [
    ...applying,
    ...(lacksHosts ? byHand : []),
    ...(url === undefined ? [] : [{ text: `The ingress will answer at ${url}` }]),
  ];
}

/** Writes nothing if there is an error, unless forced. */
export function writePrepared(prepared: Prepared, force: boolean): Report {
  const { folder, result, changes, findings } = prepared;
  const isBad = hasErrors(findings);
  const problems = findings.filter(({ severity }) => severity === 'error');
  if (result.cluster === null || (isBad && !force)) {
    return {
      exitCode: EXIT.failed,
      data: { findings, folder, written: [] },
      lines: [{ text: 'Nothing was written.' }],
      problems,
    };
  }
  writeFolder(folder, changes);
  const files = result.files.map(({ path }) => path);
  const written = changes.map(({ path }) => path).filter((path) => files.includes(path));
  const others = findingLines(findings.filter(({ severity }) => severity !== 'error'));
  return {
    exitCode: isBad ? EXIT.failed : EXIT.fine,
    data: { findings, folder, files, written },
    lines: paragraphs(choiceLines(result), others, writtenLines(prepared), isBad ? [] : nextLines(result, folder)),
    problems,
  };
}

export async function generate(flags: AnswerFlags, console: Terminal): Promise<Report> {
  const specOf = (given: Inputs): Spec =>
    requireSpec(given, 'Give --distro, --preset or -f, or run kubeusher alone for the wizard.');
  const first = readInputs(flags);
  const folder = getFolder(first, specOf(first));
  return lockFolders([folder], console, async () => {
    // The spec was read to find the folder, so before the lock. Only the folder's own is read again: -f may name a pipe.
    const given = hasSpecChanged(folder, first.source) ? readInputs(flags) : first;
    const spec = specOf(given);
    const isProbed = wantsProbe(given, spec, readKnownFacts(given, spec, findRecordsFolder(given, spec)));
    const machine = isProbed ? await detect(localHost(), { signal: console.signal }) : undefined;
    return writePrepared(
      addManifestFindings(prepareFolder(given, spec, machine, 'generate'), false),
      flags.force === true,
    );
  });
}
