import type { Finding } from '../../model/finding.ts';
import { excessOf, MANIFEST_EXTENT, MAX_DEPTH } from '../../util/limits.ts';
import { Cursor } from './cursor.ts';
import { SourceDocument } from './document.ts';
import { splitJsonStream } from './json-stream.ts';
import { joinItems, type ListItem, splitItems } from './list-items.ts';
import { SyntaxFault } from './tree.ts';
import { expandedExtent, writtenOut } from './values.ts';

/** A document, or an item of a `List`, that has a `kind`. The names are those that it was read with. */
export interface KubeObject {
  file: ManifestFile;
  root: Cursor;
  /** `''` if it has none. */
  apiVersion: string;
  kind: string;
  name: string;
  namespace: string | undefined;
  /** Set it, and the object is left out of the file's new text. */
  isRemoved: boolean;
}

export interface Section {
  before: string;
  after: string;
}

export interface Fault {
  cause: string;
  line: number;
  /** It is valid, but too large. */
  isPastLimit?: boolean;
  readError?: Finding;
}

export interface FileText {
  path: string;
  text: string;
  /** It lies where a template engine will read it, whether or not it parses. */
  isTemplate?: boolean;
  /** Why there is no text, for a file that a kustomization lists and that could not be read. */
  readError?: Finding;
}

/** Where a finding about an object, or a part of it, points. */
export function placeOf(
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

/** Beside this, `%YAML` and comments make no document. */
const isBlank = (text: string): boolean => !/^[ \t]*[^\s#%]/m.test(text.replace(/^---/, ''));

/** A bare list holds references or settings more often than objects. */
const isWholeObject = (item: Cursor): boolean => ['apiVersion', 'kind', 'metadata'].every((key) => item.at(key).isSet);

/** Objects of a JSON stream may share a line, and a diff needs whole lines. */
function inWholeLines(sections: readonly Section[]): Section[] {
  const whole: Section[] = [];
  for (const section of sections) {
    const last = whole.at(-1);
    if (last === undefined || last.before.endsWith('\n')) whole.push(section);
    else Object.assign(last, { before: last.before + section.before, after: last.after + section.after });
  }
  return whole;
}

/** A file of YAML documents, or of JSON. Each document is parsed alone, as Kubernetes does. */
export class ManifestFile {
  readonly path: string;
  readonly text: string;
  readonly roots: Cursor[] = [];
  readonly objects: KubeObject[] = [];
  /** A template or a broken file has no roots and no objects, and is never changed. */
  readonly isTemplate: boolean;
  readonly fault: Fault | undefined;
  private readonly parts: (string | SourceDocument)[] = [];
  private readonly lists: ListItem[][] = [];

  constructor({ path, text, isTemplate = false, readError }: FileText) {
    this.path = path;
    this.text = text;
    const fault: Fault | undefined = readError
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

  /** Presents a part of another file's document as a file of its own. Its edits go straight into that document. */
  static createView(path: string, root: Cursor): ManifestFile {
    const view = new ManifestFile({ path, text: '' });
    view.roots.push(root);
    view.collect(root);
    return view;
  }

  /** Each document before and after all edits. Call this or `render` once: it takes the removed objects out. */
  sections(): Section[] {
    const removed = this.objects.filter(({ isRemoved }) => isRemoved).map(({ root }) => root);
    const leaving = new Set(removed);
    // Inner lists come later, and must be put back first.
    for (const items of this.lists.toReversed()) {
      joinItems(items);
      for (const { place, root } of items.toReversed()) if (leaving.has(root)) place.remove({ withComments: true });
    }
    const gone = new Set(removed.filter(({ path }) => path.length === 0).map(({ document }) => document));
    const sections = this.parts.map((part) => {
      if (typeof part === 'string') return { before: part, after: part };
      // What stands above a document, a licence for one, may be about the whole file.
      const header = gone.has(part) ? (HEADER.exec(part.original)?.[0] ?? '') : undefined;
      return {
        before: part.original,
        after: header === undefined ? part.toString() : header.includes('#') ? header : '',
      };
    });
    return inWholeLines(sections);
  }

  render(): string {
    return this.sections()
      .map(({ after }) => after)
      .join('');
  }

  /** The same values with every alias written out. */
  withoutAliases(): string {
    return this.roots.map(({ document }) => `---\n${writtenOut(document.find([])?.node)}\n`).join('');
  }

  private parse(texts = this.text.split(DOCUMENT_START)): Fault | undefined {
    const eol = /\r\n|\n/.exec(this.text)?.[0] ?? '\n';
    let line = 1;
    for (const part of texts) {
      try {
        this.parts.push(isBlank(part) ? part : new SourceDocument(part, line, eol));
      } catch (error) {
        if (!(error instanceof SyntaxFault)) throw error;
        if (error.message.includes('maxDepth')) {
          const cause = `It has more than the limit of ${MAX_DEPTH} levels of nesting`;
          return { cause, line: line + error.line, isPastLimit: true };
        }
        const stream = texts.length === 1 ? splitJsonStream(part) : undefined;
        if (stream !== undefined) return this.parse(stream);
        return { cause: error.message, line: line + error.line };
      }
      for (let at = part.indexOf('\n'); at >= 0; at = part.indexOf('\n', at + 1)) line++;
    }
    return this.aliasFault();
  }

  /** For the whole file, since many documents may each stay just below the limit. */
  private aliasFault(): Fault | undefined {
    const documents = this.parts.filter((part) => typeof part !== 'string').filter(({ hasAliases }) => hasAliases);
    if (documents[0] === undefined) return undefined;
    const excess = excessOf(expandedExtent(documents.flatMap((one) => one.find([])?.node ?? [])), MANIFEST_EXTENT);
    return excess === undefined
      ? undefined
      : { cause: `Its aliases expand to ${excess}`, line: documents[0].firstLine, isPastLimit: true };
  }

  private collect(root: Cursor, implied?: { apiVersion: string; kind: string }): void {
    const kind = root.at('kind').text ?? implied?.kind;
    const apiVersion = root.at('apiVersion').text ?? implied?.apiVersion ?? '';
    if (!kind) return;
    const [name = '', namespace] = [root.at('metadata', 'name').text, root.at('metadata', 'namespace').text];
    this.objects.push({ file: this, root, apiVersion, kind, name, namespace, isRemoved: false });
    // The items of a typed list, such as a DeploymentList, may leave out what the list says.
    if (!kind.endsWith('List')) return;
    this.collectItems(root.at('items'), { apiVersion, kind: kind.slice(0, -4) });
  }

  private collectItems(list: Cursor, implied?: { apiVersion: string; kind: string }): void {
    const items = splitItems(list);
    this.lists.push(items);
    for (const item of items) this.collect(item.root, implied);
  }
}
