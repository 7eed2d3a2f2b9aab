import { parseMinor } from '../../catalog/versions.ts';
import { isRemoteResource } from '../../manifests/migrations/kustomize/kustomization.ts';
import { InputError } from '../../model/errors.ts';
import { type Finding, hasErrors } from '../../model/finding.ts';
import { type Inputs, readInputs, requireSpec } from '../folder/inputs.ts';
import { type Prepared, prepareFolder } from '../folder/prepare.ts';
import { getProvider } from '../providers/providers.ts';
import { type Manifests, planFolderUpdate, readOwnManifests, type Work } from './work.ts';

export function getSavedMinor({ source }: Inputs): number | undefined {
  return source?.spec.kubernetes === undefined ? undefined : parseMinor(source.spec.kubernetes);
}

function cautions(given: Inputs, { result: { cluster } }: Prepared): Finding[] {
  if (cluster === null) return [];
  const from = getSavedMinor(given) ?? cluster.release.minor;
  const findings = cluster.manifests.flatMap(({ path }, index): Finding[] => {
    const message = 'This manifest is fetched from elsewhere, so it is neither checked nor changed.';
    const fix = `Check that this release of it supports Kubernetes 1.${cluster.release.minor}.`;
    return isRemoteResource(path)
      ? [{ id: 'remote-manifest', severity: 'warning', message, fix, ...given.source?.place(['manifests', index]) }]
      : [];
  });
  if (cluster.release.minor > from + 1 && getProvider(cluster).hasOwnHosts) {
    const message = `A running cluster cannot go from 1.${from} to 1.${cluster.release.minor} at once.`;
    findings.push({
      id: 'minor-skipped',
      severity: 'warning',
      message,
      fix: 'Take it there one minor at a time, or build a new one from these files.',
    });
  }
  return findings;
}

/** The work of generating a folder again, and the user's own manifests, which are to be migrated with it. */
export function planFolderUpgrade(given: Inputs, prepared: Prepared): { work: Work; own: Manifests } {
  const work = planFolderUpdate(prepared);
  const { cluster } = prepared.result;
  if (cluster === null || hasErrors(work.findings)) return { work, own: { files: [], findings: [], paths: [] } };
  const own = readOwnManifests(cluster, prepared.folder);
  return { work: { ...work, findings: [...work.findings, ...cautions(given, prepared), ...own.findings] }, own };
}

export function regenerate(file: string | undefined, version: string): { work: Work; own: Manifests } {
  const given = readInputs({ file });
  const spec = requireSpec(given, 'Name the files or folders to upgrade, or a spec with -f.');
  const from = getSavedMinor(given) ?? 0;
  if (parseMinor(version) < from) {
    const fix = 'For a new cluster of that version, use generate with --kubernetes.';
    throw new InputError(
      'usage',
      `The spec is at 1.${from}, and upgrade does not go back.`,
      fix,
      given.source?.place(['kubernetes']),
    );
  }
  // A pinned release of the same minor stays pinned.
  const kubernetes = version === `1.${from}` ? spec.kubernetes : version;
  return planFolderUpgrade(given, prepareFolder(given, { ...spec, kubernetes }, undefined, 'generate'));
}
