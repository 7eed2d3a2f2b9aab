import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { mechanismOf } from '../../addons/pod-security.ts';
import { removalOf } from '../../catalog/api-lifetimes.ts';
import { systemNamespaces } from '../../distros/common/pod-security.ts';
import { DISTROS } from '../../distros/distros.ts';
import { formatOwnCommand, formatSpecFlag } from '../../engine/own-command.ts';
import { type KubeObject, ManifestFile, placeOf } from '../../manifests/edit/manifest-file.ts';
import { faultFinding, type Reading } from '../../manifests/edit/read-files.ts';
import { workloadsIn } from '../../manifests/migrations/kustomize/built-workloads.ts';
import { type Family, familiesOf } from '../../manifests/migrations/kustomize/families.ts';
import { KUSTOMIZATION_NAMES } from '../../manifests/migrations/kustomize/kustomization.ts';
import { readListed } from '../../manifests/migrations/kustomize/relatives.ts';
import { auditWorkloads } from '../../manifests/pod-security/audit.ts';
import type { Workload } from '../../manifests/pod-security/workload.ts';
import { type Cluster, minorName, type UserManifest } from '../../model/cluster.ts';
import { type Finding, gravestFirst } from '../../model/finding.ts';
import { LEVELS } from '../../model/spec.ts';
import { readOwnManifests } from '../upgrade/work.ts';
import type { Prepared } from './prepare.ts';

/** What kubectl would read. In a kustomization's folder that is not every file, but those that it leads to. */
function readSent(cluster: Cluster, folder: string): Reading {
  const manifests = cluster.manifests.flatMap(({ path, form }): UserManifest[] =>
    form === 'kustomization'
      ? KUSTOMIZATION_NAMES.map((name) => ({ path: join(path, name), form })).filter((file) =>
          existsSync(resolve(folder, file.path)),
        )
      : [{ path, form }],
  );
  const { files, findings } = readOwnManifests({ ...cluster, manifests }, folder);
  return { files: [...files, ...readListed(files)], findings };
}

/** Patches are no objects. */
function objectsOf(files: readonly ManifestFile[], families: readonly Family[]): KubeObject[] {
  const isResource = (file: ManifestFile): boolean =>
    families.every((family) => !family.files.has(file) || family.listedBy.has(file));
  return files.filter(isResource).flatMap(({ objects }) => objects);
}

function refusedPods(cluster: Cluster, objects: readonly KubeObject[], workloads: readonly Workload[]): Finding[] {
  const distro = DISTROS[cluster.distro];
  if (mechanismOf(cluster) !== 'psa') return [];
  const isGiven = distro.provider === 'existing';
  const labelled = new Map(
    objects
      .filter(({ kind }) => kind === 'Namespace')
      .map(({ name, root }) => [name, root.at('metadata', 'labels', 'pod-security.kubernetes.io/enforce').text]),
  );
  const exempt = isGiven ? [] : systemNamespaces(cluster, distro);
  const levelOf = ({ object }: Workload): string | undefined => {
    const namespace = object.namespace || 'default';
    if (exempt.includes(namespace)) return undefined;
    return labelled.get(namespace) ?? (isGiven && namespace !== 'default' ? undefined : cluster.podSecurity);
  };
  return LEVELS.flatMap((level) =>
    auditWorkloads(
      workloads.filter((workload) => levelOf(workload) === level),
      level,
      cluster.release.minor,
    ),
  );
}

function removedApis(
  { release: { minor }, isVersionOpen }: Cluster,
  objects: readonly KubeObject[],
  folder: string,
): Finding[] {
  return (isVersionOpen ? [] : objects).flatMap((object): Finding[] => {
    const removal = removalOf(object.apiVersion, object.kind, minor);
    if (removal === undefined) return [];
    const message = `${object.apiVersion} ${object.kind} is gone from ${minorName(removal.goneIn)}.`;
    const fix = `Run: ${formatOwnCommand('upgrade', ...formatSpecFlag(folder), '--to', minorName(minor), '--write')}`;
    return [
      { id: 'removed-api-version', severity: 'error', message, fix, ...placeOf(object, object.root.at('apiVersion')) },
    ];
  });
}

/** Adds what the cluster would refuse of the user's own manifests. A person can mend that, so it stops only `apply`. */
export function addManifestFindings<T extends Prepared>(prepared: T, isApplying: boolean): T {
  const { cluster } = prepared.result;
  if (cluster === null || cluster.manifests.length === 0) return prepared;
  const reading = readSent(cluster, prepared.folder);
  const files = reading.files.map((text) => new ManifestFile(text));
  const families = familiesOf(files);
  const objects = objectsOf(files, families);
  // A replacement or a plugin, which are not carried out, may mend what is found. kubectl has the last word on syntax.
  const isCertain = isApplying && cluster.manifests.every(({ form }) => form !== 'kustomization');
  const refusals = [
    ...removedApis(cluster, objects, prepared.folder),
    ...refusedPods(cluster, objects, workloadsIn(files, families)),
  ];
  const findings = [
    ...refusals.map(
      (finding): Finding => ({
        ...finding,
        severity: isCertain && !cluster.skip.includes(finding.id) ? 'error' : 'warning',
      }),
    ),
    ...[...reading.findings, ...files.flatMap(faultFinding)].map(
      (finding): Finding => ({ ...finding, severity: 'warning' }),
    ),
  ];
  return { ...prepared, findings: gravestFirst([...prepared.findings, ...findings]) };
}
