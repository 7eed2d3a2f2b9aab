import { isMap, parseAllDocuments, visit } from 'yaml';
import type { Step } from '../../model/step.ts';
import { isYaml } from '../../plan/edits/edited-file.ts';
import { computeDigest } from '../../util/digest.ts';
import { type ClusterContext, readFolderFile } from '../context.ts';
import { fillReferences } from './fill-references.ts';

type DigestContext = Pick<ClusterContext, 'folder'> & {
  /** Files that are about to be written, by path. */
  pending?: ReadonlyMap<string, string>;
};

interface InputFile {
  path: string;
  text: string;
}

const COMMENT_LINES = /^[ \t]*#( .*)?\n/gm;
const SEPARATOR = '+';

function isEmbeddedYaml(value: string): boolean {
  const documents = parseAllDocuments(value);
  return documents.some(({ contents }) => isMap(contents)) && documents.every(({ errors }) => errors.length === 0);
}

/**
 * Lists the strings that have a line which only looks like a comment, such as a script or a page of Markdown. In a
 * string that is YAML itself, such as a HelmChartConfig's values, that line is a comment after all.
 */
function listStringsWithHashLines(yaml: string): string[] {
  const strings: string[] = [];
  for (const document of parseAllDocuments(yaml))
    visit(document, {
      Scalar(_, { value, range }) {
        if (typeof value !== 'string' || !yaml.slice(range?.[0], range?.[1]).match(COMMENT_LINES)) return;
        strings.push(...(isEmbeddedYaml(value) ? listStringsWithHashLines(value) : [value]));
      },
    });
  return strings;
}

function readInputFiles(context: DigestContext, { inputs = [] }: Step): InputFile[] {
  return inputs.map((path) => ({
    path,
    text: fillReferences(context.folder, path, context.pending?.get(path) ?? readFolderFile(context, path)),
  }));
}

function computeFirstHash({ actions, extraInput }: Step, files: readonly InputFile[]): string {
  const texts = files.map(({ text }) => text.replace(COMMENT_LINES, ''));
  return computeDigest(JSON.stringify([actions, texts, extraInput]));
}

/**
 * Hashes a step's actions and inputs. Comments are left out and secrets are filled in, because rewording a comment or
 * moving a secret must not restart a service. The strings whose lines were left out too get a second hash.
 */
export function computeStepDigest(context: DigestContext, step: Step): string {
  const files = readInputFiles(context, step);
  const digest = computeFirstHash(step, files);
  const strings = files.flatMap(({ path, text }) => (isYaml(path) ? listStringsWithHashLines(text) : []));
  return strings.length === 0 ? digest : digest + SEPARATOR + computeDigest(JSON.stringify(strings));
}

/**
 * Whether a step that cannot run again has changed. The second hash does not count, because the strings of such a step
 * are config files, like kind's patches for containerd, and a comment in one is no reason to create the cluster again.
 */
export function hasChangedInputs(context: DigestContext, step: Step, recorded: string | undefined): boolean {
  if (recorded === undefined) return false;
  const [recordedHash] = recorded.split(SEPARATOR);
  const files = readInputFiles(context, step);
  return [step.actions, step.earlierActions ?? step.actions].every(
    (actions) => recordedHash !== computeFirstHash({ ...step, actions }, files),
  );
}
