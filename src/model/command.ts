/** A program to run, as data: the same value is executed, logged, and printed for a person to type. */
export interface Command {
  argv: readonly string[];
  /** Through sudo, unless the user is root. */
  root?: boolean;
  /** Shown in argv and in logs, so never a secret. */
  env?: Readonly<Record<string, string>>;
}

// zsh takes a word that starts with = for the name of a program.
const PLAIN_WORD = /^(?!=)[\w@%+=:,./-]+$/;

/** Quotes a word for a POSIX shell. */
export function shellWord(word: string): string {
  return PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function shellLine(words: readonly string[]): string {
  return words.map(shellWord).join(' ');
}

/** The command as a person would type it. */
export function formatCommand({ argv, root, env = {} }: Command): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return shellLine([...(root ? ['sudo'] : []), ...(variables.length > 0 ? ['env', ...variables] : []), ...argv]);
}
