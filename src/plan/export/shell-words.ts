import { type Command, quoteShellWord } from '../../model/command.ts';
import { isExplicitPath } from '../../util/explicit-path.ts';
import { type NodeFile, OWN_ADDRESS, OWN_NAME } from './node-setup.ts';

/** What the lines of one node's script depend on. */
export interface ScriptContext {
  home: string;
  /** Where each path that the steps name is on the node. */
  paths: ReadonlyMap<string, string>;
  /** The checksum of each file, folder and artifact that the steps name. */
  checksums: ReadonlyMap<string, string>;
  /** The paths on the node of the files that are in place before the script runs. */
  placed: ReadonlySet<string>;
  /** The paths, as the steps name them, behind which there is a secret. */
  privatePaths: ReadonlySet<string>;
  isJoining: boolean;
  isPool: boolean;
}

export const VARIABLES: Readonly<Record<string, string>> = {
  [OWN_NAME]: '"$own_name"',
  [OWN_ADDRESS]: '"$own_address"',
};
const PLACEHOLDERS = new RegExp(`(${OWN_NAME}|${OWN_ADDRESS.replaceAll('.', '[.]')}(?!\\d))`);
/** After these words comes a path. Elsewhere the same word may be the name of a release or a namespace. */
const BEFORE_PATH = ['-f', '-k', '--values', '--kubeconfig', 'LoadRestrictionsNone'];

export function quote({ isPool }: ScriptContext, word: string): string {
  const parts = isPool ? word.split(PLACEHOLDERS).filter(Boolean) : [];
  if (parts.length === 0) return quoteShellWord(word);
  return parts.map((part) => (Object.hasOwn(VARIABLES, part) ? VARIABLES[part] : quoteShellWord(part))).join('');
}

export function quoteAll(context: ScriptContext, words: readonly string[]): string {
  return words.map((word) => quote(context, word)).join(' ');
}

export function locate(context: ScriptContext, path: string): string {
  return quote(context, context.paths.get(path) ?? path);
}

/** The script runs as root and not in the folder, so the command gets no sudo, and the paths that the node has. */
export function formatNodeCommand(context: ScriptContext, { argv, env = {} }: Command): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const words = argv.map((word, index) =>
    BEFORE_PATH.includes(argv[index - 1] ?? '') || isExplicitPath(word) ? (context.paths.get(word) ?? word) : word,
  );
  return quoteAll(context, [...(variables.length > 0 ? ['env', ...variables] : []), ...words]);
}

/**
 * Drops the comment lines of one of kubeusher's own scripts, apart from those at its top and ShellCheck's. They are a
 * fifth of an export's compressed size.
 */
export function dropComments(script: string): string {
  const [header = ''] = /^(#.*\n)*/.exec(script) ?? [];
  // In a here-document, such a line is content.
  return script.includes("<<'")
    ? script
    : header + script.slice(header.length).replace(/^ *# (?!shellcheck).*\n/gm, '');
}

/** Whether the content is printable ASCII in whole lines, which every shell and YAML parser passes on unchanged. */
export function isPlainText(content: string | Buffer): content is string {
  return typeof content === 'string' && /^[\t\n -~]*\n$/.test(content);
}

/** Formats a command that gets the file's content on standard input. */
export function formatHereDocument(command: string, { content }: Pick<NodeFile, 'content'>): string {
  if (!isPlainText(content)) {
    const lines = Buffer.from(content)
      .toString('base64')
      .replace(/.{1,76}/g, '$&\n');
    return `base64 -d <<'END_OF_FILE' | ${command}\n${lines}END_OF_FILE`;
  }
  let delimiter = 'END_OF_FILE';
  while (content.includes(delimiter)) delimiter += '_';
  return `${command} <<'${delimiter}'\n${content}${delimiter}`;
}
