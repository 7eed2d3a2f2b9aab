import { minorOf } from '../catalog/versions.ts';
import { ManifestFile, placeOf } from '../manifests/edit/manifest-file.ts';
import { faultFinding, readFiles, refuseIfAllBad, STDIN } from '../manifests/edit/read-files.ts';
import { unauditedReplacements, workloadsIn } from '../manifests/migrations/kustomize/built-workloads.ts';
import { familiesOf } from '../manifests/migrations/kustomize/families.ts';
import { readListed } from '../manifests/migrations/kustomize/relatives.ts';
import { auditWorkloads, type Need, namespaceNeeds } from '../manifests/pod-security/audit.ts';
import type { Workload } from '../manifests/pod-security/workload.ts';
import type { Finding } from '../model/finding.ts';
import { hideFindingSecrets } from '../model/secrets/findings.ts';
import { LEVELS, type Level } from '../model/spec.ts';
import { kubernetesVersion, oneOf } from '../spec/fields.ts';
import type { OperationContext } from './context.ts';
import { parseFlag } from './flag-value.ts';
import { readStandardInput } from './standard-input.ts';

export interface AuditOptions {
  level?: string;
  kubernetes?: string;
}

export interface AuditResult {
  findings: Finding[];
  level?: Level;
  /** Without a level to audit against: the level that each namespace needs. */
  needs: [string, Need][];
  workloadCount: number;
  refusedCount: number;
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

/** Gives Pod Security admission's verdict on the workloads in these files, without a cluster. */
export async function audit(
  paths: readonly string[],
  options: AuditOptions,
  { signal }: OperationContext,
): Promise<AuditResult> {
  const level = parseFlag('--level', options.level, oneOf(LEVELS));
  const isLatest = options.kubernetes === 'latest';
  const version = isLatest ? undefined : parseFlag('--kubernetes', options.kubernetes, kubernetesVersion);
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
  return { findings, level, needs, workloadCount: workloads.length, refusedCount: refusals.length };
}
