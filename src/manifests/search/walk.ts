import { type Dirent, existsSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../model/finding.ts';
import { reportDanglingLink } from '../edit/links.ts';
import { reportUnreadable } from '../edit/read-files.ts';
import type { IgnoreRules } from './gitignore.ts';

export interface ListedFile {
  path: string;
  /** The same for all paths that lead to one file. */
  realPath: string;
  /** The given folder in which the file was found. Unset for a file that was given itself. */
  folder?: string;
}

export interface FolderListing {
  files: ListedFile[];
  /** The files and folders that a `.gitignore` excludes. */
  ignored: string[];
  /** The folders that a package manager fills. */
  dependencies: string[];
  findings: Finding[];
}

interface Place {
  path: string;
  /** The absolute path that git would see, in which no link below the given folder is resolved. */
  location: string;
  realPath: string;
  /** The place is in an ignored folder, which is entered only for its committed files. */
  isIgnored: boolean;
}

const OWN_FOLDERS = new Set(['.git', '.kubeusher']);
const DEPENDENCY_FOLDERS = new Set(['.terraform', '.terragrunt-cache', 'node_modules', 'site-packages']);
/** Beside one of these, `vendor` holds a program's libraries. Elsewhere it often holds manifests that are applied. */
const PACKAGE_LISTS = ['go.mod', 'Gopkg.toml', 'glide.yaml', 'composer.json', 'Gemfile'];

/** Lists the files at any depth below a folder, which is read even if it is ignored. No folder in `seen` is entered. */
export async function listFolder(given: string, seen: Set<string>): Promise<FolderListing> {
  const { IgnoreRules, findTrackedPaths } = await import('./gitignore.ts');
  const listing: FolderListing = { files: [], ignored: [], dependencies: [], findings: [] };
  const root = realpathSync(given);
  const links: [Place, IgnoreRules][] = [];
  let tracked: Set<string> | undefined;

  const visitEntry = (entry: Dirent, place: Place, rules: IgnoreRules): void => {
    const { path, location } = place;
    const isIgnored = place.isIgnored || rules.ignores(location, entry.isDirectory());
    if (isIgnored) tracked ??= findTrackedPaths(root);
    if (isIgnored && !tracked?.has(location)) listing.ignored.push(path);
    else if (entry.isSymbolicLink()) links.push([{ ...place, isIgnored }, rules]);
    else visitTarget(entry, { ...place, isIgnored }, rules);
  };

  const visitTarget = (target: Dirent | Stats, place: Place, rules: IgnoreRules): void => {
    const { path, realPath } = place;
    try {
      if (target.isDirectory()) visitFolder(place, rules);
      else if (target.isFile()) listing.files.push({ path, realPath, folder: given });
    } catch (error) {
      listing.findings.push(reportUnreadable(path, error));
    }
  };

  const visitFolder = ({ path, location, realPath, isIgnored }: Place, outerRules: IgnoreRules): void => {
    if (seen.has(realPath)) return;
    seen.add(realPath);
    const entries = readdirSync(path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    const names = entries.map(({ name }) => name);
    const rules = outerRules.enter(location, names);
    for (const entry of entries.filter(({ name }) => !OWN_FOLDERS.has(name))) {
      const { name } = entry;
      const place = {
        path: join(path, name),
        location: join(location, name),
        realPath: join(realPath, name),
        isIgnored,
      };
      const isDependency =
        DEPENDENCY_FOLDERS.has(name) || (name === 'vendor' && PACKAGE_LISTS.some((list) => names.includes(list)));
      if (isDependency) listing.dependencies.push(place.path);
      else visitEntry(entry, place, rules);
    }
  };

  visitFolder({ path: given, location: root, realPath: root, isIgnored: false }, IgnoreRules.above(root));
  // Links come last, so that a file is named by its own path if that is in the folder. The loop sees those it adds.
  for (const [place, rules] of links) {
    const { path } = place;
    if (existsSync(path)) visitTarget(statSync(path), { ...place, realPath: realpathSync(path) }, rules);
    else listing.findings.push(reportDanglingLink(path));
  }
  return listing;
}
