import { type ChosenAddon, describeLeavingOut, findSpecKey, listChosenAddons } from '../../addons/chosen.ts';
import type { Distro } from '../../distros/distro.ts';
import type { Cluster } from '../../model/cluster.ts';
import { getListAt } from '../../model/spec.ts';
import { capitalize, joinWords } from '../../util/text.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

function predictMissingOptions(addon: ChosenAddon): Prediction[] {
  const at = findSpecKey(addon);
  return Object.entries(addon.options ?? {})
    .filter(([key]) => getListAt(addon.settings, key).length === 0)
    .map(([key, { hint }]) => ({
      kind: 'fixable',
      message: `${addon.label} has no ${key}.`,
      fix: `List them under ${[...at, key].join('.')} in the spec. ${hint}`,
      at,
    }));
}

function predictUnusedValues(addon: ChosenAddon, distro: Distro): Prediction[] {
  const { label, bundled, installer, settings: { values = {} } = {} } = addon;
  if (Object.keys(values).length === 0 || (!bundled && installer?.chart !== undefined)) return [];
  return [
    {
      kind: 'impossible',
      message: bundled
        ? `${distro.label} brings its own ${label}, which takes no values.`
        : `${label} has no chart, so it takes no values.`,
      fix: bundled
        ? "Remove them, or disable the distribution's own under config."
        : 'Remove them, and edit the generated files instead.',
      at: [...findSpecKey(addon), 'values'],
      hasNoAlternative: true,
    },
  ];
}

function predictArchitectures({ nodes }: Cluster, distro: Distro, addon: ChosenAddon): Prediction[] {
  const supported = addon.hosts?.architectures;
  if (supported === undefined || distro.provider === 'existing') return [];
  return nodes
    .filter(({ facts }) => facts?.arch != null && !supported.includes(facts.arch))
    .map((node) => ({
      kind: 'impossible',
      message: `${addon.label} runs only on ${joinWords(supported)}, and the host is ${node.facts?.arch}.`,
      fix: `${capitalize(describeLeavingOut(addon))}, or give the host a 64-bit system.`,
      node,
      at: findSpecKey(addon),
      hasNoAlternative: true,
    }));
}

function predictOwnProblems(cluster: Cluster, addon: ChosenAddon): Prediction[] {
  const problems = addon.bundled ? [] : (addon.findProblems?.(cluster, { settings: {}, ...addon }) ?? []);
  return problems.map(({ message, fix, isRisk, at = [] }) => ({
    kind: isRisk ? 'risk' : 'impossible',
    message,
    fix,
    at: [...findSpecKey(addon), ...at],
    hasNoAlternative: !isRisk,
  }));
}

export const addonUnusable: Pitfall = {
  id: 'addon-unusable',
  title: 'An add-on lacks a setting, or cannot work with this distribution, these nodes or the rest of the spec',
  predict: (cluster, distro) =>
    listChosenAddons(cluster).flatMap((addon) => [
      ...predictMissingOptions(addon),
      ...predictUnusedValues(addon, distro),
      ...predictArchitectures(cluster, distro, addon),
      ...predictOwnProblems(cluster, addon),
    ]),
};
