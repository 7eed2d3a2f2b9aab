import type { Finding } from '../../model/finding.ts';
import { describeFileError } from '../../spec/text-file.ts';
import { isTemplateName } from '../edit/read-files.ts';
import type { UpgradeTarget } from '../migrations/migration.ts';
import { hasWorkloadText, mayHavePods } from '../migrations/pod-security/hidden-pods.ts';
import { findApiUses } from './api-uses.ts';
import { applyDoubt, describeDoubt, isDocument, isPackagedChart, looksLikeManifest } from './file-roles.ts';
import { reportApiUse } from './report-uses.ts';
import { visitTextChunks } from './text-chunks.ts';
import type { ListedFile } from './walk.ts';

/** What became of a file that `upgrade` does not parse. */
export interface SearchedFile {
  path: string;
  outcome: 'searched' | 'document' | 'binary' | 'packaged-chart' | 'unreadable';
  findings: Finding[];
  looksLikeManifest?: boolean;
  /** The part of the text that defines pods, which a PodSecurityPolicy may apply to. */
  podText?: string;
}

/** Searches a file of any size, syntax and encoding for removed APIs. Its text is not kept. */
export function searchFile(file: ListedFile, target: UpgradeTarget): SearchedFile {
  const { path } = file;
  if (isDocument(file)) return { path, outcome: 'document', findings: [] };
  const result: SearchedFile = { path, outcome: 'searched', findings: [] };
  const searchChunk = (text: string, linesBefore: number): void => {
    for (const use of findApiUses(text))
      for (const finding of reportApiUse({ ...use, line: use.line + linesBefore }, path, 'text', target))
        result.findings.push(applyDoubt(finding, file));
    result.looksLikeManifest ||= looksLikeManifest(text);
    const hasPods = isTemplateName(path)
      ? mayHavePods(text)
      : hasWorkloadText(text) && describeDoubt(file) === undefined;
    if (hasPods) result.podText ??= text;
  };
  try {
    if (visitTextChunks(path, searchChunk)) return result;
    return { path, outcome: isPackagedChart(path) ? 'packaged-chart' : 'binary', findings: [] };
  } catch (error) {
    const message = `This file was not searched for removed APIs: ${describeFileError(error)}.`;
    const fix = 'Make the file readable, or list it in .gitignore.';
    return {
      path,
      outcome: 'unreadable',
      findings: [{ id: 'file-not-searched', severity: 'warning', message, fix, file: path }],
    };
  }
}
