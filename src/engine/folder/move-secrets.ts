import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CST, isScalar, Lexer } from 'yaml';
import type { Place } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { findSecretRanges, findSecretScalars, type SecretScalar } from '../../model/secrets/detector.ts';
import { replaceRanges } from '../../model/secrets/range.ts';
import { formatReference, listSecretSources } from '../../model/secrets/reference.ts';
import { isMap, type KeyPath, type Spec } from '../../model/spec.ts';
import { formatKeyPath } from '../../spec/yaml-source.ts';
import { joinWords } from '../../util/text.ts';
import { reserveSecretFile } from '../steps/secret-files.ts';
import { editDocuments, setScalarText } from './edit-scalars.ts';
import type { FileChange } from './write-folder.ts';

/** A secret that has been replaced by a reference, and the file that will store it. */
export interface MovedSecret {
  path: KeyPath;
  file: string;
  value: string;
}

function chooseFileName(path: KeyPath): string {
  const keys = path.filter((key) => typeof key === 'string' && key !== 'config').slice(-2);
  return keys.join('-').replace(/\W+/g, '-').slice(-60).replace(/^-|-$/g, '') || 'secret';
}

function listSecretFiles(value: unknown): string[] {
  return listSecretSources(value).flatMap((source) => ('file' in source ? source.file : []));
}

function listComments(text: string): { offset: number; source: string }[] {
  const comments: { offset: number; source: string }[] = [];
  let [offset, isScalarNext] = [0, false];
  for (const source of new Lexer().lex(text)) {
    if (!isScalarNext && source.startsWith('#')) comments.push({ offset, source });
    // The lexer's control tokens are not part of the text.
    if (isScalarNext || ![CST.SCALAR, CST.DOCUMENT, CST.FLOW_END].includes(source)) offset += source.length;
    isScalarNext = source === CST.SCALAR;
  }
  return comments;
}

/** Returns the scalar's text with a reference for each secret, and adds those secrets to `moved`. */
function replaceSecrets(
  folder: string,
  { path, text, ranges }: SecretScalar,
  inUse: readonly string[],
  moved: MovedSecret[],
): string {
  return replaceRanges(text, ranges, (value) => {
    const file = reserveSecretFile(folder, chooseFileName(path), value, inUse);
    moved.push({ path, file, value });
    return formatReference({ file });
  });
}

/** Returns the spec with references in place of the secrets in its `config`, `manifests` and `values`. It writes nothing. */
export function moveSpecSecrets<T extends Partial<Spec>>(folder: string, spec: T): { spec: T; moved: MovedSecret[] } {
  // Copy through JSON, so that values that YAML aliases share become separate objects.
  const copy: T = JSON.parse(JSON.stringify(spec));
  const { config, manifests, nodes, addons = {}, charts } = copy;
  const pickValues = ({ values }: { values?: unknown }): object => (isMap(values) ? { values } : {});
  const moved: MovedSecret[] = [];
  const inUse = listSecretFiles(copy);
  for (const scalar of findSecretScalars({
    config,
    manifests,
    nodes: nodes?.map((node) => ({ config: node.config })),
    addons: Object.fromEntries(Object.entries(addons).map(([name, settings]) => [name, pickValues(settings)])),
    charts: charts?.map(pickValues),
  })) {
    const parent = scalar.path.slice(0, -1).reduce<object>((value, key) => Reflect.get(value, key), copy);
    Reflect.set(parent, scalar.path.at(-1) ?? '', replaceSecrets(folder, scalar, inUse, moved));
  }
  return { spec: moved.length === 0 ? spec : copy, moved };
}

/**
 * Replaces the secrets in a generated file, which must be valid YAML, with references. `fillReferences` reverses this.
 */
export function moveFileSecrets(folder: string, path: string, text: string): { text: string; moved: MovedSecret[] } {
  const moved: MovedSecret[] = [];
  const inUse = listSecretFiles(text);
  const edited = editDocuments(path, text, (document) => {
    for (const secret of findSecretScalars(document.toJS())) {
      const scalar = document.getIn(secret.path, true);
      if (isScalar(scalar)) setScalarText(scalar, replaceSecrets(folder, secret, inUse, moved));
    }
  });
  return { text: edited, moved };
}

/** Replaces the secrets in a spec's comments, where a setting may be commented out. Ordinary words are left alone. */
export function moveCommentSecrets(folder: string, text: string): { text: string; moved: MovedSecret[] } {
  const moved: MovedSecret[] = [];
  const inUse = listSecretFiles(text);
  let [result, copiedUpTo] = ['', 0];
  for (const { offset, source } of listComments(text)) {
    const ranges = findSecretRanges(source).filter(({ start, end }) =>
      /^(?=.*[^a-z.])\S{8,}$/i.test(source.slice(start, end)),
    );
    result +=
      text.slice(copiedUpTo, offset) +
      replaceSecrets(folder, { path: ['A comment'], text: source, ranges }, inUse, moved);
    copiedUpTo = offset + source.length;
  }
  return { text: result + text.slice(copiedUpTo), moved };
}

/** Lists the files to write. They must be written after `.gitignore`, and before any file that refers to them. */
export function listSecretChanges(folder: string, moved: readonly MovedSecret[]): FileChange[] {
  const values = new Map(moved.map(({ file, value }) => [file, value]));
  return [...values]
    .filter(([path]) => !existsSync(join(folder, path)))
    .map(([path, value]) => ({ path, text: `${value}\n`, mode: 0o600 }));
}

/** Returns one warning for each setting that contained a secret. */
export function reportMovedSecrets(moved: readonly MovedSecret[], locate: (path: KeyPath) => Place): Finding[] {
  const settings = new Map(moved.map(({ path }) => [formatKeyPath(path), path]));
  return [...settings].map(([name, path]) => {
    const files = new Set(moved.filter((secret) => formatKeyPath(secret.path) === name).map(({ file }) => file));
    return {
      id: 'secret-moved',
      severity: 'warning',
      message: `${name} contains a secret. Writing the folder moves it to ${joinWords([...files])}, which git ignores.`,
      fix: 'If the secret was ever committed or shared, rotate it. Keep a backup of the new file: apply needs it, also in every other clone.',
      ...locate(path),
    };
  });
}
