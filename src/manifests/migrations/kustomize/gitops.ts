import { dirname, extname, join, resolve, sep } from 'node:path';
import type { Cursor } from '../../edit/cursor.ts';
import { type KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import { KUSTOMIZATION_NAMES, type Kustomization, readKustomization } from './kustomization.ts';
import { matchesPattern, matchesType } from './selection.ts';

/** The key is the absolute path. */
type Files = ReadonlyMap<string, ManifestFile>;

/** The kustomize settings inside a Flux or Argo CD object. */
export interface GitOpsPatches {
  root: Cursor;
  /** The folder that the settings apply to, relative to the root of its repository. */
  path: string;
}

export function isFluxKustomization({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'Kustomization' && apiVersion.startsWith('kustomize.toolkit.fluxcd.io/');
}

/** Returns the spec of an Application, or the spec in an ApplicationSet's template. */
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

/** Lists a folder as Flux reads it: its kustomization, or else each YAML file and each kustomization below it. */
function listFolder(folder: string, files: Files): ManifestFile[] {
  const findOutermost = (inner: string): ManifestFile | undefined =>
    (inner === folder ? undefined : findOutermost(dirname(inner))) ?? findKustomizationIn(inner, files);
  const entries = [...files]
    .filter(([path]) => path.startsWith(join(folder, sep)))
    .flatMap(([path, file]) => findOutermost(dirname(path)) ?? (/^\.ya?ml$/.test(extname(path)) ? file : []));
  return [...new Set(entries)];
}

/** The root of the repository is not known, so each folder above the object is tried, starting with the nearest. */
function findFolder(above: string, path: string, files: Files): string | undefined {
  const folder = resolve(join(above, path));
  // `./` would match any of those folders, and often refers to another repository.
  if (folder === above) return undefined;
  if (listFolder(folder, files).length > 0) return folder;
  return dirname(above) === above ? undefined : findFolder(dirname(above), path, files);
}

/** Lists the files with an object that a patch targets. This is the fallback if the path leads to none of the files. */
function listTargeted({ steps }: Kustomization, files: Files): ManifestFile[] {
  const isTargeted = ({ apiVersion, kind, name }: KubeObject): boolean =>
    steps.some((step) => {
      if (step.type !== 'patch') return false;
      const { at: target, patch } = step;
      if (!target.isMap) return patch?.objects.some((object) => object.kind === kind && object.name === name);
      const isSpecific = ['name', 'version'].some((key) => target.at(key).isSet);
      return isSpecific && matchesType(target, kind, apiVersion) && matchesPattern(target.at('name'), name);
    });
  const entries = [...files]
    .filter(([, { objects }]) => objects.some(isTargeted))
    .map(([path, file]) => findKustomizationIn(dirname(path), files) ?? file);
  return [...new Set(entries)];
}

/** Flux and Argo CD add their patches to the kustomization of a folder, so each object is read as an overlay of it. */
export function readGitOpsOverlays(files: Files): Kustomization[] {
  return [...files].flatMap(([objectPath, file]) =>
    file.objects.flatMap(findGitOpsPatches).flatMap(({ root, path }): Kustomization[] => {
      if (!root.keys().some((key) => key.startsWith('patches'))) return [];
      const folder = findFolder(dirname(objectPath), path, files);
      // The overlay gets a placeholder file, because a kustomization that lists the Flux or Argo CD object does not
      // apply to the resources that the object deploys.
      const placeholder = new ManifestFile({ path: file.path, text: '' });
      const overlay = readKustomization(
        placeholder,
        root,
        (filePath) => (folder === undefined ? undefined : files.get(filePath)),
        folder,
      );
      const resources = folder === undefined ? listTargeted(overlay, files) : listFolder(folder, files);
      return [{ ...overlay, resources, helpers: [file, ...overlay.helpers], isGitOps: true }];
    }),
  );
}
