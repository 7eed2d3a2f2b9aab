import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ADDONS } from '../../addons/addons.ts';
import { DISTROS } from '../../distros/distros.ts';
import { parseFacts } from '../../host/facts/facts-file.ts';
import { getTypicalFacts, TYPICAL_HOSTS } from '../../host/facts/typical.ts';
import type { Lock } from '../../model/cluster.ts';
import { InputError, type Place } from '../../model/errors.ts';
import type { Facts } from '../../model/facts.ts';
import { LOCK_FILE, SPEC_FILE } from '../../model/folder-paths.ts';
import type { Spec } from '../../model/spec.ts';
import { parsePreset } from '../../plan/preset-spec.ts';
import {
  type FieldParser,
  MAX_NODES,
  makeChoiceParser,
  parseClusterName,
  parseSingleLine,
  parseVirtualAddress,
} from '../../spec/fields.ts';
import { convertToDistro, dropNodeOs, mergeSpecLayers, setWorkerCount } from '../../spec/layers.ts';
import { parseSpec, type SpecSource } from '../../spec/parse-spec.ts';
import { PRESETS } from '../../spec/presets.ts';
import { makeAddonParser, makeSlotParser, parseDistro, parsePodSecurityLevel } from '../../spec/schema.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { parseKubernetesVersion } from '../../spec/version-field.ts';
import { MAX_SETTINGS_BYTES } from '../../util/limits.ts';
import { didYouMean } from '../../util/text.ts';
import { parseFlag } from '../flag-value.ts';

export interface SpecFlags {
  file?: string;
  preset?: string;
  name?: string;
  distro?: string;
  kubernetes?: string;
  cni?: string;
  podSecurity?: string;
  ingress?: string;
  addon?: string[];
  vip?: string;
  workers?: string;
  facts?: string;
  os?: string;
  output?: string;
  force?: boolean;
}

/** The settings from the command line and the spec, before any host is inspected. */
export interface Inputs {
  /** The merged settings. Flags override the spec, which overrides the preset. */
  settings: Partial<Spec>;
  source?: SpecSource;
  /** Used in place of the folder's lock file. */
  lock?: Lock;
  output?: string;
  /** The facts to assume for nodes that have none of their own. */
  assumed?: Facts;
  /** The value of `--workers`, if it could not be applied because no distribution is chosen yet. */
  workers?: number;
  /** The preset is for a different distribution than the spec, and the spec takes precedence. */
  isPresetOverridden?: boolean;
  /** The facts that have just been read from other machines, keyed by their `host`. */
  probed?: ReadonlyMap<string, Facts>;
  /** The releases of the binaries that `apply` has just found on the nodes, keyed by node name. */
  nodeReleases?: ReadonlyMap<string, readonly string[]>;
  /** The versions that `apply` has just found for the remote charts that had none, keyed by release name. */
  chartVersions?: ReadonlyMap<string, string>;
}

const parseWorkerCount: FieldParser = (text) =>
  /^\d+$/.test(text) && Number(text) < MAX_NODES
    ? { value: text }
    : { fix: `Use a whole number from 0 to ${MAX_NODES - 1}.` };

export function requireTypicalFacts(os: string, place?: Place): Facts {
  const facts = getTypicalFacts(os);
  if (facts !== undefined) return facts;
  const known = TYPICAL_HOSTS.map(({ id }) => id);
  throw new InputError(
    'unknown-os',
    `No typical host is known for ${JSON.stringify(os.slice(0, 60))}.`,
    didYouMean(os, known),
    place,
  );
}

function readAssumedFacts({ facts: file, os }: SpecFlags): Facts | undefined {
  if (file !== undefined && os !== undefined)
    throw new InputError('usage', '--facts and --os cannot be used together.', 'Use only one of them.');
  if (file === undefined) return os === undefined ? undefined : requireTypicalFacts(os.trim().toLowerCase());
  const text = readTextFile(file, MAX_SETTINGS_BYTES);
  if (text === null)
    throw new InputError('unreadable-file', 'There is no such file.', 'Create it with: kubeusher detect --json', {
      file,
    });
  return { ...parseFacts(text, file), assumedFrom: 'file' };
}

/** macOS can only be the workstation's OS, so assuming it says nothing about any other machine. */
export function describesOtherMachines(assumed: Facts | undefined): boolean {
  return assumed !== undefined && assumed.os.family !== 'macos';
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function readSpec(file: string): SpecSource | undefined {
  const text = readTextFile(file, MAX_SETTINGS_BYTES);
  return text === null ? undefined : parseSpec(text, file, ADDONS);
}

/** `-f` names a spec or its folder. */
export function findSpecFile(fileOrFolder = SPEC_FILE): string {
  return isFolder(fileOrFolder) ? join(fileOrFolder, SPEC_FILE) : fileOrFolder;
}

function readSpecSource(fileOrFolder: string | undefined): SpecSource | undefined {
  if (fileOrFolder === undefined) return readSpec(SPEC_FILE);
  // The spec's paths are relative to this path and end up in generated files, so it must be a single line.
  parseFlag('--file', fileOrFolder, parseSingleLine);
  const file = findSpecFile(fileOrFolder);
  const source = readSpec(file);
  if (source === undefined)
    throw new InputError('unreadable-file', 'There is no such file.', 'Check the path after -f.', { file });
  return source;
}

function parseFlagSettings(flags: SpecFlags): Partial<Spec> {
  const addons = flags.addon
    ?.flatMap((names) => names.split(','))
    .map((name) => parseFlag('--addon', name, makeAddonParser(ADDONS)));
  const vip = parseFlag('--vip', flags.vip, parseVirtualAddress);
  return mergeSpecLayers({
    name: parseFlag('--name', flags.name, parseClusterName),
    distro: parseFlag('--distro', flags.distro, parseDistro),
    kubernetes: parseFlag('--kubernetes', flags.kubernetes, parseKubernetesVersion),
    cni: parseFlag('--cni', flags.cni, makeSlotParser(ADDONS, 'cni')),
    podSecurity: parseFlag('--pod-security', flags.podSecurity, parsePodSecurityLevel),
    ingress: parseFlag('--ingress', flags.ingress, makeSlotParser(ADDONS, 'ingress')),
    addons: addons && Object.fromEntries(addons.map((name) => [name, {}])),
    api: vip === undefined ? undefined : { vip },
  });
}

function loadPresetSettings(flags: SpecFlags, ingress: string | undefined, hasAssumption: boolean): Partial<Spec> {
  const id = parseFlag('--preset', flags.preset, makeChoiceParser(PRESETS.map((preset) => preset.id)));
  const preset = PRESETS.find((candidate) => candidate.id === id);
  const spec = preset === undefined ? {} : parsePreset(preset, ingress);
  return hasAssumption ? dropNodeOs(spec) : spec;
}

function mergeSettings(...layers: Partial<Spec>[]): Partial<Spec> {
  return layers.reduce((below, above) =>
    mergeSpecLayers(
      above.distro === undefined
        ? below
        : convertToDistro(below, above.distro, below.distro && DISTROS[below.distro].config.defaultNetwork, ADDONS),
      above,
    ),
  );
}

export function readInputs(flags: SpecFlags): Inputs {
  const output =
    flags.output === undefined ? undefined : parseFlag('--output', flags.output, parseSingleLine) && flags.output;
  const assumed = readAssumedFacts(flags);
  const fromFlags = parseFlagSettings(flags);
  const preset = loadPresetSettings(flags, fromFlags.ingress, describesOtherMachines(assumed));
  const count = parseFlag('--workers', flags.workers, parseWorkerCount);
  // A folder that was generated before keeps the settings that the flags do not override.
  const folder = output ?? fromFlags.name ?? preset.name ?? fromFlags.distro;
  const source =
    readSpecSource(flags.file) ??
    (folder !== undefined && isFolder(folder) ? readSpec(join(folder, SPEC_FILE)) : undefined);
  // A generated folder has had its preset's add-ons once. Those that its spec lacks were removed, or came later.
  const isGenerated = source !== undefined && existsSync(join(dirname(source.file), LOCK_FILE));
  const base = isGenerated ? { ...preset, addons: undefined, mounts: undefined, api: undefined } : preset;
  const { distro, ...rest } = mergeSettings(base, source?.spec ?? {}, fromFlags);
  const workers = count === undefined ? undefined : Number(count);
  if (distro === undefined) return { settings: rest, source, output, assumed, workers };
  const answers = { distro, ...rest };
  const isPresetOverridden = fromFlags.distro === undefined && (preset.distro ?? distro) !== distro;
  return {
    settings: workers === undefined ? answers : setWorkerCount(answers, workers),
    source,
    output,
    assumed,
    isPresetOverridden,
  };
}

export function requireSpec({ settings, source }: Inputs, fix: string): Spec {
  if (settings.distro !== undefined) return { ...settings, distro: settings.distro };
  if (source === undefined) throw new InputError('no-spec', `There is no ${SPEC_FILE} here.`, fix);
  throw new InputError('invalid-spec', 'The spec does not set distro.', 'Add a line such as "distro: k3s".', {
    file: source.file,
    line: 1,
  });
}
