import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { ManifestFile } from '../../edit/manifest-file.ts';
import { isPassedOver, type ReadFile, readFiles, STDIN } from '../../edit/read-files.ts';
import { KUSTOMIZATION_NAMES, kustomizationOf, type Lookup } from './kustomization.ts';

// base/ and overlays/prod/ is the usual layout.
const OVERLAY_DEPTH = 2;
const REPOSITORY_DEPTH = 5;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function foldersBelow(folder: string, depth: number): string[] {
  try {
    const entries = depth === 0 ? [] : readdirSync(folder, { withFileTypes: true });
    const inner = entries.filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name));
    return [folder, ...inner.flatMap(({ name }) => foldersBelow(join(folder, name), depth - 1))];
  } catch {
    return [];
  }
}

/** One that cannot be read still belongs to its kustomization, so it is kept with the reason. */
function readRelative(path: string): ReadFile {
  const { files, findings } = readFiles([path]);
  return files[0] ?? { path, text: '', encode: (text) => Buffer.from(text), readError: findings[0] };
}

/** The files that these kustomizations lead to, beside the given ones. */
export function readListed(given: readonly ReadFile[], starts = given.map(({ path }) => resolve(path))): ReadFile[] {
  const queue = new Set(starts.filter((path) => KUSTOMIZATION_NAMES.includes(basename(path))));
  const read = new Map<string, ReadFile | undefined>(given.map((file) => [resolve(file.path), file]));
  const relatives: ReadFile[] = [];
  const readOnce = (path: string): ReadFile | undefined => {
    if (read.has(path)) return read.get(path);
    const file = isFile(path) ? readRelative(relative('.', path)) : undefined;
    read.set(path, file);
    if (file !== undefined) relatives.push(file);
    return file;
  };
  // Only the paths that a kustomization names are needed here, and a resource names none.
  const lookup: Lookup = (path, isResource) => {
    const file = readOnce(path);
    if (file !== undefined && KUSTOMIZATION_NAMES.includes(basename(path))) queue.add(path);
    return file && !isResource ? new ManifestFile(file) : undefined;
  };
  for (const path of queue) {
    const file = lookup(path, false);
    if (file !== undefined) kustomizationOf(file, lookup);
  }
  return relatives;
}

function findRepository(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : findRepository(dirname(folder));
}

function listYamlFiles(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (/\.ya?ml$/.test(name) ? join(folder, name) : []));
  } catch {
    return [];
  }
}

/** The files in these folders that seem to hold a Flux or Argo CD object with patches. */
function readGitOpsFiles(folders: readonly string[], known: readonly ReadFile[]): ReadFile[] {
  const read = new Set(known.map(({ path }) => resolve(path)));
  return [...new Set(folders)]
    .flatMap(listYamlFiles)
    .filter((path) => !read.has(path) && isFile(path))
    .flatMap((path) =>
      readFiles([relative('.', path)]).files.filter(
        ({ text }) => /kustomize\.toolkit\.fluxcd\.io\/|argoproj\.io\//.test(text) && /\bpatches\w*:/.test(text),
      ),
    );
}

/** Files that were not given, yet may belong to a kustomization with those that were. They are only ever read. */
export function readRelatives(given: readonly ReadFile[]): ReadFile[] {
  const kustomizationsIn = (folders: readonly string[]): string[] =>
    [...new Set(folders)].flatMap((folder) => KUSTOMIZATION_NAMES.map((name) => join(folder, name))).filter(isFile);
  const own = [...new Set(given.filter(({ path }) => path !== STDIN).map(({ path }) => dirname(resolve(path))))];
  const beside = kustomizationsIn(own);
  const parents = new Set(beside.map((path) => dirname(dirname(path))));
  const near = [...parents].flatMap((parent) => foldersBelow(parent, OVERLAY_DEPTH));
  const listed = beside.length === 0 ? [] : readListed(given, [...beside, ...kustomizationsIn(near)]);
  // Flux and Argo CD objects may lie anywhere in the repository. They matter only if an object moves.
  if (!given.some(({ text }) => /\/v\d(alpha|beta)\d/.test(text))) return listed;
  const repositories = new Set(own.flatMap((folder) => findRepository(folder) ?? []));
  const wide = [...repositories].flatMap((repository) => foldersBelow(repository, REPOSITORY_DEPTH));
  return [...listed, ...readGitOpsFiles([...near, ...wide], [...given, ...listed])];
}

/** Adds what a kustomization lists within a given folder, under a name that the search of the folder passes over. */
export function withRelatives(given: readonly ReadFile[]): { sources: ReadFile[]; relatives: ReadFile[] } {
  const folders = [...new Set(given.flatMap(({ folder }) => folder ?? []))];
  const found = { sources: [...given], relatives: [] as ReadFile[] };
  for (const file of readRelatives(given)) {
    const folder = folders.find((one) => isPassedOver(file.path, one));
    if (folder === undefined) found.relatives.push(file);
    else found.sources.push({ ...file, path: join(folder, relative(folder, file.path)) });
  }
  return found;
}
