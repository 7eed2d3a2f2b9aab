import { isDeepStrictEqual } from 'node:util';
import { escapeLeadingDash, formatSpecFlag } from '../../engine/own-command.ts';
import type { Spec } from '../../model/spec.ts';
import type { AnswerFlags } from '../../operations/folder/inputs.ts';
import { presetSpec } from '../../plan/preset-spec.ts';
import { layered, nodesOf, withWorkers } from '../../spec/layers.ts';
import type { Preset } from '../../spec/presets.ts';

const FLAGS = {
  name: '--name',
  distro: '--distro',
  kubernetes: '--kubernetes',
  cni: '--cni',
  podSecurity: '--pod-security',
  ingress: '--ingress',
} as const;

/** The arguments with which `generate` gives the wizard's files. What no flag can say takes the spec itself. */
export function buildGenerateArguments(
  spec: Spec,
  preset: Preset | undefined,
  folder: string,
  flags: AnswerFlags,
): string[] {
  const base = preset === undefined ? {} : presetSpec(preset);
  const keys = (Object.keys(FLAGS) as (keyof typeof FLAGS)[]).filter(
    (key) => spec[key] !== undefined && spec[key] !== base[key],
  );
  const flagged: Spec = {
    ...layered(base, Object.fromEntries(keys.map((key) => [key, spec[key]]))),
    distro: spec.distro,
  };
  const workers = nodesOf(spec).filter(({ role }) => role === 'worker').length;
  const hasOtherNodes = !isDeepStrictEqual(nodesOf(flagged), nodesOf(spec));
  const rebuilt = hasOtherNodes ? withWorkers(flagged, workers) : flagged;
  const plain = (some: Spec): unknown => JSON.parse(JSON.stringify({ ...some, nodes: nodesOf(some) }));
  if (!isDeepStrictEqual(plain(rebuilt), plain(spec))) return ['generate', ...formatSpecFlag(folder)];
  return [
    'generate',
    ...(preset === undefined ? [] : ['--preset', preset.id]),
    ...keys.filter((key) => spec[key] !== 'default').flatMap((key) => [FLAGS[key], spec[key] ?? '']),
    ...(hasOtherNodes ? ['--workers', String(workers)] : []),
    ...(flags.os === undefined ? [] : ['--os', flags.os]),
    ...(flags.facts === undefined ? [] : ['--facts', escapeLeadingDash(flags.facts)]),
    ...(folder === spec.name ? [] : ['-o', escapeLeadingDash(folder)]),
  ];
}
