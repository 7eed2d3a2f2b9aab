// tree-sitter's grammar is used because it gives the line of each attribute, which HashiCorp's JSON converter does not.
import grammar from '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm?inline';
import { Language, type Node, Parser } from 'web-tree-sitter';
import runtime from 'web-tree-sitter/web-tree-sitter.wasm?inline';
import { InputError } from '../../../model/errors.ts';
import { checkLength } from '../../../spec/yaml-limits.ts';
import { MAX_DEPTH } from '../../../util/limits.ts';
import type { Block, Body, Expression, Loop } from './syntax.ts';
import { type ExpressionReader, readTemplate } from './templates.ts';

const decodeDataUrl = (url: string): Buffer => Buffer.from(url.slice(url.indexOf(',') + 1), 'base64');

await Parser.init({ wasmBinary: decodeDataUrl(runtime) });
const parser = new Parser().setLanguage(await Language.load(decodeDataUrl(grammar)));

const NULL: Expression = { type: 'literal', value: null };

const listParts = (node: Node): Node[] => node.children.filter(({ type }) => type !== 'comment');
const findAll = (node: Node | undefined, type: string): Node[] =>
  node?.children.filter((child) => child.type === type) ?? [];

class TreeReader implements ExpressionReader {
  private depth = 0;

  constructor(
    private readonly file: string,
    private readonly source: string,
  ) {}

  readBody(parent: Node): Body {
    const [body] = findAll(parent, 'body');
    const locate = (node: Node): { file: string; line: number } => ({
      file: this.file,
      line: node.startPosition.row + 1,
    });
    const attributes = findAll(body, 'attribute').map((node) => {
      const expression = this.readExpression(findAll(node, 'expression')[0]);
      return [node.firstChild?.text ?? '', { expression, ...locate(node) }] as const;
    });
    const blocks = findAll(body, 'block').map((node): Block => {
      const words = node.children.filter(({ type }) => type === 'identifier' || type === 'string_lit');
      const [type = '', ...labels] = words.map(({ text }) => text.replace(/^"|"$/g, ''));
      return { type, labels, ...locate(node), ...this.nest(node, () => this.readBody(node)) };
    });
    return { attributes: new Map(attributes), blocks };
  }

  readExpression(node: Node | undefined): Expression {
    return node === undefined ? NULL : this.readTerm(listParts(node));
  }

  readLoop(node: Node): Loop {
    const names = findAll(node, 'identifier').map(({ text }) => text);
    const collection = this.readExpression(findAll(node, 'expression')[0]);
    return { valueName: names.at(-1) ?? '', keyName: names.at(-2), collection };
  }

  private nest<T>(node: Node, read: () => T): T {
    if (++this.depth > 3 * MAX_DEPTH) {
      const message = 'This file nests its blocks or expressions too deeply.';
      const place = { file: this.file, line: node.startPosition.row + 1 };
      throw new InputError('past-limit', message, 'Check that this is the file you mean.', place);
    }
    const result = read();
    this.depth--;
    return result;
  }

  /** The grammar has no node for a term, so a value and the attributes and indexes after it are siblings. */
  private readTerm(nodes: readonly Node[]): Expression {
    const [first, ...steps] = nodes.filter(({ isNamed }) => isNamed);
    return first === undefined
      ? NULL
      : this.readSteps(
          this.nest(first, () => this.readValue(first)),
          steps,
        );
  }

  private readSteps(start: Expression, steps: readonly Node[]): Expression {
    return steps.reduce((source: Expression, step): Expression => {
      const inner = step.firstNamedChild ?? step;
      if (step.type === 'get_attr') return { type: 'get', source, key: { type: 'literal', value: inner.text } };
      if (inner.type === 'legacy_index')
        return { type: 'get', source, key: { type: 'literal', value: Number(inner.text.slice(1)) } };
      if (step.type === 'index')
        return { type: 'get', source, key: this.readExpression(findAll(inner, 'expression')[0]) };
      const after = listParts(inner).filter(({ isNamed }) => isNamed);
      // After the older `.*`, an index in brackets applies to the resulting list and not to each item.
      const end = inner.type === 'attr_splat' ? after.findIndex(({ text }) => text.startsWith('[')) : -1;
      const each = this.readSteps({ type: 'name', name: '*' }, end < 0 ? after : after.slice(0, end));
      return this.readSteps({ type: 'splat', source, each }, end < 0 ? [] : after.slice(end));
    }, start);
  }

  /** The grammar groups `a ? b : c ? d : e` to the left, and HCL groups it to the right. */
  private readConditional(node: Node, wrapLast = (last: Expression): Expression => last): Expression {
    const [first, second, third] = findAll(node, 'expression');
    const [ifTrue, ifFalse] = [this.readExpression(second), wrapLast(this.readExpression(third))];
    const build = (condition: Expression): Expression => ({ type: 'conditional', condition, ifTrue, ifFalse });
    const inner = first?.firstChild;
    return inner?.type === 'conditional'
      ? this.nest(inner, () => this.readConditional(inner, build))
      : build(this.readExpression(first));
  }

  private readOperation(node: Node): Expression {
    const parts = listParts(node);
    const index = parts.findIndex(({ isNamed, type }) => !isNamed && type !== '(' && type !== ')');
    const sides = [parts.slice(0, index), parts.slice(index + 1)].filter((side) => side.length > 0);
    return {
      type: 'operation',
      operator: parts[index]?.type ?? '',
      operands: sides.map((side) => this.readTerm(side)),
    };
  }

  private readObjectEntry(node: Node): [Expression, Expression] {
    const [key, value] = findAll(node, 'expression');
    const isBareName = key?.childCount === 1 && key.firstChild?.type === 'variable_expr';
    return [isBareName ? { type: 'literal', value: key.text } : this.readExpression(key), this.readExpression(value)];
  }

  private readValue(node: Node): Expression {
    const readAll = (parent: Node | undefined): Expression[] =>
      findAll(parent, 'expression').map((child) => this.readExpression(child));
    switch (node.type) {
      case 'numeric_lit':
        return { type: 'literal', value: Number(node.text) };
      case 'bool_lit':
        return { type: 'literal', value: node.text === 'true' };
      case 'null_lit':
        return NULL;
      case 'string_lit':
      case 'quoted_template':
      case 'heredoc_template':
        return readTemplate(node, this.source, this);
      case 'variable_expr':
        return { type: 'name', name: node.text };
      case 'tuple':
        return { type: 'tuple', items: readAll(node) };
      case 'object':
        return { type: 'object', entries: findAll(node, 'object_elem').map((entry) => this.readObjectEntry(entry)) };
      case 'function_call': {
        const [args] = findAll(node, 'function_arguments');
        return {
          type: 'call',
          name: node.firstChild?.text ?? '',
          args: readAll(args),
          spreadsLast: findAll(args, 'ellipsis').length > 0,
        };
      }
      case 'for_tuple_expr':
      case 'for_object_expr': {
        const results = readAll(node);
        const loop = this.readLoop(findAll(node, 'for_intro')[0] ?? node);
        const [condition] = readAll(findAll(node, 'for_cond')[0]);
        return {
          type: 'for',
          ...loop,
          key: results.at(-2),
          value: results.at(-1) ?? NULL,
          condition,
          groups: findAll(node, 'ellipsis').length > 0,
        };
      }
      case 'conditional':
        return this.readConditional(node);
      case 'unary_operation':
      case 'binary_operation':
        return this.readOperation(node);
      default:
        return this.readExpression(node);
    }
  }
}

function findErrorLine(root: Node): number {
  let node = root;
  for (
    let child: Node | undefined = root;
    child !== undefined && !node.isError;
    child = node.children.find(({ hasError, isMissing }) => hasError || isMissing)
  )
    node = child;
  return node.startPosition.row + 1;
}

/** Parses a file in HCL's native syntax, such as main.tf or terraform.tfvars. */
export function parseHcl(file: string, text: string): Body {
  checkLength(text, file);
  const source = `${text}\n`;
  const tree = parser.parse(source);
  try {
    if (tree !== null && !tree.rootNode.hasError) return new TreeReader(file, source).readBody(tree.rootNode);
    const fix = 'Check it with `terraform validate`, or import the state: terraform show -json | kubeusher import -';
    throw new InputError('not-importable', 'This is not valid HCL.', fix, {
      file,
      line: tree ? findErrorLine(tree.rootNode) : 1,
    });
  } finally {
    // The tree is in the WebAssembly module's memory, which has no garbage collector.
    tree?.delete();
  }
}

/** Parses a template file, or a string of a .tf.json file. Returns `undefined` if it is not valid. */
export function parseTemplate(file: string, text: string): Expression | undefined {
  if (!/[$%]\{/.test(text)) return { type: 'literal', value: text };
  // The grammar has templates only inside strings. The `.` stands in for the line break that a heredoc must end with.
  const end = 'END_OF_KUBEUSHER_TEMPLATE';
  try {
    const template = parseHcl(file, `text = <<${end}\n${text}.\n${end}`).attributes.get('text')?.expression;
    if (template?.type !== 'template') return template;
    const last = template.parts.at(-1);
    if (last?.type === 'literal') last.value = String(last.value).slice(0, -'.\n'.length);
    const [only, ...others] = template.parts.filter((part) => part.type !== 'literal' || part.value !== '');
    return only !== undefined && others.length === 0 && /^\$\{.*\}$/s.test(text) ? only : template;
  } catch (error) {
    if (error instanceof InputError && error.id === 'not-importable') return undefined;
    throw error;
  }
}
