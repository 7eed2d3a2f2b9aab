import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { ADDONS } from '../../addons/addons.ts';
import type { Lock } from '../../model/cluster.ts';
import { InputError } from '../../model/errors.ts';
import { LOCK_FILE } from '../../model/folder-paths.ts';
import { getValueAt, isMap, SLOTS } from '../../model/spec.ts';
import { parseLock } from '../../spec/lock.ts';
import { parseSpec } from '../../spec/parse-spec.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { parseYaml, readYamlValue } from '../../spec/yaml-source.ts';
import { MAX_SETTINGS_BYTES } from '../../util/limits.ts';
import { type Inputs, requireSpec } from './inputs.ts';
import { buildPlanInput } from './prepare.ts';

type Settings = Record<string, unknown>;

/** These keys identify the cluster and its machines, so an error in one of them is never ignored. */
const IDENTIFYING_KEYS = ['version', 'distro', 'name', 'context', 'role', 'host'];

const isIdentifying = (key: string): boolean => IDENTIFYING_KEYS.includes(key.toLowerCase());

export const isKnownAddon = (name: unknown): boolean => ADDONS.some((addon) => addon.name === name);

/** Returns `undefined` in place of an `InputError`. */
export function tryInput<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function readSettings(file: string): Settings | undefined {
  const text = readTextFile(file, MAX_SETTINGS_BYTES);
  const value = text === null ? undefined : readYamlValue(parseYaml(text, file));
  return isMap(value) ? value : undefined;
}

/** Reads a lock without the add-ons that this kubeusher does not have. */
function salvageLock(file: string): Lock | undefined {
  const lock = readSettings(file);
  if (lock === undefined) return undefined;
  for (const slot of SLOTS) if (!isKnownAddon(getValueAt(lock, slot, 'name'))) lock[slot] = null;
  if (Array.isArray(lock.addons)) lock.addons = lock.addons.filter((addon) => isKnownAddon(getValueAt(addon, 'name')));
  return parseLock(stringify(lock), file, ADDONS);
}

function pickIdentifying(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => isIdentifying(key)));
}

/** Tries each key on its own. `config` is split further, since a removal needs the paths and sockets in it. */
function dropInvalidKeys(settings: Settings, isValid: (settings: Settings) => boolean): Settings {
  const base = pickIdentifying(settings);
  const entries = Object.entries(settings).flatMap(([key, value]) => {
    if (isIdentifying(key) || isValid({ ...base, [key]: value })) return [[key, value]];
    if (key.toLowerCase() !== 'config' || !isMap(value)) return [];
    const valid = Object.entries(value).filter(([name, item]) => isValid({ ...base, [key]: { [name]: item } }));
    return [[key, Object.fromEntries(valid)]];
  });
  return Object.fromEntries(entries);
}

/** Reads a spec and its lock without the keys that are not valid. Throws if what identifies the cluster is not valid. */
export function salvageInputs(file: string): Inputs {
  const lock = salvageLock(join(dirname(file), LOCK_FILE));
  const toInputs = (settings: Settings): Inputs => {
    const source = parseSpec(stringify(settings), file, ADDONS);
    return { settings: source.spec, source, lock };
  };
  const isValid = (settings: Settings): boolean =>
    tryInput(() => {
      const inputs = toInputs(settings);
      return buildPlanInput(inputs, requireSpec(inputs, ''), undefined, 'apply');
    }) !== undefined;

  const all = readSettings(file) ?? {};
  const { [Object.keys(all).find((key) => key.toLowerCase() === 'nodes') ?? 'nodes']: nodes, ...rest } = all;
  const salvageNode = (node: unknown): unknown =>
    isMap(node) ? dropInvalidKeys(node, (part) => isValid({ ...pickIdentifying(rest), nodes: [part] })) : node;
  return toInputs({ ...dropInvalidKeys(rest, isValid), nodes: Array.isArray(nodes) ? nodes.map(salvageNode) : nodes });
}
