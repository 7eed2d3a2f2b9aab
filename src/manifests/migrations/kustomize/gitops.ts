import { dirname, extname, join, resolve } from 'node:path';
import { listAncestors } from '../../../util/folders.ts';
import { groupBy } from '../../../util/group-by.ts';
import type { Cursor } from '../../edit/cursor.ts';
import { type KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import { KUSTOMIZATION_NAMES, type Kustomization, type PatchStep, readKustomization } from './kustomization.ts';
import { findLiteral, matchesPattern, matchesType } from './selection.ts';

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

export function isHelmRelease({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'HelmRelease' && apiVersion.startsWith('helm.toolkit.fluxcd.io/');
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

/** Finds the files that a Flux or Argo CD object applies to, without searching all of them for each object. */
class FileIndex {
  /** The paths of the files at any depth below each folder. */
  private readonly paths: Map<string, { path: string }[]>;
  private readonly listings = new Map<string, ManifestFile[]>();
  private readonly objects: KubeObject[];
  private readonly byName: Map<string, KubeObject[]>;

  constructor(private readonly files: Files) {
    const entries = [...files.keys()].flatMap((path) => listAncestors(path).map((folder) => ({ folder, path })));
    this.paths = groupBy(entries, ({ folder }) => folder);
    this.objects = [...files.values()].flatMap(({ objects }) => objects);
    this.byName = groupBy(this.objects, ({ name }) => name);
  }

  /** Lists a folder as Flux reads it: its kustomization, or else each YAML file and each kustomization below it. */
  listFolder(folder: string): ManifestFile[] {
    const findOutermost = (inner: string): ManifestFile | undefined =>
      (inner === folder ? undefined : findOutermost(dirname(inner))) ?? this.findKustomizationIn(inner);
    const toEntry = ({ path }: { path: string }): ManifestFile | [] =>
      findOutermost(dirname(path)) ?? (/^\.ya?ml$/.test(extname(path)) ? this.files.get(path) : undefined) ?? [];
    const listing = this.listings.get(folder) ?? [...new Set(this.paths.get(folder)?.flatMap(toEntry))];
    this.listings.set(folder, listing);
    return listing;
  }

  /** The root of the repository is not known, so each folder above the object is tried, starting with the nearest. */
  findFolder(file: ManifestFile, path: string): string | undefined {
    // `./` would match any of those folders, and often refers to another repository.
    return listAncestors(resolve(file.path))
      .map((above) => ({ above, folder: resolve(join(above, path)) }))
      .find(({ above, folder }) => folder !== above && this.listFolder(folder).length > 0)?.folder;
  }

  /** Lists the files with an object that a patch targets. This is the fallback if the path leads to none of the files. */
  listTargeted({ steps }: Kustomization): ManifestFile[] {
    const objects = steps.flatMap((step) => (step.type === 'patch' ? this.listPatched(step) : []));
    return [...new Set(objects.map(({ file }) => this.findKustomizationIn(dirname(resolve(file.path))) ?? file))];
  }

  private listPatched({ at: target, patch }: PatchStep): KubeObject[] {
    const listNamed = (name: string): KubeObject[] => this.byName.get(name) ?? [];
    if (!target.isMap)
      return patch?.objects.flatMap(({ kind, name }) => listNamed(name).filter((other) => other.kind === kind)) ?? [];
    if (!['name', 'version'].some((key) => target.at(key).isSet)) return [];
    const literal = findLiteral(target.at('name'));
    return (literal === undefined ? this.objects : listNamed(literal)).filter(
      ({ apiVersion, kind, name }) => matchesType(target, kind, apiVersion) && matchesPattern(target.at('name'), name),
    );
  }

  private findKustomizationIn(folder: string): ManifestFile | undefined {
    return KUSTOMIZATION_NAMES.map((name) => this.files.get(join(folder, name))).find(Boolean);
  }
}

/**
 * The settings get a file of their own, because a kustomization that lists the Flux or Argo CD object does not apply to
 * the resources that the object deploys.
 */
const createPlaceholder = ({ path }: ManifestFile): ManifestFile => new ManifestFile({ path, text: '' });

/** Flux and Argo CD add their patches to the kustomization of a folder, so each object is read as an overlay of it. */
export function readGitOpsOverlays(files: Files): Kustomization[] {
  const settings = [...files.values()]
    .flatMap((file) => file.objects.flatMap(findGitOpsPatches).map((patches) => ({ file, ...patches })))
    .filter(({ root }) => root.keys().some((key) => key.startsWith('patches') || key === 'components'));
  if (settings.length === 0) return [];
  const index = new FileIndex(files);
  return settings.map(({ file, root, path }) => {
    const folder = index.findFolder(file, path);
    const overlay = readKustomization(
      createPlaceholder(file),
      root,
      (filePath) => (folder === undefined ? undefined : files.get(filePath)),
      folder,
    );
    return {
      ...overlay,
      resources: folder === undefined ? index.listTargeted(overlay) : index.listFolder(folder),
      unseen: folder === undefined ? 'external' : overlay.unseen,
      helpers: [file, ...overlay.helpers],
      isGitOps: true,
    };
  });
}

/** Reads the post-renderers of a Flux HelmRelease, which run one after another, as one overlay of its chart. */
export function readPostRenderers(object: KubeObject): Kustomization | undefined {
  if (!isHelmRelease(object)) return undefined;
  const renderers = object.root
    .at('spec', 'postRenderers')
    .items()
    .map((renderer) => readKustomization(createPlaceholder(object.file), renderer.at('kustomize'), () => undefined));
  return (
    renderers[0] && {
      ...renderers[0],
      steps: renderers.flatMap(({ steps }) => steps),
      embedded: renderers.flatMap(({ embedded }) => embedded),
      unseen: 'chart',
      isGitOps: true,
    }
  );
}
