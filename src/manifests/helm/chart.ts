import { basename, relative, sep } from 'node:path';
import type { Cursor } from '../edit/cursor.ts';
import { ManifestFile } from '../edit/manifest-file.ts';
import {
  type BlockNode,
  listAllNodes,
  parseTemplate,
  type TemplateNode,
  TemplateSyntaxError,
} from './go-template/syntax.ts';

/** A file with a part of a chart. */
export interface ChartFile {
  path: string;
  text: string;
}

export interface Template extends ChartFile {
  nodes: TemplateNode[];
  /** The `define` blocks, by name. */
  helpers: Map<string, BlockNode>;
  fault?: TemplateSyntaxError;
}

function parseFile({ path, text }: ChartFile): Template {
  try {
    const nodes = parseTemplate(text);
    const helpers = listAllNodes(nodes).flatMap((node): [string, BlockNode][] => {
      const [first] = node.type === 'block' ? node.branches : [];
      const name = /^(define|block)$/.test(first?.keyword ?? '')
        ? /"(.*?)"/.exec(first?.head.body ?? '')?.[1]
        : undefined;
      return node.type === 'block' && name !== undefined ? [[name, node]] : [];
    });
    return { path, text, nodes, helpers: new Map(helpers) };
  } catch (error) {
    if (!(error instanceof TemplateSyntaxError)) throw error;
    return { path, text, nodes: [], helpers: new Map(), fault: error };
  }
}

/** Helm renders neither a file whose name starts with `_` nor the notes as a manifest. */
export const printsManifests = ({ path }: ChartFile): boolean => !/^_|^NOTES\.txt$/.test(basename(path));

export const listCalledHelpers = (text: string): string[] => text.match(/(?<=\b(?:include|template)\s+")[^"]*/g) ?? [];

const readRoot = (file: ChartFile | undefined): Cursor | undefined => file && new ManifestFile(file).roots[0];

/** A chart's templates and default values. It never changes: an edit gives a new chart. */
export class Chart {
  /** The contents of `values`. */
  readonly defaults: unknown;
  private readonly helpers = new Map<string, { template: Template; block: BlockNode }>();

  private constructor(
    readonly folder: string,
    /** The chart's own templates come last, because its helpers override those of its subcharts. */
    readonly templates: readonly Template[],
    /** The contents of `Chart.yaml`. */
    readonly metadata: Cursor | undefined,
    readonly valuesFile: ChartFile | undefined,
    readonly values: Cursor | undefined = readRoot(valuesFile),
  ) {
    this.defaults = values?.value;
    for (const template of templates)
      for (const [name, block] of template.helpers) this.helpers.set(name, { template, block });
  }

  static parse(
    folder: string,
    templates: readonly ChartFile[],
    valuesFile?: ChartFile,
    metadataFile?: ChartFile,
  ): Chart {
    return new Chart(folder, templates.map(parseFile), readRoot(metadataFile), valuesFile);
  }

  /** A library has only helpers, and helm does not render it. */
  get isLibrary(): boolean {
    return this.metadata?.at('type').text === 'library';
  }

  /** Whether the file belongs to this chart, and not to one of its subcharts. */
  owns(path: string): boolean {
    return relative(this.folder, path).split(sep)[0] !== 'charts';
  }

  findHelper(name: string): { template: Template; block: BlockNode } | undefined {
    return this.helpers.get(name);
  }

  /** Returns the text of each helper that the source calls, directly or not. A missing one is `undefined`. */
  expandHelpers(source: string, seen = new Set<string>()): (string | undefined)[] {
    return listCalledHelpers(source).flatMap((name) => {
      if (seen.size === seen.add(name).size) return [];
      const { template, block } = this.findHelper(name) ?? {};
      const text = template?.text.slice(block?.start, block?.end);
      return [text, ...this.expandHelpers(text ?? '', seen)];
    });
  }

  /** Returns the chart with these texts, by path, in place of its own. */
  withTexts(texts: ReadonlyMap<string, string>): Chart {
    const { folder, metadata, valuesFile } = this;
    const replace = ({ path }: ChartFile): ChartFile => ({ path, text: texts.get(path) ?? '' });
    const templates = this.templates.map((file) => (texts.has(file.path) ? parseFile(replace(file)) : file));
    return valuesFile !== undefined && texts.has(valuesFile.path)
      ? new Chart(folder, templates, metadata, replace(valuesFile))
      : new Chart(folder, templates, metadata, valuesFile, this.values);
  }
}
