import { dirname, isAbsolute, relative, resolve } from 'node:path';
import type { Finding, Severity } from '../../model/finding.ts';
import { LOCAL_DIR } from '../../model/folder-paths.ts';
import { type DistroId, isMap, type NativeConfig, type Spec } from '../../model/spec.ts';
import type { FieldParser } from '../../spec/fields.ts';
import type { ConfigEntry } from './entry.ts';

export const NOTHING_TO_DO = 'No action is needed.';

export interface ImportSource {
  file: string;
  text: string;
  /** The folder for the spec, if the user names one. */
  output?: string;
  /** Reads another file that the source refers to. Returns `null` if it cannot be read. */
  read(path: string): string | null;
}

export interface ImportedFile {
  path: string;
  text: string;
  isSecret: boolean;
}

/** An import in progress: the spec so far, the files to write next to it, and the findings. */
export class ImportJob {
  readonly spec: Spec;
  readonly findings: Finding[] = [];
  readonly files: ImportedFile[] = [];

  constructor(
    readonly source: ImportSource,
    readonly root: ConfigEntry,
    distro: DistroId,
  ) {
    this.spec = { version: 1, name: distro, distro };
  }

  /** The output folder. It can change until the spec's name is set. */
  get folder(): string {
    return this.source.output ?? this.spec.name ?? this.spec.distro;
  }

  report(severity: Severity, id: string, { line }: ConfigEntry, message: string, fix: string): void {
    this.findings.push({ id, severity, message, fix, file: this.source.file, line });
  }

  /** Leaves the entry out of the spec, with a warning. */
  drop(entry: ConfigEntry, reason: string, fix: string): void {
    entry.take();
    this.report('warning', 'import-dropped', entry, `${entry.name} is left out: ${reason}.`, fix);
  }

  /** Warns that the entry was imported, but has a slightly different meaning in the spec. */
  reportDifference(entry: ConfigEntry, message: string, fix: string): void {
    this.report('warning', 'import-differs', entry, message, fix);
  }

  reportNote(entry: ConfigEntry, message: string, fix = NOTHING_TO_DO): void {
    this.report('info', 'import-note', entry, message, fix);
  }

  /** Returns the file's path relative to the spec's folder. */
  saveSecret(name: string, text: string): string {
    const path = `${LOCAL_DIR}/${name}`;
    this.files.push({ path, text, isSecret: true });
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

export function toNativeConfig(value: unknown): NativeConfig | undefined {
  const entries = Object.entries(isMap(value) ? value : {}).filter(([, item]) => item !== undefined);
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}
