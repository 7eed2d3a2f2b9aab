import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { getPodSecurityMechanism } from '../../addons/pod-security.ts';
import { findApiRemoval } from '../../catalog/api-lifetimes.ts';
import { listNamespaceLevels, listSystemNamespaces } from '../../distros/common/pod-security.ts';
import { DISTROS } from '../../distros/distros.ts';
import { formatOwnCommand, formatSpecFlag } from '../../engine/own-command.ts';
import { type KubeObject, locateObject, ManifestFile } from '../../manifests/edit/manifest-file.ts';
import { type InputFiles, reportParseFailure } from '../../manifests/edit/read-files.ts';
import { listDeployedWorkloads } from '../../manifests/migrations/kustomize/built-workloads.ts';
import { type Family, groupIntoFamilies } from '../../manifests/migrations/kustomize/families.ts';
import { KUSTOMIZATION_NAMES } from '../../manifests/migrations/kustomize/kustomization.ts';
import { readListedFiles } from '../../manifests/migrations/kustomize/relatives.ts';
import { auditWorkloads } from '../../manifests/pod-security/audit.ts';
import type { Workload } from '../../manifests/pod-security/workload.ts';
import { type Cluster, formatMinor, type UserManifest } from '../../model/cluster.ts';
import { type Finding, sortBySeverity } from '../../model/finding.ts';
import { POD_SECURITY_LEVELS } from '../../model/spec.ts';
import { readUserManifests } from '../upgrade/read-user-manifests.ts';
import type { PreparedFolder } from './prepare.ts';

/** Reads the files that kubectl would read. For a kustomization, those are only the files that it references. */
function readAppliedFiles(cluster: Cluster, folder: string): InputFiles {
  const manifests = cluster.manifests.flatMap(({ path, form }): UserManifest[] =>
    form === 'kustomization'
      ? KUSTOMIZATION_NAMES.map((name) => ({ path: join(path, name), form })).filter((file) =>
          existsSync(resolve(folder, file.path)),
        )
      : [{ path, form }],
  );
  const { files, findings } = readUserManifests({ ...cluster, manifests }, folder);
  return { files: [...files, ...readListedFiles(files)], findings };
}

/** Lists the objects that would be applied, leaving out patches. */
function listResources(files: readonly ManifestFile[], families: readonly Family[]): KubeObject[] {
  const isResource = (file: ManifestFile): boolean =>
    families.every((family) => !family.files.has(file) || family.listedBy.has(file));
  return files.filter(isResource).flatMap(({ objects }) => objects);
}

function reportRefusedPods(
  cluster: Cluster,
  objects: readonly KubeObject[],
  workloads: readonly Workload[],
): Finding[] {
  const distro = DISTROS[cluster.distro];
  if (getPodSecurityMechanism(cluster) !== 'psa') return [];
  const isExisting = distro.provider === 'existing';
  const namespaceLevels = new Map(
    objects
      .filter(({ kind }) => kind === 'Namespace')
      .map(({ name, root }) => [name, root.at('metadata', 'labels', 'pod-security.kubernetes.io/enforce').text]),
  );
  const generatedLevels = listNamespaceLevels(cluster, distro);
  const exempt = isExisting ? [] : listSystemNamespaces(cluster, distro);
  const findEnforcedLevel = ({ object }: Workload): string | undefined => {
    const namespace = object.namespace || 'default';
    if (exempt.includes(namespace)) return undefined;
    return (
      namespaceLevels.get(namespace) ?? generatedLevels.get(namespace) ?? (isExisting ? undefined : cluster.podSecurity)
    );
  };
  return POD_SECURITY_LEVELS.flatMap((level) =>
    auditWorkloads(
      workloads.filter((workload) => findEnforcedLevel(workload) === level),
      level,
      cluster.release.minor,
    ),
  );
}

function reportRemovedApis(
  { release: { minor }, isVersionUnknown }: Cluster,
  objects: readonly KubeObject[],
  folder: string,
): Finding[] {
  return (isVersionUnknown ? [] : objects).flatMap((object): Finding[] => {
    const removal = findApiRemoval(object.apiVersion, object.kind, minor);
    if (removal === undefined) return [];
    const message = `${object.apiVersion} ${object.kind} was removed in ${formatMinor(removal.removedIn)}.`;
    const fix = `Run: ${formatOwnCommand('upgrade', ...formatSpecFlag(folder), '--to', formatMinor(minor), '--write')}`;
    return [
      {
        id: 'removed-api-version',
        severity: 'error',
        message,
        fix,
        ...locateObject(object, object.root.at('apiVersion')),
      },
    ];
  });
}

/**
 * Adds a finding for each object in the user's manifests that the cluster would refuse. The user can still edit those,
 * so they are errors only for `apply`.
 */
export function addManifestFindings<T extends PreparedFolder>(prepared: T, isApplying: boolean): T {
  const { cluster } = prepared.result;
  if (cluster === null || cluster.manifests.length === 0) return prepared;
  const input = readAppliedFiles(cluster, prepared.folder);
  const files = input.files.map((text) => new ManifestFile(text));
  const families = groupIntoFamilies(files);
  const objects = listResources(files, families);
  // kustomize replacements and plugins are not evaluated here, and may fix the problem. Syntax errors are only
  // warnings, because kubectl's parser decides.
  const isCertain = isApplying && cluster.manifests.every(({ form }) => form !== 'kustomization');
  const refusals = [
    ...reportRemovedApis(cluster, objects, prepared.folder),
    ...reportRefusedPods(cluster, objects, listDeployedWorkloads(files, families)),
  ];
  const findings = [
    ...refusals.map(
      (finding): Finding => ({
        ...finding,
        severity: isCertain && !cluster.skip.includes(finding.id) ? 'error' : 'warning',
      }),
    ),
    ...[...input.findings, ...files.flatMap(reportParseFailure)].map(
      (finding): Finding => ({ ...finding, severity: 'warning' }),
    ),
  ];
  return { ...prepared, findings: sortBySeverity([...prepared.findings, ...findings]) };
}
