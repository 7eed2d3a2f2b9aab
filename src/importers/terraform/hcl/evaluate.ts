import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../../model/errors.ts';
import { groupBy } from '../../../util/group-by.ts';
import { describeExceededLimit, measureExpandedSize, SETTINGS_SIZE_LIMIT } from '../../../util/limits.ts';
import { hasUnknown, markUnknown } from '../../common/unknown-values.ts';
import { callFunction } from './functions.ts';
import type { Attribute, Expression } from './syntax.ts';
import {
  EvaluationError,
  findAnyUnknown,
  findWhollyUnknown,
  isValueMap,
  LazyObject,
  listPairs,
  toBoolean,
  toList,
  toNumber,
  toText,
  type Value,
} from './values.ts';

/** Gives the value of a name. */
export type Scope = (name: string) => Value;

/** Calls a function that reads a file. Returns `undefined` for the name of another function. */
export type FileFunctions = (name: string, args: Value[]) => Value | undefined;

// A few lines can compute values of any size, so the work and the depth of references are limited.
const MAX_STEPS = 2_000_000;
const MAX_REFERENCE_DEPTH = 400;

const NUMBER_OPERATORS: Record<string, (a: number, b: number) => Value> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

export function extendScope(scope: Scope, names: Record<string, Value>): Scope {
  return (name) => (Object.hasOwn(names, name) ? (names[name] ?? null) : scope(name));
}

function operate(operator: string, operands: Value[]): Value {
  const [left = null, right = null] = operands;
  // One known operand can decide these.
  if (operator === '&&' && operands.includes(false)) return false;
  if (operator === '||' && operands.includes(true)) return true;
  const unknown = findAnyUnknown(...operands);
  if (unknown !== undefined) return unknown;
  if (operands.length === 1) return operator === '!' ? !toBoolean(left) : -toNumber(left);
  if (operator === '==' || operator === '!=') return isDeepStrictEqual(left, right) === (operator === '==');
  if (operator === '&&') return toBoolean(left) && toBoolean(right);
  if (operator === '||') return toBoolean(left) || toBoolean(right);
  return NUMBER_OPERATORS[operator]?.(toNumber(left), toNumber(right)) ?? null;
}

function getMember(source: Value, key: Value): Value {
  const unknown = findAnyUnknown(key);
  if (unknown !== undefined) return unknown;
  if (source instanceof LazyObject) return source.get(toText(key));
  if (typeof source === 'string' && hasUnknown(source)) return source;
  const isMember = isValueMap(source) && Object.hasOwn(source, toText(key));
  const member = Array.isArray(source) ? source[toNumber(key)] : isMember ? source[toText(key)] : undefined;
  if (member === undefined) throw new EvaluationError();
  return member;
}

function attempt(compute: () => Value): Value | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof EvaluationError) return undefined;
    throw error;
  }
}

/** Computes the expressions of one configuration, as far as that is possible without any provider. */
export class Evaluator {
  private steps = 0;
  private depth = 0;
  private place: Pick<Attribute, 'file' | 'line'> | undefined;

  constructor(private readonly callFileFunction: FileFunctions) {}

  /** An expression that fails gives an unknown value, so that only the settings that need it are lost. */
  evaluateAttribute(attribute: Attribute, scope: Scope): Value {
    const outer = this.place;
    this.place = { file: attribute.file, line: attribute.line };
    const value = attempt(() => this.evaluate(attribute.expression, scope));
    this.place = outer ?? this.place;
    return value === undefined ? markUnknown(`the expression at ${attribute.file}:${attribute.line}`) : value;
  }

  evaluate(expression: Expression, scope: Scope): Value {
    try {
      if (++this.depth > MAX_REFERENCE_DEPTH) this.refuse('refers to itself, or through too many other values');
      const value = this.compute(expression, scope);
      this.spend(/^(call|template|tuple|object|for|splat)$/.test(expression.type) ? value : null);
      return value;
    } finally {
      this.depth--;
    }
  }

  /** Counts a value against the limits. */
  spend(value: Value): void {
    const size = measureExpandedSize([value], (part) => {
      if (Array.isArray(part)) return part;
      return isValueMap(part) ? Object.values(part) : typeof part === 'string' ? part : '';
    });
    const excess = describeExceededLimit(size, SETTINGS_SIZE_LIMIT);
    if (excess !== undefined) this.refuse(`has ${excess}`);
    this.countSteps(size.values + size.characters / 100);
  }

  countSteps(count: number): void {
    this.steps += count;
    if (this.steps > MAX_STEPS) this.refuse('takes too many steps to compute');
  }

  private refuse(problem: string): never {
    const fix = 'Import the state instead: terraform show -json | kubeusher import -';
    throw new InputError('past-limit', `This value ${problem}.`, fix, this.place);
  }

  private compute(expression: Expression, scope: Scope): Value {
    const evaluate = (inner: Expression): Value => this.evaluate(inner, scope);
    switch (expression.type) {
      case 'literal':
        return expression.value;
      case 'name':
        return scope(expression.name);
      case 'get':
        return getMember(evaluate(expression.source), evaluate(expression.key));
      case 'splat': {
        const source = evaluate(expression.source);
        if (typeof source === 'string' && hasUnknown(source)) return source;
        const items = Array.isArray(source) ? source : source === null ? [] : [source];
        return items.map((item) => this.evaluate(expression.each, extendScope(scope, { '*': item })));
      }
      case 'call':
        return this.call(expression, scope);
      case 'operation':
        return operate(expression.operator, expression.operands.map(evaluate));
      case 'conditional': {
        const condition = evaluate(expression.condition);
        return findAnyUnknown(condition) ?? evaluate(toBoolean(condition) ? expression.ifTrue : expression.ifFalse);
      }
      case 'tuple':
        return expression.items.map(evaluate);
      case 'object':
        return Object.fromEntries(expression.entries.map(([key, value]) => [toText(evaluate(key)), evaluate(value)]));
      case 'for':
        return this.loop(expression, scope);
      case 'template':
        return expression.parts
          .map(evaluate)
          .map((part) => findWhollyUnknown(part) ?? toText(part))
          .join('');
    }
  }

  private loop(expression: Extract<Expression, { type: 'for' }>, scope: Scope): Value {
    const { keyName = '', valueName, key, condition, groups } = expression;
    const collection = this.evaluate(expression.collection, scope);
    const unknownCollection = findWhollyUnknown(collection);
    if (unknownCollection !== undefined) return unknownCollection;
    const results: [string, Value][] = [];
    for (const [itemKey, item] of listPairs(collection)) {
      const inner = extendScope(scope, { [keyName]: itemKey, [valueName]: item });
      const isIncluded = condition === undefined || this.evaluate(condition, inner);
      const unknown = findAnyUnknown(isIncluded);
      if (unknown !== undefined) return unknown;
      if (toBoolean(isIncluded))
        results.push([key ? toText(this.evaluate(key, inner)) : '', this.evaluate(expression.value, inner)]);
    }
    if (key === undefined) return results.map(([, value]) => value);
    if (!groups) return Object.fromEntries(results);
    return Object.fromEntries(
      [...groupBy(results, ([name]) => name)].map(([name, group]) => [name, group.map(([, value]) => value)]),
    );
  }

  private call({ name, args, spreadsLast }: Extract<Expression, { type: 'call' }>, scope: Scope): Value {
    if (name === 'try' || name === 'can') {
      for (const arg of args) {
        const value = attempt(() => this.evaluate(arg, scope));
        if (value !== undefined) return name === 'try' ? value : (findWhollyUnknown(value) ?? true);
      }
      if (name === 'can') return false;
      throw new EvaluationError();
    }
    const values = args.map((arg) => this.evaluate(arg, scope));
    const spread = spreadsLast ? (values.pop() ?? null) : [];
    const unknown = findWhollyUnknown(spread);
    if (unknown !== undefined) return unknown;
    values.push(...toList(spread));
    if (name !== 'lookup') return this.callFileFunction(name, values) ?? callFunction(name, values);
    const [map = null, key = null, fallback] = values;
    const member = attempt(() => getMember(map, key));
    return member !== undefined ? member : fallback !== undefined ? fallback : getMember(map, key);
  }
}
