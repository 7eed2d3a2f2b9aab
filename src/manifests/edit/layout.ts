import { type ListNode, skipBlanks, type YamlNode } from './tree.ts';

/** The formatting of a document, which new lines follow. */
export interface YamlStyle {
  eol: string;
  /** One level of indentation. */
  unit: string;
  /** Whether a list's dashes are indented relative to its key. */
  indentsLists: boolean;
  isJson: boolean;
}

export function findLineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
}

/** Returns the offset just before the line break. */
export function findLineEnd(text: string, at: number): number {
  const end = text.indexOf('\n', at);
  return end < 0 ? text.length : end - Number(end > at && text[end - 1] === '\r');
}

export function getColumn(text: string, at: number): number {
  return at - findLineStart(text, at);
}

export function isFirstOnLine(text: string, at: number): boolean {
  // Searching for the start of the line would take long in JSON that is all on one line.
  let start = at;
  while (start > 0 && /[^\S\n]/.test(text.charAt(start - 1))) start--;
  return start === 0 || text[start - 1] === '\n';
}

/** Returns the white space at the start of the line. */
export function getIndent(text: string, at: number): string {
  return /^[ \t]*/.exec(text.slice(findLineStart(text, at), at))?.[0] ?? '';
}

/** Returns the offset of the dash of a block list's item. */
export function findDash(text: string, list: ListNode, index: number): number {
  return index === 0 ? list.start : skipBlanks(text, list.items[index - 1]?.end ?? list.start);
}

export function listChildNodes(node: YamlNode): YamlNode[] {
  if (node.type === 'map') return node.pairs.flatMap(({ key, value }) => [key, value]);
  return node.type === 'list' ? node.items : [];
}

/** Returns the comments between `start` and `end`. `nodes` must include every node in that range. */
export function findComments(text: string, start: number, end: number, nodes: readonly YamlNode[]): string[] {
  const comments: string[] = [];
  let at = start;
  const collectUntil = (to: number): void => {
    comments.push(...(text.slice(at, to).match(/#[^\r\n]*/g) ?? []));
  };
  const visit = (node: YamlNode): void => {
    listChildNodes(node).forEach(visit);
    if (node.type !== 'scalar') return;
    // The first line of a block scalar may end in a comment.
    collectUntil(
      /[|>]/.test(text[node.start] ?? '') && node.start < node.end ? findLineEnd(text, node.start) : node.start,
    );
    at = Math.max(at, node.end);
  };
  nodes.forEach(visit);
  collectUntil(end);
  return comments;
}

export function detectStyle(text: string, root: YamlNode, eol: string): YamlStyle {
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
