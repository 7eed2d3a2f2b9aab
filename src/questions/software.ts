import { CNIS, findMaintainedAddon, getAddon, INGRESSES } from '../addons/addons.ts';
import { endedOn, minorOf } from '../catalog/versions.ts';
import { DISTROS } from '../distros/distros.ts';
import { minorName } from '../model/cluster.ts';
import { DISTRO_IDS, type DistroId, LEVELS, type Level, type Spec } from '../model/spec.ts';
import { resolveLevel } from '../plan/resolve/level.ts';
import { resolve } from '../plan/resolve/resolve.ts';
import { clusterName } from '../spec/fields.ts';
import { withDistro } from '../spec/layers.ts';
import { hasHosts, isHere } from './machines.ts';
import { complete, outlookOf } from './outlook.ts';
import { type Choice, menu } from './prompts.ts';
import type { Moment, Prompt, Question } from './question.ts';
import { isCustom, presetOf, suitedTo, UPGRADE } from './start.ts';

type LaterKey = 'kubernetes' | 'cni' | 'ingress';

/** A choice is checked without the answers to later questions, because those can still change. */
function withoutLaterAnswers(spec: Partial<Spec>, ...later: LaterKey[]): Partial<Spec> {
  const first = spec.nodes?.toSorted((a, b) => Number(a.role === 'worker') - Number(b.role === 'worker')).slice(0, 1);
  const nodes = hasHosts(spec) ? spec.nodes : first;
  return { ...spec, ...Object.fromEntries(later.map((key) => [key, undefined])), nodes };
}

function switchDistro(spec: Partial<Spec>, distro: DistroId): Partial<Spec> {
  const other = withDistro(spec, distro, spec.distro && DISTROS[spec.distro].config.defaultNetwork);
  if (spec.distro !== distro && DISTROS[distro].provider === 'existing') return { ...other, nodes: undefined };
  return hasHosts(spec) ? { ...other, nodes: spec.nodes } : other;
}

/** Returns why the preset's distribution cannot work on the hosts that the user added, if it cannot. */
function findPresetConflict(context: Moment): string | undefined {
  if (presetOf(context) === undefined || !hasHosts(context.spec)) return undefined;
  return outlookOf(context.situation, context.spec).unavailable;
}

/** Ranks the distributions for remote hosts: fewest manual fixes first, and then the lightest. */
function rankDistrosForHosts(choices: readonly Choice[]): DistroId[] {
  const countCaveats = (id: DistroId): number => choices.find(({ value }) => value === id)?.caveats?.length ?? 0;
  return (['k3s', 'rke2', 'kubeadm'] as const).toSorted((a, b) => countCaveats(a) - countCaveats(b));
}

export const distro: Question = {
  id: 'distro',
  applies: (context) => isCustom(context) || findPresetConflict(context) !== undefined,
  prompt({ situation: wizard, spec }): Prompt {
    const hasConfig = [spec, ...(spec.nodes ?? [])].some(({ config }) => Object.keys(config ?? {}).length > 0);
    const choices = DISTRO_IDS.map((id): Choice => {
      const { label, summary, endOfLife, provider } = DISTROS[id];
      const choice = { value: id, label, hint: summary, isEndOfLife: endOfLife !== undefined };
      if (provider === 'containers' && (!isHere(spec) || hasHosts(spec)))
        return { ...choice, unavailable: `${label} runs only on this machine.` };
      if (hasConfig && id !== spec.distro)
        return { ...choice, unavailable: `The spec's config is written for ${spec.distro}.` };
      return {
        ...choice,
        ...outlookOf(wizard, withoutLaterAnswers(switchDistro(spec, id), 'kubernetes', 'cni', 'ingress')),
      };
    });
    const preferred = isHere(spec) && !hasHosts(spec) ? suitedTo(wizard.machine) : rankDistrosForHosts(choices);
    return menu('Which distribution?', choices, preferred, spec.distro);
  },
  answer: ({ spec }, value) => switchDistro(spec, value as DistroId),
};

const FROM_CLUSTER = 'ask';

export const version: Question = {
  id: 'kubernetes',
  applies: isCustom,
  prompt({ situation: wizard, spec }): Prompt {
    const { releases, provider } = DISTROS[complete(spec).distro];
    const base = withoutLaterAnswers(spec, 'kubernetes', 'cni', 'ingress');
    const best = resolve({ ...wizard.inputOf(complete(base)), lock: undefined }).cluster;
    const minors = [...new Set(releases.map(({ minor }) => minorName(minor)))];
    const asked = spec.kubernetes !== undefined && !minors.includes(spec.kubernetes) ? [spec.kubernetes] : [];
    const choices = [...asked, ...minors].map((kubernetes): Choice => {
      const { cluster, foreseen: predictions } = resolve(wizard.inputOf(complete({ ...base, kubernetes })));
      const isBest = provider !== 'existing' && cluster?.release.minor === best?.release.minor;
      const avoidReason = predictions.find(({ forecast }) => forecast.avoid !== undefined)?.forecast.message;
      const assessment = outlookOf(wizard, { ...base, kubernetes });
      const note = isBest ? 'the newest that suits the hosts' : avoidReason && 'has a known issue on these hosts';
      return {
        value: kubernetes,
        label: kubernetes,
        hint: [cluster?.release.tag, note].filter(Boolean).join(', ') || 'If the cluster runs this version',
        isEndOfLife: cluster !== null && endedOn(cluster.release.minor) !== undefined,
        ...assessment,
        caveats: [avoidReason ?? [], assessment.caveats ?? []].flat(),
      };
    });
    const ask =
      provider === 'existing'
        ? [{ value: FROM_CLUSTER, label: 'Ask the cluster', hint: 'Its version is read at the first apply' }]
        : [];
    return menu(
      'Which Kubernetes version?',
      [...ask, ...choices],
      [FROM_CLUSTER, minorName(best?.release.minor ?? 0)],
      spec.kubernetes,
    );
  },
  answer: ({ spec }, value) => ({ ...spec, kubernetes: value === FROM_CLUSTER ? undefined : value }),
};

export const newerVersion: Question = {
  id: 'newer',
  applies: ({ answers }) => answers.start === UPGRADE,
  prompt(context): Prompt {
    const { situation: wizard, spec } = context;
    const saved = minorOf(spec.kubernetes ?? '');
    const all = version.prompt(context);
    const choices = (all.kind === 'menu' ? all.choices : [])
      .filter(({ value }) => minorOf(value) > saved)
      .map((choice) => ({
        ...choice,
        unavailable: outlookOf(wizard, { ...spec, kubernetes: choice.value }).unavailable,
      }));
    // A running cluster can be upgraded by only one minor version at a time.
    return menu(`Upgrade from ${spec.kubernetes} to which version?`, choices, [minorName(saved + 1)]);
  },
  answer: version.answer,
};

/** Describes an add-on for a menu. `hint`, if given, replaces the add-on's summary. */
function describeAddon(name: string, hint?: (label: string) => string): Pick<Choice, 'hint' | 'isEndOfLife'> {
  const { label, summary, endOfLife } = getAddon(name);
  return { hint: hint?.(label) ?? summary, isEndOfLife: endOfLife !== undefined };
}

export const cni: Question = {
  id: 'cni',
  applies: isCustom,
  prompt({ situation: wizard, spec }): Prompt {
    const defaultAddon = resolve(wizard.inputOf(complete(withoutLaterAnswers(spec, 'cni', 'ingress')))).cluster?.cni;
    const byDefault = defaultAddon
      ? describeAddon(defaultAddon.name, (label) => `${label}, the default here; fine for most clusters`)
      : { hint: "Keep the cluster's current CNI" };
    const choices = CNIS.map((value) => ({
      value,
      label: value,
      ...(value === 'default' ? byDefault : describeAddon(value)),
      ...outlookOf(wizard, { ...withoutLaterAnswers(spec, 'ingress'), cni: value }),
    }));
    return menu('Which pod network (CNI)?', choices, ['default'], spec.cni);
  },
  answer: ({ spec }, value) => ({ ...spec, cni: value }),
};

const LEVEL_HINTS: Record<Level, string> = {
  privileged: 'No limits: any pod may take over its node',
  baseline: 'No host access for pods; most apps run unchanged',
  restricted: 'Also forbids running as root; many images need changes',
};

export const podSecurity: Question = {
  id: 'podSecurity',
  applies: isCustom,
  prompt({ situation: wizard, spec }): Prompt {
    const choices = LEVELS.map((value) => ({ value, label: value, hint: LEVEL_HINTS[value] }));
    const preferred = resolveLevel({ spec: complete({ ...spec, podSecurity: undefined }) });
    return menu('Which Pod Security level?', choices, [preferred], resolveLevel(wizard.inputOf(complete(spec))));
  },
  answer: ({ spec }, value) => ({ ...spec, podSecurity: value as Level }),
};

export const ingress: Question = {
  id: 'ingress',
  applies: isCustom,
  prompt({ situation: wizard, spec }): Prompt {
    const defaultAddon = resolve(wizard.inputOf(complete(withoutLaterAnswers(spec, 'ingress')))).cluster?.ingress;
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
      ...outlookOf(wizard, { ...withoutLaterAnswers(spec), ingress: value }),
    }));
    const successor = others.default?.isEndOfLife ? findMaintainedAddon('ingress') : undefined;
    return menu(
      'Which ingress controller, for incoming web traffic?',
      choices,
      [successor?.name ?? 'default'],
      spec.ingress,
    );
  },
  answer: ({ spec }, value) => ({ ...spec, ingress: value }),
};

export const name: Question = {
  id: 'name',
  applies: (context) => isCustom(context) || presetOf(context) !== undefined,
  prompt: ({ spec }) => ({
    kind: 'text',
    title: "What is the cluster's name?",
    hint: 'This names the kubectl context and, for a new cluster, its folder.',
    initial: spec.name ?? spec.distro ?? '',
    check: clusterName,
  }),
  answer: ({ spec }, value) => ({ ...spec, name: value }),
};
