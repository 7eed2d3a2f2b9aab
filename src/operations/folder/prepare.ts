import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { ADDONS } from '../../addons/addons.ts';
import { type FolderComparison, reviewFolder } from '../../engine/folder/compare-folder.ts';
import { readEarlierPodSecurityLevel } from '../../engine/folder/earlier-pod-security.ts';
import { readEarlierRelease } from '../../engine/folder/earlier-release.ts';
import { type MovedSecret, moveSpecSecrets, reportMovedSecrets } from '../../engine/folder/move-secrets.ts';
import { listPrivateFiles } from '../../engine/folder/private-files.ts';
import { addSecretChanges, findMissingSecrets, movePlanCommentSecrets } from '../../engine/folder/review-secrets.ts';
import { hideFileSecrets } from '../../engine/log.ts';
import { readIdentity } from '../../engine/state/identity.ts';
import type { UserManifest } from '../../model/cluster.ts';
import { InputError } from '../../model/errors.ts';
import type { Facts } from '../../model/facts.ts';
import { type Finding, sortBySeverity } from '../../model/finding.ts';
import { LOCK_FILE, SPEC_FILE } from '../../model/folder-paths.ts';
import type { Plan, RefusedPlan } from '../../model/plan.ts';
import { formatReference, replaceReferences } from '../../model/secrets/reference.ts';
import type { Spec } from '../../model/spec.ts';
import { PITFALLS } from '../../pitfalls/pitfalls.ts';
import type { PlanInput } from '../../plan/input.ts';
import { plan } from '../../plan/plan.ts';
import { asksForDualStack } from '../../plan/resolve/network.ts';
import { listArtifacts } from '../../spec/artifacts.ts';
import { parseLock } from '../../spec/lock.ts';
import { checkNativeConfig, checkValuesText } from '../../spec/native-config.ts';
import { formatValue } from '../../spec/parse-spec.ts';
import { mapSupplyPaths } from '../../spec/supply-schema.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { didYouMean } from '../../util/text.ts';
import { getProvider } from '../providers/providers.ts';
import { describesOtherMachines, type Inputs } from './inputs.ts';
import { addLiveFacts, mapNodeFacts, type PlanPurpose, readKnownFacts } from './node-facts.ts';
import { mapUserPaths, readUserFiles } from './user-files.ts';

/** A plan, and what writing it would do to its folder. */
export interface PreparedFolder {
  folder: string;
  result: Plan | RefusedPlan;
  changes: FolderComparison['changes'];
  onDisk: FolderComparison['onDisk'];
  edited?: FolderComparison['edited'];
  findings: Finding[];
}

const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function getFolder({ output, source }: Inputs, spec: Spec): string {
  const folder = output ?? (source === undefined ? (spec.name ?? spec.distro) : dirname(source.file));
  if (existsSync(folder) && !statSync(folder).isDirectory()) {
    throw new InputError(
      'unwritable-file',
      'This is a file, and the output needs a folder.',
      'Choose another path with -o.',
      {
        file: folder,
      },
    );
  }
  return folder;
}

/**
 * Finds the folder to read the lock and the facts from. A first copy into another folder uses those next to the spec.
 */
export function findRecordsFolder(inputs: Inputs, spec: Spec): string {
  const folder = getFolder(inputs, spec);
  const specFolder = dirname(inputs.source?.file ?? join(folder, LOCK_FILE));
  const hasLock = (candidate: string): boolean => existsSync(join(candidate, LOCK_FILE));
  return !hasLock(folder) && (hasLock(specFolder) || existsSync(join(specFolder, 'facts'))) ? specFolder : folder;
}

export const isUrl = (path: string): boolean => /^https?:\/\//.test(path);

function detectManifestForm(folder: string, path: string): UserManifest['form'] {
  if (isUrl(path)) return 'files';
  if (!existsSync(resolve(folder, path))) return 'missing';
  return KUSTOMIZATIONS.some((name) => existsSync(resolve(folder, path, name))) ? 'kustomization' : 'files';
}

/** Paths in a spec are relative to its folder, so a copy in another folder needs adjusted paths. */
function rebasePaths(folder: string, spec: Spec, { source }: Inputs): Spec {
  const from = resolve(dirname(source?.file ?? ''));
  if (from === resolve(folder)) return spec;
  const rebase = (path: string): string =>
    isUrl(path) || isAbsolute(path) ? path : relative(folder, resolve(from, path)) || '.';
  const copy: Spec = JSON.parse(JSON.stringify(spec), (_, value) =>
    typeof value === 'string'
      ? replaceReferences(value, (secret) => formatReference('file' in secret ? { file: rebase(secret.file) } : secret))
      : value,
  );
  const rebased = mapSupplyPaths(mapUserPaths(copy, rebase), rebase);
  // A preset's folder is meant to be a new one inside the cluster's, and never one of the user's.
  return source?.spec.mounts === undefined && spec.mounts !== undefined ? { ...rebased, mounts: spec.mounts } : rebased;
}

function validateSpec(spec: Spec, { source }: Inputs): Spec {
  const ids = PITFALLS.map(({ id }) => id);
  for (const [index, id] of (spec.skip ?? []).entries()) {
    if (ids.includes(id)) continue;
    throw new InputError(
      'invalid-spec',
      `skip lists ${formatValue(id)}, which is not a pitfall id.`,
      didYouMean(id, ids),
      source?.place(['skip', index]),
    );
  }
  checkValuesText(spec, (path) => source?.place(path) ?? {});
  const hasConfig = [spec, ...(spec.nodes ?? [])].some(({ config }) => config !== undefined);
  return hasConfig ? checkNativeConfig(spec, (path) => source?.place(path) ?? {}) : spec;
}

/** Combines the spec with the lock, facts and records that its folder has stored. */
export function buildPlanInput(
  inputs: Inputs,
  requestedSpec: Spec,
  workstation: Facts | undefined,
  purpose: PlanPurpose,
): { input: PlanInput; findings: Finding[]; moved: MovedSecret[] } {
  const folder = getFolder(inputs, requestedSpec);
  const { spec, moved } = moveSpecSecrets(folder, rebasePaths(folder, validateSpec(requestedSpec, inputs), inputs));
  const lockFile = join(findRecordsFolder(inputs, spec), LOCK_FILE);
  const lockText = readTextFile(lockFile);
  const lock = inputs.lock ?? (lockText === null ? undefined : parseLock(lockText, lockFile, ADDONS));
  const known = readKnownFacts(inputs, spec, findRecordsFolder(inputs, spec));
  const { isClaimed: installed, begunNodes, pinFacts } = getProvider(spec).readClaim(folder, spec);
  const live = addLiveFacts(
    spec,
    known,
    { workstation, probed: inputs.probed, begunNodes },
    purpose,
    asksForDualStack(spec, lock),
  );
  const { findings, ...facts } = purpose === 'apply' && pinFacts ? mapNodeFacts(live, pinFacts) : live;
  if (
    describesOtherMachines(inputs.assumed) &&
    ![...known.values()].some(({ assumedFrom }) => assumedFrom === inputs.assumed?.assumedFrom)
  ) {
    const message = 'Every node has facts or an os of its own, so --facts or --os is not used.';
    findings.push({
      id: 'assumption-unused',
      severity: 'warning',
      message,
      fix: `Remove the nodes' os, or their files in ${join(folder, 'facts')}.`,
    });
  }
  if (inputs.isPresetOverridden) {
    const message = `The spec overrides the preset, so this stays a ${spec.distro} cluster.`;
    findings.push({
      id: 'preset-unused',
      severity: 'warning',
      message,
      fix: 'Use the preset in another folder.',
      file: inputs.source?.file,
    });
  }
  const isRewritten = resolve(inputs.source?.file ?? '') === resolve(folder, SPEC_FILE);
  for (const finding of reportMovedSecrets(moved, (path) => inputs.source?.place(path) ?? {}))
    findings.push(
      isRewritten
        ? finding
        : { ...finding, fix: `This file still contains the secret, so do not share it. ${finding.fix}` },
    );
  if (purpose === 'apply') findings.push(...findMissingSecrets(folder, spec));
  const input: PlanInput = {
    spec,
    source: inputs.source,
    lock,
    earlierLevel:
      readEarlierPodSecurityLevel(folder) ??
      (inputs.source && readEarlierPodSecurityLevel(dirname(inputs.source.file))),
    earlierRelease: readEarlierRelease(folder),
    ...facts,
    manifestForms: new Map(spec.manifests?.map((path) => [path, detectManifestForm(folder, path)])),
    userFiles: readUserFiles(folder, spec),
    installed,
    nodeReleases: inputs.nodeReleases,
    chartVersions: inputs.chartVersions,
    hasAgentToken: (readIdentity(folder) ?? { hasAgentToken: true }).hasAgentToken === true,
    artifactFiles: listArtifacts(folder, spec),
    privateFiles: listPrivateFiles(folder, spec),
    applying: purpose === 'apply',
  };
  return { input, findings, moved };
}

/** The evidence of a merge conflict quotes the user's lines, which may contain secrets. */
function hideEvidenceSecrets(finding: Finding): Finding {
  return finding.evidence === undefined ? finding : { ...finding, evidence: hideFileSecrets(finding.evidence) };
}

export function prepareFolder(
  inputs: Inputs,
  spec: Spec,
  workstation: Facts | undefined,
  purpose: PlanPurpose,
): PreparedFolder {
  const folder = getFolder(inputs, spec);
  const { input, findings, moved } = buildPlanInput(inputs, spec, workstation, purpose);
  const planned = plan(input);
  const { plan: result, moved: movedFromComments } = planned.cluster
    ? movePlanCommentSecrets(folder, planned)
    : { plan: planned, moved: [] };
  findings.push(...reportMovedSecrets(movedFromComments, () => ({ file: inputs.source?.file })));
  const comparison = result.cluster && reviewFolder(folder, result, inputs.source, purpose === 'apply');
  return {
    folder,
    result,
    changes: comparison ? addSecretChanges(folder, comparison.changes, [...moved, ...movedFromComments]) : [],
    onDisk: comparison?.onDisk ?? new Map(),
    edited: comparison?.edited,
    findings: sortBySeverity([...findings, ...(comparison ?? result).findings.map(hideEvidenceSecrets)]),
  };
}
