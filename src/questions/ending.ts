import { joinWords } from '../util/text.ts';
import { HELP } from './help.ts';
import { buildMenu, type Choice, type Menu } from './prompts.ts';

export const [WRITE, QUIT] = ['write', 'quit'];
const MAX_NAMED_FILES = 3;

export interface EndingOptions {
  /** Where the files go, as a phrase. */
  place: string;
  /** Why the files cannot be written. */
  writeObstacle?: string;
  /** Why the steps cannot run. */
  applyObstacle?: string;
  /** The user's own files that writing would edit, although the user has not asked for that. */
  editedFiles: readonly string[];
  /** What can be run on the folder once it is written. */
  operations: readonly Choice[];
}

/** Builds the last menu. Pressing Enter alone never applies anything, and never edits a file of the user's. */
export function buildEndingMenu({ place, writeObstacle, applyObstacle, editedFiles, operations }: EndingOptions): Menu {
  const named = editedFiles.length > MAX_NAMED_FILES ? `${editedFiles.length} of your files` : joinWords(editedFiles);
  const choices = [
    {
      value: WRITE,
      label: 'Only write the files',
      hint: editedFiles.length > 0 ? `This also edits ${named}` : `Into ${place}; nothing else changes`,
      unavailable: writeObstacle,
    },
    ...operations.map(({ value, label, hint }) => ({
      value,
      label,
      hint,
      unavailable: writeObstacle ?? applyObstacle,
    })),
    { value: QUIT, label: 'Quit', hint: 'Write nothing' },
  ];
  return buildMenu(
    { title: 'What now?', help: HELP.ending },
    choices,
    [WRITE, QUIT],
    editedFiles.length > 0 ? QUIT : WRITE,
  );
}
