import { lstatSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { TEMP_FILE_SUFFIX } from '../../model/folder-paths.ts';
import { reportDanglingLink } from '../edit/links.ts';
import { ManifestFile } from '../edit/manifest-file.ts';
import {
  findChart,
  hasYamlName,
  type InputFile,
  type InputFiles,
  isTemplateName,
  readFiles,
  readInputFile,
  reportUnreadable,
  STDIN_PATH,
} from '../edit/read-files.ts';
import { readListedFiles } from '../migrations/kustomize/relatives.ts';
import type { UpgradeTarget } from '../migrations/migration.ts';
import { type SearchedFile, searchFile } from './search-file.ts';
import { type FolderListing, type ListedFile, listFolder } from './walk.ts';

/** All that is under the given paths. `files` are those that may be edited: manifests, and the templates of charts. */
export interface Repository extends InputFiles, Pick<FolderListing, 'ignored' | 'dependencies'> {
  searched: SearchedFile[];
}

export interface ReadOptions {
  stdin?: Buffer;
  /** Called before each file. The reading waits for it, and ends if it throws. */
  onFile?(current: number, total: number): void | Promise<void>;
}

/** Lists the files under the paths. A path that is no regular file, such as a pipe, is returned in `streams`. */
async function listPaths(paths: readonly string[]): Promise<FolderListing & { streams: string[] }> {
  const [listings, streams, seen]: [Partial<FolderListing>[], string[], Set<string>] = [[], [], new Set()];
  for (const path of paths) {
    try {
      const stats = path === STDIN_PATH ? undefined : statSync(path, { throwIfNoEntry: false });
      if (stats?.isDirectory()) listings.push(await listFolder(path, seen));
      else if (stats?.isFile()) listings.push({ files: [{ path, realPath: realpathSync(path) }] });
      else if (stats === undefined && paths.length > 1 && lstatSync(path).isSymbolicLink())
        listings.push({ findings: [reportDanglingLink(path)] });
      else streams.push(path);
    } catch (error) {
      listings.push({ findings: [reportUnreadable(path, error)] });
    }
  }
  return {
    files: listings.flatMap(({ files = [] }) => files).filter(({ path }) => !path.endsWith(TEMP_FILE_SUFFIX)),
    ignored: listings.flatMap(({ ignored = [] }) => ignored),
    dependencies: listings.flatMap(({ dependencies = [] }) => dependencies),
    findings: listings.flatMap(({ findings = [] }) => findings),
    streams,
  };
}

/** A file that was given by name is edited whatever the name is, if it is a manifest without placeholders. */
function isPlainManifest(path: string): boolean {
  const [file] = isTemplateName(path) ? [] : readFiles([path]).files;
  if (file === undefined || /^#!|[:-] +["']?\$\{?[A-Z_]+\}?["']?\s*$/m.test(file.text)) return false;
  const { roots, objects } = new ManifestFile(file);
  return objects.length > 0 || roots.some((root) => root.keys().some((key) => /^(nodes|kube.*-arg)$/.test(key)));
}

const isParsed = ({ path, folder }: ListedFile): boolean =>
  hasYamlName(path) || findChart(path) !== undefined || (folder === undefined && isPlainManifest(path));

/** kustomize applies a file that a kustomization lists, whatever its name is and whether or not git ignores it. */
function readListedInside(files: readonly InputFile[], unread: readonly string[]): InputFile[] {
  const pathsByLocation = new Map(unread.map((path) => [resolve(path), path]));
  return readListedFiles(unread.length === 0 ? [] : files).flatMap((file) => {
    const parts = resolve(file.path).split(sep);
    const outer = parts.map((_, index) => pathsByLocation.get(parts.slice(0, index + 1).join(sep))).find(Boolean);
    return outer === undefined ? [] : { ...file, path: join(outer, relative(outer, file.path)) };
  });
}

/** Reads the manifests under the paths, and searches every other text file there. No file is read under two names. */
export async function readRepository(
  paths: readonly string[],
  target: UpgradeTarget,
  { stdin, onFile }: ReadOptions = {},
): Promise<Repository> {
  const { files: listed, streams, ignored, dependencies, findings: listingFindings } = await listPaths(paths);
  const { files, findings } = readFiles(streams, stdin);
  const [searched, others, seen]: [SearchedFile[], ListedFile[], Set<string>] = [[], [], new Set()];
  let current = 0;
  const isNew = async ({ realPath }: ListedFile): Promise<boolean> => {
    await onFile?.(++current, listed.length);
    return seen.size < seen.add(realPath).size;
  };

  for (const file of listed) {
    if (!isParsed(file)) others.push(file);
    else if (await isNew(file)) {
      const mayBeForeign = file.folder !== undefined || paths.length > 1;
      try {
        files.push({ ...readInputFile(file.path), folder: file.folder, mayBeForeign });
      } catch (error) {
        // A file that is too large or not valid text matters to the migration only if it is a manifest.
        const result = mayBeForeign ? searchFile(file, target) : undefined;
        const isForeign = result?.outcome !== 'unreadable' && !result?.looksLikeManifest;
        if (result !== undefined && isForeign) searched.push(result);
        else findings.push(reportUnreadable(file.path, error));
      }
    }
  }

  const kustomized = readListedInside(files, [...others.map(({ path }) => path), ...ignored, ...dependencies]);
  for (const { path } of kustomized) seen.add(realpathSync(path));
  for (const file of others) if (await isNew(file)) searched.push(searchFile(file, target));
  const kustomizedPaths = new Set(kustomized.map(({ path }) => path));
  return {
    files: [...files, ...kustomized],
    findings: [...listingFindings, ...findings],
    searched,
    ignored: ignored.filter((path) => !kustomizedPaths.has(path)),
    dependencies,
  };
}
