import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { InputError } from '../../model/errors.ts';
import type { Finding, Severity } from '../../model/finding.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import { type DistroId, isMap, type NativeConfig, type Spec } from '../../model/spec.ts';
import type { FieldParser } from '../../spec/fields.ts';
import { formatMebibytes, MAX_SETTINGS_BYTES } from '../../util/limits.ts';
import { ConfigEntry, type SourcePlace } from './entry.ts';
import type { LocatedYaml } from './located-yaml.ts';

export const NOTHING_TO_DO = 'No action is needed.';

const SUPPORTED_SOURCES =
  "Pass a config of kind, k3d, kubeadm, RKE, k3s or RKE2, a k3s or RKE2 install command, or Terraform's rke_cluster.";

export interface ImportSource {
  file: string;
  text: string;
  /** The folder for the spec, if the user names one. */
  output?: string;
  /** Reads another file that the source refers to. Returns `null` if it cannot be read. */
  read(path: string): string | null;
  /** Lists the names of the files in a folder, sorted. It is absent for stdin, which has no files beside it. */
  list?(folder: string): string[];
}

export interface ImportedFile {
  path: string;
  text: string;
  isSecret: boolean;
}

/** An import in progress: the spec so far, the files to write next to it, and the findings. */
export class ImportJob {
  readonly spec: Spec;
  /** The settings in the distribution's own format, which a reader of another format fills in. */
  root = ConfigEntry.fromValue({}, { line: 1 });
  /** Whether the source is a main.tf that `generate` wrote. */
  isGenerated = false;

  constructor(
    readonly source: ImportSource,
    distro: DistroId,
    readonly findings: Finding[] = [],
    readonly files: ImportedFile[] = [],
    /** The settings before any was taken, so that a later finding about one of them can give its line. */
    readonly originals: LocatedYaml[] = [],
  ) {
    this.spec = { version: 1, name: distro, distro };
  }

  /** Starts a spec for one node's settings. Its findings and files are this job's. */
  fork(root: ConfigEntry): ImportJob {
    const job = new ImportJob(this.source, this.spec.distro, this.findings, this.files, this.originals);
    job.spec.name = this.spec.name;
    job.root = root;
    return job;
  }

  /** The output folder. It can change until the spec's name is set. */
  get folder(): string {
    return this.source.output ?? this.spec.name ?? this.spec.distro;
  }

  report(severity: Severity, id: string, { file, line }: SourcePlace, message: string, fix: string): void {
    this.findings.push({ id, severity, message, fix, file: file ?? this.source.file, line });
  }

  /** Warns that something is not in the spec. `subject` names it. */
  reportDropped(place: SourcePlace, subject: string, reason: string, fix: string): void {
    this.report('warning', 'import-dropped', place, `${subject} is left out: ${reason}.`, fix);
  }

  /** Leaves the entry out of the spec, with a warning. */
  drop(entry: ConfigEntry, reason: string, fix: string): void {
    entry.take();
    this.reportDropped(entry, entry.name, reason, fix);
  }

  /** For a program that reads one YAML document of a file, and ignores the others. */
  takeFirstDocument([first, ...others]: readonly ConfigEntry[], program: string): ConfigEntry | undefined {
    const fix = 'Move its keys into the first document, and import again.';
    for (const other of others) this.reportDropped(other, 'This document', `${program} reads only the first`, fix);
    return first;
  }

  /** Warns that the entry was imported, but has a slightly different meaning in the spec. */
  reportDifference(place: SourcePlace, message: string, fix: string): void {
    this.report('warning', 'import-differs', place, message, fix);
  }

  reportNote(place: SourcePlace, message: string, fix = NOTHING_TO_DO): void {
    this.report('info', 'import-note', place, message, fix);
  }

  /** Returns the file's path relative to the spec's folder. Different secrets of one name get numbered files. */
  saveSecret(name: string, text: string): string {
    let path = `${LOCAL_DIR}/${name}`;
    for (let number = 2; this.files.some((file) => file.path === path && file.text !== text); number++)
      path = `${LOCAL_DIR}/${name}-${number}`;
    if (!this.files.some((file) => file.path === path)) this.files.push({ path, text, isSecret: true });
    return path;
  }

  save(path: string, text: string): string {
    this.files.push({ path, text, isSecret: false });
    return path;
  }

  readRelativeFile(path: string): string | null {
    return this.source.read(resolve(dirname(this.source.file), path));
  }

  /** Converts a path relative to the source's folder into one relative to the spec's folder. */
  rebasePath(path: string): string {
    if (isAbsolute(path) || /^(~|https?:\/\/)/.test(path)) return path;
    const relativePath = relative(this.folder, resolve(dirname(this.source.file), path));
    return relativePath.startsWith('../') ? relativePath : `./${relativePath}`;
  }
}

/** Returns the normalised value if the field accepts the text, or else `undefined`. */
export function parseIfValid<T extends string>(field: FieldParser<T>, text: string | undefined): T | undefined {
  const result = text === undefined ? undefined : field(text.trim());
  return result !== undefined && 'value' in result ? result.value : undefined;
}

export function createNotImportableError(file: string, message: string, fix = SUPPORTED_SOURCES): InputError {
  return new InputError('not-importable', message, fix, { file });
}

/** Reads a file without which the config would be incomplete. */
export function readRequiredFile({ read }: ImportSource, file: string): string {
  const text = read(file);
  if (text !== null) return text;
  const fix = `Check that you may read it, and that it is not larger than ${formatMebibytes(MAX_SETTINGS_BYTES)}.`;
  throw new InputError('unreadable-file', 'Cannot read this file, which is a part of the config.', fix, { file });
}

export function toNativeConfig(value: unknown): NativeConfig | undefined {
  const entries = Object.entries(isMap(value) ? value : {}).filter(([, item]) => item !== undefined);
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}
