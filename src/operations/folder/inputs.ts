import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ADDONS } from '../../addons/addons.ts';
import { DISTROS } from '../../distros/distros.ts';
import { parseFacts } from '../../host/facts/facts-file.ts';
import { TYPICAL_HOSTS, typicalFacts } from '../../host/facts/typical.ts';
import type { Lock } from '../../model/cluster.ts';
import { InputError, type Place } from '../../model/errors.ts';
import type { Facts } from '../../model/facts.ts';
import type { Spec } from '../../model/spec.ts';
import { parsePreset } from '../../plan/preset-spec.ts';
import {
  type FieldParser,
  MAX_NODES,
  makeChoiceParser,
  parseClusterName,
  parseKubernetesVersion,
  parseSingleLine,
} from '../../spec/fields.ts';
import { convertToDistro, dropNodeOs, mergeSpecLayers, setWorkerCount } from '../../spec/layers.ts';
import { parseSpec, SPEC_FILE, type SpecSource } from '../../spec/parse-spec.ts';
import { PRESETS } from '../../spec/presets.ts';
import { makeSlotParser, parseDistro, parsePodSecurityLevel } from '../../spec/schema.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { MAX_SETTINGS_BYTES } from '../../util/limits.ts';
import { didYouMean } from '../../util/text.ts';
import { parseFlag } from '../flag-value.ts';

export interface AnswerFlags {
  file?: string;
  preset?: string;
  name?: string;
  distro?: string;
  kubernetes?: string;
  cni?: string;
  podSecurity?: string;
  ingress?: string;
  workers?: string;
  facts?: string;
  os?: string;
  output?: string;
  force?: boolean;
}

/** What the command line and the spec say, before any host is looked at. */
export interface Inputs {
  /** The preset, under the spec, under the flags. */
  answers: Partial<Spec>;
  source?: SpecSource;
  /** Used in place of the folder's lock file. */
  lock?: Lock;
  output?: string;
  /** For nodes without facts of their own. */
  assumed?: Facts;
  /** Not yet among the nodes, since the distribution is still open. */
  workers?: number;
  /** The preset is for another distribution than the spec, which beats it. */
  isPresetBeaten?: boolean;
  /** What the wizard has just read from other machines, by their `host`. */
  probed?: ReadonlyMap<string, Facts>;
  /** What `apply` has just read from the nodes: the releases of their programs, by node name. */
  nodeReleases?: ReadonlyMap<string, readonly string[]>;
}

const workerCount: FieldParser = (text) =>
  /^\d+$/.test(text) && Number(text) < MAX_NODES
    ? { value: text }
    : { fix: `Give a whole number from 0 to ${MAX_NODES - 1}.` };

export function requireTypicalFacts(os: string, place?: Place): Facts {
  const facts = typicalFacts(os);
  if (facts !== undefined) return facts;
  const known = TYPICAL_HOSTS.map(({ id }) => id);
  throw new InputError(
    'unknown-os',
    `No typical host is known for ${JSON.stringify(os.slice(0, 60))}.`,
    didYouMean(os, known),
    place,
  );
}

function assumedFacts({ facts: file, os }: AnswerFlags): Facts | undefined {
  if (file !== undefined && os !== undefined)
    throw new InputError('usage', '--facts and --os are two assumptions.', 'Give one of them.');
  if (file === undefined) return os === undefined ? undefined : requireTypicalFacts(os.trim().toLowerCase());
  const text = readTextFile(file, MAX_SETTINGS_BYTES);
  if (text === null)
    throw new InputError('unreadable-file', 'There is no such file.', 'Make one with: kubeusher detect --json', {
      file,
    });
  return { ...parseFacts(text, file), assumedFrom: 'file' };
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
export function findSpecFile(named = SPEC_FILE): string {
  return isFolder(named) ? join(named, SPEC_FILE) : named;
}

function sourceOf(named: string | undefined): SpecSource | undefined {
  if (named === undefined) return readSpec(SPEC_FILE);
  // The spec's paths start there, and are written into the files.
  parseFlag('--file', named, parseSingleLine);
  const file = findSpecFile(named);
  const source = readSpec(file);
  if (source === undefined)
    throw new InputError('unreadable-file', 'There is no such file.', 'Check the path after -f.', { file });
  return source;
}

function flagAnswers(flags: AnswerFlags): Partial<Spec> {
  return mergeSpecLayers({
    name: parseFlag('--name', flags.name, parseClusterName),
    distro: parseFlag('--distro', flags.distro, parseDistro),
    kubernetes: parseFlag('--kubernetes', flags.kubernetes, parseKubernetesVersion),
    cni: parseFlag('--cni', flags.cni, makeSlotParser(ADDONS, 'cni')),
    podSecurity: parseFlag('--pod-security', flags.podSecurity, parsePodSecurityLevel),
    ingress: parseFlag('--ingress', flags.ingress, makeSlotParser(ADDONS, 'ingress')),
  });
}

function presetAnswers(flags: AnswerFlags, hasAssumption: boolean): Partial<Spec> {
  const id = parseFlag('--preset', flags.preset, makeChoiceParser(PRESETS.map((preset) => preset.id)));
  const preset = PRESETS.find((candidate) => candidate.id === id);
  const spec = preset === undefined ? {} : parsePreset(preset);
  return hasAssumption ? dropNodeOs(spec) : spec;
}

function stacked(...layers: Partial<Spec>[]): Partial<Spec> {
  return layers.reduce((below, above) =>
    mergeSpecLayers(
      above.distro === undefined
        ? below
        : convertToDistro(below, above.distro, below.distro && DISTROS[below.distro].config.defaultNetwork),
      above,
    ),
  );
}

export function readInputs(flags: AnswerFlags): Inputs {
  const output =
    flags.output === undefined ? undefined : parseFlag('--output', flags.output, parseSingleLine) && flags.output;
  const assumed = assumedFacts(flags);
  const [preset, fromFlags] = [presetAnswers(flags, assumed !== undefined), flagAnswers(flags)];
  const count = parseFlag('--workers', flags.workers, workerCount);
  // A folder that was generated before keeps the answers that are not given again.
  const folder = output ?? fromFlags.name ?? preset.name ?? fromFlags.distro;
  const source =
    sourceOf(flags.file) ?? (folder !== undefined && isFolder(folder) ? readSpec(join(folder, SPEC_FILE)) : undefined);
  const { distro, ...rest } = stacked(preset, source?.spec ?? {}, fromFlags);
  const workers = count === undefined ? undefined : Number(count);
  if (distro === undefined) return { answers: rest, source, output, assumed, workers };
  const answers = { distro, ...rest };
  const isPresetBeaten = fromFlags.distro === undefined && (preset.distro ?? distro) !== distro;
  return {
    answers: workers === undefined ? answers : setWorkerCount(answers, workers),
    source,
    output,
    assumed,
    isPresetBeaten,
  };
}

export function requireSpec({ answers, source }: Inputs, fix: string): Spec {
  if (answers.distro !== undefined) return { ...answers, distro: answers.distro };
  if (source === undefined) throw new InputError('no-spec', `There is no ${SPEC_FILE} here.`, fix);
  throw new InputError('invalid-spec', 'The spec names no distro.', 'Add a line such as "distro: k3s".', {
    file: source.file,
    line: 1,
  });
}
