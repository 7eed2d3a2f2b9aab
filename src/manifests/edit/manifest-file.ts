import type { Finding } from '../../model/finding.ts';
import { describeExceededLimit, MANIFEST_SIZE_LIMIT, MAX_DEPTH } from '../../util/limits.ts';
import { countLineBreaks } from '../../util/lines.ts';
import { Cursor } from './cursor.ts';
import { SourceDocument } from './document.ts';
import { splitJsonStream } from './json-stream.ts';
import { joinItems, type ListItem, splitItems } from './list-items.ts';
import { YamlSyntaxError } from './tree.ts';
import { formatExpanded, measureExpanded } from './values.ts';

/**
 * A document, or an item of a `List`, that has a `kind`. Its identifying fields keep their values from before any edit.
 */
export interface KubeObject {
  file: ManifestFile;
  root: Cursor;
  /** `''` if the object has none. */
  apiVersion: string;
  kind: string;
  name: string;
  namespace: string | undefined;
  /** If this is set, the object is left out of the file's new text. */
  isRemoved: boolean;
}

export interface FileSection {
  before: string;
  after: string;
}

export interface ParseFailure {
  cause: string;
  line: number;
  /** The file is valid, but too large. */
  isPastLimit?: boolean;
  readError?: Finding;
}

export interface FileText {
  path: string;
  text: string;
  /** The input folder in which the file was found. */
  folder?: string;
  /** The file's name or location marks it as a template, even if it parses as YAML. */
  isTemplate?: boolean;
  /** For a file below a Helm chart's `templates/`, the folder that has the chart's `Chart.yaml`. */
  chart?: string;
  /** The file is the `values.yaml` next to a `Chart.yaml`. */
  isChartValues?: boolean;
  /** The file is one among others, and may be for another tool, so it need not be valid YAML. */
  mayBeForeign?: boolean;
  /** Set for a file that a kustomization lists but that could not be read. */
  readError?: Finding;
}

/** Returns the location fields for a finding about an object, or about a part of it. */
export function locateObject(
  { file, root, kind, name, namespace }: KubeObject,
  at: Cursor = root,
): Pick<Finding, 'file' | 'line' | 'object' | 'namespace'> {
  return {
    file: file.path,
    line: at.line,
    object: name === '' ? kind : `${kind}/${name}`,
    ...(namespace && { namespace }),
  };
}

const DOCUMENT_START = /^(?=---(?:\s|$))/m;
const TEMPLATE_SYNTAX = /\{\{|\{%|<%|^[ \t]*#@/m;
const HEADER = /^(?:(?:---.*|%.*|[ \t]*(?:#.*)?)(?:\r?\n|$))*/;

/** A part that has only `---`, directives such as `%YAML`, and comments is not a document. */
const isBlank = (text: string): boolean => !/^[ \t]*[^\s#%]/m.test(text.replace(/^---/, ''));

/** A top-level list holds references or settings more often than objects, so its items must have all three keys. */
const isWholeObject = (item: Cursor): boolean => ['apiVersion', 'kind', 'metadata'].every((key) => item.at(key).isSet);

/** Objects of a JSON stream may share a line, but a diff needs whole lines. */
function mergeIntoWholeLines(sections: readonly FileSection[]): FileSection[] {
  const merged: FileSection[] = [];
  for (const section of sections) {
    const last = merged.at(-1);
    if (last === undefined || last.before.endsWith('\n')) merged.push(section);
    else Object.assign(last, { before: last.before + section.before, after: last.after + section.after });
  }
  return merged;
}

/** A file of YAML documents, or of JSON. Each document is parsed separately, as Kubernetes does. */
export class ManifestFile {
  readonly path: string;
  readonly text: string;
  readonly roots: Cursor[] = [];
  readonly objects: KubeObject[] = [];
  /** A template, like an invalid file, has no roots and no objects, and is never changed. */
  readonly isTemplate: boolean;
  readonly fault: ParseFailure | undefined;
  private readonly parts: (string | SourceDocument)[] = [];
  private readonly lists: ListItem[][] = [];

  constructor({ path, text, isTemplate = false, readError }: FileText) {
    this.path = path;
    this.text = text;
    const fault: ParseFailure | undefined = readError
      ? { cause: readError.message, line: 1, readError }
      : isTemplate
        ? undefined
        : this.parse();
    this.isTemplate = isTemplate || (fault !== undefined && !fault.isPastLimit && TEMPLATE_SYNTAX.test(text));
    this.fault = this.isTemplate ? undefined : fault;
    if (isTemplate || fault !== undefined) this.parts = [text];
    for (const part of this.parts) if (typeof part !== 'string') this.roots.push(new Cursor(part));
    for (const root of this.roots) {
      const items = root.items();
      if (items.length > 0 && items.every(isWholeObject)) this.collectItems(root);
      else this.collect(root);
    }
  }

  /** Presents a part of another file's document as a separate file. Edits go directly into that document. */
  static createView(path: string, root: Cursor): ManifestFile {
    const view = new ManifestFile({ path, text: '' });
    view.roots.push(root);
    view.collect(root);
    return view;
  }

  /**
   * Returns each document before and after all edits. Call this or `render` only once, since it deletes removed
   * objects.
   */
  renderSections(): FileSection[] {
    const removed = this.objects.filter(({ isRemoved }) => isRemoved).map(({ root }) => root);
    const removedRoots = new Set(removed);
    // Nested lists come later in the array, and must be written back first.
    for (const items of this.lists.toReversed()) {
      joinItems(items);
      for (const { place, root } of items.toReversed())
        if (removedRoots.has(root)) place.remove({ withComments: true });
    }
    const removedDocuments = new Set(removed.filter(({ path }) => path.length === 0).map(({ document }) => document));
    const sections = this.parts.map((part) => {
      if (typeof part === 'string') return { before: part, after: part };
      // The comments above a removed document, such as a licence, may apply to the whole file, so they are kept.
      const header = removedDocuments.has(part) ? (HEADER.exec(part.original)?.[0] ?? '') : undefined;
      return {
        before: part.original,
        after: header === undefined ? part.toString() : header.includes('#') ? header : '',
      };
    });
    return mergeIntoWholeLines(sections);
  }

  render(): string {
    return this.renderSections()
      .map(({ after }) => after)
      .join('');
  }

  /** Returns the same values with every alias expanded. */
  renderWithoutAliases(): string {
    return this.roots.map(({ document }) => `---\n${formatExpanded(document.find([])?.node)}\n`).join('');
  }

  private parse(texts = this.text.split(DOCUMENT_START)): ParseFailure | undefined {
    const eol = /\r\n|\n/.exec(this.text)?.[0] ?? '\n';
    let line = 1;
    for (const part of texts) {
      try {
        this.parts.push(isBlank(part) ? part : new SourceDocument(part, line, eol));
      } catch (error) {
        if (!(error instanceof YamlSyntaxError)) throw error;
        if (error.message.includes('maxDepth')) {
          const cause = `This file exceeds the limit of ${MAX_DEPTH} levels of nesting`;
          return { cause, line: line + error.line, isPastLimit: true };
        }
        const stream = texts.length === 1 ? splitJsonStream(part) : undefined;
        if (stream !== undefined) return this.parse(stream);
        return { cause: error.message, line: line + error.line };
      }
      line += countLineBreaks(part);
    }
    return this.checkAliasLimit();
  }

  /** The limit applies to the whole file, since many documents could each stay just below it. */
  private checkAliasLimit(): ParseFailure | undefined {
    const documents = this.parts.filter((part) => typeof part !== 'string').filter(({ hasAliases }) => hasAliases);
    if (documents[0] === undefined) return undefined;
    const excess = describeExceededLimit(
      measureExpanded(documents.flatMap((document) => document.find([])?.node ?? [])),
      MANIFEST_SIZE_LIMIT,
    );
    return excess === undefined
      ? undefined
      : { cause: `This file's aliases expand to ${excess}`, line: documents[0].firstLine, isPastLimit: true };
  }

  private collect(root: Cursor, implied?: { apiVersion: string; kind: string }): void {
    const kind = root.at('kind').text ?? implied?.kind;
    const apiVersion = root.at('apiVersion').text ?? implied?.apiVersion ?? '';
    if (!kind) return;
    const [name = '', namespace] = [root.at('metadata', 'name').text, root.at('metadata', 'namespace').text];
    this.objects.push({ file: this, root, apiVersion, kind, name, namespace, isRemoved: false });
    // The items of a typed list, such as a DeploymentList, may omit their `kind` and `apiVersion`.
    if (!kind.endsWith('List')) return;
    this.collectItems(root.at('items'), { apiVersion, kind: kind.slice(0, -4) });
  }

  private collectItems(list: Cursor, implied?: { apiVersion: string; kind: string }): void {
    const items = splitItems(list);
    this.lists.push(items);
    for (const item of items) this.collect(item.root, implied);
  }
}
