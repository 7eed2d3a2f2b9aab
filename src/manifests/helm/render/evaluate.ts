import { getValueAt } from '../../../model/spec.ts';
import { type Capabilities, hasApi } from '../capabilities.ts';
import type { Chart } from '../chart.ts';
import { FUNCTIONS, isTruthy } from '../go-template/functions.ts';
import type { Expression } from '../go-template/pipeline.ts';
import type { Range } from '../go-template/syntax.ts';

/** A place where a part of a value is written: a range of a template, or a key of `values.yaml`. */
export type Origin = ({ path: string } & Range) | { valuesKey: readonly string[] };

/** The value of an expression. An unknown one is `undefined` in place of this. */
export interface Result {
  value: unknown;
  origins: Origin[];
  /** With `values`, this is only the chart's default, which a user can override. */
  dependsOn?: 'values' | 'cluster';
  /** Set if the result is this key of the values itself. */
  valuesKey?: readonly string[];
}

export interface Scope {
  /** The template that the expression is in. */
  path: string;
  dot: Result | undefined;
  variables: Map<string, { result: Result | undefined }>;
}

export interface Environment {
  chart: Chart;
  capabilities: Capabilities;
  callHelper(name: string, dot: Result | undefined): Result | undefined;
}

/** A value that lets the user override the cluster's version is judged by its default, so the cluster comes first. */
export function combineDependencies(results: readonly (Result | undefined)[]): Result['dependsOn'] {
  return (['cluster', 'values'] as const).find((source) => results.some((result) => result?.dependsOn === source));
}

function readValues(chart: Chart, valuesKey: readonly string[]): Result {
  return {
    value: getValueAt(chart.defaults, ...valuesKey) ?? null,
    origins: [{ valuesKey }],
    dependsOn: 'values',
    valuesKey,
  };
}

function readField(
  { base, names }: Extract<Expression, { type: 'field' }>,
  scope: Scope,
  environment: Environment,
): Result | undefined {
  // Charts pass their root around under many names, so these two fields are recognised behind any of them.
  const root = names.findIndex((name) => name === 'Values' || name === 'Capabilities');
  if (names[root] === 'Values') return readValues(environment.chart, names.slice(root + 1));
  const { minor } = environment.capabilities;
  const KubeVersion = { Version: `v1.${minor}.0`, GitVersion: `v1.${minor}.0`, Major: '1', Minor: `${minor}` };
  const readBase = (): Result | undefined =>
    typeof base !== 'string'
      ? evaluate(base, scope, environment)
      : base === '.'
        ? scope.dot
        : scope.variables.get(base)?.result;
  const parent: Result | undefined =
    root < 0 ? readBase() : { value: { KubeVersion }, origins: [], dependsOn: 'cluster' };
  const path = names.slice(root + 1);
  if (parent === undefined || path.length === 0) return parent;
  if (parent.valuesKey !== undefined) return readValues(environment.chart, [...parent.valuesKey, ...path]);
  const value = getValueAt(parent.value, ...path);
  return value === undefined ? undefined : { ...parent, value };
}

/** `and` stops at a false operand and `or` at a true one. One that no value can change decides for all the others. */
function evaluateLogic(args: readonly (Result | undefined)[], stopsAt: boolean): Result | undefined {
  const stops = (arg: Result | undefined): boolean => arg !== undefined && isTruthy(arg.value) === stopsAt;
  const index = args.findIndex((arg) => arg === undefined || stops(arg));
  const [chosen, certain] = [args.at(index), args.find((arg) => stops(arg) && arg?.dependsOn !== 'values')];
  if (certain !== undefined) return chosen?.dependsOn === 'values' && !stopsAt ? certain : (chosen ?? certain);
  return chosen && args.some((arg) => arg?.dependsOn === 'values') ? { ...chosen, dependsOn: 'values' } : chosen;
}

/** Returns one of the operands, so that an edit goes to the place where that one is written. */
function chooseOperand(name: string, args: readonly (Result | undefined)[]): Result | undefined {
  if (name === 'required') return args[1];
  const candidates = name === 'default' ? args.toReversed() : args;
  const index =
    name === 'ternary'
      ? args[2] && Number(!isTruthy(args[2].value))
      : candidates.findIndex((arg) => arg === undefined || isTruthy(arg.value));
  const chosen = index === undefined ? undefined : candidates.at(index);
  return (
    chosen && {
      ...chosen,
      dependsOn: combineDependencies([...args.filter((arg) => arg?.dependsOn === 'values'), chosen, args[2]]),
      valuesKey: undefined,
    }
  );
}

function callFunction(name: string, args: (Result | undefined)[], environment: Environment): Result | undefined {
  if (name === 'and' || name === 'or') return evaluateLogic(args, name === 'or');
  if (/^(default|coalesce|ternary|required)$/.test(name)) return chooseOperand(name, args);
  const [first] = args;
  if (name === 'include' || name === 'template') return first && environment.callHelper(String(first.value), args[1]);
  if (name === 'tpl') return typeof first?.value === 'string' && !first.value.includes('{{') ? first : undefined;
  const known = args.filter((arg) => arg !== undefined);
  if (known.length < args.length) return undefined;
  if (name === '.Has') {
    const value = hasApi(String(first?.value), environment.capabilities);
    return value === undefined ? undefined : { value, origins: [], dependsOn: 'cluster' };
  }
  const value = FUNCTIONS.get(name)?.(...known.map((arg) => arg.value));
  if (value === undefined) return undefined;
  return { value, origins: known.flatMap(({ origins }) => origins), dependsOn: combineDependencies(known) };
}

/** Computes what can be known of an expression from the chart and the cluster's version. */
export function evaluate(expression: Expression, scope: Scope, environment: Environment): Result | undefined {
  if (expression.type === 'field') return readField(expression, scope, environment);
  if (expression.type === 'constant') {
    const { value, start, end } = expression;
    return { value, origins: [{ path: scope.path, start, end }] };
  }
  const args = expression.args.map((arg) => evaluate(arg, scope, environment));
  return callFunction(expression.name, args, environment);
}
