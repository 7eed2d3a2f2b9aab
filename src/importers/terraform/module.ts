import { join } from 'node:path';
import { isSecretSetting } from '../../model/secrets/names.ts';
import { MAX_NODES } from '../../spec/fields.ts';
import { hasUnknown, markUnknown } from '../common/unknown-values.ts';
import type { TerraformFiles } from './files.ts';
import { extendScope, type Scope } from './hcl/evaluate.ts';
import type { Attribute, Block, Expression } from './hcl/syntax.ts';
import { findWhollyUnknown, isValueMap, LazyObject, listPairs, toSet, type Value } from './hcl/values.ts';

const MAX_MODULE_DEPTH = 8;
/** Opening a module counts as work, so that modules that call each other reach the evaluator's limit. */
const STEPS_OF_A_MODULE = 1000;

/** One of the copies that `count` or `for_each` makes of a resource or a module. */
export interface Instance {
  address: string;
  scope: Scope;
  key?: string;
}

/** A module with the values of its variables. It computes a value only when something reads it. */
export class TerraformModule {
  readonly blocks: readonly Block[];
  readonly locals: Map<string, Attribute>;
  private readonly roots = new Map<string, Value>();

  constructor(
    private readonly files: TerraformFiles,
    private readonly folder: string,
    /** Gives the value that the caller sets for a variable. */
    private readonly getInput: (name: string) => Value | undefined,
    /** The addresses of the module calls that lead here. */
    private readonly callers: readonly string[] = [],
  ) {
    this.blocks = files.readModule(folder);
    this.locals = new Map(this.blocks.flatMap(({ type, attributes }) => (type === 'locals' ? [...attributes] : [])));
  }

  readonly scope: Scope = (name) => {
    if (!this.roots.has(name)) this.roots.set(name, this.createRoot(name));
    return this.roots.get(name) ?? null;
  };

  /** Returns the markers of what is unknown, if the number of instances depends on that. */
  listInstances(block: Block): Instance[] | string {
    const address = this.qualify([block.type === 'resource' ? [] : block.type, block.labels].flat().join('.'));
    const [count, each] = ['count', 'for_each'].map((name) => this.evaluate(block.attributes.get(name)));
    const unknown = findWhollyUnknown(count ?? null, each ?? null);
    if (unknown !== undefined) return unknown;
    if (count !== undefined && !(Number(count) >= 0 && Number(count) <= MAX_NODES))
      return markUnknown(`the count of ${address}`);
    if (count !== undefined)
      return Array.from({ length: Number(count) }, (_, index) => ({
        address: `${address}[${index}]`,
        scope: extendScope(this.scope, { count: { index } }),
      }));
    if (!Array.isArray(each) && !isValueMap(each)) return [{ address, scope: this.scope }];
    return listPairs(each).map(([key, value]) => ({
      address: /^[\w.-]{1,63}$/.test(String(key)) ? `${address}["${key}"]` : `${address}[…]`,
      scope: extendScope(this.scope, { each: { key, value } }),
      key: String(key),
    }));
  }

  /** Returns `undefined` for a module that is not a folder of this configuration. */
  openChild(call: Block, { address, scope }: Instance): TerraformModule | undefined {
    const source = this.evaluate(call.attributes.get('source'));
    if (typeof source !== 'string' || !/^\.\.?\//.test(source) || this.callers.length >= MAX_MODULE_DEPTH)
      return undefined;
    const getInput = (name: string): Value | undefined => this.evaluate(call.attributes.get(name), scope);
    const child = new TerraformModule(this.files, join(this.folder, source, '.').replace(/\/$/, ''), getInput, [
      ...this.callers,
      address,
    ]);
    this.files.evaluator.countSteps(STEPS_OF_A_MODULE + child.blocks.length);
    return child;
  }

  private qualify(name: string): string {
    return [this.callers.at(-1) ?? [], name].flat().join('.');
  }

  private evaluate(attribute: Attribute | undefined, scope = this.scope): Value | undefined {
    return attribute && this.files.evaluator.evaluateAttribute(attribute, scope);
  }

  private findBlock(type: string, ...labels: string[]): Block | undefined {
    return this.blocks.find((block) => block.type === type && block.labels.join() === labels.join());
  }

  private createRoot(name: string): Value {
    const create = (compute: (key: string) => Value | undefined): Value => new LazyObject(this.qualify(name), compute);
    if (name === 'var') return create((key) => this.readVariable(key));
    if (name === 'local') return create((key) => this.evaluate(this.locals.get(key)));
    if (name === 'path') return { module: this.folder, root: '.', cwd: '.' };
    if (name === 'module') return create((key) => this.readModule(key));
    if (name === 'data')
      return create(
        (type) => new LazyObject(this.qualify(`data.${type}`), (key) => this.readResource('data', type, key)),
      );
    return create((key) => this.readResource('resource', name, key));
  }

  private readVariable(name: string): Value | undefined {
    const attributes = this.findBlock('variable', name)?.attributes;
    const input = this.getInput(name);
    const value = input === undefined ? this.evaluate(attributes?.get('default')) : input;
    // A secret could end up under any key, where nothing would recognise it as one.
    const isSecret = typeof value === 'string' && !hasUnknown(value) && isSecretSetting(name, value);
    if (isSecret || this.evaluate(attributes?.get('sensitive')) === true)
      return markUnknown(`the sensitive ${this.qualify(`var.${name}`)}`);
    return value === undefined ? undefined : this.applyType(value, attributes?.get('type')?.expression);
  }

  /** Converts a variable's value to its declared type, which also fills in the defaults of `optional` attributes. */
  private applyType(value: Value, type: Expression | undefined): Value {
    if (type?.type === 'name') {
      if (type.name === 'string' && (typeof value === 'number' || typeof value === 'boolean')) return String(value);
      if (type.name === 'number' && typeof value === 'string' && /^-?[\d.]+$/.test(value)) return Number(value);
      return type.name === 'bool' && (value === 'true' || value === 'false') ? value === 'true' : value;
    }
    if (type?.type !== 'call') return value;
    const [inner, fallback] = type.args;
    if (type.name === 'optional')
      return this.applyType(value ?? (fallback ? this.files.evaluator.evaluate(fallback, this.scope) : null), inner);
    if (Array.isArray(value)) {
      const items = value.map((item) => this.applyType(item, inner));
      return type.name === 'set' ? toSet(items) : items;
    }
    if (!isValueMap(value)) return value;
    if (inner?.type !== 'object')
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.applyType(item, inner)]));
    const keys = inner.entries.flatMap(([key, itemType]) =>
      key.type === 'literal' ? { key: String(key.value), itemType } : [],
    );
    return Object.fromEntries(
      keys.map(({ key, itemType }) => [
        key,
        this.applyType(Object.hasOwn(value, key) ? (value[key] ?? null) : null, itemType),
      ]),
    );
  }

  /** Returns one object, a list for `count`, or a map for `for_each`. */
  private collectInstances(block: Block, read: (instance: Instance) => Value): Value | undefined {
    const instances = this.listInstances(block);
    if (typeof instances === 'string') return undefined;
    if (block.attributes.has('for_each'))
      return Object.fromEntries(instances.map((instance) => [instance.key, read(instance)]));
    return block.attributes.has('count') ? instances.map(read) : instances.map(read)[0];
  }

  /** Of a resource, only the arguments are known. What its provider computes is not. */
  private readResource(kind: string, type: string, name: string): Value | undefined {
    const block = this.findBlock(kind, type, name);
    if (block === undefined) return undefined;
    return this.collectInstances(
      block,
      ({ address, scope }) =>
        new LazyObject(address, (key) => this.evaluate(block.attributes.get(key), scope) ?? undefined),
    );
  }

  private readModule(name: string): Value | undefined {
    const call = this.findBlock('module', name);
    if (call === undefined) return undefined;
    return this.collectInstances(call, (instance) => {
      const child = this.openChild(call, instance);
      return new LazyObject(instance.address, (key) =>
        child?.evaluate(child.findBlock('output', key)?.attributes.get('value')),
      );
    });
  }
}
