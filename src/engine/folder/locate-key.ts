import { join } from 'node:path';
import { InputError, type Place } from '../../model/errors.ts';
import { SPEC_FILE } from '../../model/folder-paths.ts';
import type { KeyPath } from '../../model/spec.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { parseYaml } from '../../spec/yaml-source.ts';

/** Finds the line of a key in a YAML file, for a finding. A file that cannot be read gets no line. */
export function locateKey(file: string, path: KeyPath): Place {
  try {
    return parseYaml(readTextFile(file) ?? '', file).place(path);
  } catch (error) {
    if (error instanceof InputError) return { file };
    throw error;
  }
}

export function locateSpecKey(folder: string, path: KeyPath): Place {
  return locateKey(join(folder, SPEC_FILE), path);
}
