import { parseMinor } from '../../catalog/versions.ts';
import { listGeneratedFiles } from '../../engine/folder/merge-bases.ts';
import { isRemoteResource } from '../../manifests/migrations/kustomize/kustomization.ts';
import { InputError } from '../../model/errors.ts';
import { type Finding, hasErrors } from '../../model/finding.ts';
import { type Inputs, readInputs, requireSpec } from '../folder/inputs.ts';
import { type PreparedFolder, prepareFolder } from '../folder/prepare.ts';
import { getProvider } from '../providers/providers.ts';
import { readUserManifests } from './read-user-manifests.ts';
import { type ManifestInputs, planFolderUpdate, type UpgradePlan } from './upgrade-plan.ts';

export function getSavedMinor({ source }: Inputs): number | undefined {
  return source?.spec.kubernetes === undefined ? undefined : parseMinor(source.spec.kubernetes);
}

function listUpgradeWarnings(inputs: Inputs, { result: { cluster } }: PreparedFolder): Finding[] {
  if (cluster === null) return [];
  const from = getSavedMinor(inputs) ?? cluster.release.minor;
  const findings = cluster.manifests.flatMap(({ path }, index): Finding[] => {
    const message = 'This is a remote manifest, so it is neither checked nor changed.';
    const fix = `Check that this version of the manifest supports Kubernetes 1.${cluster.release.minor}.`;
    return isRemoteResource(path)
      ? [{ id: 'remote-manifest', severity: 'warning', message, fix, ...inputs.source?.place(['manifests', index]) }]
      : [];
  });
  if (cluster.release.minor > from + 1 && getProvider(cluster).hasOwnHosts) {
    const message = `A running cluster cannot go from 1.${from} to 1.${cluster.release.minor} at once.`;
    findings.push({
      id: 'minor-skipped',
      severity: 'warning',
      message,
      fix: 'Upgrade one minor version at a time, or build a new cluster from these files.',
    });
  }
  return findings;
}

/** Plans regenerating a folder, and reads the user's manifests, which are migrated with it. */
export function planFolderUpgrade(
  inputs: Inputs,
  prepared: PreparedFolder,
): { work: UpgradePlan; userManifests: ManifestInputs } {
  const work = planFolderUpdate(prepared);
  const { cluster } = prepared.result;
  if (cluster === null || hasErrors(work.findings))
    return { work, userManifests: { files: [], findings: [], paths: [] } };
  const userManifests = readUserManifests(cluster, prepared.folder);
  return {
    work: {
      ...work,
      findings: [...work.findings, ...listUpgradeWarnings(inputs, prepared), ...userManifests.findings],
    },
    userManifests,
  };
}

export function regenerate(
  file: string | undefined,
  version: string,
): { work: UpgradePlan; userManifests: ManifestInputs; generatedFiles: string[] } {
  const inputs = readInputs({ file });
  const spec = requireSpec(inputs, 'Pass the files or folders to upgrade, or a spec with -f.');
  const from = getSavedMinor(inputs) ?? 0;
  if (parseMinor(version) < from) {
    const fix = 'For a new cluster of that version, use generate with --kubernetes.';
    throw new InputError(
      'usage',
      `The spec is at 1.${from}, and upgrade cannot move it to an older version.`,
      fix,
      inputs.source?.place(['kubernetes']),
    );
  }
  // A pinned release of the same minor stays pinned.
  const kubernetes = version === `1.${from}` ? spec.kubernetes : version;
  const prepared = prepareFolder(inputs, { ...spec, kubernetes }, undefined, 'generate');
  return { ...planFolderUpgrade(inputs, prepared), generatedFiles: listGeneratedFiles(prepared.folder) };
}
