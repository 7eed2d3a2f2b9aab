/** Offsets into the template's text. */
export interface Range {
  start: number;
  end: number;
}

/** The range leaves out the white space that `{{-` and `-}}` trim. */
export interface TextNode extends Range {
  type: 'text';
}

export interface ActionNode extends Range {
  type: 'action';
  /** The text between the braces, without trim markers. */
  body: string;
  bodyStart: number;
}

export interface Branch {
  keyword: string;
  /** The action that opens the branch. Its `body` is only the condition, which is empty for a plain `else`. */
  head: ActionNode;
  nodes: TemplateNode[];
  end: number;
}

/** An `if`, `with`, `range`, `define` or `block`, up to its `end`. */
export interface BlockNode extends Range {
  type: 'block';
  branches: Branch[];
}

export type TemplateNode = TextNode | ActionNode | BlockNode;

export class TemplateSyntaxError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

const ACTION =
  /\{\{(-\s)?(\s*\/\*[\s\S]*?\*\/\s*?|(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)+'|[^"`'])*?)(\s-)?\}\}/y;
const KEYWORD = /^\s*(?:(else)\b\s*)?(?:(if|with|range|define|block|end)\b)?\s*/;

function* readTokens(text: string): Generator<TextNode | ActionNode> {
  let [at, trimsStart] = [0, false];
  while (at < text.length) {
    const open = text.indexOf('{{', at);
    const before = text.slice(at, open < 0 ? text.length : open);
    ACTION.lastIndex = open;
    const match = open < 0 ? undefined : ACTION.exec(text);
    if (match === null) throw new TemplateSyntaxError('an action is not closed', open);
    const start = at + (trimsStart ? before.length - before.trimStart().length : 0);
    const end = at + (match?.[1] === undefined ? before : before.trimEnd()).length;
    if (start < end) yield { type: 'text', start, end };
    if (match === undefined) return;
    const [whole, left = '', body = '', right] = match;
    [at, trimsStart] = [open + whole.length, right !== undefined];
    yield { type: 'action', start: open, end: at, body, bodyStart: open + 2 + left.length };
  }
}

/** Parses the structure of a Go template, and leaves out its comments. Throws a `TemplateSyntaxError`. */
export function parseTemplate(text: string): TemplateNode[] {
  const root: TemplateNode[] = [];
  const open: BlockNode[] = [];
  for (const token of readTokens(text)) {
    const block = open.at(-1);
    const branch = block?.branches.at(-1);
    const siblings = branch?.nodes ?? root;
    const [prefix = '', isElse, keyword] = (token.type === 'action' && KEYWORD.exec(token.body)) || [];
    if (token.type === 'text' || (isElse ?? keyword) === undefined) {
      if (token.type === 'text' || !token.body.trimStart().startsWith('/*')) siblings.push(token);
      continue;
    }
    const head = {
      ...token,
      body: token.body.slice(prefix.length).trimEnd(),
      bodyStart: token.bodyStart + prefix.length,
    };
    const next: Branch = { keyword: keyword ?? 'else', head, nodes: [], end: token.end };
    if (isElse === undefined && keyword !== 'end') {
      const opened: BlockNode = { type: 'block', start: token.start, end: token.end, branches: [next] };
      siblings.push(opened);
      open.push(opened);
      continue;
    }
    if (block === undefined || branch === undefined)
      throw new TemplateSyntaxError(`this ${isElse ?? keyword} has no block`, token.start);
    [branch.end, block.end] = [token.start, token.end];
    if (isElse === undefined) open.pop();
    else block.branches.push(next);
  }
  if (open[0] !== undefined) throw new TemplateSyntaxError('this block has no end', open[0].start);
  return root;
}

/** Lists the nodes at every depth, in the order of the text. */
export function listAllNodes(nodes: readonly TemplateNode[]): TemplateNode[] {
  return nodes.flatMap((node) =>
    node.type === 'block' ? [node, ...node.branches.flatMap((branch) => listAllNodes(branch.nodes))] : [node],
  );
}

/** Whether the action sets a variable, and so prints nothing. */
export const isAssignment = ({ body }: ActionNode): boolean => /^\s*\$\w*\s*:?=/.test(body);

/** Returns the number of spaces that the action's last function, `indent` or `nindent`, puts before each line. */
export function findPrintedIndent({ body }: ActionNode): number | undefined {
  const spaces = /\|\s*n?indent\s+(\d+)\s*(?:\|\s*trimSuffix\s+"\\n"\s*)?$|^\s*n?indent\s+(\d+)\s/.exec(body);
  return spaces === null ? undefined : Number(spaces[1] ?? spaces[2]);
}
