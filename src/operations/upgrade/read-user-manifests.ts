import { isAbsolute, join, resolve } from 'node:path';
import { listGeneratedFiles } from '../../engine/folder/merge-bases.ts';
import { readFiles } from '../../manifests/edit/read-files.ts';
import { isRemoteResource } from '../../manifests/migrations/kustomize/kustomization.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { ManifestInputs } from './upgrade-plan.ts';

/** Reads the files that the spec lists under `manifests`. */
export function readUserManifests({ manifests, podSecurity }: Cluster, folder: string): ManifestInputs {
  const paths = manifests
    .filter(({ path, form }) => form !== 'missing' && !isRemoteResource(path))
    .map(({ path }) => (isAbsolute(path) ? path : `./${join(folder, path)}`.replace(/^\.\/(?!-)/, '')));
  const { files, findings } = readFiles(paths);
  const generated = files.length === 0 ? [] : listGeneratedFiles(folder);
  return {
    files: files
      .filter(({ path }) => !generated.includes(resolve(path)))
      .map((file) => ({ ...file, specLevel: podSecurity })),
    findings,
    paths: [folder, ...paths],
  };
}
