// A merge base is a file as it was last generated. Those of the nodes' files share one stored file, and each other one
// is a copy at its own path below BASE_DIR. Release 0.1.0 stored copies for the nodes' files too.
import { join, resolve } from 'node:path';
import { BASE_DIR, TEMP_FILE_SUFFIX } from '../../model/folder-paths.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { listFilesRecursively } from './list-files.ts';
import { computeChecksum, formatNodeBases, parseNodeBases } from './node-bases.ts';
import type { FileChange } from './write-folder.ts';

/** No node's name can start with an underscore. */
const NODE_BASES = 'nodes/_all.yaml';

/** Reads a file by its path in the generated folder. Returns `null` if it is missing. */
type ReadFile = (path: string) => string | null;

function listStoredPaths(folder: string): string[] {
  return listFilesRecursively(join(folder, BASE_DIR)).filter((path) => !path.endsWith(TEMP_FILE_SUFFIX));
}

/** Returns the folder's merge bases, keyed by the path of the generated file. */
export function readMergeBases(
  folder: string,
  read: ReadFile = (path) => readTextFile(join(folder, path)),
): Map<string, string> {
  const copies = listStoredPaths(folder).filter((path) => path !== NODE_BASES);
  const bases = new Map(copies.map((path) => [path, read(join(BASE_DIR, path)) ?? '']));
  const stored = read(join(BASE_DIR, NODE_BASES));
  // These replace the copies of a migration that was killed before it could remove them.
  for (const [path, base] of stored === null ? [] : parseNodeBases(stored, join(folder, BASE_DIR, NODE_BASES))) {
    // If git merges a branch that changes a shared line with one that adds a node, that node's file lacks the line.
    // The checksum then shows that the user has not removed it.
    const onDisk = computeChecksum(base.text) === base.checksum ? null : read(path);
    bases.set(path, onDisk !== null && computeChecksum(onDisk) === base.checksum ? onDisk : base.text);
  }
  return bases;
}

/** Lists the absolute paths of the files that kubeusher last generated into the folder. */
export function listGeneratedFiles(folder: string): string[] {
  return [...readMergeBases(folder).keys()].map((path) => resolve(folder, path));
}

/** Lists the changes that replace the stored merge bases. The removals come last, so that a killed run loses none. */
export function listMergeBaseChanges(folder: string, bases: ReadonlyMap<string, string>, read: ReadFile): FileChange[] {
  const ofNodes = new Map([...bases].filter(([path]) => path.startsWith('nodes/')));
  const wanted = new Map([...bases].filter(([path]) => !ofNodes.has(path)));
  if (ofNodes.size > 0) wanted.set(NODE_BASES, formatNodeBases(ofNodes));
  const unwanted = listStoredPaths(folder).filter((path) => !wanted.has(path));
  return [
    ...[...wanted]
      .map(([path, text]) => ({ path: join(BASE_DIR, path), text }))
      .filter(({ path, text }) => read(path) !== text),
    ...unwanted.map((path) => ({ path: join(BASE_DIR, path), text: null })),
  ];
}
