import type { Document } from 'yaml';
import { formatYamlDocuments, toYamlDocuments } from '../../manifests/draft/documents.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { quoteShellWord } from '../../model/command.ts';
import { InputError } from '../../model/errors.ts';
import type { Step } from '../../model/step.ts';
import { computeDigest } from '../../util/digest.ts';
import {
  formatWait,
  indent,
  LONG_LIMIT,
  type NodeFile,
  type SetupStep,
  type ShellStep,
  TOKEN_FILE,
} from './node-setup.ts';

/** The token's text, or the command line that prints it on the node. */
export type TokenSource = { text: string; file: string } | { command: string };

export interface TokenRequest {
  cluster: Cluster;
  node: Node;
  /** The node's steps up to its start. */
  steps: readonly Step[];
  /** The text of the node's config, with the user's edits. */
  config: string;
  /** Without a source, the node waits until something else has written the token. */
  source: TokenSource | undefined;
}

/** What changes in a node's set-up because it cannot read its token from the first server, as `apply` does. */
export interface TokenPlan {
  steps: SetupStep[];
  config: string;
  files: NodeFile[];
  /** The node cannot do without a token from the user. */
  needsToken: boolean;
}

/** The same as `derive` in `templates/export-functions.sh`. The result does not reveal the token. */
export function derive(purpose: string, token: string): string {
  return computeDigest(`${purpose}:${token}`);
}

export function listTokenLines(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** A cluster that `apply` built has made its own tokens, which cannot be derived from each other. */
export function canDerive({ cluster, node }: TokenRequest): boolean {
  return !cluster.installed || node === cluster.nodes[0];
}

export const toPrivateFile = (path: string, line: string): NodeFile => ({ path, content: `${line}\n`, mode: 0o600 });

export function editConfig(text: string, edit: (document: Document) => void): string {
  const documents = toYamlDocuments(text);
  const before = formatYamlDocuments(documents);
  for (const document of documents) edit(document);
  const after = formatYamlDocuments(documents);
  return after === before ? text : after;
}

/** A value that a node cannot join without, and the words for its absence. */
export interface TokenNeed {
  message: string;
  fix: string;
}

export function requireToken(value: string | undefined, { message, fix }: TokenNeed, file: string): string {
  if (value === undefined) throw new InputError('invalid-token', message, fix, { file });
  return value;
}

export function formatTokenCheck(variable: string, { message, fix }: TokenNeed): string {
  return `[ -n "$${variable}" ] || fail ${quoteShellWord(`${message} ${fix}`)}`;
}

/** Formats the line that sets `secret`. Without a command, `fallbacks` are tried if there is no `TOKEN_FILE`. */
export function formatTokenFetch({ source }: TokenRequest, ...fallbacks: string[]): string {
  return source !== undefined && 'command' in source
    ? `fetch_secret ${quoteShellWord(source.command)} token`
    : `fetch_secret ${quoteShellWord([`cat ${TOKEN_FILE}`, ...fallbacks].join(' || '))} token ${LONG_LIMIT}`;
}

/** A node that has started needs neither its token again, nor the first server. */
export function buildStepBeforeStart(id: string, title: string, lines: readonly string[]): ShellStep {
  return { id, title, lines: ['if [ ! -e "$home/steps/start" ]; then', ...indent(lines), 'fi'] };
}

export function buildServerWait(url: string): ShellStep {
  const title = `Wait until the cluster answers at ${URL.canParse(url) ? new URL(url).host : url}`;
  return buildStepBeforeStart('server', title, formatWait(`answers ${quoteShellWord(url)}`, LONG_LIMIT));
}
