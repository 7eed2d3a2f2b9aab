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

type Later = 'kubernetes' | 'cni' | 'ingress';

/** A choice is judged without the answers that come after it, since those can still change. */
function before(spec: Partial<Spec>, ...later: Later[]): Partial<Spec> {
  const first = spec.nodes?.toSorted((a, b) => Number(a.role === 'worker') - Number(b.role === 'worker')).slice(0, 1);
  const nodes = hasHosts(spec) ? spec.nodes : first;
  return { ...spec, ...Object.fromEntries(later.map((key) => [key, undefined])), nodes };
}

function switched(spec: Partial<Spec>, distro: DistroId): Partial<Spec> {
  const other = withDistro(spec, distro, spec.distro && DISTROS[spec.distro].config.defaultNetwork);
  if (spec.distro !== distro && DISTROS[distro].provider === 'existing') return { ...other, nodes: undefined };
  return hasHosts(spec) ? { ...other, nodes: spec.nodes } : other;
}

/** Why the preset's own distribution cannot work on the hosts that were then added, if it cannot. */
function misfit(moment: Moment): string | undefined {
  if (presetOf(moment) === undefined || !hasHosts(moment.spec)) return undefined;
  return outlookOf(moment.situation, moment.spec).unavailable;
}

/** For other machines: the lightest first, unless the hosts would need less mending for another. */
function suitedToHosts(choices: readonly Choice[]): DistroId[] {
  const toMend = (id: DistroId): number => choices.find(({ value }) => value === id)?.caveats?.length ?? 0;
  return (['k3s', 'rke2', 'kubeadm'] as const).toSorted((a, b) => toMend(a) - toMend(b));
}

export const distro: Question = {
  id: 'distro',
  applies: (moment) => isCustom(moment) || misfit(moment) !== undefined,
  prompt({ situation, spec }): Prompt {
    const hasConfig = [spec, ...(spec.nodes ?? [])].some(({ config }) => Object.keys(config ?? {}).length > 0);
    const choices = DISTRO_IDS.map((id): Choice => {
      const { label, summary, endOfLife, provider } = DISTROS[id];
      const choice = { value: id, label, hint: summary, isEndOfLife: endOfLife !== undefined };
      if (provider === 'containers' && (!isHere(spec) || hasHosts(spec)))
        return { ...choice, unavailable: `${label} runs only on this machine.` };
      if (hasConfig && id !== spec.distro)
        return { ...choice, unavailable: `The spec's config is written for ${spec.distro}.` };
      return { ...choice, ...outlookOf(situation, before(switched(spec, id), 'kubernetes', 'cni', 'ingress')) };
    });
    const preferred = isHere(spec) && !hasHosts(spec) ? suitedTo(situation.machine) : suitedToHosts(choices);
    return menu('Which distribution?', choices, preferred, spec.distro);
  },
  answer: ({ spec }, value) => switched(spec, value as DistroId),
};

const FROM_CLUSTER = 'ask';

export const version: Question = {
  id: 'kubernetes',
  applies: isCustom,
  prompt({ situation, spec }): Prompt {
    const { releases, provider } = DISTROS[complete(spec).distro];
    const open = before(spec, 'kubernetes', 'cni', 'ingress');
    const best = resolve({ ...situation.inputOf(complete(open)), lock: undefined }).cluster;
    const minors = [...new Set(releases.map(({ minor }) => minorName(minor)))];
    const asked = spec.kubernetes !== undefined && !minors.includes(spec.kubernetes) ? [spec.kubernetes] : [];
    const choices = [...asked, ...minors].map((kubernetes): Choice => {
      const { cluster, foreseen } = resolve(situation.inputOf(complete({ ...open, kubernetes })));
      const isBest = provider !== 'existing' && cluster?.release.minor === best?.release.minor;
      const against = foreseen.find(({ forecast }) => forecast.avoid !== undefined)?.forecast.message;
      const outlook = outlookOf(situation, { ...open, kubernetes });
      const note = isBest ? 'the newest that suits the hosts' : against && 'suits the hosts less well';
      return {
        value: kubernetes,
        label: kubernetes,
        hint: [cluster?.release.tag, note].filter(Boolean).join(', ') || 'If that is what it runs',
        isEndOfLife: cluster !== null && endedOn(cluster.release.minor) !== undefined,
        ...outlook,
        caveats: [against ?? [], outlook.caveats ?? []].flat(),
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
  prompt(moment): Prompt {
    const { situation, spec } = moment;
    const saved = minorOf(spec.kubernetes ?? '');
    const all = version.prompt(moment);
    const choices = (all.kind === 'menu' ? all.choices : [])
      .filter(({ value }) => minorOf(value) > saved)
      .map((choice) => ({
        ...choice,
        unavailable: outlookOf(situation, { ...spec, kubernetes: choice.value }).unavailable,
      }));
    // A running cluster takes one minor at a time.
    return menu(`From ${spec.kubernetes} to which version?`, choices, [minorName(saved + 1)]);
  },
  answer: version.answer,
};

/** Describes a menu's choice of an add-on. `hint` replaces its summary. */
function describeAddon(name: string, hint?: (label: string) => string): Pick<Choice, 'hint' | 'isEndOfLife'> {
  const { label, summary, endOfLife } = getAddon(name);
  return { hint: hint?.(label) ?? summary, isEndOfLife: endOfLife !== undefined };
}

export const cni: Question = {
  id: 'cni',
  applies: isCustom,
  prompt({ situation, spec }): Prompt {
    const usual = resolve(situation.inputOf(complete(before(spec, 'cni', 'ingress')))).cluster?.cni;
    const byDefault = usual
      ? describeAddon(usual.name, (label) => `${label}, the usual one here; fine unless you know better`)
      : { hint: 'Keep the one that it has' };
    const choices = CNIS.map((value) => ({
      value,
      label: value,
      ...(value === 'default' ? byDefault : describeAddon(value)),
      ...outlookOf(situation, { ...before(spec, 'ingress'), cni: value }),
    }));
    return menu('Which pod network (CNI)?', choices, ['default'], spec.cni);
  },
  answer: ({ spec }, value) => ({ ...spec, cni: value }),
};

const LEVEL_HINTS: Record<Level, string> = {
  privileged: 'No limits: any pod may take over its node',
  baseline: 'Keeps pods off the host; ordinary apps run unchanged',
  restricted: 'Also no root in pods; many images need changes',
};

export const podSecurity: Question = {
  id: 'podSecurity',
  applies: isCustom,
  prompt({ situation, spec }): Prompt {
    const choices = LEVELS.map((value) => ({ value, label: value, hint: LEVEL_HINTS[value] }));
    const preferred = resolveLevel({ spec: complete({ ...spec, podSecurity: undefined }) });
    return menu('How much may pods do?', choices, [preferred], resolveLevel(situation.inputOf(complete(spec))));
  },
  answer: ({ spec }, value) => ({ ...spec, podSecurity: value as Level }),
};

export const ingress: Question = {
  id: 'ingress',
  applies: isCustom,
  prompt({ situation, spec }): Prompt {
    const usual = resolve(situation.inputOf(complete(before(spec, 'ingress')))).cluster?.ingress;
    const others: Record<string, Pick<Choice, 'hint' | 'isEndOfLife'>> = {
      default: usual
        ? describeAddon(usual.name, (label) => `${label}, which comes with it`)
        : { hint: 'None: none comes with it' },
      none: { hint: 'If nothing is to be reached from outside yet' },
    };
    const choices = INGRESSES.map((value) => ({
      value,
      label: value,
      ...(others[value] ?? describeAddon(value)),
      ...outlookOf(situation, { ...before(spec), ingress: value }),
    }));
    const successor = others.default?.isEndOfLife ? findMaintainedAddon('ingress') : undefined;
    return menu('Which ingress, to let web traffic in?', choices, [successor?.name ?? 'default'], spec.ingress);
  },
  answer: ({ spec }, value) => ({ ...spec, ingress: value }),
};

export const name: Question = {
  id: 'name',
  applies: (moment) => isCustom(moment) || presetOf(moment) !== undefined,
  prompt: ({ spec }) => ({
    kind: 'text',
    title: "What is the cluster's name?",
    hint: "kubectl will know it by this name. A new cluster's folder gets it too.",
    initial: spec.name ?? spec.distro ?? '',
    check: clusterName,
  }),
  answer: ({ spec }, value) => ({ ...spec, name: value }),
};
