import { basename, dirname, join } from 'node:path';
import type { RancherProduct } from '../../distros/rancher/paths.ts';
import { InputError } from '../../model/errors.ts';
import { LOCAL } from '../../model/spec.ts';
import type { ConfigEntry } from '../common/entry.ts';
import { type ImportJob, type ImportSource, readRequiredFile } from '../common/job.ts';
import { parseLocatedYaml } from '../common/located-yaml.ts';
import { mergeConfigFiles } from './merge.ts';
import { importRancherNodes } from './nodes.ts';
import { takeRegistries } from './registries.ts';

export const DROP_IN_FILE = /\.ya?ml$/i;
export const REGISTRIES_FILE = 'registries.yaml';

function readDocuments(source: ImportSource, file: string): ConfigEntry[] {
  return parseLocatedYaml({ text: readRequiredFile(source, file), locate: (line) => ({ file, line }) }, file);
}

/** Returns the documents of each file in `<file>.d`, in the order of the files' names. */
export function readDropIns(source: ImportSource): ConfigEntry[][] {
  const folder = `${source.file}.d`;
  const names = source.list?.(folder).filter((name) => DROP_IN_FILE.test(name)) ?? [];
  return names.map((name) => readDocuments(source, join(folder, name)));
}

/** The user did not name this file, so a fault in it does not stop the import. */
function takeRegistriesFile(job: ImportJob, file: string): void {
  try {
    takeRegistries(job, readDocuments(job.source, file));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    job.reportDropped({ file, line: error.place.line ?? 1 }, 'This file', 'it cannot be read as YAML', error.fix);
  }
}

/** Imports one node's config.yaml with its drop-in files, and the registries.yaml beside it. */
export function importRancherFiles(job: ImportJob, product: RancherProduct, files: readonly ConfigEntry[][]): void {
  const { source } = job;
  const root = mergeConfigFiles(job, files);
  importRancherNodes(job, product, [{ root, host: LOCAL }]);
  const folder = dirname(source.file);
  if (basename(source.file) === 'config.yaml' && source.list?.(folder).includes(REGISTRIES_FILE))
    takeRegistriesFile(job, join(folder, REGISTRIES_FILE));
  job.reportNote(
    root,
    "A config names no version, and the service's flags were not read.",
    'If the cluster is already running, set kubernetes in the spec and add those settings to config.',
  );
}
