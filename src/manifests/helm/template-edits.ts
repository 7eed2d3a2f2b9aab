import { type FileSplice, spliceApiVersion } from './api-version.ts';
import { formatBackendPort } from './backend-port.ts';
import type { Chart, Template } from './chart.ts';
import type { DocumentLine, RenderedDocument } from './documents.ts';
import { type LineChange, listLineChanges } from './line-changes.ts';
import { hasPlaceholder, type Placeholders } from './placeholders.ts';
import { EditRefusal } from './refusal.ts';
import { copyLabelsToSelector } from './selector.ts';
import { SourceLines } from './source-lines.ts';

interface Insertion {
  /** The line of the template that the new lines follow. */
  after: number;
  lines: string[];
  /** The line that was before them in the variant that needed them. */
  anchor: number;
  /** The map that they are added to, and their key in it. */
  parent: DocumentLine | undefined;
  first: DocumentLine;
  document: RenderedDocument;
  isInElse?: boolean;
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
    if (!onlyVersions) for (const insertion of this.insertions) this.yieldToOwnKey(insertion, document, shown);
    for (const change of upgraded === document.text ? [] : listLineChanges(document, upgraded)) {
      if (onlyVersions && change.at.key !== 'apiVersion') continue;
      if (change.type === 'replace') this.replace(change, shown);
      else this.insert(change, document, shown);
    }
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
    const ordered = this.insertions.toSorted((a, b) => b.first.text.search(/\S/) - a.first.text.search(/\S/));
    const inserted = ordered.map(({ after, lines }): FileSplice => {
      const start = source.findEnd(after);
      return { path, start, end: start, text: lines.map((line) => eol + line).join('') };
    });
    return [...this.versions, ...replaced, ...inserted];
  }

  private restore({ text, parent, key }: DocumentLine): string {
    const isPort =
      key === 'name' && /[bB]ackend\.service\.port$/.test(parent.path) && hasPlaceholder(text.replace(/ #.*/, ''));
    return isPort ? formatBackendPort(this.chart, this.placeholders, text) : this.placeholders.restore(text);
  }

  private replace({ at, lines }: LineChange, shown: ReadonlySet<number>): void {
    const { chart, source } = this;
    const isAsWritten = this.placeholders.restore(at.text).trimEnd() === source.at(at.line).text.trimEnd();
    if (!isAsWritten && at.key === 'apiVersion' && lines[0] !== undefined && lines.length === 1)
      return void this.versions.push(spliceApiVersion(chart, source, [at, lines[0]], this.mayEdit));
    if (!isAsWritten) throw new EditRefusal(`line ${at.line + 1} must change, and an action prints it or a part of it`);
    // A map that this variant empties may have entries in another.
    const lastChild = lines.length === 0 ? source.findLastChild(at.line, at.column) : at.line;
    const isUsedElsewhere = source.lines
      .slice(at.line, lastChild + 1)
      .some(({ indent }, offset) => indent !== undefined && !shown.has(at.line + offset));
    if (!isUsedElsewhere && !this.replacements.has(at.line))
      this.replacements.set(
        at.line,
        lines.map((line) => this.restore(line)),
      );
  }

  private insert({ at, lines }: LineChange, document: RenderedDocument, shown: ReadonlySet<number>): void {
    const first = lines[0] as DocumentLine;
    const indent = first.text.search(/\S/);
    const parent = document.lines.findLast(
      (line) =>
        line.line <= at.line &&
        line.text.search(/[^\s#]|$/) < indent + Number(first.column > indent && !/^\s*-/.test(line.text)) &&
        !/^\s*#/.test(line.text),
    );
    const isAdded = (other: Insertion): boolean =>
      other.parent?.line === parent?.line &&
      other.first.text === first.text &&
      shown.has(other.anchor) &&
      other.document !== document;
    if (this.insertions.some(isAdded)) return;
    const base = { anchor: at.line, parent, first, document };
    if (first.key === 'selector' && first.parent.path === 'spec' && lines[1]?.key === 'matchLabels') {
      const { before, lines: copied } = copyLabelsToSelector(this.source, document);
      return void this.insertions.push({ ...base, anchor: before, after: before - 1, lines: copied });
    }
    const after = this.source.findLastChild(at.line, indent, (index) => shown.has(index));
    this.insertions.push({ ...base, after, lines: lines.map((line) => this.restore(line)) });
  }

  /** If a branch sets the key itself, the default moves into a new `else` of that branch. */
  private yieldToOwnKey(insertion: Insertion, { lines }: RenderedDocument, shown: ReadonlySet<number>): void {
    const { source } = this;
    const { first, parent, anchor } = insertion;
    const own = lines.find(
      (line) => line.key === first.key && line.text.search(/\S/) === first.column && line.parent.line === parent?.line,
    );
    if (
      own === undefined ||
      insertion.isInElse ||
      !shown.has(anchor) ||
      insertion.document.lines.some(({ line }) => line === own.line)
    )
      return;
    const [{ block } = {}, ...deeper] = source.listEnclosures(own.line).slice(source.listEnclosures(anchor).length);
    const last = block?.branches.at(-1);
    if (last === undefined || deeper.length > 0 || !/^(if|with)$/.test(last.keyword))
      throw new EditRefusal(`${first.key} needs a default, and only some of the branches set it`);
    const end = source.findLine(last.end);
    const opening = `${/^\s*/.exec(source.at(end).text)?.[0]}{{- else }}`;
    Object.assign(insertion, { after: end - 1, lines: [opening, ...insertion.lines], isInElse: true });
  }
}
