import { LineCounter } from 'yaml';
import { ManifestFile } from '../../manifests/edit/manifest-file.ts';
import { InputError } from '../../model/errors.ts';
import { parseDocumentsWithinLimits } from '../../spec/yaml-limits.ts';
import { ConfigEntry, type LineLocator, type SourcePlace } from './entry.ts';

/** YAML text that need not be a file of its own, with the place that each of its lines comes from. */
export interface LocatedYaml {
  text: string;
  locate: LineLocator;
}

/** Reads the documents that are not empty. `file` is for the places that name no other. */
export function parseLocatedYaml({ text, locate }: LocatedYaml, file: string): ConfigEntry[] {
  const getPlace = (line: number): Required<SourcePlace> => ({
    line: locate(line).line,
    file: locate(line).file ?? file,
  });
  // The config becomes a spec, so the limits of a spec apply.
  parseDocumentsWithinLimits(text, getPlace(1).file, new LineCounter());
  const { roots, fault, isTemplate } = new ManifestFile({ path: file, text });
  if (isTemplate) {
    const place = { file: getPlace(1).file };
    throw new InputError('not-importable', 'This is a template. Render it first.', 'Import the result.', place);
  }
  if (fault !== undefined) {
    // The parser's message is left out, because it may quote a password.
    const fix = 'Check the indentation, brackets and quotes on this line and the one before.';
    throw new InputError('invalid-yaml', 'This is not valid YAML.', fix, getPlace(fault.line));
  }
  return roots.filter(({ isSet }) => isSet).map((root) => ConfigEntry.from(root, locate));
}

/** JSON leaves these characters unescaped, and YAML rejects them. */
const UNPRINTABLE = /[\x7f-\x9f\ufffe\uffff]/g;

const formatScalar = (value: unknown): string =>
  JSON.stringify(value).replace(UNPRINTABLE, (match) => `\\u${match.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * Writes entries as YAML documents, with a line for each key and item. The migrations work on text, and this lets
 * their findings point to the source, whatever its format.
 */
export function formatLocatedYaml(documents: readonly ConfigEntry[]): LocatedYaml {
  const lines: { text: string; place: SourcePlace }[] = [];
  const write = (parent: ConfigEntry, indent: string): void => {
    for (const entry of parent.remaining.filter(({ value }) => value !== undefined)) {
      const start = `${indent}${parent.shape === 'list' ? '-' : `${formatScalar(entry.key)}:`}`;
      lines.push({ text: entry.children.length > 0 ? start : `${start} ${formatScalar(entry.value)}`, place: entry });
      write(entry, `${indent}  `);
    }
  };
  for (const document of documents) {
    lines.push({ text: '---', place: document });
    write(document, '');
  }
  return {
    text: lines.map(({ text }) => `${text}\n`).join(''),
    locate: (line) => lines[line - 1]?.place ?? { line: 1 },
  };
}
