import { isUtf8 } from 'node:buffer';
import { posix, resolve } from 'node:path';
import { computeFileSha256 } from '../../engine/tools/checksum.ts';
import { getArtifactPath } from '../../model/artifact.ts';
import { getNodeFilePath } from '../../model/cluster.ts';
import { quoteShellWord } from '../../model/command.ts';
import { InputError } from '../../model/errors.ts';
import { hasReferences } from '../../model/secrets/reference.ts';
import { FOLDER_KUBECONFIG, type Secret } from '../../model/step.ts';
import {
  ARTIFACTS_DIR,
  isPlannedStep,
  type NodeFile,
  type SetupStep,
  type ShellStep,
} from '../../plan/export/node-setup.ts';
import { dropComments } from '../../plan/export/shell-words.ts';
import { listStepFiles, type StepFile } from '../../plan/export/step-files.ts';
import { decodeUserText, makeUnreadableError, readFileBytes } from '../../spec/text-file.ts';
import { formatMebibytes } from '../../util/limits.ts';
import { isUrl } from '../folder/prepare.ts';
import type { Target } from './target.ts';
import { type ListedFile, listNamedFiles } from './user-inputs.ts';

const MAX_EMBEDDED_BYTES = 8 * 1024 * 1024;

/** A file of an export, before its secrets are dealt with. */
export interface SourceFile extends NodeFile {
  /** Its path from the generated folder. */
  name: string;
  /** The paths by which the steps name it, or a folder that it is in. */
  namedAs: string[];
  isPlaced: boolean;
  /** kubeusher wrote it, so it has only references to secrets. */
  isGenerated: boolean;
  /** Its references are filled in. kubectl and helm get the user's manifests and charts as they are. */
  hasFilledReferences: boolean;
  isSecret?: boolean;
  /** The logins of a proxy or a mirror, by their placeholders. */
  logins?: Readonly<Record<string, Secret>>;
}

export interface CollectedFiles {
  files: SourceFile[];
  /** Where each path that the steps name is on the node. */
  paths: Map<string, string>;
  /** The checksum of each artifact that the steps name. */
  artifacts: Map<string, string>;
  downloads: ShellStep[];
}

/** Keeps the paths' places relative to each other, because a kustomization may name files above its folder. */
function createPathMapper(home: string, { node }: Target, paths: readonly string[]): (path: string) => string {
  const depth = paths.reduce((most, path) => Math.max(most, posix.normalize(path).split('/').lastIndexOf('..') + 1), 0);
  const own = getNodeFilePath(node, '');
  return (path) => {
    if (path.startsWith(own)) return posix.join(home, 'files/node', path.slice(own.length));
    return posix.join(home, 'files', posix.isAbsolute(path) ? 'root' : `folder${'/_'.repeat(depth)}`, path);
  };
}

/** A URL with a secret must not be an argument, so curl reads it from a file. */
function planDownload(home: string, url: string, index: number): { file: SourceFile; to: string; step: ShellStep } {
  const [path, to] = [`${home}/files/url-${index}`, `${home}/files/url-${index}.yaml`];
  const line = `curl -fsSL --globoff --retry 3 --config ${quoteShellWord(path)} | write_private ${quoteShellWord(to)}`;
  const traits = { namedAs: [url], isPlaced: false, isGenerated: true, hasFilledReferences: true };
  return {
    file: { ...traits, name: `url-${index}`, path, content: `url = "${url.replace(/["\\]/g, '\\$&')}"\n`, mode: 0o600 },
    to,
    step: { id: `url-${index}`, title: `Download ${url}`, lines: [line, `[ -s ${quoteShellWord(to)} ]`] },
  };
}

function readContent(file: string, isText: boolean): string | Buffer {
  try {
    const bytes = readFileBytes(file, MAX_EMBEDDED_BYTES);
    return isText ? decodeUserText(bytes, file) : isUtf8(bytes) ? bytes.toString() : bytes;
  } catch (error) {
    throw makeUnreadableError(file, error);
  }
}

async function hashArtifacts(folder: string, named: readonly StepFile[]): Promise<Map<string, string>> {
  const checksums = new Map<string, string>();
  for (const path of new Set(named.map((artifact) => artifact.path))) {
    const file = resolve(folder, path);
    try {
      checksums.set(path, await computeFileSha256(file));
    } catch (error) {
      throw makeUnreadableError(file, error);
    }
  }
  return checksums;
}

/** Reads every file that the steps need, and decides where it goes on the node. */
export async function collectFiles(
  folder: string,
  target: Target,
  steps: readonly SetupStep[],
  home: string,
): Promise<CollectedFiles> {
  const { cluster, files: planned } = target.plan;
  const generated = new Map(planned.map(({ path, text }) => [path, text]));
  const artifactPaths = new Set(cluster.artifactFiles.map((name) => getArtifactPath(cluster, name)));
  const all = steps.filter(isPlannedStep).flatMap(listStepFiles);
  const isArtifact = ({ path, form }: StepFile): boolean =>
    form === 'artifact' || (form === 'chart' && artifactPaths.has(path));
  const urls = [...new Set(all.map(({ path }) => path).filter((path) => isUrl(path) && hasReferences(path)))];
  const downloads = urls.map((url, index) => ({ url, ...planDownload(home, url, index + 1) }));
  const placed = new Set(all.flatMap(({ path, isPlaced }) => (isPlaced ? path : [])));
  // A step may list a placed file among its inputs too, only to notice its changes.
  const named = all.filter(
    (file) =>
      !isArtifact(file) && !isUrl(file.path) && (file.install || file.form !== 'text' || !placed.has(file.path)),
  );
  const listed = named.flatMap((owner) =>
    (owner.form === 'text' ? [{ path: owner.path }] : listNamedFiles(folder, owner)).map((file: ListedFile) => ({
      owner,
      ...file,
    })),
  );
  const toNodePath = createPathMapper(
    home,
    target,
    listed.map(({ path }) => path),
  );

  const files = new Map<string, SourceFile>();
  let size = 0;
  for (const { owner, path: name, isSecret } of listed) {
    const { install, isPlaced = false } = owner;
    const path = isPlaced && install ? install.to : toNodePath(name);
    const known = files.get(path);
    known?.namedAs.push(owner.path);
    if (known !== undefined) continue;
    const isGenerated = generated.has(name);
    const hasFilledReferences = isGenerated || owner.form === 'text';
    const whole = target.texts.get(name) ?? readContent(resolve(folder, name), hasFilledReferences);
    const content = name.endsWith('.sh') && whole === generated.get(name) ? dropComments(whole) : whole;
    size += content.length;
    if (size > MAX_EMBEDDED_BYTES) {
      const message = `With this file, the export would be larger than the limit of ${formatMebibytes(MAX_EMBEDDED_BYTES)}.`;
      throw new InputError('unreadable-file', message, 'Give large manifests and charts by URL.', {
        file: resolve(folder, name),
      });
    }
    const logins = Object.fromEntries(Object.entries(install?.secrets ?? {}).filter(([, { from }]) => from !== 'node'));
    const traits = { isPlaced, isGenerated, hasFilledReferences, isSecret, logins };
    files.set(path, { ...traits, name, namedAs: [owner.path], path, content, mode: install?.mode ?? 0o600 });
  }
  return {
    files: [...files.values(), ...downloads.map(({ file }) => file)],
    paths: new Map([
      [FOLDER_KUBECONFIG, `${home}/kubeconfig`],
      ...named.filter(({ isPlaced }) => !isPlaced).map(({ path }) => [path, toNodePath(path)] as const),
      ...all
        .filter(isArtifact)
        .map(
          ({ path }) => [path, posix.join(ARTIFACTS_DIR, posix.relative(getArtifactPath(cluster, '.'), path))] as const,
        ),
      ...downloads.map(({ url, to }) => [url, to] as const),
    ]),
    artifacts: await hashArtifacts(folder, all.filter(isArtifact)),
    downloads: downloads.map(({ step }) => step),
  };
}
