import type { Choice } from '../../questions/prompts.ts';
import type { Report, Terminal } from '../terminal.ts';

/** The folder that a menu entry would run on. */
export interface MenuFolder {
  /** The arguments that name its spec. */
  specFlag: string[];
  /** A run has begun to set its cluster up. */
  isSetUp: boolean;
  /** The paths of the user's own manifests. */
  manifests: string[];
}

/** An operation that the wizard offers for a generated folder. */
export interface MenuEntry extends Pick<Choice, 'value' | 'label' | 'hint'> {
  /** It is also offered after the review, where it runs once the files are written. */
  isEnding?: boolean;
  /** Returns the command line, or `false` if the operation has no meaning for this folder. */
  listArguments(folder: MenuFolder): string[] | false;
}

/** The other commands, as the wizard sees them. */
export interface Commands {
  menuEntries: readonly MenuEntry[];
  run(args: readonly string[], terminal: Terminal): Promise<Report | undefined>;
}
