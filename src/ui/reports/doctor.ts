import type { DiagnosisFinding } from '../../diagnose/diagnosis.ts';
import type { UnexplainedError } from '../../diagnose/log-collection.ts';
import { hasErrors } from '../../model/finding.ts';
import type { Diagnosis, DoctorResult } from '../../operations/doctor.ts';
import { joinWords, pluralize } from '../../util/text.ts';
import { type Line, paragraphs } from '../lines.ts';
import type { Report } from '../terminal.ts';
import { EXIT } from '../terminal.ts';
import { fixLines } from './finding.ts';

const SHOWN_OF_A_KIND = 3;

function placeOf({ file, line, host, source }: Omit<UnexplainedError, 'text'>, object?: string): string {
  return [file && `${file}:${line}`, host, object, source].filter(Boolean).join(', ');
}

const objectOf = ({ object, namespace }: DiagnosisFinding): string | undefined =>
  namespace === undefined ? object : `${object} in ${namespace}`;

function findingBlock(finding: DiagnosisFinding): Line[] {
  const { id, severity, message, why, fix, evidence, count, causedBy, isSymptom } = finding;
  const place = `${placeOf(finding, objectOf(finding))}${count > 1 ? `, ${count} times` : ''}`;
  if (causedBy !== undefined) {
    const where = isSymptom ? (objectOf(finding) ?? place) : place;
    return [
      { text: `  ↳ ${message} [${id}]`, hang: 4 },
      { text: `    ${where}`, tone: 'dim' },
    ];
  }
  return [
    {
      text: `${severity === 'error' ? '✖' : '!'} ${message} [${id}]`,
      tone: severity === 'error' ? 'error' : 'warning',
      hang: 2,
    },
    { text: `  ${place}`, tone: 'dim' },
    { text: `  │ ${evidence}`, tone: 'dim', hang: 4 },
    ...(why === undefined ? [] : [{ text: `  Why: ${why}`, hang: 2 }]),
    ...fixLines(fix.startsWith('$ ') ? `Fix:\n${fix}` : `Fix: ${fix}`, 2),
  ];
}

/** A paragraph for each cause with its consequences. Many of one kind are cut short. */
function findingBlocks(findings: readonly DiagnosisFinding[]): Line[][] {
  const [blocks, seen] = [[] as Line[][], new Map<string, number>()];
  for (const finding of findings) {
    const number = (seen.get(finding.id) ?? 0) + 1;
    seen.set(finding.id, number);
    if (number > SHOWN_OF_A_KIND) continue;
    if (finding.causedBy === undefined) blocks.push([]);
    blocks.at(-1)?.push(...findingBlock(finding));
  }
  const more = [...seen].flatMap(([id, all]) => (all > SHOWN_OF_A_KIND ? `${all - SHOWN_OF_A_KIND} more ${id}` : []));
  return [...blocks, more.length === 0 ? [] : [{ text: `--json also lists ${joinWords(more)}.`, tone: 'dim' }]];
}

function verdictLines({ examined, isLive, findings, isExplained, leads, unread }: Diagnosis): Line[] {
  if (isExplained) return [];
  const isSick = findings.some(({ severity }) => severity === 'error');
  if (isLive && !isSick && leads.length === 0)
    return [
      { text: `Nothing is wrong with ${examined}${unread.length > 0 ? ', in what could be read' : ''}.`, tone: 'good' },
    ];
  const rest = leads.length > 0 ? ' The first errors:' : findings.length > 0 ? '' : ' No line looks like an error.';
  return [
    { text: `No known cause shows in ${examined}.${rest}`, tone: 'heading' },
    ...leads.flatMap((lead): Line[] => [
      { text: `  ${placeOf(lead)}`, tone: 'dim' },
      { text: `  │ ${lead.text}`, hang: 4 },
    ]),
  ];
}

function originNote({ distro, distroFrom, family, familyFrom, doubts }: Diagnosis['origin']): string {
  const parts = [
    distro === null ? 'any distribution' : `${distro} (from ${distroFrom})`,
    family === null ? 'any system' : `the ${family} family (from ${familyFrom})`,
  ];
  const doubt = doubts.length === 0 ? '' : `, but ${joinWords(doubts)}`;
  return `The fixes are for ${parts.join(' on ')}${doubt}. To choose, give --distro and --os.`;
}

function doctorLines(outcome: Diagnosis): Line[] {
  const { findings, origin, unread, onlyLogged, notes, bundle } = outcome;
  const gaps = unread.map(({ source, host, reason }) => ({
    text: `  ${host ? `${host}, ` : ''}${source}: ${reason}`,
    hang: 4,
  }));
  const hasFixes = findings.some(({ isSymptom }) => !isSymptom);
  const dim = (text: string): Line => ({ text, tone: 'dim' });
  return paragraphs(
    ...findingBlocks(findings),
    verdictLines(outcome),
    gaps.length === 0 ? [] : [{ text: 'Not read:', tone: 'warning' }, ...gaps],
    [
      ...(onlyLogged === 0
        ? []
        : [dim(`Left aside: ${pluralize(onlyLogged, 'denial')} that permissive or complain mode let pass.`)]),
      ...notes.map(dim),
      ...(hasFixes ? [{ text: originNote(origin), tone: origin.doubts.length > 0 ? 'warning' : 'dim' } as const] : []),
      ...(bundle === undefined
        ? []
        : [{ text: `Saved in ${bundle}, with known forms of secret removed. Read it before you share it.` }]),
    ],
  );
}

export function reportDoctor({ diagnosis, problems }: DoctorResult): Report {
  if (diagnosis === undefined) return { exitCode: EXIT.usage, data: { findings: problems }, lines: [], problems };
  const { leads, examined, origin, unread, onlyLogged, bundle } = diagnosis;
  const findings = [...diagnosis.findings, ...problems];
  return {
    exitCode: hasErrors(findings) ? EXIT.failed : EXIT.fine,
    data: { findings, firstErrors: leads, examined, origin, unread, deniedButAllowed: onlyLogged, bundle },
    lines: doctorLines(diagnosis),
    problems,
  };
}
