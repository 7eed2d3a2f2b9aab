import { joinWords } from '../../util/text.ts';
import { ConfigEntry } from '../common/entry.ts';
import type { ImportJob } from '../common/job.ts';
import { listUnknownNames } from '../common/unknown-values.ts';
import type { TerraformFiles } from './files.ts';
import { extendScope, type Scope } from './hcl/evaluate.ts';
import { parseHcl } from './hcl/parse.ts';
import type { Block, Expression } from './hcl/syntax.ts';
import { findWhollyUnknown, isValueMap, listPairs, type Value } from './hcl/values.ts';
import { TerraformModule } from './module.ts';
import { type ClusterResource, IMPORT_STATE } from './resource.ts';

/** These say how Terraform manages a resource, and nothing about the cluster. */
const META_ARGUMENTS = ['count', 'for_each', 'depends_on', 'provider', 'lifecycle', 'timeouts', 'connection'];

/** Each block counts as work, so that nested `dynamic` blocks reach the evaluator's limit. */
const STEPS_OF_A_BLOCK = 100;

/** What the locals of a generated main.tf come to, without the secrets and the workarounds for the provider. */
const GENERATED_LOCALS = `
filled       = local.source
checksums    = ""
cluster_yaml = file("\${path.module}/cluster.yml")
`;

/** Whether the expression is `local.config.KEY`, alone or with a fallback in `try`. */
function repeatsConfig(expression: Expression | undefined): boolean {
  if (expression?.type === 'call') return expression.name === 'try' && repeatsConfig(expression.args[0]);
  if (expression?.type !== 'get') return false;
  const { source, key } = expression;
  if (source.type !== 'name') return repeatsConfig(source);
  return source.name === 'local' && key.type === 'literal' && key.value === 'config';
}

/**
 * A generated main.tf only hands cluster.yml to the provider. Its arguments that repeat a key of that file are removed,
 * and those that the user has added or changed stay.
 */
function simplifyGenerated({ locals }: TerraformModule, block: Block): Block | undefined {
  if (!['source', 'filled', 'config', 'checksums'].every((name) => locals.has(name))) return undefined;
  for (const [name, attribute] of parseHcl(block.file, GENERATED_LOCALS).attributes) locals.set(name, attribute);
  const simplify = (inner: Block): Block => {
    const attributes = [...inner.attributes].filter(([, { expression }]) => !repeatsConfig(expression));
    const blocks = inner.blocks.map(simplify).filter((child) => child.attributes.size + child.blocks.length > 0);
    return { ...inner, attributes: new Map(attributes), blocks };
  };
  return simplify(block);
}

/** Returns the blocks that a `dynamic` block stands for, each with the scope of its item. */
function expandDynamic(job: ImportJob, files: TerraformFiles, block: Block, scope: Scope): [Block, Scope][] {
  const [type = ''] = block.labels;
  const [each, iterator] = [block.attributes.get('for_each'), block.attributes.get('iterator')?.expression];
  const content = block.blocks.find((child) => child.type === 'content');
  const collection = each ? files.evaluator.evaluateAttribute(each, scope) : null;
  const unknown = findWhollyUnknown(collection);
  if (content === undefined || (unknown === undefined && !Array.isArray(collection) && !isValueMap(collection))) {
    job.reportDropped(
      block,
      `dynamic "${type}"`,
      'it needs a list or a map in for_each, and a content block',
      'Correct it and import again.',
    );
    return [];
  }
  if (unknown !== undefined) {
    const message = `The spec has one ${type} block in place of these, because import cannot know the value of ${joinWords(listUnknownNames(unknown))}.`;
    job.report('warning', 'import-unresolved', each ?? block, message, `Complete the spec, or ${IMPORT_STATE}`);
  }
  const name = iterator?.type === 'name' ? iterator.name : iterator?.type === 'literal' ? String(iterator.value) : type;
  const pairs: [Value, Value][] = unknown === undefined ? listPairs(collection) : [[unknown, unknown]];
  return pairs.map(([key, value]) => [{ ...content, type }, extendScope(scope, { [name]: { key, value } })]);
}

/** `null` means that an argument, or a key of a map in it, is not set. */
function toPlainValue(value: Value): unknown {
  return JSON.parse(JSON.stringify(value, (_, part: Value) => part ?? undefined));
}

/** Gives a block the form that it has in the state: its attributes, and a list for each type of nested block. */
function evaluateBlock(job: ImportJob, files: TerraformFiles, block: Block, scope: Scope): ConfigEntry {
  const entry = ConfigEntry.fromValue({}, block);
  files.evaluator.countSteps(STEPS_OF_A_BLOCK);
  for (const [name, attribute] of block.attributes) {
    if (META_ARGUMENTS.includes(name) && block.type === 'resource') continue;
    const value = files.evaluator.evaluateAttribute(attribute, scope);
    files.evaluator.spend(value);
    if (value !== null) entry.add(name, toPlainValue(value), attribute);
  }
  for (const child of block.blocks.filter(({ type }) => !META_ARGUMENTS.includes(type))) {
    const blocks: [Block, Scope][] =
      child.type === 'dynamic' ? expandDynamic(job, files, child, scope) : [[child, scope]];
    for (const [inner, innerScope] of blocks) {
      const list = entry.at(inner.type).exists ? entry.at(inner.type) : entry.add(inner.type, [], child);
      list.attach(evaluateBlock(job, files, inner, innerScope));
    }
  }
  return entry;
}

function listInModule(job: ImportJob, files: TerraformFiles, module: TerraformModule): ClusterResource[] {
  const isCluster = ({ type, labels }: Block): boolean => type === 'resource' && labels[0] === 'rke_cluster';
  const blocks = [...module.blocks.filter(isCluster), ...module.blocks.filter(({ type }) => type === 'module')];
  return blocks.flatMap((block) => {
    const listed = module.listInstances(block);
    // If the number of instances is unknown, one stands for all.
    const instances =
      typeof listed === 'string'
        ? [
            {
              address: [block.type === 'module' ? 'module' : [], block.labels].flat().join('.'),
              scope: extendScope(module.scope, { each: listed, count: { index: 0 } }),
            },
          ]
        : listed;
    return instances.flatMap((instance): ClusterResource[] => {
      if (block.type === 'module') {
        const child = module.openChild(block, instance);
        return child === undefined ? [] : listInModule(job, files, child);
      }
      const generated = simplifyGenerated(module, block);
      const readArguments = (): ConfigEntry => evaluateBlock(job, files, generated ?? block, instance.scope);
      return [{ address: instance.address, place: block, isGenerated: generated !== undefined, readArguments }];
    });
  });
}

/** Lists the rke_cluster resources of a configuration and of its local modules, starting with the file that is named. */
export function listConfiguredClusters(job: ImportJob, files: TerraformFiles): ClusterResource[] {
  const values = files.readVariableValues();
  const root: TerraformModule = new TerraformModule(files, '.', (name) => {
    const attribute = values.get(name);
    return attribute && files.evaluator.evaluateAttribute(attribute, root.scope);
  });
  return listInModule(job, files, root);
}
