import { join, resolve } from 'node:path';
import gitignore from '../../templates/gitignore?raw';
import { ADDONS } from '../addons/addons.ts';
import { listEditorSchemaChanges } from '../engine/folder/editor-schema.ts';
import { writeFolder } from '../engine/folder/write-folder.ts';
import type { ImportSource } from '../importers/common/job.ts';
import { detectTextFormat } from '../importers/detect-format.ts';
import { type ImportedConfig, importConfig } from '../importers/import-config.ts';
import { InputError } from '../model/errors.ts';
import { type Finding, sortBySeverity } from '../model/finding.ts';
import { LOCAL_DIR, SPEC_FILE } from '../model/folder-paths.ts';
import type { DistroId, Spec } from '../model/spec.ts';
import { PITFALLS } from '../pitfalls/pitfalls.ts';
import { fitImport } from '../plan/fit-import.ts';
import { plan } from '../plan/plan.ts';
import { parseSingleLine } from '../spec/fields.ts';
import { checkNativeConfig } from '../spec/native-config.ts';
import { parseSpec } from '../spec/parse-spec.ts';
import { parseDistro } from '../spec/schema.ts';
import { findStrayText } from '../spec/stray-text.ts';
import { readTextFile } from '../spec/text-file.ts';
import { formatSpec } from '../spec/write-spec.ts';
import { parseFlag } from './flag-value.ts';
import { removeGeneratedDefaults } from './import/generated-defaults.ts';
import { openSource } from './import/source.ts';

export interface ImportResult {
  findings: Finding[];
  folder: string;
  /** The spec that was written. */
  file: string;
  spec: Spec;
}

export interface ImportOptions {
  distro?: string;
  output?: string;
}

function importSource(source: ImportSource, distro: DistroId | undefined): ImportedConfig {
  const { file, text } = source;
  try {
    return fitImport(importConfig(source, distro), file);
  } catch (error) {
    const isSyntax = error instanceof InputError && error.id === 'invalid-yaml' && error.place.file === file;
    const stray = isSyntax && !detectTextFormat(file, text) ? findStrayText(text, error.place.line ?? 1) : undefined;
    throw stray ? new InputError('invalid-yaml', stray.message, stray.fix, { file, line: stray.line }) : error;
  }
}

const countConflicts = (findings: readonly Finding[]): number =>
  findings.filter(({ id }) => id === 'config-conflict').length;

/** Plans as `generate` would. If a remedy contradicts an imported setting, the remedy is skipped. */
function planImported(
  { spec: imported, folder, isGenerated }: ImportedConfig,
  file: string,
): { spec: Spec; findings: Finding[] } {
  const read = { ...parseSpec(formatSpec(imported), join(folder, SPEC_FILE), ADDONS).spec, distro: imported.distro };
  let spec = checkNativeConfig(read, () => ({ file }));
  if (isGenerated && spec.distro === 'rke') spec = removeGeneratedDefaults(spec);
  let result = plan({ spec });
  const findings: Finding[] = [];
  for (const { id } of PITFALLS) {
    if (countConflicts(result.findings) === 0) break;
    const withSkip = { ...spec, skip: [...(spec.skip ?? []), id] };
    const resultWithSkip = plan({ spec: withSkip });
    if (countConflicts(resultWithSkip.findings) >= countConflicts(result.findings)) continue;
    [spec, result] = [withSkip, resultWithSkip];
    const message = `A setting in this file contradicts the remedy for ${id}, so the spec skips that remedy.`;
    const fix = 'To use the remedy, remove its id from skip, and remove the setting from config.';
    findings.push({ id: 'import-remedy-skipped', severity: 'warning', message, fix, file });
  }
  const errors = result.findings.filter(({ severity }) => severity === 'error');
  findings.push(...errors.map((error) => ({ ...error, file: join(folder, SPEC_FILE) })));
  if (result.cluster !== null && result.files.some(({ path }) => resolve(folder, path) === resolve(file))) {
    const message = 'generate writes a file of this name in this folder, and does not overwrite yours.';
    findings.push({
      id: 'import-source-in-the-way',
      severity: 'warning',
      message,
      fix: 'Move this file elsewhere first.',
      file,
    });
  }
  return { spec, findings };
}

function planGitignoreChange(folder: string): { path: string; text: string }[] {
  const current = readTextFile(join(folder, '.gitignore'));
  if (current?.split('\n').includes(`${LOCAL_DIR}/`)) return [];
  return [
    { path: '.gitignore', text: current === null ? gitignore : `${current.replace(/\n?$/, '\n')}${LOCAL_DIR}/\n` },
  ];
}

function writeImportedFiles({ folder, files }: ImportedConfig, text: string): void {
  const missing = [{ path: SPEC_FILE, text, isSecret: false }, ...files].filter(({ path, text: wanted }) => {
    const file = join(folder, path);
    const present = readTextFile(file);
    if (present === null || present === wanted) return present === null;
    const message = 'This file exists and differs from the imported one. Nothing was written.';
    throw new InputError('file-exists', message, 'Choose another folder with -o, or move the file elsewhere.', {
      file,
    });
  });
  const secrets = missing.filter(({ isSecret }) => isSecret);
  // The order matters if writing is interrupted: .gitignore comes before the secrets, and the spec after the files that
  // it references.
  if (files.some(({ isSecret }) => isSecret)) writeFolder(folder, planGitignoreChange(folder));
  writeFolder(folder, secrets, 0o600);
  writeFolder(folder, [...listEditorSchemaChanges(folder), ...missing.filter(({ isSecret }) => !isSecret).reverse()]);
}

/** Converts another tool's config into a spec, and writes nothing. */
export function planImport(
  path: string,
  options: ImportOptions,
  stdin?: Buffer,
): { imported: ImportedConfig; result: ImportResult } {
  const distro = parseFlag('--distro', options.distro, parseDistro);
  const output = parseFlag('--output', options.output, parseSingleLine) && options.output;
  const source = { ...openSource(path, stdin), output };
  const imported = importSource(source, distro);
  const { spec, findings } = planImported(imported, source.file);
  const { folder } = imported;
  const result = {
    findings: sortBySeverity([...imported.findings, ...findings]),
    folder,
    file: join(folder, SPEC_FILE),
    spec,
  };
  return { imported, result };
}

/** Converts another tool's config into a spec, and writes the spec into a folder. */
export function importSpec(path: string, options: ImportOptions, stdin?: Buffer): ImportResult {
  const { imported, result } = planImport(path, options, stdin);
  writeImportedFiles(imported, formatSpec(result.spec));
  return result;
}
