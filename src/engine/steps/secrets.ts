import { resolve } from 'node:path';
import { getErrorMessage } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Placement, Secret, Step } from '../../model/step.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { outputOf } from '../commands.ts';
import { type ClusterContext, folderText, on } from '../context.ts';
import { StepError } from '../errors.ts';
import { keepOutOfLogs } from '../log.ts';
import { fillReferences } from './fill-references.ts';

/** What commands have printed for secrets. Some make a new one each time, and one answer may hold several. */
type Printed = Map<string, string>;

const ENCODINGS = {
  base64: (value: string): string => Buffer.from(value).toString('base64'),
  url: (value: string): string => encodeURIComponent(value).replace('%3A', ':'),
};

function nameOf(secret: Secret): string {
  if (secret.from === 'node') return `What ${secret.command.argv[0]} printed on ${secret.node}`;
  return secret.from === 'variable' ? `The variable ${secret.name}` : `The file ${secret.path}`;
}

async function rawValue(run: ClusterContext, secret: Secret, printed: Printed): Promise<string | undefined | null> {
  if (secret.from === 'variable') return process.env[secret.name];
  if (secret.from === 'file') return readTextFile(resolve(run.folder, secret.path));
  const key = JSON.stringify([secret.node, secret.command]);
  const text = printed.get(key) ?? (await outputOf(on(run, secret.node), secret.command));
  printed.set(key, text);
  return secret.pattern === undefined ? text : new RegExp(secret.pattern, 'm').exec(text)?.[1];
}

export async function reveal(run: ClusterContext, secret: Secret, printed: Printed = new Map()): Promise<string> {
  const value = (await rawValue(run, secret, printed))?.replace(/[\r\n]+$/, '') ?? '';
  if (value === '') throw new StepError(`${nameOf(secret)} holds no value.`);
  if (/\p{Cc}/u.test(value)) throw new StepError(`${nameOf(secret)} holds more than one line.`);
  const encoded = secret.encoding === undefined ? value : ENCODINGS[secret.encoding](value);
  if (!secret.isPublic) keepOutOfLogs(value, encoded);
  return encoded;
}

/** The file as its host gets it. */
export async function filledText(run: ClusterContext, { file, secrets = {} }: Placement): Promise<string> {
  const printed: Printed = new Map();
  let text = folderText(run, file);
  for (const [placeholder, secret] of Object.entries(secrets)) {
    const value = await reveal(run, secret, printed);
    text = text.replaceAll(placeholder, () => value);
  }
  return fillReferences(run.folder, file, text);
}

/** The user's own credentials are looked for before the first step, not halfway. */
export async function missingCredentials(run: ClusterContext, steps: readonly Step[]): Promise<Finding[]> {
  const secrets = steps
    .flatMap(({ actions }) => actions)
    .flatMap((action) => (action.kind === 'install' ? Object.values(action.secrets ?? {}) : []))
    .filter(({ from }) => from !== 'node');
  const messages = await Promise.all(secrets.map((secret) => reveal(run, secret).then(() => [], getErrorMessage)));
  return [...new Set(messages.flat())].map((message) => ({
    id: 'credentials-missing',
    severity: 'error',
    message,
    fix: 'The spec takes credentials from it: put user:password there.',
  }));
}
