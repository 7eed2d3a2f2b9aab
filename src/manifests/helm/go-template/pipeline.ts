import type { ActionNode, Range } from './syntax.ts';

export type Expression =
  | ({ type: 'constant'; value: unknown } & Range)
  /** `base` is a variable such as `$` or `$name`, `.` for the current value, or an expression in parentheses. */
  | { type: 'field'; base: string | Expression; names: string[] }
  /** `a | f b` is read as the call `f b a`. */
  | { type: 'call'; name: string; args: Expression[] };

export interface Pipeline {
  variables: string[];
  /** Whether the variables are new (`:=`), and not assigned again (`=`). */
  isDeclaration: boolean;
  expression: Expression;
}

const ASSIGNMENT = /^\s*(\$\w*(?:\s*,\s*\$\w*)?)\s*(:?=)/;
const TOKEN = /"(?:[^"\\]|\\.)*"|`[^`]*`|\)(?:\.\w+)*|[(|]|[^\s()|"`]+/g;
const WORDS = new Map<string, unknown>([
  ['true', true],
  ['false', false],
  ['nil', null],
]);
const ESCAPES: Record<string, string> = { n: '\n', t: '\t' };

function parseOperand(text: string, start: number): Expression {
  const constant = (value: unknown): Expression => ({ type: 'constant', value, start, end: start + text.length });
  if (text[0] === '`') return constant(text.slice(1, -1));
  if (text[0] === '"') return constant(text.slice(1, -1).replace(/\\(.)/g, (_, char: string) => ESCAPES[char] ?? char));
  if (/^-?\d/.test(text)) return constant(Number(text));
  if (WORDS.has(text)) return constant(WORDS.get(text));
  if (!/^[$.]/.test(text)) return { type: 'call', name: text, args: [] };
  const [base = '', ...names] = text.split('.');
  return { type: 'field', base: base || '.', names: names.filter(Boolean) };
}

/** A field that has arguments is a method, and its call is named after it, as in `.Has`. */
function buildCall(head: Expression | undefined, args: Expression[]): Expression {
  if (head !== undefined && args.length === 0) return head;
  const name = head?.type === 'call' ? head.name : head?.type === 'field' ? `.${head.names.at(-1)}` : '';
  return { type: 'call', name, args };
}

/** Reads tokens up to the parenthesis that closes the pipeline, which is left in the list. */
function readPipeline(tokens: RegExpExecArray[], offset: number): Expression {
  let piped: Expression[] = [];
  let operands: Expression[] = [];
  const finishCommand = (): Expression => buildCall(operands[0], [...operands.slice(1), ...piped]);
  while (tokens[0] !== undefined && tokens[0][0][0] !== ')') {
    const { 0: text, index } = tokens.shift() as RegExpExecArray;
    if (text === '|') [piped, operands] = [[finishCommand()], []];
    else if (text !== '(') operands.push(parseOperand(text, offset + index));
    else {
      const base = readPipeline(tokens, offset);
      operands.push({ type: 'field', base, names: tokens.shift()?.[0].split('.').slice(1) ?? [] });
    }
  }
  return finishCommand();
}

const parsed = new WeakMap<ActionNode, Pipeline>();

/** The result is cached, because a template is rendered once for each of its branches. */
export function parsePipeline(action: ActionNode): Pipeline {
  const known = parsed.get(action);
  if (known !== undefined) return known;
  const [prefix = '', variables, operator] = ASSIGNMENT.exec(action.body) ?? [];
  const tokens = [...action.body.slice(prefix.length).matchAll(TOKEN)];
  const pipeline = {
    variables: variables?.split(/\s*,\s*/) ?? [],
    isDeclaration: operator === ':=',
    expression: readPipeline(tokens, action.bodyStart + prefix.length),
  };
  parsed.set(action, pipeline);
  return pipeline;
}
