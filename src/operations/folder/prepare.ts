import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { ADDONS } from '../../addons/addons.ts';
import { type FolderComparison, reviewFolder } from '../../engine/folder/compare-folder.ts';
import { readEarlierPodSecurityLevel } from '../../engine/folder/earlier-pod-security.ts';
import { type MovedSecret, moveSpecSecrets, reportMovedSecrets } from '../../engine/folder/move-secrets.ts';
import { listPrivateFiles } from '../../engine/folder/private-files.ts';
import { addSecretChanges, findMissingSecrets, movePlanCommentSecrets } from '../../engine/folder/review-secrets.ts';
import { hideFileSecrets } from '../../engine/log.ts';
import { readIdentity } from '../../engine/state/identity.ts';
import type { UserManifest } from '../../model/cluster.ts';
import { InputError } from '../../model/errors.ts';
import type { Facts } from '../../model/facts.ts';
import { type Finding, sortBySeverity } from '../../model/finding.ts';
import type { Plan, RefusedPlan } from '../../model/plan.ts';
import { formatReference, replaceReferences } from '../../model/secrets/reference.ts';
import type { Spec } from '../../model/spec.ts';
import { PITFALLS } from '../../pitfalls/pitfalls.ts';
import type { PlanInput } from '../../plan/input.ts';
import { plan } from '../../plan/plan.ts';
import { listArtifacts } from '../../spec/artifacts.ts';
import { LOCK_FILE, parseLock } from '../../spec/lock.ts';
import { checkNativeConfig } from '../../spec/native-config.ts';
import { formatValue, SPEC_FILE } from '../../spec/parse-spec.ts';
import { mapSupplyPaths } from '../../spec/supply-schema.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { didYouMean } from '../../util/text.ts';
import { getProvider } from '../providers/providers.ts';
import type { Inputs } from './inputs.ts';
import { mapNodeFacts, type Purpose, readKnownFacts, withLiveFacts } from './node-facts.ts';

/** A plan, and what writing it would do to its folder. */
export interface Prepared {
  folder: string;
  result: Plan | RefusedPlan;
  changes: FolderComparison['changes'];
  onDisk: FolderComparison['onDisk'];
  findings: Finding[];
}

const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function getFolder({ output, source }: Inputs, spec: Spec): string {
  const folder = output ?? (source === undefined ? (spec.name ?? spec.distro) : dirname(source.file));
  if (existsSync(folder) && !statSync(folder).isDirectory()) {
    throw new InputError('unwritable-file', 'This is a file, and the output needs a folder.', 'Name another with -o.', {
      file: folder,
    });
  }
  return folder;
}

/** Where the lock and the facts are read: a first copy in another folder takes those beside the spec. */
export function findRecordsFolder(given: Inputs, spec: Spec): string {
  const folder = getFolder(given, spec);
  const beside = dirname(given.source?.file ?? join(folder, LOCK_FILE));
  const hasLock = (some: string): boolean => existsSync(join(some, LOCK_FILE));
  return !hasLock(folder) && (hasLock(beside) || existsSync(join(beside, 'facts'))) ? beside : folder;
}

const isUrl = (path: string): boolean => /^https?:\/\//.test(path);

function formOf(folder: string, path: string): UserManifest['form'] {
  if (isUrl(path)) return 'files';
  if (!existsSync(resolve(folder, path))) return 'missing';
  return KUSTOMIZATIONS.some((name) => existsSync(resolve(folder, path, name))) ? 'kustomization' : 'files';
}

/** Paths in a spec start at its folder, so a copy in another folder needs other paths. */
function movedTo(folder: string, spec: Spec, { source }: Inputs): Spec {
  const from = resolve(dirname(source?.file ?? ''));
  if (from === resolve(folder)) return spec;
  const moved = (path: string): string =>
    isUrl(path) || isAbsolute(path) ? path : relative(folder, resolve(from, path)) || '.';
  const copy: Spec = JSON.parse(JSON.stringify(spec), (_, value) =>
    typeof value === 'string'
      ? replaceReferences(value, (secret) => formatReference('file' in secret ? { file: moved(secret.file) } : secret))
      : value,
  );
  return mapSupplyPaths({ ...copy, ...(copy.manifests && { manifests: copy.manifests.map(moved) }) }, moved);
}

function checked(spec: Spec, { source }: Inputs): Spec {
  const ids = PITFALLS.map(({ id }) => id);
  for (const [index, id] of (spec.skip ?? []).entries()) {
    if (ids.includes(id)) continue;
    throw new InputError(
      'invalid-spec',
      `skip lists ${formatValue(id)}, which is no pitfall.`,
      didYouMean(id, ids),
      source?.place(['skip', index]),
    );
  }
  const hasConfig = [spec, ...(spec.nodes ?? [])].some(({ config }) => config !== undefined);
  return hasConfig ? checkNativeConfig(spec, (path) => source?.place(path) ?? {}) : spec;
}

/** Joins the spec with what its folder has stored. */
export function buildPlanInput(
  given: Inputs,
  answers: Spec,
  machine: Facts | undefined,
  purpose: Purpose,
): { input: PlanInput; findings: Finding[]; moved: MovedSecret[] } {
  const folder = getFolder(given, answers);
  const { spec, moved } = moveSpecSecrets(folder, movedTo(folder, checked(answers, given), given));
  const lockFile = join(findRecordsFolder(given, spec), LOCK_FILE);
  const lockText = readTextFile(lockFile);
  const known = readKnownFacts(given, spec, findRecordsFolder(given, spec));
  const { isClaimed: installed, begunNodes: begun, pinFacts } = getProvider(spec).readClaim(folder, spec);
  const live = withLiveFacts(spec, known, { machine, probed: given.probed, begun }, purpose);
  const { findings, ...facts } = purpose === 'apply' && pinFacts ? mapNodeFacts(live, pinFacts) : live;
  if (
    given.assumed !== undefined &&
    ![...known.values()].some(({ assumedFrom }) => assumedFrom === given.assumed?.assumedFrom)
  ) {
    const message = 'Every node has facts or an os of its own, so the assumption on the command line is not used.';
    findings.push({
      id: 'assumption-unused',
      severity: 'warning',
      message,
      fix: `Remove the nodes' os, or their files in ${join(folder, 'facts')}.`,
    });
  }
  if (given.isPresetBeaten) {
    const message = `The spec beats the preset, so this stays a ${spec.distro} cluster.`;
    findings.push({
      id: 'preset-unused',
      severity: 'warning',
      message,
      fix: 'Use the preset in another folder.',
      file: given.source?.file,
    });
  }
  const isRewritten = resolve(given.source?.file ?? '') === resolve(folder, SPEC_FILE);
  for (const finding of reportMovedSecrets(moved, (path) => given.source?.place(path) ?? {}))
    findings.push(
      isRewritten
        ? finding
        : { ...finding, fix: `This file itself keeps it, so do not share this one. ${finding.fix}` },
    );
  if (purpose === 'apply') findings.push(...findMissingSecrets(folder, spec));
  const input: PlanInput = {
    spec,
    source: given.source,
    lock: given.lock ?? (lockText === null ? undefined : parseLock(lockText, lockFile, ADDONS)),
    earlierLevel:
      readEarlierPodSecurityLevel(folder) ?? (given.source && readEarlierPodSecurityLevel(dirname(given.source.file))),
    ...facts,
    manifestForms: new Map(spec.manifests?.map((path) => [path, formOf(folder, path)])),
    installed,
    nodeReleases: given.nodeReleases,
    hasAgentToken: (readIdentity(folder) ?? { hasAgentToken: true }).hasAgentToken === true,
    artifactFiles: listArtifacts(folder, spec),
    privateFiles: listPrivateFiles(folder, spec),
    applying: purpose === 'apply',
  };
  return { input, findings, moved };
}

/** A conflict quotes the user's lines. */
function hideEvidence(finding: Finding): Finding {
  return finding.evidence === undefined ? finding : { ...finding, evidence: hideFileSecrets(finding.evidence) };
}

export function prepareFolder(given: Inputs, spec: Spec, machine: Facts | undefined, purpose: Purpose): Prepared {
  const folder = getFolder(given, spec);
  const { input, findings, moved } = buildPlanInput(given, spec, machine, purpose);
  const planned = plan(input);
  const { plan: result, moved: commented } = planned.cluster
    ? movePlanCommentSecrets(folder, planned)
    : { plan: planned, moved: [] };
  findings.push(...reportMovedSecrets(commented, () => ({ file: given.source?.file })));
  const comparison = result.cluster && reviewFolder(folder, result, given.source, purpose === 'apply');
  return {
    folder,
    result,
    changes: comparison ? addSecretChanges(folder, comparison.changes, [...moved, ...commented]) : [],
    onDisk: comparison?.onDisk ?? new Map(),
    findings: sortBySeverity([...findings, ...(comparison ?? result).findings.map(hideEvidence)]),
  };
}
