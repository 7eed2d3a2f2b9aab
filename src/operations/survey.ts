import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findApiRemoval } from '../catalog/api-lifetimes.ts';
import { KUBERNETES } from '../catalog/kubernetes.ts';
import { peekAtFile, type RecognisedFormat, recogniseConfig } from '../importers/recognise-config.ts';
import { SPEC_FILE } from '../model/folder-paths.ts';

/** What the working folder and the folders directly in it hold. */
export interface Survey {
  /** The folders that have a spec. */
  folders: string[];
  configs: { file: string; format: RecognisedFormat }[];
  /** The files that use a removed API. */
  oldManifests: string[];
}

// The first screen waits for the survey, and the working folder may be a home folder.
const [MAX_FOLDERS, MAX_FILES, MAX_CHARACTERS] = [200, 500, 4_000_000];

function listEntries(folder: string): { path: string; name: string; isFolder: boolean }[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
      .map((entry) => ({ path: join(folder, entry.name), name: entry.name, isFolder: entry.isDirectory() }));
  } catch {
    return [];
  }
}

function usesRemovedApi(text: string): boolean {
  return text.split(/^---/m).some((document) => {
    const readKey = (key: string): string | undefined =>
      new RegExp(`^${key}: *["']?([\\w./-]+)`, 'm').exec(document)?.[1];
    return findApiRemoval(readKey('apiVersion') ?? '', readKey('kind'), KUBERNETES[0]?.minor ?? 0) !== undefined;
  });
}

/** Looks for something to work on. It is a quick look that may miss things, and it fails on nothing. */
export function surveyFolder(root: string): Survey {
  const entries = listEntries(root);
  const subfolders = entries.flatMap(({ path, isFolder }) => (isFolder ? path : []));
  const folders = subfolders.filter((folder) => existsSync(join(folder, SPEC_FILE)));
  // A generated folder's configs and manifests are upgraded with its spec.
  const others = subfolders.filter((folder) => !folders.includes(folder)).slice(0, MAX_FOLDERS);
  const files = [...entries, ...others.flatMap(listEntries)].filter(({ name }) =>
    /\.(ya?ml|tf|tf\.json|tfstate|sh)$/i.test(name),
  );
  const survey: Survey = { folders, configs: [], oldManifests: [] };
  let characters = 0;
  for (const { path: file } of files.slice(0, MAX_FILES)) {
    const text = characters < MAX_CHARACTERS ? (peekAtFile(file) ?? '') : '';
    characters += text.length;
    const format = recogniseConfig(file, text);
    if (format !== undefined) survey.configs.push({ file, format });
    else if (/\.ya?ml$/i.test(file) && usesRemovedApi(text)) survey.oldManifests.push(file);
  }
  return survey;
}

/** Returns the one path that leads to all of these files, which are in `root` or directly below it. */
export function findCommonPath(files: readonly string[], root: string): string {
  const [only, other] = new Set(files.length === 1 && dirname(files[0] ?? '') === root ? files : files.map(dirname));
  return other === undefined ? (only ?? root) : root;
}
