import { basename, dirname, join, resolve } from 'node:path';
import type { Cursor } from '../../edit/cursor.ts';
import { type Embedded, embeddedAt } from '../../edit/embedded.ts';
import { type KubeObject, ManifestFile } from '../../edit/manifest-file.ts';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function isRemote(path: string): boolean {
  return /^([a-z+]+:\/\/|git@|git::|(github\.com|gitlab\.com|bitbucket\.org)\/)|\?ref=/.test(path);
}

export interface Place {
  file: ManifestFile;
  at: Cursor;
}

/** `at` is its target, which need not exist. */
export interface PatchStep extends Place {
  type: 'patch';
  /** A file, or inline text. */
  patch: ManifestFile | undefined;
}

/** `at` is the entry. */
export interface LabelStep extends Place {
  type: 'labels';
  pairs: Cursor;
  /** Where it puts them by itself, beside the places that `fields` lists. */
  reach: 'metadata' | 'templates' | 'selectors';
  fields: Cursor;
}

export type Step = PatchStep | LabelStep;

/** Any other place that names objects by group and version. */
export interface Selector extends Place {
  /** The fields that it reaches into. */
  paths: Cursor[];
  /** It is a replacement's target, whose value comes from another object. */
  isWritten?: boolean;
}

export interface Kustomization {
  file: ManifestFile;
  root: Cursor;
  /** Manifests, and other kustomizations. */
  resources: ManifestFile[];
  components: ManifestFile[];
  remotes: Cursor[];
  /** In the order in which kustomize applies them. */
  steps: Step[];
  selectors: Selector[];
  /** The files of its patches, transformers, replacements and configurations. */
  helpers: ManifestFile[];
  /** Inline patches and transformers, each before the one that holds it. */
  embedded: Embedded[];
  /** Transformers that are programs of their own. */
  plugins: KubeObject[];
  /** It is a part of a Flux or Argo CD object, which patches what a folder builds. */
  isGitOps?: boolean;
}

/** Finds a file by its absolute path. */
export type Lookup = (path: string, isResource: boolean) => ManifestFile | undefined;

export const isKustomization = ({ path }: ManifestFile): boolean => KUSTOMIZATION_NAMES.includes(basename(path));

/** Flux's beta APIs take an object, or a list of operations, where kustomize takes their text. */
function findParsedPatch(entry: Cursor): Cursor | undefined {
  if (entry.at('kind').isSet && entry.at('apiVersion').text !== 'builtin') return entry;
  return entry.at('patch', 0).exists ? entry.at('patch') : undefined;
}

class Reader {
  readonly found: Pick<Kustomization, 'steps' | 'selectors' | 'helpers' | 'embedded' | 'plugins'> = {
    steps: [],
    selectors: [],
    helpers: [],
    embedded: [],
    plugins: [],
  };

  constructor(
    private readonly own: ManifestFile,
    private readonly lookup: Lookup,
    /** Where its paths start. */
    private readonly folder = dirname(own.path),
  ) {}

  /** A folder stands for its kustomization. */
  listed({ text = '' }: Cursor, { from = this.folder, isResource = false } = {}): ManifestFile[] {
    if (text === '' || isRemote(text)) return [];
    const path = resolve(from, text);
    return [path, ...KUSTOMIZATION_NAMES.map((name) => join(path, name))].flatMap(
      (one) => this.lookup(one, isResource) ?? [],
    );
  }

  patch(file: ManifestFile, entry: Cursor): void {
    const inline = ['patch', 'jsonOp', 'patches'].map((key) => entry.at(key)).find(({ text }) => text);
    const readText = (): ManifestFile[] =>
      inline ? [this.inline(file, inline)] : this.named(file, entry.isMap ? entry.at('path') : entry);
    const parsed = findParsedPatch(entry);
    const [patch] = parsed ? [ManifestFile.createView(file.path, parsed)] : readText();
    this.found.steps.push({ type: 'patch', file, at: entry.at('target'), patch });
  }

  labels(file: ManifestFile, at: Cursor, pairs: Cursor, reach: LabelStep['reach'], fields: Cursor): void {
    if (pairs.keys().length > 0) this.found.steps.push({ type: 'labels', file, at, pairs, reach, fields });
    this.fieldSpecs(file, fields);
  }

  replacement(file: ManifestFile, entry: Cursor): void {
    const [other] = this.named(file, entry.at('path'));
    if (other === undefined) return void this.replacementAt(file, entry);
    for (const root of other.roots)
      for (const one of root.isMap ? [root] : root.items()) this.replacementAt(other, one);
  }

  transformers(entry: Cursor): void {
    const files = new Set(this.named(this.own, entry));
    for (const file of files) {
      // Inline text has the path of the kustomization that holds it.
      const isFolder = isKustomization(file) && file.path !== this.own.path;
      for (const object of isFolder ? [] : file.objects) this.transformer(object);
      const entries = isFolder ? file.roots.flatMap((root) => root.at('resources').items()) : [];
      for (const inner of entries.flatMap((one) => this.listed(one, { from: dirname(file.path) }))) {
        files.add(inner);
        this.found.helpers.push(inner);
      }
    }
  }

  configuration(entry: Cursor): void {
    for (const file of this.named(this.own, entry)) {
      for (const list of file.roots.flatMap((root) => root.keys().map((key) => root.at(key)))) {
        this.fieldSpecs(file, list);
        for (const item of list.items()) this.fieldSpecs(file, item.at('fieldSpecs'));
      }
    }
  }

  private transformer(object: KubeObject): void {
    const { file, root, kind, apiVersion } = object;
    if (apiVersion !== 'builtin') return void this.found.plugins.push(object);
    if (kind.startsWith('Patch')) for (const entry of [...root.at('paths').items(), root]) this.patch(file, entry);
    if (kind === 'LabelTransformer') this.labels(file, root, root.at('labels'), 'metadata', root.at('fieldSpecs'));
    else this.fieldSpecs(file, root.at('fieldSpecs'));
    for (const entry of root.at('replacements').items()) this.replacement(file, entry);
    for (const target of root.at('targets').items())
      this.found.selectors.push({ file, at: target.at('selector'), paths: [target.at('fieldPath')], isWritten: true });
  }

  private fieldSpecs(file: ManifestFile, list: Cursor): void {
    for (const at of list.items()) this.found.selectors.push({ file, at, paths: [at.at('path')] });
  }

  private replacementAt(file: ManifestFile, entry: Cursor): void {
    const { selectors } = this.found;
    if (entry.at('source').isMap)
      selectors.push({ file, at: entry.at('source'), paths: [entry.at('source', 'fieldPath')] });
    for (const target of entry.at('targets').items()) {
      selectors.push({ file, at: target.at('select'), paths: target.at('fieldPaths').items(), isWritten: true });
      for (const at of target.at('reject').items()) selectors.push({ file, at, paths: [] });
    }
  }

  private inline(file: ManifestFile, at: Cursor): ManifestFile {
    const embedded = embeddedAt(at, file.path);
    this.found.embedded.unshift(embedded);
    return embedded.file;
  }

  /** What a path leads to, or the text that stands in its place. Even in a transformer, paths start from here. */
  private named(file: ManifestFile, at: Cursor): ManifestFile[] {
    if (/^\{|\n/.test(at.text ?? '')) return [this.inline(file, at)];
    const files = this.listed(at);
    this.found.helpers.push(...files);
    return files;
  }
}

function reachOf(entry: Cursor): LabelStep['reach'] {
  if (entry.at('includeSelectors').value === true) return 'selectors';
  return entry.at('includeTemplates').value === true ? 'templates' : 'metadata';
}

export function kustomizationOf(file: ManifestFile, lookup: Lookup): Kustomization | undefined {
  const [root] = file.roots;
  return root !== undefined && isKustomization(file) ? readKustomization(file, root, lookup) : undefined;
}

export function readKustomization(file: ManifestFile, root: Cursor, lookup: Lookup, folder?: string): Kustomization {
  const reader = new Reader(file, lookup, folder);
  const entries = (...keys: string[]): Cursor[] => keys.flatMap((key) => root.at(key).items());
  const common = root.at('commonLabels');
  for (const entry of entries('patchesStrategicMerge', 'patches')) reader.patch(file, entry);
  for (const entry of entries('labels'))
    reader.labels(file, entry, entry.at('pairs'), reachOf(entry), entry.at('fields'));
  reader.labels(file, common, common, 'selectors', common.at('fields'));
  for (const entry of entries('patchesJson6902')) reader.patch(file, entry);
  for (const entry of entries('replacements')) reader.replacement(file, entry);
  for (const entry of entries('transformers')) reader.transformers(entry);
  for (const entry of entries('configurations')) reader.configuration(entry);
  for (const entry of entries('vars')) {
    const paths = ['fieldpath', 'fieldPath'].map((key) => entry.at('fieldref', key));
    reader.found.selectors.push({ file, at: entry.at('objref'), paths });
  }
  return {
    file,
    root,
    resources: entries('resources', 'bases').flatMap((entry) => reader.listed(entry, { isResource: true })),
    components: entries('components').flatMap((entry) => reader.listed(entry)),
    remotes: entries('resources', 'bases', 'components').filter(({ text = '' }) => isRemote(text)),
    ...reader.found,
  };
}

export function patchesIn({ steps }: Kustomization): ManifestFile[] {
  return steps.flatMap((step) => (step.type === 'patch' && step.patch) || []);
}
