import type { Node } from 'web-tree-sitter';
import type { Expression, Loop } from './syntax.ts';

type Text = { type: 'literal'; value: string };
/** An interpolation or one tag of a directive. `~` at either end of it removes the whitespace on that side. */
type Tag = { type: 'tag'; trimsBefore: boolean; trimsAfter: boolean };

export interface ExpressionReader {
  readExpression(node: Node | undefined): Expression;
  readLoop(node: Node): Loop;
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function decodeEscapes(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/g, (_, short, long, letter) =>
    letter === undefined ? String.fromCodePoint(Number.parseInt(short ?? long, 16)) : (ESCAPES[letter] ?? letter),
  );
}

function trimAroundTags(tokens: readonly (Text | Tag)[]): void {
  for (const [index, token] of tokens.entries()) {
    if (token.type !== 'tag') continue;
    const [before, after] = [tokens[index - 1], tokens[index + 1]];
    if (token.trimsBefore && before?.type === 'literal') before.value = before.value.trimEnd();
    if (token.trimsAfter && after?.type === 'literal') after.value = after.value.trimStart();
  }
}

/** `<<-` removes the indentation that all lines have, apart from the blank ones. */
function removeIndentation(tokens: readonly (Text | Tag)[]): void {
  const starts = tokens.filter((token, index) => {
    const before = tokens[index - 1];
    const isBlank = token.type === 'literal' && /^\s*\n$/.test(token.value);
    return !isBlank && (before === undefined || (before.type === 'literal' && before.value.endsWith('\n')));
  });
  const widths = starts.map((token) =>
    token.type === 'tag' ? 0 : token.value.length - token.value.trimStart().length,
  );
  const width = widths.reduce((least, other) => Math.min(least, other), Number.POSITIVE_INFINITY);
  for (const token of starts) if (token.type === 'literal') token.value = token.value.slice(width);
}

/** Reads a quoted string or a heredoc. Its text comes from the source, because the grammar skips whitespace. */
export function readTemplate(node: Node, source: string, reader: ExpressionReader): Expression {
  const isHeredoc = node.type === 'heredoc_template';
  const tokens: (Text | Tag)[] = [];
  let offset = isHeredoc ? source.indexOf('\n', node.startIndex) + 1 : node.startIndex + 1;
  // HCL has a token for each line, and `~` reaches no further than one token.
  const readText = (end: number): Expression[] => {
    const lines = source.slice(offset, end).match(/[^\n]*\n|[^\n]+/g) ?? [];
    return lines.map((line) => {
      const text: Text = {
        type: 'literal',
        value: (isHeredoc ? line : decodeEscapes(line)).replace(/([$%])\1\{/g, '$1{'),
      };
      tokens.push(text);
      return text;
    });
  };
  const findExpression = (tag: Node): Expression =>
    reader.readExpression(tag.namedChildren.find(({ type }) => type === 'expression'));
  /** Returns the parts between the tags of a directive, with a list for the text before each tag. */
  const readSections = (parent: Node): { sections: Expression[][]; tags: Node[] } => {
    const [sections, tags]: [Expression[][], Node[]] = [[[]], []];
    for (const child of parent.namedChildren.filter(({ type }) => /^template_(?!literal)/.test(type))) {
      const parts = sections.at(-1) ?? [];
      for (const text of readText(child.startIndex)) parts.push(text);
      offset = child.startIndex;
      if (child.type === 'template_directive') {
        parts.push(readDirective(child.firstNamedChild ?? child));
        continue;
      }
      tokens.push({ type: 'tag', trimsBefore: child.text[2] === '~', trimsAfter: child.text.endsWith('~}') });
      offset = child.endIndex;
      if (child.type === 'template_interpolation') parts.push(findExpression(child));
      else {
        tags.push(child);
        sections.push([]);
      }
    }
    return { sections, tags };
  };
  const readDirective = (directive: Node): Expression => {
    const { sections, tags } = readSections(directive);
    const [opening = directive] = tags;
    const getSection = (index: number): Expression => ({ type: 'template', parts: sections[index] ?? [] });
    if (directive.type === 'template_if')
      return { type: 'conditional', condition: findExpression(opening), ifTrue: getSection(1), ifFalse: getSection(2) };
    const items: Expression = { type: 'for', ...reader.readLoop(opening), value: getSection(1), groups: false };
    return { type: 'call', name: 'join', args: [{ type: 'literal', value: '' }, items], spreadsLast: false };
  };
  const [inner = []] = readSections(node).sections;
  const parts = [
    ...inner,
    ...readText(isHeredoc ? source.lastIndexOf('\n', node.endIndex - 1) + 1 : node.endIndex - 1),
  ];
  trimAroundTags(tokens);
  if (node.text.startsWith('<<-')) removeIndentation(tokens);
  // A string that is one interpolation keeps the type of its value.
  const [only] = parts;
  return only !== undefined && tokens.length === 1 ? only : { type: 'template', parts };
}
