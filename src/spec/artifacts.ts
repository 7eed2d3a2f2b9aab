import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { getErrorCode, InputError } from '../model/errors.ts';
import type { Spec } from '../model/spec.ts';
import { parseSingleLine } from './fields.ts';
import { describeFileError } from './text-file.ts';

// `amd64/images/etcd.tar` is the deepest path needed. The limit also ends a loop of symbolic links.
const MAX_DEPTH = 3;

function listFiles(folder: string, depth: number): string[] {
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.') && 'value' in parseSingleLine(name))
    .flatMap((name) => {
      const entry = statSync(join(folder, name), { throwIfNoEntry: false });
      if (entry?.isFile()) return name;
      if (!entry?.isDirectory() || depth === 1 || name === 'lost+found') return [];
      return listFiles(join(folder, name), depth - 1).map((path) => `${name}/${path}`);
    });
}

/** Lists the files for `PlanInput.artifactFiles`. The spec's paths are relative to `folder`. */
export function listArtifacts(folder: string, { artifacts }: Pick<Spec, 'artifacts'>): string[] {
  if (artifacts === undefined) return [];
  const path = resolve(folder, artifacts);
  try {
    return listFiles(path, MAX_DEPTH).sort();
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT') return [];
    const message = `The folder of artifacts cannot be read: ${describeFileError(error)}.`;
    throw new InputError('unreadable-file', message, 'Set artifacts to a folder that you can read.', { file: path });
  }
}
