import { isMap as isMapNode, isScalar, isSeq, visit } from 'yaml';
import type * as z from 'zod/mini';
import { InputError } from '../model/errors.ts';
import { HIDDEN, hideSecrets } from '../model/secrets/detector.ts';
import { type AddonName, isMap, type KeyPath, type NodeSpec, type Spec } from '../model/spec.ts';
import { didYouMean, joinWords } from '../util/text.ts';
import { MAX_NODES } from './fields.ts';
import { listSpecKeys, makeSpecSchema, SPEC_VERSION } from './schema.ts';
import { formatKeyPath, parseYaml, readYamlValue, type YamlSource } from './yaml-source.ts';

export interface SpecSource extends YamlSource {
  text: string;
  spec: Partial<Spec>;
}

type SpecKeys = ReturnType<typeof listSpecKeys>;

/** Gives the spec's own keys their usual letter case; `config` belongs to the distribution and stays as it is. */
function restoreKeyCase(node: unknown, section: string, keys: SpecKeys): void {
  if (isSeq(node)) for (const item of node.items) restoreKeyCase(item, section, keys);
  if (!isMapNode(node)) return;
  for (const { key, value } of node.items) {
    if (!isScalar(key)) continue;
    const known = keys.get(section)?.find((name) => name.toLowerCase() === String(key.value).toLowerCase());
    if (known === undefined) continue;
    if (!node.has(known)) key.value = known;
    // The keys of `mirrors` are registries, and its sections lie under them.
    const sections = known === 'mirrors' && isMapNode(value) ? value.items.map((item) => item.value) : [value];
    if (keys.has(known)) for (const inner of sections) restoreKeyCase(inner, known, keys);
  }
}

/** Keeps numbers such as `1.30` and `0644` as written, so that they do not become 1.3 and 644. */
function keepNumbersAsWritten({ document }: YamlSource): void {
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value !== 'number' || scalar.source === undefined || String(scalar.value) === scalar.source)
        return;
      scalar.value = scalar.source;
      scalar.type = 'QUOTE_DOUBLE';
    },
  });
}

/** Inside these keys, `null` has a meaning of its own. */
const KEYS_WITH_NULLS = ['config', 'values', 'labels'];

/** A key with nothing after it counts as absent, except for an add-on, which then has no settings. */
function dropEmptyKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(dropEmptyKeys);
  if (!isMap(value)) return value;
  const filled = Object.entries(value).filter(([, item]) => item !== null);
  const clean = (key: string, item: unknown): unknown => {
    if (KEYS_WITH_NULLS.includes(key)) return item;
    if (key !== 'addons' || !isMap(item)) return dropEmptyKeys(item);
    return Object.fromEntries(Object.entries(item).map(([name, settings]) => [name, dropEmptyKeys(settings ?? {})]));
  };
  return Object.fromEntries(filled.map(([key, item]) => [key, clean(key, item)]));
}

export function formatValue(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (isMap(value)) return 'a map';
  // In a spec, `user:password@host` is a login even without a scheme.
  const safe =
    typeof value === 'string' ? hideSecrets(value).replace(/^([^\s:/@]+:)(?!\/\/).*@/, `$1${HIDDEN}@`) : value;
  const text = JSON.stringify(safe) ?? 'empty';
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

function toInputError(issue: z.core.$ZodIssue, source: YamlSource, keys: SpecKeys): InputError {
  const path = issue.path.filter((key) => typeof key !== 'symbol');
  const makeError = (message: string, fix: string, at: KeyPath = path): InputError =>
    new InputError('invalid-spec', message, fix, source.place(at));
  const mayHoldPassword = path[0] === 'proxy' || path[0] === 'mirrors' || path.at(-1) === 'repository';
  if (issue.code === 'unrecognized_keys') {
    const key = issue.keys[0] ?? '';
    const section = path.at(-1) === 'credentials' || path[0] === 'addons' ? path.at(-1) : path[0];
    const known = keys.get(String(section ?? '')) ?? [];
    if (mayHoldPassword && !/^[\w-]+$/.test(key)) {
      return makeError(`${formatKeyPath(path)} has an unknown key.`, `Use ${joinWords(known, 'or')}.`);
    }
    return makeError(
      `Unknown key ${formatValue(formatKeyPath([...path, hideSecrets(key)]))}.`,
      didYouMean(key, known),
      [...path, key],
    );
  }
  if (path[0] === 'version') {
    return makeError(
      `This kubeusher reads specs of version ${SPEC_VERSION}, not ${formatValue(issue.input)}.`,
      'For the Kubernetes version use the key kubernetes. A newer spec needs a newer kubeusher.',
    );
  }
  const problem = mayHoldPassword ? 'is not valid' : `cannot be ${formatValue(issue.input)}`;
  const message = `${formatKeyPath(path)} ${issue.input === undefined ? 'is missing' : problem}.`;
  if (issue.code !== 'invalid_type') return makeError(message, issue.message);
  if (path[0] === 'addons' && path.length < 3)
    return makeError(message, 'Write each add-on that you want as a key, with {} or its settings after it.');
  return makeError(
    message,
    issue.expected === 'array' ? 'Write a list: [a, b].' : 'Write keys with values: { key: value }.',
  );
}

function completeNodes(nodes: Partial<NodeSpec>[], source: YamlSource): NodeSpec[] {
  const names = new Set<string>();
  const hasControlPlane = nodes.some((node) => node.role === 'control-plane');
  return nodes.map(({ name: explicitName, role, ...rest }, index) => {
    const name = explicitName ?? `node-${index + 1}`;
    if (names.has(name)) {
      const place = source.place(['nodes', index]);
      throw new InputError('invalid-spec', `Two nodes are named ${name}.`, 'Give each node its own name.', place);
    }
    names.add(name);
    return { name, role: role ?? (index === 0 && !hasControlPlane ? 'control-plane' : 'worker'), ...rest };
  });
}

export function parseSpec(text: string, file: string, addons: readonly AddonName[]): SpecSource {
  const source = parseYaml(text, file);
  const keys = listSpecKeys(addons);
  restoreKeyCase(source.document.contents, '', keys);
  keepNumbersAsWritten(source);
  const value = dropEmptyKeys(readYamlValue(source) ?? {});
  if (!isMap(value)) {
    const fix = 'A spec is a YAML map. The shortest one is "distro: k3s".';
    throw new InputError('invalid-spec', 'This is not a spec.', fix, { file, line: 1 });
  }
  if (Array.isArray(value.nodes) && value.nodes.length > MAX_NODES) {
    const message = `${value.nodes.length} nodes are more than the limit of ${MAX_NODES}.`;
    throw new InputError('invalid-spec', message, 'List fewer nodes.', source.place(['nodes']));
  }
  if (value.version === String(SPEC_VERSION)) value.version = SPEC_VERSION;
  const result = makeSpecSchema(addons).safeParse(value, { reportInput: true });
  if (!result.success) {
    // A newer format would explain every other error, so `version` comes first in the schema.
    const [issue] = result.error.issues;
    throw issue === undefined ? result.error : toInputError(issue, source, keys);
  }
  const { nodes, ...rest } = result.data;
  return { ...source, text, spec: { ...rest, ...(nodes?.length ? { nodes: completeNodes(nodes, source) } : {}) } };
}
