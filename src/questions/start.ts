import { minorOf } from '../catalog/versions.ts';
import { DISTROS } from '../distros/distros.ts';
import { engineOf, type Facts } from '../model/facts.ts';
import type { DistroId, Spec } from '../model/spec.ts';
import { presetSpec } from '../plan/preset-spec.ts';
import { layered, withoutSystems, withWorkers } from '../spec/layers.ts';
import { PRESETS, type Preset } from '../spec/presets.ts';
import { complete, outlookOf } from './outlook.ts';
import { type Choice, menu } from './prompts.ts';
import type { Moment, Prompt, Question, Situation } from './question.ts';

export const CUSTOM = 'custom';
export const UPGRADE = 'upgrade';
const AS_GIVEN = 'given';

export function isCustom({ answers }: Moment): boolean {
  return answers.start === CUSTOM;
}

export function presetOf({ answers }: Pick<Moment, 'answers'>): Preset | undefined {
  return PRESETS.find(({ id }) => id === answers.start);
}

/** The distributions to recommend on this machine, best first. kind changes the least, so it leads where it can run. */
export function suitedTo(machine: Facts): DistroId[] {
  const isServer = machine.init === 'systemd' || machine.init === 'openrc';
  const isTaken = machine.clusters?.some(({ distro }) => distro !== 'kind') === true;
  const isKindReady = engineOf(machine)?.state === 'ready' && machine.tools.kind.installed === true;
  if (isKindReady) return ['kind'];
  if (isServer && !isTaken) return ['k3s', 'kind'];
  return machine.kubeContext ? ['existing', 'kind'] : ['kind'];
}

function fromPreset({ given, workers, machine }: Situation, preset: Preset): Partial<Spec> {
  const own = presetSpec(preset);
  const spec = complete(layered(machine.assumedFrom === undefined ? own : withoutSystems(own), given));
  return workers === undefined ? spec : withWorkers(spec, workers);
}

function presetChoice(situation: Situation, preset: Preset): Choice {
  const spec = complete(fromPreset(situation, preset));
  const isEndOfLife = DISTROS[spec.distro].endOfLife !== undefined;
  return { value: preset.id, label: preset.id, hint: preset.description, isEndOfLife, ...outlookOf(situation, spec) };
}

/** Offered where the saved answers name a version. */
function upgradeChoice({ distro = 'kind', kubernetes }: Partial<Spec>): Choice[] {
  if (kubernetes === undefined) return [];
  const hasNewer = DISTROS[distro].releases.some(({ minor }) => minor > minorOf(kubernetes));
  const unavailable = hasNewer ? undefined : `No newer ${DISTROS[distro].label} is known.`;
  return [
    { value: UPGRADE, label: 'Upgrade', hint: 'Move the files and your manifests to a newer Kubernetes', unavailable },
  ];
}

export const start: Question = {
  id: 'start',
  applies: () => true,
  prompt({ situation }): Prompt {
    const { given, savedIn, machine } = situation;
    if (given.distro !== undefined) {
      const what = [given.distro, given.kubernetes, given.name && `named ${given.name}`].filter(Boolean).join(', ');
      const choices = [
        { value: AS_GIVEN, label: 'Review them', hint: what },
        { value: CUSTOM, label: 'Change them', hint: 'Go through the questions, starting from these answers' },
        ...(savedIn === undefined ? [] : upgradeChoice(given)),
      ];
      return menu(
        savedIn === undefined ? 'Your options are the answers so far.' : `There are saved answers in ${savedIn}.`,
        choices,
        [AS_GIVEN],
      );
    }
    const presets = PRESETS.map((preset) => presetChoice(situation, preset));
    const preferred = suitedTo(machine).flatMap(
      (distro) => PRESETS.find(({ id }) => id.startsWith(`${distro}-`))?.id ?? [],
    );
    const rank = ({ value, unavailable }: Choice): number => (unavailable ? 2 : value === preferred[0] ? 0 : 1);
    const custom = { value: CUSTOM, label: 'custom', hint: 'Choose the machines, version, network and more' };
    return menu(
      'What would you like to set up?',
      [...presets, custom].toSorted((a, b) => rank(a) - rank(b)),
      preferred,
    );
  },
  answer({ situation, spec }, value): Partial<Spec> {
    const preset = presetOf({ answers: { start: value } });
    return preset === undefined ? spec : fromPreset(situation, preset);
  },
};
