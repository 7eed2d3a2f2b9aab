import { readSecret } from '../../engine/steps/secret-files.ts';
import type { Cluster } from '../../model/cluster.ts';
import { quoteShellWord } from '../../model/command.ts';
import { InputError } from '../../model/errors.ts';
import { findReferences } from '../../model/secrets/reference.ts';
import { findSpecToken } from '../../plan/export/rancher-tokens.ts';
import { listTokenLines, type TokenSource } from '../../plan/export/tokens.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { MAX_SETTINGS_BYTES } from '../../util/limits.ts';
import { makeSecretsError, nameSecret, type SecretFlags } from './secrets.ts';

export interface TokenFlags {
  tokenFile?: string;
  tokenCommand?: string;
}

export const MAKE_TOKEN_FIX = 'Make one with: openssl rand -hex 32';

function checkTokenText({ distro }: Cluster, text: string | null, file: string): TokenSource {
  const lines = listTokenLines(text ?? '');
  const refuse = (message: string): InputError => new InputError('invalid-token', message, MAKE_TOKEN_FIX, { file });
  if (lines.length === 0) throw refuse(text === null ? 'There is no such file.' : 'This file has no token.');
  const isJoinCommand = distro === 'kubeadm' && /--token[ =][a-z0-9]{6}\.[a-z0-9]{16}\b/.test(text ?? '');
  if (!isJoinCommand && (lines.length > 2 || lines.some((line) => !/^[!-~]+$/.test(line))))
    throw refuse('This is not a token, which is one word of ASCII characters.');
  if (distro !== 'kubeadm' && /^[a-z0-9]{6}\.[a-z0-9]{16}$/.test(lines[0] ?? ''))
    throw refuse('This has the form of a bootstrap token, with which a server does not start.');
  return { text: lines.join('\n'), file };
}

/** The flags come first. Otherwise a token that the spec names comes in the same way as the other secrets. */
export function findTokenSource(
  folder: string,
  cluster: Cluster,
  flags: TokenFlags & SecretFlags,
): TokenSource | undefined {
  const { tokenFile, tokenCommand, secretCommand } = flags;
  if (tokenFile !== undefined) return checkTokenText(cluster, readTextFile(tokenFile, MAX_SETTINGS_BYTES), tokenFile);
  if (tokenCommand !== undefined) return { command: tokenCommand };
  const [reference] = findReferences(findSpecToken(cluster, 'token') ?? '');
  if (reference === undefined) return undefined;
  const name = nameSecret(reference.source);
  if (flags.embedSecrets) return checkTokenText(cluster, readSecret(folder, reference.source), name);
  if (secretCommand === undefined) throw makeSecretsError([name]);
  return { command: `set -- ${quoteShellWord(name)}; ${secretCommand}` };
}
