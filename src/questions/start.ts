import { parseMinor } from '../catalog/versions.ts';
import { DISTROS } from '../distros/distros.ts';
import { type Facts, findEngine } from '../model/facts.ts';
import { type DistroId, LOCAL, type Spec } from '../model/spec.ts';
import { parsePreset } from '../plan/preset-spec.ts';
import { dropNodeOs, listSpecNodes, mergeSpecLayers, setWorkerCount } from '../spec/layers.ts';
import { PRESETS, type Preset } from '../spec/presets.ts';
import { checkChoice, completeSpec } from './check-choice.ts';
import { HELP } from './help.ts';
import { buildMenu, type Choice, type Menu } from './prompts.ts';
import type { Question, QuestionContext, WizardContext } from './question.ts';

export const CUSTOM_CHOICE = 'custom';
export const UPGRADE_CHOICE = 'upgrade';
export const AS_GIVEN = 'given';

/** Whether a question is asked even though a preset or a spec has an answer to it. */
export function isCustom({ answers, isOpened }: QuestionContext): boolean {
  return isOpened || answers.start === CUSTOM_CHOICE;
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

/** A Mac cannot be a node, so there a preset that only defaults to this machine is for another one. */
function moveOffMac(spec: Spec, { workstation }: WizardContext, { isForThisMachine }: Preset): Spec {
  if (workstation.os.family !== 'macos' || isForThisMachine || DISTROS[spec.distro].provider !== 'machines')
    return spec;
  return {
    ...spec,
    nodes: listSpecNodes(spec).map(({ host, ...node }) => (host === LOCAL || !host ? node : { ...node, host })),
  };
}

function buildSpecFromPreset(wizard: WizardContext, preset: Preset): Partial<Spec> {
  const { initialSpec, workers, assumesNodeOs } = wizard;
  const base = dropExampleAddresses(parsePreset(preset, initialSpec.ingress));
  const spec = moveOffMac(
    completeSpec(mergeSpecLayers(assumesNodeOs ? dropNodeOs(base) : base, initialSpec)),
    wizard,
    preset,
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

/** The menu for a saved spec, or for flags that name a distribution. */
function buildSpecMenu({ initialSpec, savedIn, offers }: WizardContext): Menu {
  const summary = [initialSpec.distro, initialSpec.kubernetes, initialSpec.name && `named ${initialSpec.name}`]
    .filter(Boolean)
    .join(', ');
  const choices = [
    ...offers.found,
    { value: AS_GIVEN, label: 'Review the answers', hint: summary },
    { value: CUSTOM_CHOICE, label: 'Change the answers', hint: 'Go through the questions, starting from these' },
    ...(savedIn === undefined ? [] : buildUpgradeChoice(initialSpec)),
    ...offers.others,
  ];
  const title =
    savedIn === undefined ? 'Your flags have answered some questions.' : `There are saved answers in ${savedIn}.`;
  return buildMenu({ title, about: offers.state === undefined ? [] : [offers.state], help: HELP.given }, choices, []);
}

function buildPresetMenu(wizard: WizardContext): Menu {
  const { found, others } = wizard.offers;
  const presets = PRESETS.map((preset) => buildPresetChoice(wizard, preset));
  const preferred = recommendDistros(wizard.workstation).flatMap(
    (distro) => PRESETS.find(({ id }) => id.startsWith(`${distro}-`))?.id ?? [],
  );
  const rank = ({ value, unavailable }: Choice): number => (unavailable ? 2 : value === preferred[0] ? 0 : 1);
  const custom = { value: CUSTOM_CHOICE, label: 'custom', hint: 'Choose the machines, version, network and more' };
  const choices = [...presets, custom, ...others].toSorted((a, b) => rank(a) - rank(b));
  const text = { title: 'What would you like to do?', help: HELP.start };
  return buildMenu(text, [...found, ...choices], [...preferred, ...choices.map(({ value }) => value)], found[0]?.value);
}

export const startQuestion: Question = {
  id: 'start',
  label: 'Start',
  applies: () => true,
  prompt: ({ wizard }) => (wizard.initialSpec.distro === undefined ? buildPresetMenu(wizard) : buildSpecMenu(wizard)),
  answer({ wizard, spec }, value): Partial<Spec> {
    const preset = getChosenPreset({ answers: { start: value } });
    return preset === undefined ? spec : buildSpecFromPreset(wizard, preset);
  },
};
