import { dirname, extname, join, resolve, sep } from 'node:path';
import type { Cursor } from '../../edit/cursor.ts';
import { type KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import { KUSTOMIZATION_NAMES, type Kustomization, readKustomization } from './kustomization.ts';
import { fits, fitsType } from './selection.ts';

/** By absolute path. */
type Files = ReadonlyMap<string, ManifestFile>;

/** kustomize settings inside a Flux or Argo CD object. */
export interface GitOpsPatches {
  root: Cursor;
  /** The folder that they apply to, from the top of its repository. */
  path: string;
}

export function isFluxKustomization({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'Kustomization' && apiVersion.startsWith('kustomize.toolkit.fluxcd.io/');
}

/** The spec of an Application, or of those that an ApplicationSet makes. */
export function findArgoSpec({ apiVersion, kind, root }: KubeObject): Cursor | undefined {
  if (!apiVersion.startsWith('argoproj.io/')) return undefined;
  if (kind === 'Application') return root.at('spec');
  return kind === 'ApplicationSet' ? root.at('spec', 'template', 'spec') : undefined;
}

export function findGitOpsPatches(object: KubeObject): GitOpsPatches[] {
  if (isFluxKustomization(object)) {
    const root = object.root.at('spec');
    return [{ root, path: root.at('path').text ?? '' }];
  }
  const spec = findArgoSpec(object);
  return (spec === undefined ? [] : [spec.at('source'), ...spec.at('sources').items()])
    .filter((source) => source.at('kustomize').isMap)
    .map((source) => ({ root: source.at('kustomize'), path: source.at('path').text ?? '' }));
}

function findKustomizationIn(folder: string, files: Files): ManifestFile | undefined {
  return KUSTOMIZATION_NAMES.map((name) => files.get(join(folder, name))).find(Boolean);
}

/** As Flux reads a folder: its kustomization, or else each YAML file and each kustomization below it. */
function listFolder(folder: string, files: Files): ManifestFile[] {
  const findOutermost = (inner: string): ManifestFile | undefined =>
    (inner === folder ? undefined : findOutermost(dirname(inner))) ?? findKustomizationIn(inner, files);
  const entries = [...files]
    .filter(([path]) => path.startsWith(join(folder, sep)))
    .flatMap(([path, file]) => findOutermost(dirname(path)) ?? (/^\.ya?ml$/.test(extname(path)) ? file : []));
  return [...new Set(entries)];
}

/** The top of the repository is not known, so each folder above the object is tried, the nearest first. */
function findFolder(above: string, path: string, files: Files): string | undefined {
  const folder = resolve(join(above, path));
  // `./` would fit any of them, and often means another repository.
  if (folder === above) return undefined;
  if (listFolder(folder, files).length > 0) return folder;
  return dirname(above) === above ? undefined : findFolder(dirname(above), path, files);
}

/** Where the path leads to none of the files: those with an object that a patch names. */
function listTargeted({ steps }: Kustomization, files: Files): ManifestFile[] {
  const isTargeted = ({ apiVersion, kind, name }: KubeObject): boolean =>
    steps.some((step) => {
      if (step.type !== 'patch') return false;
      const { at: target, patch } = step;
      if (!target.isMap) return patch?.objects.some((one) => one.kind === kind && one.name === name);
      const isSpecific = ['name', 'version'].some((key) => target.at(key).isSet);
      return isSpecific && fitsType(target, kind, apiVersion) && fits(target.at('name'), name);
    });
  const entries = [...files]
    .filter(([, { objects }]) => objects.some(isTargeted))
    .map(([path, file]) => findKustomizationIn(dirname(path), files) ?? file);
  return [...new Set(entries)];
}

/** Flux and Argo CD add their patches to the kustomization of a folder, so each object is read as an overlay of it. */
export function readGitOpsOverlays(files: Files): Kustomization[] {
  return [...files].flatMap(([place, file]) =>
    file.objects.flatMap(findGitOpsPatches).flatMap(({ root, path }): Kustomization[] => {
      if (!root.keys().some((key) => key.startsWith('patches'))) return [];
      const folder = findFolder(dirname(place), path, files);
      // A file of its own, since a kustomization that lists the object does not work on what that deploys.
      const own = new ManifestFile({ path: file.path, text: '' });
      const overlay = readKustomization(
        own,
        root,
        (one) => (folder === undefined ? undefined : files.get(one)),
        folder,
      );
      const resources = folder === undefined ? listTargeted(overlay, files) : listFolder(folder, files);
      return [{ ...overlay, resources, helpers: [file, ...overlay.helpers], isGitOps: true }];
    }),
  );
}
