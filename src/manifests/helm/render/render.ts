import { type Chart, listCalledHelpers, type Template } from '../chart.ts';
import { formatPrinted, isTruthy } from '../go-template/functions.ts';
import { type ActionNode, type BlockNode, findPrintedIndent, listAllNodes } from '../go-template/syntax.ts';
import type { Origin, Result, Scope } from './evaluate.ts';
import { Interpreter, type Output, type Variant } from './interpreter.ts';
import type { Placeholders } from './placeholders.ts';
import { SourceLines } from './source-lines.ts';

/** An action that prints whole lines, such as `toYaml`. They are left out of the rendering. */
export interface Inclusion {
  source: string;
  indent: number | undefined;
  /** The keys of the values that it names, with their defaults. */
  values: Result[];
}

export interface RenderedLine {
  text: string;
  /** The line of the template on which it starts. */
  line: number;
  /** Where the parts of the text are written. */
  origins: Origin[];
  inclusion?: Inclusion;
}

export interface Rendering extends Pick<Interpreter, 'forks' | 'failsAt' | 'actions'> {
  /** Empty if the template fails. */
  lines: RenderedLine[];
}

/** The values of these keys are computed. Every other value becomes a placeholder. */
const TYPE_KEY = /^[\s-]*["']?(apiVersion|kind)["']?:/;
/** The others stay placeholders, but their values tell whether a port is a number, and whether a default applies. */
const COMPUTED_KEY = /\b(apiVersion|kind|servicePort|pathType|\w+Policy|timeoutSeconds|max\w+|type)["']?:/;

/** Collects a template's output as lines, with placeholders for what is not known. */
class LineWriter implements Output {
  readonly lines: RenderedLine[] = [];
  private readonly source: SourceLines;
  private current: RenderedLine = { text: '', line: 0, origins: [] };

  constructor(
    private readonly interpreter: Interpreter,
    private readonly template: Template,
    private readonly placeholders: Placeholders,
  ) {
    this.source = SourceLines.of(template);
  }

  decide(condition: Result | undefined): boolean | undefined {
    return condition === undefined || condition.dependsOn === 'values' ? undefined : isTruthy(condition.value);
  }

  writeText(start: number, end: number): void {
    const { path, text } = this.template;
    let at = start;
    for (const [index, part] of text.slice(start, end).split('\n').entries()) {
      if (index > 0) this.endLine();
      this.append(part.replace(/\r$/, ''), at, [{ path, start: at, end: at + part.length }]);
      at += part.length + 1;
    }
  }

  writeAction(action: ActionNode, scope: Scope): void {
    const source = this.template.text.slice(action.start, action.end);
    const line = this.source.findLine(action.start);
    const result = COMPUTED_KEY.test(this.current.text) ? this.interpreter.evaluateAction(action, scope) : undefined;
    if (TYPE_KEY.test(this.current.text) && result !== undefined) {
      for (const [index, part] of formatPrinted(result.value).split(/\r?\n/).entries()) {
        // A helper without trim markers prints its value on a line of its own.
        if (index > 0 && !/:\s*$/.test(this.current.text)) this.endLine();
        this.append(part, action.start, result.origins);
      }
      return;
    }
    const { hasText, indent } = this.source.at(line);
    const printedIndent = findPrintedIndent(action);
    if (printedIndent === undefined && (hasText || /^[\s-]*apiVersion:\s*$/.test(this.current.text))) {
      this.append(this.placeholders.add(source, result), action.start);
      return;
    }
    this.endLine();
    this.lines.push({
      text: '',
      line,
      origins: [],
      inclusion: {
        source,
        indent: hasText ? printedIndent : Number.isFinite(indent) ? indent : this.findOwnIndent(action),
        values: this.interpreter.listValues(action, scope),
      },
    });
  }

  /** A block within a value is one placeholder, so that its line can be edited. */
  writeBlock({ start, end }: BlockNode): boolean {
    const source = this.template.text.slice(start, end);
    const before = this.template.text.slice(this.source.at(this.source.findLine(start)).start, start);
    const isInValue = /: /.test(this.current.text) && /: /.test(before) && !/\n|indent \d/.test(source);
    if (!isInValue || TYPE_KEY.test(this.current.text)) return false;
    this.append(this.placeholders.add(source), start);
    return true;
  }

  endLine(): void {
    if (this.current.text.trim() !== '') this.lines.push(this.current);
    this.current = { text: '', line: 0, origins: [] };
  }

  /** An action without `indent` prints in the first column, or where its helper indents its own lines. */
  private findOwnIndent({ start, body }: ActionNode): number | undefined {
    const [name] = listCalledHelpers(body);
    if (name === undefined) return this.template.text[start + 2] === '-' ? undefined : 0;
    const { template, block } = this.interpreter.chart.findHelper(name) ?? {};
    const texts = listAllNodes(block?.branches[0]?.nodes ?? []).flatMap((node, index) =>
      node.type === 'text' ? `${index === 0 ? '\n' : ''}${template?.text.slice(node.start, node.end)}` : [],
    );
    const indents = texts.flatMap((text) => text.match(/(?<=\n) *(?=[^\s#])/g) ?? []).map(({ length }) => length);
    return indents.length === 0 ? undefined : Math.min(...indents);
  }

  private append(text: string, offset: number, origins: readonly Origin[] = []): void {
    if (this.current.text.trim() === '') this.current.line = this.source.findLine(offset);
    this.current.text += text;
    this.current.origins.push(...origins);
  }
}

/**
 * Renders a template, or the helper of this name in it, as far as that is possible without a release's values. A
 * `range` runs once or not at all.
 */
export function renderPartially(
  chart: Chart,
  template: Template,
  helper: string | undefined,
  variant: Variant,
  placeholders: Placeholders,
): Rendering {
  const interpreter = new Interpreter(chart, variant);
  const writer = new LineWriter(interpreter, template, placeholders);
  const nodes = helper === undefined ? template.nodes : (template.helpers.get(helper)?.branches[0]?.nodes ?? []);
  interpreter.walk(nodes, { path: template.path, dot: undefined, variables: new Map(), key: '' }, writer);
  writer.endLine();
  const { forks, failsAt, actions } = interpreter;
  return { forks, failsAt, actions, lines: failsAt === undefined ? writer.lines : [] };
}
