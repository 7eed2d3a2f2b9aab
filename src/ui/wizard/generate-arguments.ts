import { isDeepStrictEqual } from 'node:util';
import { escapeLeadingDash, formatSpecFlag } from '../../engine/own-command.ts';
import type { Spec } from '../../model/spec.ts';
import type { SpecFlags } from '../../operations/folder/inputs.ts';
import { parsePreset } from '../../plan/preset-spec.ts';
import { listSpecNodes, mergeSpecLayers, setWorkerCount } from '../../spec/layers.ts';
import type { Preset } from '../../spec/presets.ts';

const FLAGS = {
  name: '--name',
  distro: '--distro',
  kubernetes: '--kubernetes',
  cni: '--cni',
  podSecurity: '--pod-security',
  ingress: '--ingress',
} as const;

/** Builds the `generate` arguments that reproduce the wizard's files. If flags are not enough, they name the spec. */
export function buildGenerateArguments(
  spec: Spec,
  preset: Preset | undefined,
  folder: string,
  flags: SpecFlags,
): string[] {
  const base = preset === undefined ? {} : parsePreset(preset, spec.ingress);
  const keys = (Object.keys(FLAGS) as (keyof typeof FLAGS)[]).filter(
    (key) => spec[key] !== undefined && spec[key] !== base[key],
  );
  const addons = Object.keys(spec.addons ?? {}).filter((name) => base.addons?.[name] === undefined);
  const vip = spec.api?.vip === base.api?.vip ? undefined : spec.api?.vip;
  const specFromFlags: Spec = {
    ...mergeSpecLayers(base, Object.fromEntries(keys.map((key) => [key, spec[key]])), {
      addons: addons.length === 0 ? undefined : Object.fromEntries(addons.map((name) => [name, {}])),
      api: vip === undefined ? undefined : { vip },
    }),
    distro: spec.distro,
  };
  const workers = listSpecNodes(spec).filter(({ role }) => role === 'worker').length;
  const hasOtherNodes = !isDeepStrictEqual(listSpecNodes(specFromFlags), listSpecNodes(spec));
  const rebuilt = hasOtherNodes ? setWorkerCount(specFromFlags, workers) : specFromFlags;
  const normalize = (candidate: Spec): unknown =>
    JSON.parse(JSON.stringify({ ...candidate, nodes: listSpecNodes(candidate) }));
  if (!isDeepStrictEqual(normalize(rebuilt), normalize(spec))) return ['generate', ...formatSpecFlag(folder)];
  return [
    'generate',
    ...(preset === undefined ? [] : ['--preset', preset.id]),
    ...keys
      .filter((key) => spec[key] !== 'default' || base[key] !== undefined)
      .flatMap((key) => [FLAGS[key], spec[key] ?? '']),
    ...(addons.length === 0 ? [] : ['--addon', ...addons]),
    ...(vip === undefined ? [] : ['--vip', vip]),
    ...(hasOtherNodes ? ['--workers', String(workers)] : []),
    ...(flags.os === undefined ? [] : ['--os', flags.os]),
    ...(flags.facts === undefined ? [] : ['--facts', escapeLeadingDash(flags.facts)]),
    ...(folder === spec.name ? [] : ['-o', escapeLeadingDash(folder)]),
  ];
}
