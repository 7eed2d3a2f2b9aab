import type { Cursor } from '../../../manifests/edit/cursor.ts';
import { ManifestFile } from '../../../manifests/edit/manifest-file.ts';
import { InputError } from '../../../model/errors.ts';
import { checkLength } from '../../../spec/yaml-limits.ts';
import { ConfigEntry } from '../../common/entry.ts';
import { parseTemplate } from './parse.ts';
import type { Attribute, Block, Body, Expression } from './syntax.ts';

/** The number of labels that each kind of block has. In JSON, each label is a level of keys. */
const LABEL_COUNTS = new Map(Object.entries({ resource: 2, data: 2, variable: 1, output: 1, module: 1, locals: 0 }));

/** Reads JSON with the YAML parser, which knows the line of each key. */
export function openJson(file: string, text: string): Cursor {
  const { roots, fault } = new ManifestFile({ path: file, text });
  if (roots[0]?.isMap) return roots[0];
  const fix = 'Check the commas, brackets and quotes, and that the file is complete.';
  throw new InputError('not-importable', 'This is not a valid JSON object.', fix, { file, line: fault?.line });
}

const listEntries = (entry: ConfigEntry): ConfigEntry[] => entry.children.filter(({ key }) => key !== '//');

function readExpression(file: string, entry: ConfigEntry, hasTemplates: boolean): Expression {
  const readText = (text: string): Expression => {
    const expression = hasTemplates ? parseTemplate(file, text) : { type: 'literal' as const, value: text };
    if (expression !== undefined) return expression;
    throw new InputError('not-importable', 'This is not a valid template.', 'Check it with `terraform validate`.', {
      file,
      line: entry.line,
    });
  };
  const read = (child: ConfigEntry): Expression => readExpression(file, child, hasTemplates);
  if (entry.shape === 'list') return { type: 'tuple', items: entry.children.map(read) };
  if (entry.shape === 'map')
    return { type: 'object', entries: listEntries(entry).map((child) => [readText(child.key), read(child)]) };
  return typeof entry.scalar === 'string' ? readText(entry.scalar) : { type: 'literal', value: entry.scalar ?? null };
}

function readAttributes(file: string, entries: readonly ConfigEntry[], hasTemplates: boolean): Map<string, Attribute> {
  return new Map(
    entries.map((entry) => [
      entry.key,
      { file, line: entry.line, expression: readExpression(file, entry, hasTemplates) },
    ]),
  );
}

function readBlocks(
  file: string,
  entry: ConfigEntry,
  type: string,
  count: number,
  labels: string[],
  inCluster: boolean,
): Block[] {
  if (entry.shape === 'list')
    return entry.children.flatMap((item) => readBlocks(file, item, type, count, labels, inCluster));
  if (labels.length < count)
    return listEntries(entry).flatMap((child) =>
      readBlocks(file, child, type, count, [...labels, child.key], inCluster),
    );
  // Only a schema tells a block from a map. In rke_cluster both become keys of cluster.yml, so all are read as blocks.
  const hasBlocks = inCluster || (type === 'resource' && labels[0] === 'rke_cluster');
  const isBlock = ({ key, shape, children }: ConfigEntry): boolean =>
    hasBlocks && key !== 'for_each' && (shape === 'map' || children[0]?.shape === 'map');
  const entries = listEntries(entry);
  const blocks = entries
    .filter(isBlock)
    .flatMap((child) => readBlocks(file, child, child.key, child.key === 'dynamic' ? 1 : 0, [], true));
  const attributes = readAttributes(
    file,
    entries.filter((child) => !isBlock(child)),
    type !== 'variable',
  );
  return [{ type, labels, file, line: entry.line, attributes, blocks }];
}

/** Parses a .tf.json file into blocks, or a .tfvars.json file into attributes. */
export function parseJsonHcl(file: string, text: string, isVariables: boolean): Body {
  checkLength(text, file);
  const entries = listEntries(ConfigEntry.from(openJson(file, text)));
  if (isVariables) return { attributes: readAttributes(file, entries, false), blocks: [] };
  const blocks = entries.flatMap((entry) => {
    const count = LABEL_COUNTS.get(entry.key);
    return count === undefined ? [] : readBlocks(file, entry, entry.key, count, [], false);
  });
  return { attributes: new Map(), blocks };
}
