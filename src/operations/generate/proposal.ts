import { join } from 'node:path';
import { readMergeBases } from '../../engine/folder/merge-bases.ts';
import { readJournal } from '../../engine/state/journal.ts';
import type { Facts } from '../../model/facts.ts';
import type { Finding } from '../../model/finding.ts';
import { LOCK_FILE } from '../../model/folder-paths.ts';
import type { Spec } from '../../model/spec.ts';
import { plan } from '../../plan/plan.ts';
import { readTextFile } from '../../spec/text-file.ts';
import type { Inputs } from '../folder/inputs.ts';
import type { PreparedFolder } from '../folder/prepare.ts';
import { buildPlanInput, getFolder, prepareFolder } from '../folder/prepare.ts';
import { addManifestFindings } from '../folder/user-manifests.ts';
import { checkImmutableSettings } from '../guards/ownership.ts';
import { findScope } from '../guards/scope.ts';
import { getProvider } from '../providers/providers.ts';
import { getSavedMinor, planFolderUpgrade } from '../upgrade/folder.ts';
import type { UpgradePlan } from '../upgrade/upgrade-plan.ts';
import { planManifestUpgrade } from '../upgrade/upgrade-plan.ts';

/** What the wizard's answers would write. */
export interface Proposal {
  prepared: PreparedFolder;
  migration?: UpgradePlan;
}

/** Plans the folder. If the version is newer than the saved one, the user's manifests are migrated too. */
export function proposeFolder(inputs: Inputs, spec: Spec, workstation: Facts): Proposal {
  const prepared = prepareFolder(inputs, spec, workstation, 'ask');
  const to = prepared.result.cluster?.release.minor ?? 0;
  if (to <= (getSavedMinor(inputs) ?? to)) return { prepared: addManifestFindings(prepared, false) };
  const { work, userManifests } = planFolderUpgrade(inputs, prepared);
  const migration = planManifestUpgrade(userManifests, { to, from: to });
  // A manifest that needs a manual edit does not prevent the other files from being written.
  const migrationFindings = migration.findings.map(
    (finding): Finding => (finding.severity === 'error' ? { ...finding, severity: 'warning' } : finding),
  );
  const findings = [
    ...new Set([...prepared.findings, ...work.findings]),
    ...migrationFindings.filter(({ severity }) => severity !== 'info'),
  ];
  return { prepared: { ...prepared, findings }, migration };
}

/** Lists the files that the proposal would change, and that the user has written or edited. */
export function listEditedUserFiles({ prepared: { folder, changes }, migration }: Proposal): string[] {
  const bases = readMergeBases(folder);
  const isUsers = (path: string): boolean => {
    if (path === LOCK_FILE || /^(facts|\.kubeusher)\//.test(path)) return false;
    const text = readTextFile(join(folder, path));
    return text !== null && text !== bases.get(path);
  };
  return [
    ...changes.flatMap(({ path }) => (isUsers(path) ? join(folder, path) : [])),
    ...(migration?.files.map(({ path }) => path) ?? []),
  ];
}

/** Returns the findings that `apply` would report for this spec, as far as they are known without contacting a node. */
export function predictApply(inputs: Inputs, spec: Spec, workstation: Facts): Finding[] {
  const { input } = buildPlanInput(inputs, spec, workstation, 'apply');
  const result = plan(input);
  if (result.cluster === null) return result.findings;
  const immutable = input.installed
    ? checkImmutableSettings(result.cluster, readJournal(getFolder(inputs, spec)).claim)
    : [];
  return [...findScope(result, getProvider(spec)).findings, ...immutable, ...result.findings];
}
