import type { Chart, Template } from '../chart.ts';
import { type DocumentLine, findIndent, locateLines, type RenderedDocument } from '../render/documents.ts';
import type { Placeholders } from '../render/placeholders.ts';
import { SourceLines } from '../render/source-lines.ts';
import { type FileSplice, spliceApiVersion } from './api-version.ts';
import { choosePortKeys } from './backend-port.ts';
import { type LineChange, listLineChanges } from './line-changes.ts';
import { EditRefusal } from './refusal.ts';
import { copyLabelsToSelector } from './selector.ts';

interface Insertion {
  /** The line of the template that the new lines follow. */
  after: number;
  lines: string[];
  /** The line that was before them in the variant that needed them. */
  anchor: number;
  /** The line that opens the map or list that they are added to. */
  parent: number;
  first: DocumentLine;
  /** The variant that needed them. */
  document: RenderedDocument;
  isInElse?: boolean;
}

const hasLine = ({ lines }: RenderedDocument, wanted: number): boolean => lines.some(({ line }) => line === wanted);

/** Returns the template's line that opens the map or list which a line added after `at` would be in. */
function findParentLine({ lines }: RenderedDocument, at: DocumentLine, added: DocumentLine): number {
  const located = locateLines(
    [...lines.slice(0, lines.indexOf(at) + 1), added].map((line) => ({ ...line, inclusion: undefined })),
  );
  const { parent, column } = located.at(-1) as DocumentLine;
  const isItem = column > findIndent(added);
  return (isItem ? parent.outer : parent)?.line ?? -1;
}

/**
 * Collects the edits of one template from the changes to its variants. A line is edited as the first variant that
 * changes it requires, so a key that all variants need is added outside their branches.
 */
export class TemplateEdits {
  private readonly source: SourceLines;
  private readonly replacements = new Map<number, string[]>();
  private readonly insertions: Insertion[] = [];
  private readonly versions: FileSplice[] = [];

  constructor(
    private readonly chart: Chart,
    template: Template,
    private readonly placeholders: Placeholders,
    /** Whether an API version may be changed in this other file of the chart. */
    private readonly mayEdit: (path: string) => boolean,
  ) {
    this.source = SourceLines.of(template);
  }

  /** Throws an `EditRefusal` if a change has no place in the template. */
  add(document: RenderedDocument, upgraded: string, { onlyVersions = false } = {}): void {
    const shown = new Set(document.lines.flatMap(({ line, inclusion }) => (inclusion ? [] : line)));
    for (const change of upgraded === document.text ? [] : listLineChanges(document, upgraded)) {
      if (onlyVersions && change.at.key !== 'apiVersion') continue;
      if (change.type === 'replace') this.replace(change, shown);
      else this.insert(change, document, shown);
    }
  }

  /** To be called for each variant, once all have been added. */
  yieldToOwnKeys(document: RenderedDocument): void {
    for (const insertion of this.insertions) this.yieldToOwnKey(insertion, document);
  }

  listSplices(): FileSplice[] {
    const { source } = this;
    const { eol, template } = source;
    const { path } = template;
    const replaced = [...this.replacements].map(([index, lines]): FileSplice => {
      const { start } = source.at(index);
      // A removed line takes the line break before it, since lines may be added at its end.
      const from = lines.length === 0 ? source.findEnd(index - 1) : start;
      return { path, start: from, end: source.findEnd(index), text: lines.join(eol) };
    });
    // Where a map and its parent end on the same line, the inner one's new keys come first.
    const ordered = this.insertions.toSorted((a, b) => findIndent(b.first) - findIndent(a.first));
    const inserted = ordered.map(({ after, lines }): FileSplice => {
      const start = source.findEnd(after);
      return { path, start, end: start, text: lines.map((line) => eol + line).join('') };
    });
    return [...this.versions, ...replaced, ...inserted];
  }

  private restore(line: DocumentLine): string {
    return this.placeholders.restore(choosePortKeys(this.chart, this.placeholders, line));
  }

  private replace({ at, lines }: LineChange, shown: ReadonlySet<number>): void {
    const { chart, source } = this;
    const isAsWritten = this.placeholders.restore(at.text).trimEnd() === source.at(at.line).text.trimEnd();
    if (!isAsWritten && at.key === 'apiVersion' && lines[0] !== undefined && lines.length === 1)
      return void this.versions.push(spliceApiVersion(chart, source, [at, lines[0]], this.mayEdit));
    if (!isAsWritten) throw new EditRefusal(`line ${at.line + 1} must change, and an action prints it or a part of it`);
    // A map that this variant empties may have entries in another.
    const lastChild = lines.length === 0 ? source.findLastChild(at.line, at.column) : at.line;
    if (!this.hasHiddenLines(at.line, lastChild, shown) && !this.replacements.has(at.line))
      this.replacements.set(
        at.line,
        lines.map((line) => this.restore(line)),
      );
  }

  private insert({ at, lines }: LineChange, document: RenderedDocument, shown: ReadonlySet<number>): void {
    const first = lines[0] as DocumentLine;
    const parent = findParentLine(document, at, first);
    const isAdded = (other: Insertion): boolean =>
      other.document !== document &&
      other.parent === parent &&
      other.first.text === first.text &&
      hasLine(document, other.anchor);
    if (this.insertions.some(isAdded)) return;
    const added = { parent, first, document };
    if (first.key === 'selector' && first.parent.path === 'spec' && lines[1]?.key === 'matchLabels') {
      const { before, lines: copied } = copyLabelsToSelector(this.chart, this.source, document);
      this.insertions.push({ ...added, anchor: before, after: before - 1, lines: copied });
      return;
    }
    const podTemplate = document.lines.find((line) => line.key === 'template' && line.parent.path === 'spec');
    // First in the spec, a key is outside all branches, and one that the values print there still overrides it.
    const goesFirst =
      first.parent.path === 'spec' &&
      first.column === findIndent(first) &&
      podTemplate !== undefined &&
      (at.line >= podTemplate.line || this.hasHiddenLines(parent, at.line, shown));
    const anchor = goesFirst ? parent : at.line;
    const after = goesFirst
      ? parent
      : this.source.findLastChild(at.line, findIndent(first), (index) => shown.has(index));
    this.insertions.push({ ...added, anchor, after, lines: lines.map((line) => this.restore(line)) });
  }

  /** Whether one of these lines prints something that the variant does not show. */
  private hasHiddenLines(first: number, last: number, shown: ReadonlySet<number>): boolean {
    return this.source.lines
      .slice(first, last + 1)
      .some(({ indent }, offset) => indent !== undefined && !shown.has(first + offset));
  }

  /** If a branch sets the key itself, the default moves into a new `else` of that branch. */
  private yieldToOwnKey(insertion: Insertion, document: RenderedDocument): void {
    const { source } = this;
    const { first, parent, anchor } = insertion;
    if (insertion.isInElse || !hasLine(document, anchor) || first.column > findIndent(first)) return;
    const own = document.lines.find(
      (line) => line.key === first.key && line.column === first.column && line.parent.line === parent,
    );
    if (own === undefined || hasLine(insertion.document, own.line)) return;
    const [{ block } = {}, ...deeper] = source.listEnclosures(own.line).slice(source.listEnclosures(anchor).length);
    const last = block?.branches.at(-1);
    if (last === undefined || deeper.length > 0 || !/^(if|with)$/.test(last.keyword))
      throw new EditRefusal(`${first.key} needs a default, and only some of the branches set it`);
    const end = source.findLine(last.end);
    const opening = `${/^\s*/.exec(source.at(end).text)?.[0]}{{- else }}`;
    Object.assign(insertion, { after: end - 1, lines: [opening, ...insertion.lines], isInElse: true });
  }
}
