import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FolderCheck } from '../../operations/generate/check-folder.ts';
import { pluralize } from '../../util/text.ts';
import { describeFolder, type Line, paragraphs } from '../lines.ts';
import { EXIT_CODES, type Report } from '../terminal.ts';
import { formatFindings } from './finding.ts';

function formatStale({ prepared: { folder, changes, findings }, stale }: FolderCheck): Line[] {
  if (stale.length === 0) return [{ text: `Everything is up to date in ${describeFolder(folder)}.`, tone: 'heading' }];
  const describe = (path: string): string => {
    const change = changes.find((candidate) => candidate.path === path);
    const isUnused = findings.some(({ id, file }) => id === 'file-unused' && file === join(folder, path));
    if (change?.text === null || isUnused) return 'no longer generated';
    return existsSync(join(folder, path)) ? 'outdated' : 'missing';
  };
  return [
    { text: `${pluralize(stale.length, 'stale file')} in ${describeFolder(folder)}:`, tone: 'heading' },
    ...stale.map((path) => ({ text: `  ${path} (${describe(path)})` })),
  ];
}

function formatEdited(edited: readonly string[]): Line[] {
  if (edited.length === 0) return [];
  return [
    { text: `${pluralize(edited.length, 'edited file')}:`, tone: 'heading' },
    ...edited.map((path) => ({ text: `  ${path}` })),
  ];
}

export function reportFolderCheck(check: FolderCheck): Report {
  const { prepared, stale, edited } = check;
  const { folder, findings, result } = prepared;
  const problems = findings.filter(({ severity }) => severity === 'error');
  const nextStep = [{ text: 'To update the folder, run the same command without --check. Your edits are kept.' }];
  return {
    exitCode: stale.length > 0 || problems.length > 0 ? EXIT_CODES.failed : EXIT_CODES.fine,
    data: { findings, folder, stale, edited, written: [] },
    lines:
      result.cluster === null
        ? [{ text: 'The spec cannot be planned, so no file was compared.' }]
        : paragraphs(
            formatFindings(findings.filter(({ severity }) => severity === 'warning')),
            formatStale(check),
            formatEdited(edited),
            stale.length > 0 && problems.length === 0 ? nextStep : [],
          ),
    problems,
  };
}
