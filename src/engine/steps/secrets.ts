import { resolve } from 'node:path';
import { getErrorMessage } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Placement, Secret, Step } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { queryOutput } from '../commands.ts';
import { type ClusterContext, readFolderFile, toNodeContext } from '../context.ts';
import { StepError } from '../errors.ts';
import { keepOutOfLogs } from '../log.ts';
import { fillReferences } from './fill-references.ts';

/** Caches the output of commands that print secrets. Some create a new secret each time, and some print several. */
type OutputCache = Map<string, string>;

const ENCODINGS = {
  base64: (value: string): string => Buffer.from(value).toString('base64'),
  url: (value: string): string => encodeURIComponent(value).replace('%3A', ':'),
};

export function encodeLogin({ encoding }: Secret, value: string): string {
  return encoding === undefined ? value : ENCODINGS[encoding](value);
}

function describeSource(secret: Secret): string {
  if (secret.from === 'node') return `The output of ${secret.command.argv[0]} on ${secret.node}`;
  return secret.from === 'variable' ? `The variable ${secret.name}` : `The file ${secret.path}`;
}

async function readRawValue(
  context: ClusterContext,
  secret: Secret,
  outputs: OutputCache,
): Promise<string | undefined | null> {
  if (secret.from === 'variable') return process.env[secret.name];
  if (secret.from === 'file') return readTextFile(resolve(context.folder, secret.path));
  const key = JSON.stringify([secret.node, secret.command]);
  const text = outputs.get(key) ?? (await queryOutput(toNodeContext(context, secret.node), secret.command));
  outputs.set(key, text);
  return secret.pattern === undefined ? text : new RegExp(secret.pattern, 'm').exec(text)?.[1];
}

export async function resolveSecret(
  context: ClusterContext,
  secret: Secret,
  outputs: OutputCache = new Map(),
): Promise<string> {
  const value = (await readRawValue(context, secret, outputs))?.replace(/[\r\n]+$/, '') ?? '';
  if (value === '') throw new StepError(`${describeSource(secret)} is missing or empty.`);
  if (/\p{Cc}/u.test(value)) throw new StepError(`${describeSource(secret)} has more than one line.`);
  const encoded = encodeLogin(secret, value);
  if (!secret.isPublic) keepOutOfLogs(value, encoded);
  return encoded;
}

/** Returns the file's text as it is installed on the host, with its secrets filled in. */
export async function readFilledFile(context: ClusterContext, { file, secrets = {} }: Placement): Promise<string> {
  const outputs: OutputCache = new Map();
  let text = readFolderFile(context, file);
  for (const [placeholder, secret] of Object.entries(secrets)) {
    const value = await resolveSecret(context, secret, outputs);
    text = text.replaceAll(placeholder, () => value);
  }
  return fillReferences(context.folder, file, text);
}

/** Checks the user's credentials before the first step, so that a run does not fail on them halfway. */
export async function findMissingCredentials(context: ClusterContext, steps: readonly Step[]): Promise<Finding[]> {
  const secrets = steps
    .flatMap(({ actions }) => actions)
    .flatMap((action) => (action.kind === 'install' ? Object.values(action.secrets ?? {}) : []))
    .filter(({ from }) => from !== 'node');
  const messages = await Promise.all(
    secrets.map((secret) => resolveSecret(context, secret).then(() => [], getErrorMessage)),
  );
  return [...new Set(messages.flat())].map((message) => ({
    id: 'credentials-missing',
    severity: 'error',
    message,
    fix: 'The spec reads credentials from there. Set it to user:password.',
  }));
}
