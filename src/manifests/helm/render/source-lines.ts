import { findFloor } from '../../../util/lines.ts';
import type { Template } from '../chart.ts';
import { type BlockNode, findPrintedIndent, isAssignment, type TemplateNode } from '../go-template/syntax.ts';

/** One line of a template. Lines are counted from 0. */
export interface SourceLine {
  /** Without the line ending. */
  text: string;
  start: number;
  /**
   * The column of the YAML that the line prints. It is `undefined` if the line prints none, and infinite if an action
   * prints at a column that is not known.
   */
  indent?: number;
  /** Whether the line has YAML of its own, and not only actions. */
  hasText?: boolean;
}

/** A block, and which of its branches a place is in. */
export interface Enclosure {
  block: BlockNode;
  branch: number;
}

function listEnclosures(nodes: readonly TemplateNode[], offset: number): Enclosure[] {
  const block = nodes.find((node) => node.start < offset && offset < node.end);
  if (block?.type !== 'block') return [];
  const branch = block.branches.findLastIndex(({ head }) => head.start < offset);
  return [{ block, branch }, ...listEnclosures(block.branches[branch]?.nodes ?? [], offset)];
}

const cache = new WeakMap<Template, SourceLines>();

/** The layout of a template's text, which tells where lines can be added. */
export class SourceLines {
  readonly lines: SourceLine[];
  readonly eol: string;
  private readonly starts: number[];

  private constructor(readonly template: Template) {
    const { text, nodes } = template;
    this.eol = /\r?\n/.exec(text)?.[0] ?? '\n';
    this.lines = [...text.matchAll(/(?<=^|\n)[^\n]*/g)].map(({ 0: line, index }) => ({
      text: line.replace(/\r$/, ''),
      start: index,
    }));
    this.starts = this.lines.map(({ start }) => start);
    this.readIndents(nodes);
  }

  static of(template: Template): SourceLines {
    const lines = cache.get(template) ?? new SourceLines(template);
    cache.set(template, lines);
    return lines;
  }

  at(index: number): SourceLine {
    return this.lines[index] ?? { text: '', start: this.template.text.length };
  }

  findLine(offset: number): number {
    return findFloor(this.starts, offset);
  }

  findEnd(index: number): number {
    return this.at(index).start + this.at(index).text.length;
  }

  /** Lists the blocks that are open at the end of a line, from the outside in. */
  listEnclosures(index: number): Enclosure[] {
    return listEnclosures(this.template.nodes, this.findEnd(index));
  }

  isSameBranch(first: number, second: number): boolean {
    const [a, b] = [first, second].map((index) => this.listEnclosures(index).at(-1));
    return a?.block === b?.block && a?.branch === b?.branch;
  }

  /**
   * Returns the last of the lines after `first` that are indented more than `column`, or the end of the blocks that
   * contain it. The search stops at a line for which `stopsAt` is true, and where the branch of `first` ends.
   */
  findLastChild(first: number, column: number, stopsAt?: (index: number) => boolean): number {
    const { block, branch = 0 } = this.listEnclosures(first).at(-1) ?? {};
    const limit = block?.branches[branch]?.end ?? Number.POSITIVE_INFINITY;
    let last = first;
    for (let index = first + 1; index < this.lines.length && this.findEnd(index) <= limit; index++) {
      const { indent } = this.at(index);
      if (indent === undefined) continue;
      if (indent <= column || stopsAt?.(index)) break;
      last = index;
    }
    while (last < this.lines.length && !this.isSameBranch(first, last)) last++;
    return last;
  }

  private readIndents(nodes: readonly TemplateNode[]): void {
    for (const node of nodes) {
      if (node.type === 'block') for (const branch of node.branches) this.readIndents(branch.nodes);
      else if (node.type === 'text') this.readTextIndents(node.start, node.end);
      else if (!isAssignment(node)) {
        const line = this.at(this.findLine(node.start));
        const column = this.template.text[node.start + 2] === '-' ? 0 : line.text.search(/\S/);
        const added = findPrintedIndent(node);
        if (added === undefined) line.indent ??= column || Number.POSITIVE_INFINITY;
        else line.indent ??= added + (/\bnindent\b/.test(node.body) ? 0 : column);
      }
    }
  }

  private readTextIndents(start: number, end: number): void {
    for (const { index } of this.template.text.slice(start, end).matchAll(/\S[^\n]*/g)) {
      const line = this.at(this.findLine(start + index));
      if (!/^\s*#/.test(line.text)) Object.assign(line, { indent: line.text.search(/\S/), hasText: true });
    }
  }
}
