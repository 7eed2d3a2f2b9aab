import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { InputError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { findStrayText } from '../../spec/stray-text.ts';
import { makeUnreadableError, readFileBytes } from '../../spec/text-file.ts';
import { type DecodedText, decodeManifest } from './encoding.ts';
import type { FileText, ManifestFile } from './manifest-file.ts';

export const STDIN_PATH = '-';

const MANIFEST_NAME = /\.(ya?ml|json)$|^Kustomization$/i;
const TEMPLATE_NAME = /\.(tpl|tmpl|gotmpl|j2|jinja2?|erb|tftpl|jsonnet|libsonnet)$|\.(ya?ml|json)\.(in|sed|template)$/i;
const SKIPPED_FOLDERS = new Set(['.git', '.kubeusher', '.terraform', 'node_modules']);

export interface InputFile extends FileText, DecodedText {}

export interface InputFiles {
  files: InputFile[];
  /** An error for each path that could not be read. */
  findings: Finding[];
}

/** Returns the folder of the nearest chart that has this path below its `templates/`. It is relative if the path is. */
export function findChart(path: string): string | undefined {
  const parts = resolve(path).split(sep);
  const depth = parts.findLastIndex(
    (part, index) =>
      part === 'templates' &&
      index < parts.length - 1 &&
      existsSync([...parts.slice(0, index), 'Chart.yaml'].join(sep)),
  );
  return depth < 0 ? undefined : join(path, ...parts.slice(depth).map(() => '..'));
}

export const hasYamlName = (path: string): boolean => MANIFEST_NAME.test(basename(path));
export const isTemplateName = (path: string): boolean => TEMPLATE_NAME.test(path);
const isManifestName = (name: string): boolean => hasYamlName(name) || isTemplateName(name);

/** Whether the file is inside the folder, but has a name that `readFiles` does not look for. */
export function isSkippedByName(path: string, folder: string): boolean {
  return resolve(path).startsWith(join(resolve(folder), sep)) && !isManifestName(basename(path));
}

export function reportUnreadable(path: string, error: unknown): Finding {
  const { id, message, fix, place } = makeUnreadableError(path, error);
  return { id, severity: 'error', message, fix, ...place };
}

/** Throws if the file cannot be read, is too large, or is not valid text. */
export function readInputFile(path: string, stdin?: Buffer): InputFile {
  if (path === STDIN_PATH && stdin !== undefined) return { path, ...decodeManifest(stdin, path) };
  const chart = findChart(path);
  return {
    path,
    chart,
    isChartValues: basename(path) === 'values.yaml' && existsSync(join(dirname(path), 'Chart.yaml')),
    isTemplate: isTemplateName(path) || chart !== undefined,
    ...decodeManifest(readFileBytes(path), path),
  };
}

/**
 * Reads files, stdin (`-`), and the manifests and templates anywhere below folders. A file is read only once, even if
 * two paths lead to it.
 */
export function readFiles(paths: readonly string[], stdin?: Buffer): InputFiles {
  const result: InputFiles = { files: [], findings: [] };
  const seen = new Set<string>();
  const visit = (path: string, name?: string, folder?: string): void => {
    const isWanted = name === undefined || isManifestName(name);
    try {
      const stats = path === STDIN_PATH ? undefined : statSync(path);
      if (name !== undefined && !stats?.isDirectory() && !(isWanted && stats?.isFile())) return;
      const identity = stats === undefined || stats.isFIFO() ? path : realpathSync(path);
      if (seen.has(identity)) return;
      seen.add(identity);
      if (!stats?.isDirectory()) return void result.files.push({ ...readInputFile(path, stdin), folder });
      for (const entry of readdirSync(path).sort())
        if (!SKIPPED_FOLDERS.has(entry)) visit(join(path, entry), entry, folder ?? path);
    } catch (error) {
      if (!isWanted && !existsSync(path)) return;
      result.findings.push(reportUnreadable(path, error));
    }
  };
  for (const path of paths) visit(path);
  return result;
}

/** The parser's error quotes an unknown alias or tag, which may really be a password that starts with `*` or `!`. */
function sanitizeParserError(cause: string): string {
  if (/^unidentified alias/.test(cause)) return 'a value that starts with * is an alias, and no anchor has that name';
  return /\btag\b/.test(cause) ? 'a tag is not valid; a string that starts with ! needs quotes' : cause.slice(0, 200);
}

export function reportParseFailure({ path, text, fault }: ManifestFile): Finding[] {
  if (fault?.readError !== undefined) return [fault.readError];
  // Folders contain all sorts of JSON files, some with comments, so only those that look like manifests are reported.
  if (fault === undefined || (/\.json$/i.test(path) && !text.includes('"apiVersion"'))) return [];
  const place = { severity: 'error', file: path, line: fault.line } as const;
  if (fault.isPastLimit)
    return [{ id: 'past-limit', message: `${fault.cause}.`, fix: 'Make the file smaller, or leave it out.', ...place }];
  const message = `This is not valid YAML: ${sanitizeParserError(fault.cause)}.`;
  const fix = 'Check the indentation, brackets and quotes on this line and the one before.';
  return [{ id: 'invalid-yaml', message, fix, ...place, ...findStrayText(text, fault.line) }];
}

/** One bad file among many is a finding. If it is the only input, this throws an `InputError`. */
export function throwIfOnlyInputIsBad(goodFiles: number, findings: readonly Finding[]): void {
  const [only, ...others] = findings;
  if (goodFiles > 0 || only === undefined || others.length > 0) return;
  throw new InputError(only.id, only.message, only.fix, { file: only.file, line: only.line });
}
