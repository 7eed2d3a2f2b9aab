import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { TEMP_FILE_SUFFIX } from '../../engine/folder/write-folder.ts';
import { escapeLeadingDash } from '../../engine/own-command.ts';
import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { readFileBytes } from '../../spec/text-file.ts';

/** The draft that an earlier run has left for this file. That of a symbolic link lies beside its target. */
export function findDraft(file: string): string | undefined {
  const isLink = statSync(file, { throwIfNoEntry: false })?.isFile() && lstatSync(file).isSymbolicLink();
  const draft = (isLink ? realpathSync(file) : file) + TEMP_FILE_SUFFIX;
  return existsSync(draft) ? draft : undefined;
}

/**
 * After a kill between a base and its patches, the base no longer shows what the patches need: only their drafts do.
 * A draft that equals the file, or begins as one of this run's `texts` for it does, holds nothing that would be lost.
 */
export function checkCutOffWrite(file: string, ...texts: (Buffer | undefined)[]): Finding[] {
  const draft = findDraft(file);
  if (draft === undefined) return [];
  const left = readFileBytes(draft);
  if (texts.some((text) => text?.subarray(0, left.length).equals(left)) || left.equals(readFileBytes(file))) return [];
  const [from, to] = [escapeLeadingDash(draft), escapeLeadingDash(draft.slice(0, -TEMP_FILE_SUFFIX.length))];
  // Moving the draft would part the file from its hard links.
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
      message: 'An earlier upgrade was cut off, and left the new text of this file beside it.',
      fix: `Delete that if it is not whole. Otherwise put it in place:\n$ ${commands.map(formatShellLine).join(' && ')}`,
      file,
    },
  ];
}
