import { minorOf } from '../catalog/versions.ts';
import { ManifestFile, placeOf } from '../manifests/edit/manifest-file.ts';
import { faultFinding, readFiles, refuseIfAllBad, STDIN } from '../manifests/edit/read-files.ts';
import { unauditedReplacements, workloadsIn } from '../manifests/migrations/kustomize/built-workloads.ts';
import { familiesOf } from '../manifests/migrations/kustomize/families.ts';
import { readListed } from '../manifests/migrations/kustomize/relatives.ts';
import { auditWorkloads, type Need, namespaceNeeds } from '../manifests/pod-security/audit.ts';
import type { Workload } from '../manifests/pod-security/workload.ts';
import { type Finding, hasErrors } from '../model/finding.ts';
import { hideFindingSecrets } from '../model/secrets/findings.ts';
import { LEVELS, type Level } from '../model/spec.ts';
import { kubernetesVersion, oneOf } from '../spec/fields.ts';
import { type Line, paragraphs } from '../ui/lines.ts';
import { findingLines } from '../ui/reports/finding.ts';
import { writeSarif } from '../ui/reports/write-sarif.ts';
import { EXIT, type Report, type Terminal } from '../ui/terminal.ts';
import { parseFlag } from './flag-value.ts';
import { readStandardInput } from './standard-input.ts';

interface Flags {
  level?: string;
  kubernetes?: string;
  sarif?: string;
}

function templateWarning({ path }: ManifestFile): Finding {
  return {
    id: 'template-not-audited',
    severity: 'warning',
    message: 'This is a template, so its pods are not audited.',
    fix: 'Audit what it renders, as in: helm template CHART | kubeusher audit -',
    file: path,
  };
}

function patchWarning({ object }: Workload): Finding {
  return {
    id: 'patch-partly-audited',
    severity: 'warning',
    message: 'This is only part of an object, so it is judged by what it sets, not by what it lacks.',
    fix: 'Audit the whole, as in: kubectl kustomize DIR | kubeusher audit -',
    ...placeOf(object),
  };
}

function needLines([namespace, { level, obstacles }]: [string, Need]): Line[] {
  return [
    { text: `${namespace}: ${level}`, tone: 'heading' },
    ...hideFindingSecrets(obstacles).map(({ file, line, message }) => ({
      text: `  ${file}:${line}: ${message}`,
      hang: 4,
    })),
  ];
}

function tally(count: number, refused: number, level: Level): Line {
  const all = count === 1 ? '1 workload' : `${count} workloads`;
  return refused > 0
    ? { text: `Level ${level} refuses ${refused} of ${all}.`, tone: 'error' }
    : { text: `Level ${level} admits ${all}, and refuses none.`, tone: 'good' };
}

export async function audit(paths: readonly string[], flags: Flags, { signal }: Terminal): Promise<Report> {
  const level = parseFlag('--level', flags.level, oneOf(LEVELS));
  const isLatest = flags.kubernetes === 'latest';
  const version = isLatest ? undefined : parseFlag('--kubernetes', flags.kubernetes, kubernetesVersion);
  const minor = version === undefined ? undefined : minorOf(version);

  const reading = readFiles(paths, paths.includes(STDIN) ? await readStandardInput(signal) : undefined);
  const files = [...reading.files, ...readListed(reading.files)].map((file) => new ManifestFile(file));
  const unreadable = [...reading.findings, ...files.flatMap(faultFinding)];
  refuseIfAllBad(files.filter(({ fault }) => fault === undefined).length, unreadable);
  const families = familiesOf(files);
  const workloads = workloadsIn(files, families);
  const refusals = level === undefined ? [] : auditWorkloads(workloads, level, minor);
  const needs = level === undefined ? namespaceNeeds(workloads, minor) : [];
  const findings = hideFindingSecrets([
    ...unreadable,
    ...refusals,
    ...files.filter(({ isTemplate }) => isTemplate).map(templateWarning),
    ...workloads.filter(({ isPart }) => isPart).map(patchWarning),
    ...unauditedReplacements(families),
  ]);
  if (flags.sarif !== undefined) writeSarif(flags.sarif, findings);

  const namespaces = Object.fromEntries(needs.map(([name, need]) => [name, need.level]));
  const summary = level === undefined ? [] : [tally(workloads.length, refusals.length, level)];
  const closing = workloads.length > 0 ? summary : [{ text: 'Found no pods and no pod templates.' }];
  return {
    exitCode: hasErrors(findings) ? EXIT.failed : EXIT.fine,
    data: level === undefined ? { namespaces, findings } : { findings },
    lines: paragraphs(...needs.map(needLines), findingLines(findings), closing),
  };
}
