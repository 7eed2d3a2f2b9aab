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
import { makeChoiceParser } from '../spec/fields.ts';
import { parseKubernetesVersion } from '../spec/version-field.ts';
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
  /** The Pod Security level that each namespace needs. Empty if `level` is set. */
  needs: [string, LevelRequirement][];
  workloadCount: number;
  refusedCount: number;
}

function reportTemplate({ path }: ManifestFile): Finding {
  return {
    id: 'template-not-audited',
    severity: 'warning',
    message: 'This is a template, so its pods are not audited.',
    fix: 'Audit the rendered output: helm template CHART | kubeusher audit -',
    file: path,
  };
}

function reportPartialObject({ object }: Workload): Finding {
  return {
    id: 'patch-partly-audited',
    severity: 'warning',
    message: 'This is only part of an object, so only the fields that it sets are checked.',
    fix: 'Audit the complete build: kubectl kustomize DIR | kubeusher audit -',
    ...locateObject(object),
  };
}

/** Checks the workloads in these files as Pod Security admission would, without a cluster. */
export async function audit(
  paths: readonly string[],
  options: AuditOptions,
  { signal }: OperationContext,
): Promise<AuditResult> {
  const level = parseFlag('--level', options.level, makeChoiceParser(POD_SECURITY_LEVELS));
  const isLatest = options.kubernetes === 'latest';
  const version = isLatest ? undefined : parseFlag('--kubernetes', options.kubernetes, parseKubernetesVersion);
  const minor = version === undefined ? undefined : parseMinor(version);

  const input = readFiles(paths, paths.includes(STDIN_PATH) ? await readStandardInput(signal) : undefined);
  const files = [...input.files, ...readListedFiles(input.files)].map((file) => new ManifestFile(file));
  const unreadable = [...input.findings, ...files.flatMap(reportParseFailure)];
  throwIfOnlyInputIsBad(files.filter(({ fault }) => fault === undefined).length, unreadable);
  const families = groupIntoFamilies(files);
  const workloads = listDeployedWorkloads(files, families);
  const refusals = level === undefined ? [] : auditWorkloads(workloads, level, minor);
  const needs = level === undefined ? listNamespaceRequirements(workloads, minor) : [];
  const findings = hideFindingSecrets([
    ...unreadable,
    ...refusals,
    ...files.filter(({ isTemplate }) => isTemplate).map(reportTemplate),
    ...workloads.filter(({ isPartial }) => isPartial).map(reportPartialObject),
    ...reportUnauditedReplacements(families),
  ]);
  return { findings, level, needs, workloadCount: workloads.length, refusedCount: refusals.length };
}
