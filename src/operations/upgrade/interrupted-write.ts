import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { escapeLeadingDash } from '../../engine/own-command.ts';
import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { TEMP_FILE_SUFFIX } from '../../model/folder-paths.ts';
import { readFileBytes } from '../../spec/text-file.ts';

/** Finds the temporary file that an earlier run left for this file. For a symbolic link, it is next to the target. */
export function findTempFile(file: string): string | undefined {
  const isLink = statSync(file, { throwIfNoEntry: false })?.isFile() && lstatSync(file).isSymbolicLink();
  const tempFile = (isLink ? realpathSync(file) : file) + TEMP_FILE_SUFFIX;
  return existsSync(tempFile) ? tempFile : undefined;
}

/**
 * Reports a temporary file whose content would be lost. If a run was killed between writing a base and its patches, the
 * base no longer shows what the patches need, and only their temporary files do. Nothing is lost if the temporary file
 * equals the file, or is a prefix of one of the `texts` that this run would write.
 */
export function checkInterruptedWrite(file: string, ...texts: (Buffer | undefined)[]): Finding[] {
  const tempFile = findTempFile(file);
  if (tempFile === undefined) return [];
  const leftover = readFileBytes(tempFile);
  if (texts.some((text) => text?.subarray(0, leftover.length).equals(leftover)) || leftover.equals(readFileBytes(file)))
    return [];
  const [from, to] = [escapeLeadingDash(tempFile), escapeLeadingDash(tempFile.slice(0, -TEMP_FILE_SUFFIX.length))];
  // Moving the temporary file would detach the file from its hard links.
  const commands =
    statSync(file).nlink > 1
      ? [
          ['cp', from, to],
          ['rm', from],
        ]
      : [['mv', from, to]];
  return [
    {
      id: 'write-cut-off',
      severity: 'error',
      message:
        'An earlier upgrade was interrupted, and left the new content of this file in a temporary file next to it.',
      fix: `Delete the temporary file if it is incomplete. Otherwise move it into place:\n$ ${commands.map(formatShellLine).join(' && ')}`,
      file,
    },
  ];
}
