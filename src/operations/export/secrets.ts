import { gunzipSync } from 'node:zlib';
import { CORE_SCHEMA, loadAll } from 'js-yaml';
import { Scalar, visit } from 'yaml';
import { editDocuments } from '../../engine/folder/edit-scalars.ts';
import { fillReferences } from '../../engine/steps/fill-references.ts';
import { readSecret } from '../../engine/steps/secret-files.ts';
import { encodeLogin } from '../../engine/steps/secrets.ts';
import { formatShellLine, quoteShellWord } from '../../model/command.ts';
import { InputError } from '../../model/errors.ts';
import { findSecretRanges, findSecrets } from '../../model/secrets/detector.ts';
import { findReferences, hasReferences } from '../../model/secrets/reference.ts';
import type { Credentials } from '../../model/spec.ts';
import type { Secret } from '../../model/step.ts';
import { isYaml } from '../../plan/edits/edited-file.ts';
import { makeUnreadableError } from '../../spec/text-file.ts';
import { MAX_FILE_BYTES } from '../../util/limits.ts';
import { summarizeWords } from '../../util/text.ts';
import type { SourceFile } from './collect-files.ts';

export interface SecretFlags {
  embedSecrets?: boolean;
  secretCommand?: string;
}

export interface ProvidedSecrets {
  files: SourceFile[];
  /** The lines that fetch the secrets on the node. */
  lines: string[];
  /** The names of the secrets that the files now contain. */
  embedded: string[];
  /** The paths, as the steps name them, of the files that have a secret on the node. */
  privatePaths: Set<string>;
}

/** A bare key or password looks like any other text, so only the name of its file can tell. */
const SECRET_FILE_NAME = /(token|secret|passw(or)?d|credentials?|vpn-auth|[.-]key)(\.txt)?$/i;

export const nameSecret = (source: Credentials): string => ('file' in source ? source.file : source.variable);

function toCredentials(secret: Secret): Credentials {
  return secret.from === 'file' ? { file: secret.path } : { variable: secret.from === 'variable' ? secret.name : '' };
}

function listReferences({ content, hasFilledReferences }: SourceFile): { placeholder: string; source: Credentials }[] {
  const text = hasFilledReferences ? String(content) : '';
  return findReferences(text).map(({ source, start, end }) => ({ source, placeholder: text.slice(start, end) }));
}

function parseDocuments(text: string): unknown[] {
  try {
    return loadAll(text, null, { schema: CORE_SCHEMA, json: true });
  } catch {
    // A chart's template is no YAML, and is searched as text.
    return [];
  }
}

function unpack(name: string, content: SourceFile['content']): string {
  try {
    return String(name.endsWith('.tgz') ? gunzipSync(content, { maxOutputLength: MAX_FILE_BYTES }) : content);
  } catch (error) {
    throw makeUnreadableError(name, error);
  }
}

/** Whether one of the user's own files has a secret written in it. */
function hasOwnSecret({ name, path, content, isGenerated, isSecret, hasFilledReferences }: SourceFile): boolean {
  if (isGenerated) return false;
  const text = unpack(name, content);
  const isNamedSecret =
    [name, path].some((file) => SECRET_FILE_NAME.test(file)) && !(hasFilledReferences && hasReferences(text));
  return (
    isSecret === true ||
    isNamedSecret ||
    findSecretRanges(text).length > 0 ||
    findSecrets(parseDocuments(text)).length > 0
  );
}

function listSecretNames(file: SourceFile): string[] {
  const sources = [
    ...listReferences(file).map(({ source }) => source),
    ...Object.values(file.logins ?? {}).map(toCredentials),
  ];
  return [...(hasOwnSecret(file) ? [file.name] : []), ...sources.map(nameSecret)];
}

function embed(folder: string, file: SourceFile): SourceFile {
  if (!file.hasFilledReferences) return file;
  let text = String(file.content);
  for (const [placeholder, login] of Object.entries(file.logins ?? {}))
    text = text.replaceAll(placeholder, () => encodeLogin(login, readSecret(folder, toCredentials(login)).trimEnd()));
  return { ...file, content: fillReferences(folder, file.name, text) };
}

/** In double quotes, the node can put any text in place of a reference, and it stays one string. */
function quoteReferences({ name, content }: SourceFile): string {
  return editDocuments(name, String(content), (document) =>
    visit(document, {
      Scalar(_, scalar) {
        if (typeof scalar.value === 'string' && hasReferences(scalar.value)) scalar.type = Scalar.QUOTE_DOUBLE;
      },
    }),
  );
}

function fetchOnNode(file: SourceFile): { file: SourceFile; lines: string[] } {
  const isFetched = hasOwnSecret(file);
  if (isFetched && typeof file.content !== 'string') {
    const message = 'This file contains a secret, and is not text that --secret-command could print.';
    throw new InputError('secret-in-export', message, 'Unpack it, or use --embed-secrets.', { file: file.name });
  }
  const isQuoted = !isFetched && isYaml(file.name) && listReferences(file).length > 0;
  const formatFill = (placeholder: string, source: Credentials, encoding: string): string =>
    `${formatShellLine(['fill_secret', file.path, placeholder, nameSecret(source)])} as_${encoding}`;
  const lines = [
    ...(isFetched ? [formatShellLine(['write_secret', file.path, file.name])] : []),
    ...Object.entries(file.logins ?? {}).map(([placeholder, login]) =>
      formatFill(placeholder, toCredentials(login), login.encoding ?? 'text'),
    ),
    ...listReferences(file).map(({ placeholder, source }) =>
      isQuoted
        ? formatFill(JSON.stringify(placeholder).slice(1, -1), source, 'yaml')
        : formatFill(placeholder, source, 'text'),
    ),
  ];
  const content = isFetched ? '\n' : isQuoted ? quoteReferences(file) : file.content;
  return { file: { ...file, content }, lines: [...new Set(lines)] };
}

export function makeSecretsError(names: readonly string[]): InputError {
  return new InputError(
    'secret-in-export',
    `This node needs the secrets in ${summarizeWords(names, 6)}, and an export contains a secret only on request.`,
    'With --secret-command CMD, the node runs CMD for each, with that name as $1. With --embed-secrets, they are written into the export.',
  );
}

/** Embeds the files' secrets, or has the node fetch them. Throws if the user has asked for neither. */
export function provideSecrets(folder: string, sources: readonly SourceFile[], flags: SecretFlags): ProvidedSecrets {
  const found = new Map(sources.map((file) => [file, listSecretNames(file)]));
  const names = [...new Set([...found.values()].flat())];
  const privatePaths = new Set([...found].flatMap(([{ namedAs }, own]) => (own.length > 0 ? namedAs : [])));
  const convert = (change: (file: SourceFile) => SourceFile): SourceFile[] =>
    sources.map((file) => {
      if (found.get(file)?.length === 0) return file;
      // The user has chosen the mode of a file that they wrote the secret into.
      return { ...change(file), ...(listReferences(file).length > 0 && { mode: 0o600 }) };
    });
  if (names.length === 0 || flags.embedSecrets)
    return { files: convert((file) => embed(folder, file)), lines: [], embedded: names, privatePaths };
  if (flags.secretCommand === undefined) throw makeSecretsError(names);
  const lines = [`secret_command=${quoteShellWord(flags.secretCommand)}`];
  const files = convert((source) => {
    const fetched = fetchOnNode(source);
    lines.push(...fetched.lines);
    return fetched.file;
  });
  return { files, lines, embedded: [], privatePaths };
}
