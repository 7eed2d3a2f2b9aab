import { ADDONS, CNIS, findMaintainedAddon, getAddon, INGRESSES } from '../addons/addons.ts';
import { findEndOfLife, parseMinor } from '../catalog/versions.ts';
import { DISTROS } from '../distros/distros.ts';
import { formatMinor } from '../model/cluster.ts';
import { DISTRO_IDS, type DistroId, POD_SECURITY_LEVELS, type PodSecurityLevel, type Spec } from '../model/spec.ts';
import { resolvePodSecurityLevel } from '../plan/resolve/pod-security-level.ts';
import { resolve } from '../plan/resolve/resolve.ts';
import { parseClusterName } from '../spec/fields.ts';
import { convertToDistro } from '../spec/layers.ts';
import { checkChoice, completeSpec } from './check-choice.ts';
import { HELP } from './help.ts';
import { hasRemoteHosts, startsOnWorkstation } from './machines.ts';
import { buildMenu, type Choice } from './prompts.ts';
import type { Prompt, Question, QuestionContext } from './question.ts';
import { getChosenPreset, isCustom, recommendDistros, UPGRADE_CHOICE } from './start.ts';

type LaterKey = 'kubernetes' | 'cni' | 'ingress';

/** A choice is checked without the answers to later questions, because those can still change. */
function withoutLaterAnswers(spec: Partial<Spec>, ...later: LaterKey[]): Partial<Spec> {
  const first = spec.nodes?.toSorted((a, b) => Number(a.role === 'worker') - Number(b.role === 'worker')).slice(0, 1);
  const nodes = hasRemoteHosts(spec) ? spec.nodes : first;
  return { ...spec, ...Object.fromEntries(later.map((key) => [key, undefined])), nodes, addons: undefined };
}

const isRefused = ({ wizard }: QuestionContext, spec: Partial<Spec>): boolean =>
  checkChoice(wizard, spec).unavailable !== undefined;

const needsOtherMachines = (spec: Partial<Spec>): boolean => !startsOnWorkstation(spec) || hasRemoteHosts(spec);

function switchDistro(spec: Partial<Spec>, distro: DistroId): Partial<Spec> {
  const converted = convertToDistro(spec, distro, spec.distro && DISTROS[spec.distro].config.defaultNetwork, ADDONS);
  const other = DISTROS[distro].provider === 'existing' ? converted : { ...converted, context: undefined };
  if (spec.distro !== distro && DISTROS[distro].provider === 'existing') return { ...other, nodes: undefined };
  return hasRemoteHosts(spec) ? { ...other, nodes: spec.nodes } : other;
}

/** Returns why the preset's distribution cannot work on the hosts that the user added, if it cannot. */
function findPresetConflict(context: QuestionContext): string | undefined {
  if (getChosenPreset(context) === undefined || !hasRemoteHosts(context.spec)) return undefined;
  return checkChoice(context.wizard, context.spec).unavailable;
}

/** Ranks the distributions for remote hosts: fewest manual fixes first, and then the lightest. */
function rankDistrosForHosts(choices: readonly Choice[]): DistroId[] {
  const countCaveats = (id: DistroId): number => choices.find(({ value }) => value === id)?.caveats?.length ?? 0;
  return (['k3s', 'rke2', 'kubeadm'] as const).toSorted((a, b) => countCaveats(a) - countCaveats(b));
}

export const distroQuestion: Question = {
  id: 'distro',
  label: 'Distribution',
  applies: (context) => isCustom(context) || findPresetConflict(context) !== undefined,
  prompt({ wizard, spec }): Prompt {
    const hasConfig = [spec, ...(spec.nodes ?? [])].some(({ config }) => Object.keys(config ?? {}).length > 0);
    const choices = DISTRO_IDS.map((id): Choice => {
      const { label, summary, endOfLife, provider } = DISTROS[id];
      const choice = { value: id, label, hint: summary, isEndOfLife: endOfLife !== undefined };
      if (provider === 'containers' && needsOtherMachines(spec))
        return { ...choice, unavailable: `${label} runs only on this machine.` };
      if (hasConfig && id !== spec.distro)
        return { ...choice, unavailable: `The spec's config is written for ${spec.distro}.` };
      return {
        ...choice,
        ...checkChoice(wizard, withoutLaterAnswers(switchDistro(spec, id), 'kubernetes', 'cni', 'ingress')),
      };
    });
    const preferred = needsOtherMachines(spec) ? rankDistrosForHosts(choices) : recommendDistros(wizard.workstation);
    return buildMenu({ title: 'Which distribution?', help: HELP.distro }, choices, preferred, spec.distro);
  },
  answer: ({ spec }, value) => switchDistro(spec, value as DistroId),
  isOutdated: (context, kept) =>
    (kept.distro === 'kind' && needsOtherMachines(context.spec)) ||
    isRefused(context, withoutLaterAnswers(kept, 'kubernetes', 'cni', 'ingress')),
};

const FROM_CLUSTER = 'ask';

function describeClusterVersion({ wizard, spec }: Pick<QuestionContext, 'wizard' | 'spec'>): string {
  const status = wizard.kubeContexts.getStatus(spec.context);
  return status?.state === 'answers' ? `It runs ${status.version} now` : 'Its version is read at the first apply';
}

export const versionQuestion: Question = {
  id: 'kubernetes',
  label: 'Kubernetes',
  applies: isCustom,
  prompt({ wizard, spec }): Prompt {
    const { releases, provider } = DISTROS[completeSpec(spec).distro];
    const base = withoutLaterAnswers(spec, 'kubernetes', 'cni', 'ingress');
    const best = resolve({ ...wizard.buildPlanInput(completeSpec(base)), lock: undefined }).cluster;
    const minors = [...new Set(releases.map(({ minor }) => formatMinor(minor)))];
    const asked = spec.kubernetes !== undefined && !minors.includes(spec.kubernetes) ? [spec.kubernetes] : [];
    const choices = [...asked, ...minors].map((kubernetes): Choice => {
      const { cluster, predictions } = resolve(wizard.buildPlanInput(completeSpec({ ...base, kubernetes })));
      const isBest = provider !== 'existing' && cluster?.release.minor === best?.release.minor;
      const avoidReason = predictions.find(({ prediction }) => prediction.reasonToAvoidRelease !== undefined)
        ?.prediction.message;
      const assessment = checkChoice(wizard, { ...base, kubernetes });
      const note = isBest ? 'the newest that suits the hosts' : avoidReason && 'has a known issue on these hosts';
      return {
        value: kubernetes,
        label: kubernetes,
        hint: [cluster?.release.tag, note].filter(Boolean).join(', ') || 'If the cluster runs this version',
        isEndOfLife: cluster !== null && findEndOfLife(cluster.release.minor) !== undefined,
        ...assessment,
        caveats: [avoidReason ?? [], assessment.caveats ?? []].flat(),
      };
    });
    const ask =
      provider === 'existing'
        ? [{ value: FROM_CLUSTER, label: 'Ask the cluster', hint: describeClusterVersion({ wizard, spec }) }]
        : [];
    return buildMenu(
      { title: 'Which Kubernetes version?', help: HELP.kubernetes },
      [...ask, ...choices],
      [FROM_CLUSTER, formatMinor(best?.release.minor ?? 0)],
      spec.kubernetes,
    );
  },
  answer: ({ spec }, value) => ({ ...spec, kubernetes: value === FROM_CLUSTER ? undefined : value }),
  isOutdated: (context, kept) =>
    // The version of a cluster that exists is not a matter of choice.
    (kept.distro === 'existing' && context.reviewed?.distro !== 'existing' && kept.kubernetes !== undefined) ||
    isRefused(context, withoutLaterAnswers(kept, 'cni', 'ingress')),
};

export const upgradeVersionQuestion: Question = {
  id: 'newer',
  label: 'Upgrade to',
  applies: ({ answers }) => answers.start === UPGRADE_CHOICE,
  prompt(context): Prompt {
    const { wizard, spec } = context;
    const saved = parseMinor(spec.kubernetes ?? '');
    const all = versionQuestion.prompt(context);
    const choices = (all.kind === 'menu' ? all.choices : [])
      .filter(({ value }) => parseMinor(value) > saved)
      .map((choice) => ({
        ...choice,
        unavailable: checkChoice(wizard, { ...spec, kubernetes: choice.value }).unavailable,
      }));
    // A running cluster can be upgraded by only one minor version at a time.
    return buildMenu({ title: `Upgrade from ${spec.kubernetes} to which version?`, help: HELP.newer }, choices, [
      formatMinor(saved + 1),
    ]);
  },
  answer: versionQuestion.answer,
};

/** Describes an add-on for a menu. `hint`, if given, replaces the add-on's summary. */
function describeAddon(name: string, hint?: (label: string) => string): Pick<Choice, 'hint' | 'isEndOfLife'> {
  const { label, summary, endOfLife } = getAddon(name);
  return { hint: hint?.(label) ?? summary, isEndOfLife: endOfLife !== undefined };
}

export const cniQuestion: Question = {
  id: 'cni',
  label: 'CNI',
  applies: isCustom,
  prompt({ wizard, spec }): Prompt {
    const defaultAddon = resolve(wizard.buildPlanInput(completeSpec(withoutLaterAnswers(spec, 'cni', 'ingress'))))
      .cluster?.cni;
    const byDefault = defaultAddon
      ? describeAddon(defaultAddon.name, (label) => `${label}, the default here; fine for most clusters`)
      : { hint: "Keep the cluster's current CNI" };
    const others: Record<string, Pick<Choice, 'hint' | 'isEndOfLife'>> = {
      default: byDefault,
      none: { hint: 'You bring your own, under charts or manifests in the spec' },
    };
    const choices = CNIS.map((value) => ({
      value,
      label: value,
      ...(others[value] ?? describeAddon(value)),
      ...checkChoice(wizard, { ...withoutLaterAnswers(spec, 'ingress'), cni: value }),
    }));
    return buildMenu({ title: 'Which pod network (CNI)?', help: HELP.cni }, choices, ['default'], spec.cni);
  },
  answer: ({ spec }, value) => ({ ...spec, cni: value }),
  isOutdated: (context, kept) => isRefused(context, withoutLaterAnswers(kept, 'ingress')),
};

const LEVEL_HINTS: Record<PodSecurityLevel, string> = {
  privileged: 'No limits: any pod may take over its node',
  baseline: 'No host access for pods; most apps run unchanged',
  restricted: 'Also forbids running as root; many images need changes',
};

export const podSecurityQuestion: Question = {
  id: 'podSecurity',
  label: 'Pod security',
  applies: isCustom,
  prompt({ wizard, spec }): Prompt {
    const choices = POD_SECURITY_LEVELS.map((value) => ({ value, label: value, hint: LEVEL_HINTS[value] }));
    const preferred = resolvePodSecurityLevel({ spec: completeSpec({ ...spec, podSecurity: undefined }) });
    return buildMenu(
      { title: 'Which Pod Security level?', help: HELP.podSecurity },
      choices,
      [preferred],
      resolvePodSecurityLevel(wizard.buildPlanInput(completeSpec(spec))),
    );
  },
  answer: ({ spec }, value) => ({ ...spec, podSecurity: value as PodSecurityLevel }),
  // The default for a new cluster limits pods, and the default for an existing one leaves them as they are.
  isOutdated: ({ reviewed }, kept) => (reviewed?.distro === 'existing') !== (kept.distro === 'existing'),
};

export const ingressQuestion: Question = {
  id: 'ingress',
  label: 'Ingress',
  applies: isCustom,
  prompt({ wizard, spec, isOpened }): Prompt {
    const defaultAddon = resolve(wizard.buildPlanInput(completeSpec(withoutLaterAnswers(spec, 'ingress')))).cluster
      ?.ingress;
    const others: Record<string, Pick<Choice, 'hint' | 'isEndOfLife'>> = {
      default: defaultAddon
        ? describeAddon(defaultAddon.name, (label) => `${label}, bundled with the distribution`)
        : { hint: 'None, because this distribution bundles none' },
      none: { hint: 'If you do not need web traffic from outside yet' },
    };
    const choices = INGRESSES.map((value) => ({
      value,
      label: value,
      ...(others[value] ?? describeAddon(value)),
      ...checkChoice(wizard, { ...withoutLaterAnswers(spec), ingress: value }),
    }));
    const successor = others.default?.isEndOfLife ? findMaintainedAddon('ingress') : undefined;
    return buildMenu(
      { title: 'Which ingress controller, for incoming web traffic?', help: HELP.ingress },
      choices,
      [successor?.name ?? 'default'],
      spec.ingress ?? (isOpened ? 'default' : undefined),
    );
  },
  answer: ({ spec }, value) => ({ ...spec, ingress: value }),
  isOutdated: (context, kept) => isRefused(context, withoutLaterAnswers(kept)),
};

function isNamedAfterOldDistro({ wizard, reviewed, spec }: QuestionContext): boolean {
  return (
    wizard.savedIn === undefined &&
    reviewed !== undefined &&
    reviewed.name === reviewed.distro &&
    reviewed.distro !== spec.distro
  );
}

export const nameQuestion: Question = {
  id: 'name',
  label: 'Name',
  applies: (context) => isCustom(context) || getChosenPreset(context)?.asksForName === true,
  prompt: (context) => ({
    kind: 'text',
    title: "What is the cluster's name?",
    hint: 'This names the kubectl context and, for a new cluster, its folder.',
    initial: (isNamedAfterOldDistro(context) ? undefined : context.spec.name) ?? context.spec.distro ?? '',
    check: parseClusterName,
  }),
  answer: ({ spec }, value) => ({ ...spec, name: value }),
  isOutdated: isNamedAfterOldDistro,
};
