import { isIP } from 'node:net';
import * as z from 'zod/mini';
import { type Credentials, isMap, type Spec } from '../model/spec.ts';
import { toSchema } from './field-schema.ts';
import { type FieldParser, parseAddress, parseSingleLine } from './fields.ts';

const CREDENTIALS_SYNTAX = 'credentials: { variable: NAME } or { file: PATH }, which holds user:password';

function makeUrlParser(example: string, mayHavePath: boolean): FieldParser {
  return (text) => {
    if (text.includes('@'))
      return { fix: `Leave the user and password out of the URL, and add ${CREDENTIALS_SYNTAX}.` };
    // Allows no character that is special to a shell, systemd or TOML.
    const isPlain = /^https?:\/\/[\w.:[\]-]+(\/[\w./~-]*)?$/i.test(text) && URL.canParse(text);
    const path = isPlain ? new URL(text).pathname.replace(/\/+$/, '') : '';
    if (!isPlain || (path !== '' && !mayHavePath)) return { fix: `Use an http or https URL, such as ${example}.` };
    // `URL.origin` is not used because it drops port 80, and curl would then assume port 1080 for a proxy.
    return { value: `${text.split('/').slice(0, 3).join('/').toLowerCase()}${path}` };
  };
}

export const parseProxyUrl: FieldParser = makeUrlParser('http://proxy.example.com:3128', false);
export const parseMirrorUrl: FieldParser = makeUrlParser('https://mirror.example.com', true);

const isHost = (text: string): boolean => 'value' in parseAddress(text.replace(/:\d{1,5}$/, ''));

const parseNoProxyEntry: FieldParser = (text) => {
  const value = text.toLowerCase().replace(/^\*\./, '.');
  const [, start = value, prefix = '0'] = /^(.*)\/(\d{1,3})$/.exec(value) ?? [];
  const isRange = isIP(start) !== 0 && Number(prefix) <= (isIP(start) === 4 ? 32 : 128);
  return isRange || isHost(value.replace(/^\./, ''))
    ? { value }
    : { fix: 'Use a list with one name, .domain, address or range in each item: [.example.com, 10.0.0.0/8].' };
};

const parseVariableName: FieldParser = (text) =>
  /^[A-Za-z_]\w*$/.test(text) ? { value: text } : { fix: 'Use the name of a variable, without a $.' };

export const credentialsMapSchema = z.strictObject({
  variable: z.optional(toSchema(parseVariableName)),
  file: z.optional(toSchema(parseSingleLine)),
});

const credentialsSchema = z.pipe(
  z.pipe(z.unknown().check(z.refine(isMap, `Write ${CREDENTIALS_SYNTAX}.`)), credentialsMapSchema),
  z.transform(({ variable, file }, context): Credentials => {
    if (variable !== undefined && file === undefined) return { variable };
    if (file !== undefined && variable === undefined) return { file };
    context.issues.push({ code: 'custom', message: `Write ${CREDENTIALS_SYNTAX}.`, input: {} });
    return z.NEVER;
  }),
);

export const mirrorMapSchema = z.strictObject({
  url: toSchema(parseMirrorUrl),
  credentials: z.optional(credentialsSchema),
});
export const proxyMapSchema = z.strictObject({
  url: toSchema(parseProxyUrl),
  credentials: z.optional(credentialsSchema),
  noProxy: z.optional(z.array(toSchema(parseNoProxyEntry))),
});

/** A URL alone stands for `{ url }`. */
const expandUrl = z.transform((input: unknown): unknown => (typeof input === 'string' ? { url: input } : input));

const hasRegistryKeys = (input: unknown): boolean =>
  !isMap(input) || Object.keys(input).every((key) => key === key.toLowerCase() && isHost(key));

export const proxySchema = z.pipe(expandUrl, proxyMapSchema);
export const mirrorsSchema = z.pipe(
  z.unknown().check(z.refine(hasRegistryKeys, 'Name each registry as its images do: docker.io, not a URL.')),
  z.record(z.string(), z.pipe(expandUrl, mirrorMapSchema)),
);

/** Returns the spec with `mapPath` applied to the paths of its artifacts and credential files. */
export function mapSupplyPaths(spec: Spec, mapPath: (path: string) => string): Spec {
  const mapCredentialsFile = <T extends { credentials?: Credentials }>(endpoint: T): T =>
    endpoint.credentials !== undefined && 'file' in endpoint.credentials
      ? { ...endpoint, credentials: { file: mapPath(endpoint.credentials.file) } }
      : endpoint;
  const mirrors = Object.entries(spec.mirrors ?? {}).map(([registry, endpoint]) => [
    registry,
    mapCredentialsFile(endpoint),
  ]);
  return {
    ...spec,
    ...(spec.proxy && { proxy: mapCredentialsFile(spec.proxy) }),
    ...(spec.mirrors && { mirrors: Object.fromEntries(mirrors) }),
    ...(spec.artifacts !== undefined && { artifacts: mapPath(spec.artifacts) }),
  };
}
