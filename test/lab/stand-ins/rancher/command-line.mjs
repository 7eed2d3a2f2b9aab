// Follows k3s's pkg/configfilearg/{parser,defaultparser}.go, which RKE2's main.go calls too: the config files become flags,
// and go in front of those on the command line.
import { parse } from 'yaml';
import { Fatal, Unheeded } from './errors.mjs';
import { findEngine, hasSaveCommand, listFlags, readMinor, VARIABLES } from './flags.mjs';

/** As Go's yaml.v2 reads it: `yes` is true and `0644` is 420, but `10:20` and dates stay text, and a key may repeat. */
const YAML_V2 = {
  version: '1.1',
  uniqueKeys: false,
  mapAsMap: true,
  customTags: (tags) => tags.filter(({ format, tag }) => format !== 'TIME' && !tag.endsWith(':timestamp')),
};

function parseConfigFile(path, text) {
  try {
    return [...(parse(text, YAML_V2) ?? new Map()).entries()];
  } catch ({ message }) {
    throw new Fatal(`${path}: yaml: ${message}`);
  }
}

/** The keys of config.yaml and its drop-ins, each with its list of values. A later file replaces a key, or adds with `key+`. */
function mergeConfig(machine, main, engine) {
  const dropIns = machine.list(`${main}.d`).filter((name) => /\.ya?ml$/i.test(name));
  if (engine < 21 && dropIns.length > 0) throw new Unheeded(`this release does not read ${main}.d/${dropIns[0]}`);
  const merged = new Map();
  for (const path of [main, ...dropIns.sort().map((name) => `${main}.d/${name}`)]) {
    for (const [written, value] of parseConfigFile(path, machine.read(path) ?? '')) {
      const key = engine < 21 ? String(written) : String(written).replace(/\+$/, '');
      const earlier = key === String(written) ? [] : (merged.get(key) ?? []);
      merged.set(key, [...earlier, ...[value].flat()]);
    }
  }
  return merged;
}

/** Pairs of a flag and its text. As in Go, a switch never takes the next word. */
function parseWords(words, findFlag) {
  const pairs = [];
  for (let index = 0; index < words.length; index++) {
    const [, name, text] = /^--?([^=]+)(?:=(.*))?$/s.exec(words[index]) ?? [];
    if (name === undefined) throw new Unheeded(`the real program reads no flag from "${words[index]}" on`);
    const flag = findFlag(name);
    if (flag === undefined) throw new Fatal(`flag provided but not defined: -${name}`);
    const value = text ?? (flag.type === 'switch' ? 'true' : words[++index]);
    if (value === undefined) throw new Fatal(`flag needs an argument: -${name}`);
    pairs.push([flag, value]);
  }
  return pairs;
}

function convert({ name, type }, text) {
  if (type === 'text' || type === 'list') return text;
  if (type === 'number' && /^-?\d+$/.test(text)) return Number(text);
  if (type === 'switch' && /^(1|t|T|true|True|TRUE)$/.test(text)) return true;
  if (type === 'switch' && /^(0|f|F|false|False|FALSE)$/.test(text)) return false;
  throw new Fatal(`invalid value "${text}" for flag -${name}: parse error`);
}

function readConfigPairs({ product, engine, command }, config, findFlag) {
  return [...config].flatMap(([key, values]) => {
    const flag = findFlag(key);
    if (flag === undefined) {
      // The file is the server's, so it is usual that the snapshot command has no use for most of it.
      if (command === 'etcd-snapshot') return [];
      // Only commands with a list of their valid flags skip a key, and k3s's agent has none.
      if (engine < 21 || (product === 'k3s' && command === 'agent'))
        throw new Fatal(`flag provided but not defined: -${key}`);
      throw new Unheeded(`Unknown flag --${key} found in config.yaml, which the real ${product} ${command} skips`);
    }
    if (values.some((value) => value instanceof Map || Array.isArray(value)))
      throw new Unheeded(`${key} holds a map, which the real program turns into meaningless text`);
    if (flag.type !== 'list' && values.length > 1)
      throw new Unheeded(`${key} takes one value, and the real program keeps only the last`);
    return values.map((value) => [flag, String(value ?? '')]);
  });
}

/** `etcd-snapshot` itself takes a snapshot until 1.26. */
function skipSubcommand(product, minor, words) {
  const [first = '-'] = words;
  if (first === 'save' && hasSaveCommand(product, minor)) return words.slice(1);
  if (first.startsWith('-') && minor <= 26) return words;
  if (first === 'save') throw new Fatal('this command does not take any arguments');
  throw new Unheeded(`"etcd-snapshot ${words.join(' ')}" is not how 1.${minor} saves a snapshot`);
}

/** What `k3s` or `rke2` makes of its arguments, its config files and its variables: `flags` has each one that is set. */
export function parseCommandLine({ product, tag }, [command, ...rest], machine) {
  if (!['server', 'agent', 'etcd-snapshot'].includes(command)) throw new Unheeded(`no stand-in has ${command}`);
  const minor = readMinor(tag);
  const engine = findEngine(product, minor);
  const known = listFlags(product, minor, command);
  const findFlag = (word) => known.find(({ name, alias }) => word === name || word === alias);
  const readVariable = (name) => machine.env[`${product.toUpperCase()}_${name}`] || undefined;

  const given = parseWords(command === 'etcd-snapshot' ? skipSubcommand(product, minor, rest) : rest, findFlag);
  const path = readVariable('CONFIG_FILE') ?? given.find(([{ name }]) => name === 'config')?.[1];
  const main = path ?? `/etc/rancher/${product}/config.yaml`;
  const config = findFlag('config') ? mergeConfig(machine, main, engine) : new Map();
  if (path !== undefined && machine.read(path) === undefined && config.size === 0)
    throw new Fatal(`stat ${path}: no such file or directory`);

  const pairs = [...readConfigPairs({ product, engine, command }, config, findFlag), ...given];
  const fromVariables = known
    .filter((flag) => flag.name in VARIABLES && !pairs.some(([set]) => set === flag))
    .map((flag) => [flag, readVariable(VARIABLES[flag.name])])
    .filter(([, text]) => text !== undefined);
  const flags = {};
  for (const [flag, text] of [...fromVariables, ...pairs])
    flags[flag.name] = flag.type === 'list' ? [...(flags[flag.name] ?? []), text] : convert(flag, text);
  return { product, tag, minor, engine, command, flags };
}
