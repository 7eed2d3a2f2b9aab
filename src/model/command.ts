/** A command as data, so that the same value is executed, logged, and printed for the user to type. */
export interface Command {
  argv: readonly string[];
  /** Runs the command through sudo, unless the user is root. */
  root?: boolean;
  /** These variables appear in argv and in logs, so they must never contain a secret. */
  env?: Readonly<Record<string, string>>;
}

// zsh expands a word that starts with = to the path of a command.
const PLAIN_WORD = /^(?!=)[\w@%+=:,./-]+$/;

/** Quotes a word for a POSIX shell. */
export function quoteShellWord(word: string): string {
  return PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function formatShellLine(words: readonly string[]): string {
  return words.map(quoteShellWord).join(' ');
}

/** Formats the command as the user would type it. */
export function formatCommand({ argv, root, env = {} }: Command): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return formatShellLine([...(root ? ['sudo'] : []), ...(variables.length > 0 ? ['env', ...variables] : []), ...argv]);
}
