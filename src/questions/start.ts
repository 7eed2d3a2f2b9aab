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

/**
 * Lists the distributions to recommend on the workstation, best first. kind leads if it can run, because it changes the
 * host the least.
 */
export function suitedTo(workstation: Facts): DistroId[] {
  const isServer = workstation.init === 'systemd' || workstation.init === 'openrc';
  const hasCluster = workstation.clusters?.some(({ distro }) => distro !== 'kind') === true;
  const isKindReady = engineOf(workstation)?.state === 'ready' && workstation.tools.kind.installed === true;
  if (isKindReady) return ['kind'];
  if (isServer && !hasCluster) return ['k3s', 'kind'];
  return workstation.kubeContext ? ['existing', 'kind'] : ['kind'];
}

function buildSpecFromPreset(
  { given: initialSpec, workers, machine: workstation }: Situation,
  preset: Preset,
): Partial<Spec> {
  const base = presetSpec(preset);
  const spec = complete(layered(workstation.assumedFrom === undefined ? base : withoutSystems(base), initialSpec));
  return workers === undefined ? spec : withWorkers(spec, workers);
}

function buildPresetChoice(wizard: Situation, preset: Preset): Choice {
  const spec = complete(buildSpecFromPreset(wizard, preset));
  const isEndOfLife = DISTROS[spec.distro].endOfLife !== undefined;
  return { value: preset.id, label: preset.id, hint: preset.description, isEndOfLife, ...outlookOf(wizard, spec) };
}

/** The upgrade choice is offered only if the saved spec names a version. */
function buildUpgradeChoice({ distro = 'kind', kubernetes }: Partial<Spec>): Choice[] {
  if (kubernetes === undefined) return [];
  const hasNewer = DISTROS[distro].releases.some(({ minor }) => minor > minorOf(kubernetes));
  const unavailable = hasNewer ? undefined : `kubeusher knows no newer ${DISTROS[distro].label} release.`;
  return [
    { value: UPGRADE, label: 'Upgrade', hint: 'Move the files and your manifests to a newer Kubernetes', unavailable },
  ];
}

export const start: Question = {
  id: 'start',
  applies: () => true,
  prompt({ situation: wizard }): Prompt {
    const { given: initialSpec, savedIn, machine: workstation } = wizard;
    if (initialSpec.distro !== undefined) {
      const summary = [initialSpec.distro, initialSpec.kubernetes, initialSpec.name && `named ${initialSpec.name}`]
        .filter(Boolean)
        .join(', ');
      const choices = [
        { value: AS_GIVEN, label: 'Review them', hint: summary },
        { value: CUSTOM, label: 'Change them', hint: 'Go through the questions, starting from these answers' },
        ...(savedIn === undefined ? [] : buildUpgradeChoice(initialSpec)),
      ];
      return menu(
        savedIn === undefined ? 'Your flags have answered some questions.' : `There are saved answers in ${savedIn}.`,
        choices,
        [AS_GIVEN],
      );
    }
    const presets = PRESETS.map((preset) => buildPresetChoice(wizard, preset));
    const preferred = suitedTo(workstation).flatMap(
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
  answer({ situation: wizard, spec }, value): Partial<Spec> {
    const preset = presetOf({ answers: { start: value } });
    return preset === undefined ? spec : buildSpecFromPreset(wizard, preset);
  },
};
