import type { Capabilities } from '../capabilities.ts';
import type { Chart } from '../chart.ts';
import { formatPrinted, isTruthy } from '../go-template/functions.ts';
import { type Expression, parsePipeline } from '../go-template/pipeline.ts';
import {
  type ActionNode,
  type BlockNode,
  type Branch,
  isAssignment,
  type TemplateNode,
} from '../go-template/syntax.ts';
import { combineDependencies, type Environment, evaluate, type Result, type Scope } from './evaluate.ts';

/** One way through a template. */
export interface Variant {
  capabilities: Capabilities;
  /** The truth of each condition that the cluster does not decide. Rendering adds those that are missing. */
  choices: Map<string, boolean>;
  /** Whether a branch is taken if it has no choice yet. */
  takesBranches: boolean;
}

const PRERELEASE_VERSION = /v\d(alpha|beta)\d/;
/** Helpers that call each other can take any amount of time. */
const MAX_HELPER_CALLS = 2000;
const MAX_HELPER_DEPTH = 30;

interface BranchScope extends Scope {
  /** Identifies the blocks that have set the current value. */
  key: string;
  /** Whether the cluster alone has decided the innermost block. */
  isCertain?: boolean;
}

/** Where the output of a template, or of a helper, goes. */
export interface Output {
  writeText(start: number, end: number): void;
  writeAction(action: ActionNode, scope: Scope): void;
  /** Returns whether the block was written as a whole. */
  writeBlock?(block: BlockNode): boolean;
  /** Returns whether the branch is taken, or `undefined` to leave that to the variant. */
  decide(condition: Result | undefined, branch: Branch, block: BlockNode): boolean | undefined;
}

function listFields(expression: Expression): Expression[] {
  if (expression.type === 'call') return expression.args.flatMap(listFields);
  const isGroup = expression.type === 'field' && expression.names.length === 0;
  return isGroup && typeof expression.base !== 'string' ? listFields(expression.base) : [expression];
}

/** Runs a template for one variant, as far as its expressions can be computed. */
export class Interpreter implements Environment {
  /** The branches whose conditions were answered by the variant's choices. */
  readonly forks: { branch: Branch; key: string; values: Result[] }[] = [];
  /** The offset of a `fail` that the cluster's version leads to. */
  failsAt: number | undefined;
  /** The template's own actions that have run, apart from conditions. */
  readonly actions: ActionNode[] = [];
  readonly capabilities: Capabilities;
  private calls = 0;
  private depth = 0;

  constructor(
    readonly chart: Chart,
    private readonly variant: Variant,
  ) {
    this.capabilities = variant.capabilities;
  }

  callHelper(name: string, dot: Result | undefined): Result | undefined {
    const { template, block } = this.chart.findHelper(name) ?? {};
    if (!template || !block || ++this.calls > MAX_HELPER_CALLS || this.depth > MAX_HELPER_DEPTH) return undefined;
    const { path, text } = template;
    const [parts, conditions]: [(Result | undefined)[], (Result | undefined)[]] = [[], []];
    this.depth++;
    this.walk(
      block.branches[0]?.nodes ?? [],
      { path, dot, variables: new Map(), key: name },
      {
        writeText: (start, end) => parts.push({ value: text.slice(start, end), origins: [{ path, start, end }] }),
        writeAction: (action, scope) => parts.push(this.evaluateAction(action, scope)),
        // A helper follows the default values, except into a branch that may name an old API version.
        decide(condition, branch, { start, end }): boolean | undefined {
          conditions.push(condition);
          const candidates = condition === undefined ? text.slice(start, end) : text.slice(branch.head.end, branch.end);
          if ((condition === undefined || condition.dependsOn === 'values') && PRERELEASE_VERSION.test(candidates))
            return undefined;
          if (condition === undefined || (branch.keyword === 'range' && isTruthy(condition.value)))
            parts.push(undefined);
          return isTruthy(condition?.value);
        },
      },
    );
    this.depth--;
    const known = parts.filter((part) => part !== undefined);
    if (known.length < parts.length) return undefined;
    return {
      value: known.map(({ value }) => formatPrinted(value)).join(''),
      origins: known.flatMap(({ origins }) => origins),
      dependsOn: conditions.includes(undefined) ? 'values' : combineDependencies([...known, ...conditions]),
    };
  }

  evaluateAction(action: ActionNode, scope: Scope): Result | undefined {
    return evaluate(parsePipeline(action).expression, scope, this);
  }

  /** Lists the keys of the values that the action names. */
  listValues(action: ActionNode, scope: Scope): Result[] {
    const fields = listFields(parsePipeline(action).expression).map((field) => evaluate(field, scope, this));
    return fields.flatMap((result) => (result?.valuesKey === undefined ? [] : result));
  }

  walk(nodes: readonly TemplateNode[], scope: BranchScope, output: Output): void {
    for (const node of nodes) {
      if (node.type === 'action' && this.depth === 0) this.actions.push(node);
      if (node.type === 'text') output.writeText(node.start, node.end);
      else if (node.type === 'block') this.walkBlock(node, scope, output);
      else if (isAssignment(node)) this.assign(node, scope, this.evaluateAction(node, scope));
      else if (!/^\s*(fail|break|continue)\b/.test(node.body)) output.writeAction(node, scope);
      else if (scope.isCertain && this.depth === 0 && /^\s*fail/.test(node.body)) this.failsAt ??= node.start;
    }
  }

  private assign(action: ActionNode, { variables }: Scope, result: Result | undefined): void {
    const { variables: names, isDeclaration } = parsePipeline(action);
    for (const name of names) {
      const variable = isDeclaration ? undefined : variables.get(name);
      if (variable === undefined) variables.set(name, { result });
      else variable.result = result;
    }
  }

  private walkBlock(block: BlockNode, outer: BranchScope, output: Output): void {
    if (block.branches[0]?.keyword === 'define' || output.writeBlock?.(block)) return;
    const scope = { ...outer, variables: new Map(outer.variables), isCertain: true };
    const taken = block.branches.find((branch) => {
      const { keyword, head } = branch;
      if (keyword === 'else' || keyword === 'block') return true;
      const condition = this.evaluateAction(head, scope);
      const dot = keyword === 'range' ? undefined : condition;
      this.assign(head, scope, dot);
      scope.isCertain &&= condition?.dependsOn === 'cluster';
      const isTaken = output.decide(condition, branch, block) ?? this.choose(branch, scope);
      if (isTaken && keyword !== 'if') Object.assign(scope, { dot, key: `${scope.key} ${head.body}` });
      return isTaken;
    });
    this.walk(taken?.nodes ?? [], scope, output);
  }

  /** Equal conditions get the same answer, and a condition with `not` gets the opposite one. */
  private choose(branch: Branch, scope: BranchScope): boolean {
    const { choices, takesBranches } = this.variant;
    const [, not, condition = ''] = /^(not\s+)?(.*)$/s.exec(branch.head.body) ?? [];
    const key = `${/\.Values\./.test(condition) ? '' : scope.key}:${condition.replaceAll('$.', '.').replace(/\s+/g, ' ')}`;
    const isNegated = not !== undefined;
    if (!choices.has(key)) choices.set(key, takesBranches !== isNegated);
    this.forks.push({ branch, key, values: this.listValues(branch.head, scope) });
    return choices.get(key) !== isNegated;
  }
}

/** Returns what a helper prints with the default values, if that can be known. */
export function renderHelper(chart: Chart, name: string, capabilities: Capabilities): string | undefined {
  const result = new Interpreter(chart, { capabilities, choices: new Map(), takesBranches: false }).callHelper(
    name,
    undefined,
  );
  return result && formatPrinted(result.value);
}
