import { parseMinor } from '../catalog/versions.ts';
import { locateObject, ManifestFile } from '../manifests/edit/manifest-file.ts';
import { readFiles, reportParseFailure, STDIN_PATH, throwIfOnlyInputIsBad } from '../manifests/edit/read-files.ts';
import {
  listDeployedWorkloads,
  reportUnauditedReplacements,
} from '../manifests/migrations/kustomize/built-workloads.ts';
import { groupIntoFamilies } from '../manifests/migrations/kustomize/families.ts';
import { readListedFiles } from '../manifests/migrations/kustomize/relatives.ts';
import { auditWorkloads, type LevelRequirement, listNamespaceRequirements } from '../manifests/pod-security/audit.ts';
import type { Workload } from '../manifests/pod-security/workload.ts';
import type { Finding } from '../model/finding.ts';
import { hideFindingSecrets } from '../model/secrets/findings.ts';
import { POD_SECURITY_LEVELS, type PodSecurityLevel } from '../model/spec.ts';
import { makeChoiceParser, parseKubernetesVersion } from '../spec/fields.ts';
import type { OperationContext } from './context.ts';
import { parseFlag } from './flag-value.ts';
import { readStandardInput } from './standard-input.ts';

export interface AuditOptions {
  level?: string;
  kubernetes?: string;
}

export interface AuditResult {
  findings: Finding[];
  level?: PodSecurityLevel;
  /** Without a level to audit against: the level that each namespace needs. */
  needs: [string, LevelRequirement][];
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
    ...locateObject(object),
  };
}

/** Gives Pod Security admission's verdict on the workloads in these files, without a cluster. */
export async function audit(
  paths: readonly string[],
  options: AuditOptions,
  { signal }: OperationContext,
): Promise<AuditResult> {
  const level = parseFlag('--level', options.level, makeChoiceParser(POD_SECURITY_LEVELS));
  const isLatest = options.kubernetes === 'latest';
  const version = isLatest ? undefined : parseFlag('--kubernetes', options.kubernetes, parseKubernetesVersion);
  const minor = version === undefined ? undefined : parseMinor(version);

  const reading = readFiles(paths, paths.includes(STDIN_PATH) ? await readStandardInput(signal) : undefined);
  const files = [...reading.files, ...readListedFiles(reading.files)].map((file) => new ManifestFile(file));
  const unreadable = [...reading.findings, ...files.flatMap(reportParseFailure)];
  throwIfOnlyInputIsBad(files.filter(({ fault }) => fault === undefined).length, unreadable);
  const families = groupIntoFamilies(files);
  const workloads = listDeployedWorkloads(files, families);
  const refusals = level === undefined ? [] : auditWorkloads(workloads, level, minor);
  const needs = level === undefined ? listNamespaceRequirements(workloads, minor) : [];
  const findings = hideFindingSecrets([
    ...unreadable,
    ...refusals,
    ...files.filter(({ isTemplate }) => isTemplate).map(templateWarning),
    ...workloads.filter(({ isPartial }) => isPartial).map(patchWarning),
    ...reportUnauditedReplacements(families),
  ]);
  return { findings, level, needs, workloadCount: workloads.length, refusedCount: refusals.length };
}
