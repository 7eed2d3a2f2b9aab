import { join } from 'node:path';
import { groupBy } from '../../util/group-by.ts';
import { listDifferences, readDocumentValue } from './compare.ts';
import type { ChartContext } from './review-template.ts';

export type HelmOutput = { manifests: string } | { failure: string };

/** Runs `helm template` on the chart, with these texts in place of its files, and these keys of the values set to true. */
export type HelmRenderer = (
  texts: ReadonlyMap<string, string>,
  switches: readonly (readonly string[])[],
) => Promise<HelmOutput>;

export interface WrongTemplate {
  path: string;
  /** Completes the sentence "The template is not edited, because …". */
  reason: string;
}

/** The documents that helm printed, by the path of their template. */
export type RenderedFiles = Map<string, string[]>;

export function splitHelmOutput(folder: string, manifests: string): RenderedFiles {
  const documents = [...manifests.matchAll(/^# Source: [^/\n]*\/(.*)\n((?:(?!---\n).*\n)*)/gm)];
  const groups = groupBy(documents, ([, path = '']) => join(folder, path));
  const hasContent = (text: string): boolean => /^\s*[^\s#]/m.test(text);
  return new Map([...groups].map(([path, own]) => [path, own.map(([, , text = '']) => text).filter(hasContent)]));
}

/**
 * Lists the templates whose objects are not what they should be. With `repeated`, a second rendering of the original,
 * the values that differ each time are not compared, such as random passwords.
 */
export function findWrongTemplates(
  { upgradeDocument }: ChartContext,
  original: RenderedFiles,
  edited: RenderedFiles,
  repeated: RenderedFiles = original,
): WrongTemplate[] {
  return [...new Set([...original.keys(), ...edited.keys()])].flatMap((path) => {
    const [before = [], after = [], again = []] = [original, edited, repeated].map((files) => files.get(path));
    // What the values print may need changes of its own, which the edited chart then still needs.
    const [expected, actual, varied] = [before, after, again].map((texts) =>
      texts.map((text) => readDocumentValue(upgradeDocument(text).text)),
    );
    const random = new Set(listDifferences(expected, varied).map(String));
    const difference = listDifferences(expected, actual).find((keys) => !random.has(String(keys)));
    const field = difference?.slice(1).join('.') || 'the objects';
    return difference === undefined ? [] : { path, reason: `helm shows that ${field} would come out wrong` };
  });
}
