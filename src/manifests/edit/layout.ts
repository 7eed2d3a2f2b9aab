import { type ListNode, type Node, skipBlanks } from './tree.ts';

/** The habits of a document, which new lines follow. */
export interface Style {
  eol: string;
  /** One level of indentation. */
  unit: string;
  /** A list's dashes stand to the right of its key. */
  indentsLists: boolean;
  isJson: boolean;
}

export function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
}

/** Before the line break. */
export function lineEnd(text: string, at: number): number {
  const end = text.indexOf('\n', at);
  return end < 0 ? text.length : end - Number(end > at && text[end - 1] === '\r');
}

export function columnOf(text: string, at: number): number {
  return at - lineStart(text, at);
}

export function isFirstOnLine(text: string, at: number): boolean {
  return text.slice(lineStart(text, at), at).trim() === '';
}

/** The white space that the line begins with. */
export function indentAt(text: string, at: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? '';
}

/** The dash of a block list's item. */
export function dashOf(text: string, list: ListNode, index: number): number {
  return index === 0 ? list.start : skipBlanks(text, list.items[index - 1]?.end ?? list.start);
}

export function childrenOf(node: Node): Node[] {
  if (node.type === 'map') return node.pairs.flatMap(({ key, value }) => [key, value]);
  return node.type === 'list' ? node.items : [];
}

/** The comments from `start` to `end`, where `nodes` are all that stands there. */
export function commentsIn(text: string, start: number, end: number, nodes: readonly Node[]): string[] {
  const comments: string[] = [];
  let at = start;
  const pass = (to: number): void => {
    comments.push(...(text.slice(at, to).match(/#[^\r\n]*/g) ?? []));
  };
  const visit = (node: Node): void => {
    childrenOf(node).forEach(visit);
    if (node.type !== 'scalar') return;
    // The first line of a block of text may end in one.
    pass(/[|>]/.test(text[node.start] ?? '') && node.start < node.end ? lineEnd(text, node.start) : node.start);
    at = Math.max(at, node.end);
  };
  nodes.forEach(visit);
  pass(end);
  return comments;
}

export function styleOf(text: string, root: Node, eol: string): Style {
  const isJson = 'isFlow' in root && root.isFlow && /^[[{\s]*"/.test(text.slice(root.start, root.end));
  const firstIndent = /\n([ \t]+)[^\s#-]/.exec(text)?.[1] ?? '  ';
  const list = /^( *)(?:- )?[^\s#][^\n]*:[ \r]*\n( *)- /m.exec(text);
  const listKeyColumn = list === null ? 0 : (/^[ -]*/.exec(list[0])?.[0].length ?? 0);
  const indentsLists = list === null || (list[2]?.length ?? 0) > listKeyColumn;
  return {
    eol,
    unit: firstIndent.length <= 8 && (isJson || !firstIndent.includes('\t')) ? firstIndent : '  ',
    indentsLists,
    isJson,
  };
}
