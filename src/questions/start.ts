import { parseMinor } from '../catalog/versions.ts';
import { DISTROS } from '../distros/distros.ts';
import { type Facts, findEngine } from '../model/facts.ts';
import type { DistroId, Spec } from '../model/spec.ts';
import { parsePreset } from '../plan/preset-spec.ts';
import { dropNodeOs, mergeSpecLayers, setWorkerCount } from '../spec/layers.ts';
import { PRESETS, type Preset } from '../spec/presets.ts';
import { checkChoice, completeSpec } from './check-choice.ts';
import { buildMenu, type Choice } from './prompts.ts';
import type { Prompt, Question, QuestionContext, WizardContext } from './question.ts';

export const CUSTOM_CHOICE = 'custom';
export const UPGRADE_CHOICE = 'upgrade';
const AS_GIVEN = 'given';

export function isCustom({ answers }: QuestionContext): boolean {
  return answers.start === CUSTOM_CHOICE;
}

export function getChosenPreset({ answers }: Pick<QuestionContext, 'answers'>): Preset | undefined {
  return PRESETS.find(({ id }) => id === answers.start);
}

/**
 * Lists the distributions to recommend on the workstation, best first. kind leads if it can run, because it changes the
 * host the least.
 */
export function recommendDistros(workstation: Facts): DistroId[] {
  const isServer = workstation.init === 'systemd' || workstation.init === 'openrc';
  const hasCluster = workstation.clusters?.some(({ distro }) => distro !== 'kind') === true;
  const isKindReady = findEngine(workstation)?.state === 'ready' && workstation.tools.kind.installed === true;
  if (isKindReady) return ['kind'];
  if (isServer && !hasCluster) return ['k3s', 'kind'];
  return workstation.kubeContext ? ['existing', 'kind'] : ['kind'];
}

/** A preset's addresses are examples, so the wizard asks for the real ones. */
function dropExampleAddresses({ api: _, ...spec }: Partial<Spec>): Partial<Spec> {
  const names = Object.keys(spec.addons ?? {});
  return names.length === 0 ? spec : { ...spec, addons: Object.fromEntries(names.map((name) => [name, {}])) };
}

function buildSpecFromPreset({ initialSpec, workers, workstation }: WizardContext, preset: Preset): Partial<Spec> {
  const base = dropExampleAddresses(parsePreset(preset, initialSpec.ingress));
  const spec = completeSpec(
    mergeSpecLayers(workstation.assumedFrom === undefined ? base : dropNodeOs(base), initialSpec),
  );
  return workers === undefined ? spec : setWorkerCount(spec, workers);
}

function buildPresetChoice(wizard: WizardContext, preset: Preset): Choice {
  const spec = completeSpec(buildSpecFromPreset(wizard, preset));
  const isEndOfLife = DISTROS[spec.distro].endOfLife !== undefined;
  return { value: preset.id, label: preset.id, hint: preset.description, isEndOfLife, ...checkChoice(wizard, spec) };
}

/** The upgrade choice is offered only if the saved spec names a version. */
function buildUpgradeChoice({ distro = 'kind', kubernetes }: Partial<Spec>): Choice[] {
  if (kubernetes === undefined) return [];
  const hasNewer = DISTROS[distro].releases.some(({ minor }) => minor > parseMinor(kubernetes));
  const unavailable = hasNewer ? undefined : `kubeusher knows no newer ${DISTROS[distro].label} release.`;
  return [
    {
      value: UPGRADE_CHOICE,
      label: 'Upgrade',
      hint: 'Move the files and your manifests to a newer Kubernetes',
      unavailable,
    },
  ];
}

export const startQuestion: Question = {
  id: 'start',
  applies: () => true,
  prompt({ wizard }): Prompt {
    const { initialSpec, savedIn, workstation } = wizard;
    if (initialSpec.distro !== undefined) {
      const summary = [initialSpec.distro, initialSpec.kubernetes, initialSpec.name && `named ${initialSpec.name}`]
        .filter(Boolean)
        .join(', ');
      const choices = [
        { value: AS_GIVEN, label: 'Review them', hint: summary },
        { value: CUSTOM_CHOICE, label: 'Change them', hint: 'Go through the questions, starting from these answers' },
        ...(savedIn === undefined ? [] : buildUpgradeChoice(initialSpec)),
      ];
      return buildMenu(
        savedIn === undefined ? 'Your flags have answered some questions.' : `There are saved answers in ${savedIn}.`,
        choices,
        [AS_GIVEN],
      );
    }
    const presets = PRESETS.map((preset) => buildPresetChoice(wizard, preset));
    const preferred = recommendDistros(workstation).flatMap(
      (distro) => PRESETS.find(({ id }) => id.startsWith(`${distro}-`))?.id ?? [],
    );
    const rank = ({ value, unavailable }: Choice): number => (unavailable ? 2 : value === preferred[0] ? 0 : 1);
    const custom = { value: CUSTOM_CHOICE, label: 'custom', hint: 'Choose the machines, version, network and more' };
    return buildMenu(
      'What would you like to set up?',
      [...presets, custom].toSorted((a, b) => rank(a) - rank(b)),
      preferred,
    );
  },
  answer({ wizard, spec }, value): Partial<Spec> {
    const preset = getChosenPreset({ answers: { start: value } });
    return preset === undefined ? spec : buildSpecFromPreset(wizard, preset);
  },
};
