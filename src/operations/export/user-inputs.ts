import { existsSync, statSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { CORE_SCHEMA, load } from 'js-yaml';
import { KUSTOMIZATION_NAMES } from '../../manifests/migrations/kustomize/kustomization.ts';
import { InputError } from '../../model/errors.ts';
import type { StepFile } from '../../plan/export/step-files.ts';
import { makeUnreadableError, readTextFile } from '../../spec/text-file.ts';
import { listChartFiles } from '../folder/user-files.ts';

/** A file that kubectl or helm reads, by its path from the generated folder. */
export interface ListedFile {
  path: string;
  /** kustomize makes a Secret of its content. */
  isSecret?: boolean;
}

function listStrings(value: unknown, isSecret = false): { text: string; isSecret: boolean }[] {
  if (typeof value === 'string') return [{ text: value, isSecret }];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    NOT_PATHS.includes(key) ? [] : listStrings(item, isSecret || key === 'secretGenerator'),
  );
}

/** These keys of a kustomization have names, which may also be those of files beside it. */
const NOT_PATHS = [
  'name',
  'namespace',
  'namePrefix',
  'nameSuffix',
  'literals',
  'labels',
  'commonLabels',
  'commonAnnotations',
  'images',
  'target',
];

/** Many keys of a kustomization name files, so every value that is the path of one counts. */
function listKustomizationFiles(folder: string, directory: string, seen: Set<string>): ListedFile[] {
  const path = KUSTOMIZATION_NAMES.map((name) => posix.join(directory, name)).find((file) =>
    existsSync(resolve(folder, file)),
  );
  if (path === undefined || seen.has(path)) return [];
  seen.add(path);
  const file = resolve(folder, path);
  const named = listStrings(load(readTextFile(file) ?? '', { schema: CORE_SCHEMA, json: true })).flatMap(
    ({ text, isSecret }) => {
      // A generator's file may have its key in front.
      const name = text.replace(/^[\w.-]+=/, '');
      if (name === '' || !existsSync(resolve(folder, directory, name))) return [];
      const isFolder = statSync(resolve(folder, directory, name)).isDirectory();
      if (!posix.isAbsolute(name))
        return isFolder
          ? listKustomizationFiles(folder, posix.join(directory, name), seen)
          : { path: posix.join(directory, name), isSecret };
      if (isFolder) return [];
      const message = `This kustomization names ${name}, which a node does not have.`;
      throw new InputError('unreadable-file', message, 'Use a relative path, here or for artifacts in the spec.', {
        file,
      });
    },
  );
  return [{ path }, ...named];
}

/** Lists the files behind a path that a step gives to kubectl or helm. */
export function listNamedFiles(folder: string, { path, form }: StepFile): ListedFile[] {
  const location = resolve(folder, path);
  try {
    if (form === 'kustomization') return listKustomizationFiles(folder, path, new Set());
    if (!statSync(location).isDirectory()) return [{ path }];
    return listChartFiles(location)
      .filter((name) => form === 'chart' || /\.(json|ya?ml)$/.test(name))
      .map((name) => ({ path: posix.join(path, name) }));
  } catch (error) {
    throw makeUnreadableError(location, error);
  }
}
