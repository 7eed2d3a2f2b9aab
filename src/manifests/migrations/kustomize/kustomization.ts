import { basename, dirname, join, resolve } from 'node:path';
import type { Cursor } from '../../edit/cursor.ts';
import { type EmbeddedFile, openEmbeddedFile } from '../../edit/embedded.ts';
import { type KubeObject, ManifestFile } from '../../edit/manifest-file.ts';
import type { PathSyntax } from '../apis/moved-fields.ts';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function isRemoteResource(path: string): boolean {
  return /^([a-z+]+:\/\/|git@|git::|(github\.com|gitlab\.com|bitbucket\.org)\/)|\?ref=/.test(path);
}

export interface SourceLocation {
  file: ManifestFile;
  at: Cursor;
}

/** `at` points to the patch's target, which need not exist. */
export interface PatchStep extends SourceLocation {
  type: 'patch';
  /** The patch, from a file or from inline text. */
  patch: ManifestFile | undefined;
}

/** `at` points to the entry that sets the labels. */
export interface LabelStep extends SourceLocation {
  type: 'labels';
  pairs: Cursor;
  /** Where kustomize puts the labels, in addition to the paths that `fields` lists. */
  reach: 'metadata' | 'templates' | 'selectors';
  fields: Cursor;
}

export type KustomizeStep = PatchStep | LabelStep;

/** A place other than a patch's target that selects objects by group and version. */
export interface ObjectSelector extends SourceLocation {
  /** The paths of the fields that it reads or writes. */
  paths: Cursor[];
  syntax: PathSyntax;
  /** Whether the fields are written, as by a replacement's target, whose value comes from another object. */
  isWritten?: boolean;
}

/**
 * Where objects come from that are not in the files: a `chart` that Flux renders for the cluster, something else that is
 * `generated` at build time, or an `external` source, such as a remote base, whose version the user has chosen.
 */
export type UnseenBase = 'chart' | 'generated' | 'external';

export interface Kustomization {
  file: ManifestFile;
  root: Cursor;
  /** Manifests, and other kustomizations. */
  resources: ManifestFile[];
  components: ManifestFile[];
  remotes: Cursor[];
  /** Set if some of its own resources are not in the files. */
  unseen: UnseenBase | undefined;
  /** The steps in the order in which kustomize applies them. */
  steps: KustomizeStep[];
  selectors: ObjectSelector[];
  /** The files of its patches, transformers, replacements and configurations. */
  helpers: ManifestFile[];
  /** Inline patches and transformers. A nested one comes before the one that contains it, so that it is saved first. */
  embedded: EmbeddedFile[];
  /** Transformers that are external plugins. */
  plugins: KubeObject[];
  /** Whether this is a part of a Flux or Argo CD object, which patches the build of a folder. */
  isGitOps?: boolean;
}

/** Finds a file by its absolute path. */
export type FileLookup = (path: string, isResource: boolean) => ManifestFile | undefined;

export const isKustomization = ({ path }: ManifestFile): boolean => KUSTOMIZATION_NAMES.includes(basename(path));

/** Flux's beta APIs accept an object or a list of operations, whereas kustomize accepts only their text. */
function findParsedPatch(entry: Cursor): Cursor | undefined {
  if (entry.at('kind').isSet && entry.at('apiVersion').text !== 'builtin') return entry;
  return entry.at('patch', 0).exists ? entry.at('patch') : undefined;
}

class KustomizationReader {
  readonly result: Pick<Kustomization, 'steps' | 'selectors' | 'helpers' | 'embedded' | 'plugins'> = {
    steps: [],
    selectors: [],
    helpers: [],
    embedded: [],
    plugins: [],
  };

  constructor(
    private readonly kustomizationFile: ManifestFile,
    private readonly lookup: FileLookup,
    /** The folder that the kustomization's paths are relative to. */
    private readonly folder = dirname(kustomizationFile.path),
  ) {}

  /** Returns the file that an entry refers to. For a folder, that is its kustomization. */
  resolveEntry({ text = '' }: Cursor, { from = this.folder, isResource = false } = {}): ManifestFile[] {
    if (text === '' || isRemoteResource(text)) return [];
    const path = resolve(from, text);
    const file = this.lookup(path, isResource);
    return file ? [file] : KUSTOMIZATION_NAMES.flatMap((name) => this.lookup(join(path, name), isResource) ?? []);
  }

  readPatch(file: ManifestFile, entry: Cursor): void {
    const inline = ['patch', 'jsonOp', 'patches'].map((key) => entry.at(key)).find(({ text }) => text);
    const readText = (): ManifestFile[] =>
      inline ? [this.openInline(file, inline)] : this.resolveHelper(file, entry.isMap ? entry.at('path') : entry);
    const parsed = findParsedPatch(entry);
    const [patch] = parsed ? [ManifestFile.createView(file.path, parsed)] : readText();
    this.result.steps.push({ type: 'patch', file, at: entry.at('target'), patch });
  }

  readLabels(file: ManifestFile, at: Cursor, pairs: Cursor, reach: LabelStep['reach'], fields: Cursor): void {
    if (pairs.keys().length > 0) this.result.steps.push({ type: 'labels', file, at, pairs, reach, fields });
    this.readFieldSpecs(file, fields);
  }

  readReplacement(file: ManifestFile, entry: Cursor): void {
    const [other] = this.resolveHelper(file, entry.at('path'));
    if (other === undefined) return void this.readReplacementSelectors(file, entry);
    for (const root of other.roots)
      for (const item of root.isMap ? [root] : root.items()) this.readReplacementSelectors(other, item);
  }

  readTransformers(entry: Cursor): void {
    const files = new Set(this.resolveHelper(this.kustomizationFile, entry));
    for (const file of files) {
      // Inline text has the path of the kustomization that contains it.
      const isFolder = isKustomization(file) && file.path !== this.kustomizationFile.path;
      for (const object of isFolder ? [] : file.objects) this.readTransformer(object);
      const entries = isFolder ? file.roots.flatMap((root) => root.at('resources').items()) : [];
      for (const inner of entries.flatMap((resource) => this.resolveEntry(resource, { from: dirname(file.path) }))) {
        files.add(inner);
        this.result.helpers.push(inner);
      }
    }
  }

  readConfiguration(entry: Cursor): void {
    for (const file of this.resolveHelper(this.kustomizationFile, entry)) {
      for (const list of file.roots.flatMap((root) => root.keys().map((key) => root.at(key)))) {
        this.readFieldSpecs(file, list);
        for (const item of list.items()) this.readFieldSpecs(file, item.at('fieldSpecs'));
      }
    }
  }

  private readTransformer(object: KubeObject): void {
    const { file, root, kind, apiVersion } = object;
    if (apiVersion !== 'builtin') return void this.result.plugins.push(object);
    if (kind.startsWith('Patch')) for (const entry of [...root.at('paths').items(), root]) this.readPatch(file, entry);
    if (kind === 'LabelTransformer') this.readLabels(file, root, root.at('labels'), 'metadata', root.at('fieldSpecs'));
    else this.readFieldSpecs(file, root.at('fieldSpecs'));
    for (const entry of root.at('replacements').items()) this.readReplacement(file, entry);
    for (const target of root.at('targets').items())
      this.result.selectors.push({
        file,
        at: target.at('selector'),
        paths: [target.at('fieldPath')],
        syntax: 'dotted',
        isWritten: true,
      });
  }

  private readFieldSpecs(file: ManifestFile, list: Cursor): void {
    for (const at of list.items())
      this.result.selectors.push({ file, at, paths: [at.at('path')], syntax: 'fieldSpec' });
  }

  private readReplacementSelectors(file: ManifestFile, entry: Cursor): void {
    const { selectors } = this.result;
    const syntax = 'dotted';
    if (entry.at('source').isMap)
      selectors.push({ file, at: entry.at('source'), paths: [entry.at('source', 'fieldPath')], syntax });
    for (const target of entry.at('targets').items()) {
      selectors.push({
        file,
        at: target.at('select'),
        paths: target.at('fieldPaths').items(),
        syntax,
        isWritten: true,
      });
      for (const at of target.at('reject').items()) selectors.push({ file, at, paths: [], syntax });
    }
  }

  private openInline(file: ManifestFile, at: Cursor): ManifestFile {
    const embedded = openEmbeddedFile(at, file.path);
    this.result.embedded.unshift(embedded);
    return embedded.file;
  }

  /**
   * Opens inline text, or the files that a path leads to. Paths are relative to the kustomization, even in a
   * transformer.
   */
  private resolveHelper(file: ManifestFile, at: Cursor): ManifestFile[] {
    if (/^\{|\n/.test(at.text ?? '')) return [this.openInline(file, at)];
    const files = this.resolveEntry(at);
    this.result.helpers.push(...files);
    return files;
  }
}

function getLabelReach(entry: Cursor): LabelStep['reach'] {
  if (entry.at('includeSelectors').value === true) return 'selectors';
  return entry.at('includeTemplates').value === true ? 'templates' : 'metadata';
}

function findUnseenBase(
  root: Cursor,
  entries: readonly { text: string; files: ManifestFile[] }[],
): UnseenBase | undefined {
  // A missing file is written by a script. A missing folder is more often a checkout of another repository.
  const isExternal = entries.some(
    ({ text, files }) =>
      isRemoteResource(text) ||
      files.some(({ isTemplate }) => isTemplate) ||
      (files.length === 0 && !/\.(ya?ml|json)$/.test(text)),
  );
  if (isExternal) return 'external';
  const hasGenerator = ['helmCharts', 'helmChartInflationGenerator', 'generators'].some(
    (key) => root.at(key, 0).exists,
  );
  // An empty file is a placeholder, such as the one that a Helm post-renderer overwrites.
  const hasGap = entries.some(({ files }) => files.every(({ roots }) => roots.length === 0));
  return hasGenerator || hasGap ? 'generated' : undefined;
}

export function parseKustomization(file: ManifestFile, lookup: FileLookup): Kustomization | undefined {
  const [root] = file.roots;
  return root !== undefined && isKustomization(file) ? readKustomization(file, root, lookup) : undefined;
}

export function readKustomization(
  file: ManifestFile,
  root: Cursor,
  lookup: FileLookup,
  folder?: string,
): Kustomization {
  const reader = new KustomizationReader(file, lookup, folder);
  const listEntries = (...keys: string[]): Cursor[] => keys.flatMap((key) => root.at(key).items());
  const common = root.at('commonLabels');
  for (const entry of listEntries('patchesStrategicMerge', 'patches')) reader.readPatch(file, entry);
  for (const entry of listEntries('labels'))
    reader.readLabels(file, entry, entry.at('pairs'), getLabelReach(entry), entry.at('fields'));
  reader.readLabels(file, common, common, 'selectors', common.at('fields'));
  for (const entry of listEntries('patchesJson6902')) reader.readPatch(file, entry);
  for (const entry of listEntries('replacements')) reader.readReplacement(file, entry);
  for (const entry of listEntries('transformers')) reader.readTransformers(entry);
  for (const entry of listEntries('configurations')) reader.readConfiguration(entry);
  for (const entry of listEntries('vars')) {
    const paths = ['fieldpath', 'fieldPath'].map((key) => entry.at('fieldref', key));
    reader.result.selectors.push({ file, at: entry.at('objref'), paths, syntax: 'dotted' });
  }
  const resolveEntries = (keys: string[], isResource: boolean): { text: string; files: ManifestFile[] }[] =>
    listEntries(...keys).map((entry) => ({
      text: entry.text ?? '',
      files: reader.resolveEntry(entry, { isResource }),
    }));
  const [resources, components] = [resolveEntries(['resources', 'bases'], true), resolveEntries(['components'], false)];
  return {
    file,
    root,
    resources: resources.flatMap(({ files }) => files),
    components: components.flatMap(({ files }) => files),
    unseen: findUnseenBase(root, [...resources, ...components]),
    remotes: listEntries('resources', 'bases', 'components').filter(({ text = '' }) => isRemoteResource(text)),
    ...reader.result,
  };
}

export function listPatches({ steps }: Kustomization): ManifestFile[] {
  return steps.flatMap((step) => (step.type === 'patch' && step.patch) || []);
}
