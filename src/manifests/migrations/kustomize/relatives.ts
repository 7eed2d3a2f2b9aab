import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { findRepository } from '../../../util/folders.ts';
import { ManifestFile } from '../../edit/manifest-file.ts';
import { type InputFile, isSkippedByName, readFiles, STDIN_PATH } from '../../edit/read-files.ts';
import { type FileLookup, KUSTOMIZATION_NAMES, parseKustomization } from './kustomization.ts';

// The usual layout is base/ next to overlays/prod/, which is two levels deep.
const OVERLAY_DEPTH = 2;
const REPOSITORY_DEPTH = 5;

function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() === true;
  } catch {
    return false;
  }
}

function listFolders(folder: string, depth: number): string[] {
  try {
    const entries = depth === 0 ? [] : readdirSync(folder, { withFileTypes: true });
    const inner = entries.filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name));
    return [folder, ...inner.flatMap(({ name }) => listFolders(join(folder, name), depth - 1))];
  } catch {
    return [];
  }
}

/** A file that cannot be read still belongs to its kustomization, so it is returned with the error. */
function readRelative(path: string): InputFile {
  const { files, findings } = readFiles([path]);
  return files[0] ?? { path, text: '', encode: (text) => Buffer.from(text), readError: findings[0] };
}

/** Reads the files that these kustomizations refer to, directly or indirectly, except the given ones. */
export function readListedFiles(
  given: readonly InputFile[],
  starts = given.map(({ path }) => resolve(path)),
): InputFile[] {
  const queue = new Set(starts.filter((path) => KUSTOMIZATION_NAMES.includes(basename(path))));
  const read = new Map<string, InputFile | undefined>(given.map((file) => [resolve(file.path), file]));
  const relatives: InputFile[] = [];
  const readOnce = (path: string): InputFile | undefined => {
    if (read.has(path)) return read.get(path);
    // A path below a file would make `stat` throw, which is slow.
    const file = read.get(dirname(path)) === undefined && isFile(path) ? readRelative(relative('.', path)) : undefined;
    read.set(path, file);
    if (file !== undefined) relatives.push(file);
    return file;
  };
  // Only the paths that a kustomization refers to are needed here. A resource refers to none, so it is not parsed.
  const lookup: FileLookup = (path, isResource) => {
    const file = readOnce(path);
    if (file !== undefined && KUSTOMIZATION_NAMES.includes(basename(path))) queue.add(path);
    return file && !isResource ? new ManifestFile(file) : undefined;
  };
  for (const path of queue) {
    const file = lookup(path, false);
    if (file !== undefined) parseKustomization(file, lookup);
  }
  return relatives;
}

function listYamlFiles(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (/\.ya?ml$/.test(name) ? join(folder, name) : []));
  } catch {
    return [];
  }
}

/** Reads the files in these folders that seem to contain a Flux or Argo CD object with patches. */
function readGitOpsFiles(folders: readonly string[], known: readonly InputFile[]): InputFile[] {
  const read = new Set(known.map(({ path }) => resolve(path)));
  return [...new Set(folders)]
    .flatMap(listYamlFiles)
    .filter((path) => !read.has(path) && isFile(path))
    .flatMap((path) =>
      readFiles([relative('.', path)]).files.filter(
        ({ text }) =>
          /kustomize\.toolkit\.fluxcd\.io\/|argoproj\.io\//.test(text) && /\b(patches\w*|components):/.test(text),
      ),
    );
}

/** Reads the files that were not given, but may share a kustomization with those that were. They are never written. */
export function readRelatives(given: readonly InputFile[]): InputFile[] {
  const findKustomizations = (folders: readonly string[]): string[] =>
    [...new Set(folders)].flatMap((folder) => KUSTOMIZATION_NAMES.map((name) => join(folder, name))).filter(isFile);
  const inputFolders = [
    ...new Set(given.filter(({ path }) => path !== STDIN_PATH).map(({ path }) => dirname(resolve(path)))),
  ];
  const adjacent = findKustomizations(inputFolders);
  const parents = new Set(adjacent.map((path) => dirname(dirname(path))));
  const near = [...parents].flatMap((parent) => listFolders(parent, OVERLAY_DEPTH));
  const listed = adjacent.length === 0 ? [] : readListedFiles(given, [...adjacent, ...findKustomizations(near)]);
  // Flux and Argo CD objects can be anywhere in the repository. They matter only if an API version changes.
  if (!given.some(({ text }) => /\/v\d(alpha|beta)\d/.test(text))) return listed;
  const repositories = new Set(inputFolders.flatMap((folder) => findRepository(folder) ?? []));
  const repositoryFolders = [...repositories].flatMap((repository) => listFolders(repository, REPOSITORY_DEPTH));
  return [...listed, ...readGitOpsFiles([...near, ...repositoryFolders], [...given, ...listed])];
}

/**
 * A file that a kustomization lists counts as a source if it is in a given folder and was skipped only for its name.
 */
export function findSourcesAndRelatives(given: readonly InputFile[]): { sources: InputFile[]; relatives: InputFile[] } {
  const folders = [...new Set(given.flatMap(({ folder }) => folder ?? []))];
  const result = { sources: [...given], relatives: [] as InputFile[] };
  for (const file of readRelatives(given)) {
    const folder = folders.find((candidate) => isSkippedByName(file.path, candidate));
    if (folder === undefined) result.relatives.push(file);
    else result.sources.push({ ...file, path: join(folder, relative(folder, file.path)) });
  }
  return result;
}
