import { DISTROS } from '../distros/distros.ts';
import { LOCAL, type NodeSpec, type Role, type Spec } from '../model/spec.ts';
import { parsePreset } from '../plan/preset-spec.ts';
import { listSpecNodes } from '../spec/layers.ts';
import { pluralize } from '../util/text.ts';
import { checkChoice, completeSpec } from './check-choice.ts';
import { HELP } from './help.ts';
import { listOsChoices, UNKNOWN_OS } from './os-choices.ts';
import { buildMenu } from './prompts.ts';
import type { Prompt, Question, QuestionContext } from './question.ts';
import { getChosenPreset, isCustom } from './start.ts';

export const listCurrentNodes = (spec: Partial<Spec>): NodeSpec[] => listSpecNodes(completeSpec(spec));
export const listRemoteNodes = (spec: Partial<Spec>): NodeSpec[] =>
  listCurrentNodes(spec).filter(({ host }) => host !== LOCAL);
export const getProviderId = ({ distro }: Partial<Spec>): string | undefined => distro && DISTROS[distro].provider;
const listNodesWithoutHost = (spec: Partial<Spec>): NodeSpec[] =>
  listCurrentNodes(spec).filter(({ host }) => host === undefined);
const isPresetOrCustom = (context: QuestionContext): boolean =>
  isCustom(context) || getChosenPreset(context) !== undefined;

/** Whether any node has a remote host. If so, the nodes are fixed, and a later question cannot change their number. */
export function hasRemoteHosts(spec: Partial<Spec>): boolean {
  return listRemoteNodes(spec).some(({ host }) => host !== undefined);
}

export function startsOnWorkstation(spec: Partial<Spec>): boolean {
  return spec.nodes === undefined || spec.nodes[0]?.host === LOCAL;
}

const getLocation = (spec: Partial<Spec>): string =>
  startsOnWorkstation(spec) && !hasRemoteHosts(spec) ? 'here' : 'others';

export const locationQuestion: Question = {
  id: 'where',
  label: 'Runs on',
  applies: isCustom,
  prompt: ({ spec }) =>
    buildMenu(
      { title: 'Where should the cluster run?', help: HELP.where },
      [
        { value: 'here', label: 'This machine', hint: 'Or an existing cluster in your kubeconfig' },
        { value: 'others', label: 'Other machines', hint: 'Servers that you reach over ssh, now or later' },
      ],
      ['here'],
      getLocation(spec),
    ),
  answer({ spec }, value): Partial<Spec> {
    if (getLocation(spec) === value) return spec;
    // The workstation is already one of the nodes.
    if (value === 'here' && listCurrentNodes(spec).some(({ host }) => host === LOCAL)) return spec;
    const moved = listCurrentNodes(spec).map(({ host, os, address, ...node }, index): NodeSpec => {
      if (value === 'here' && index === 0) return { ...node, host: LOCAL };
      return host === LOCAL ? node : { ...node, host, os, address };
    });
    return { ...spec, nodes: moved };
  },
};

export const osQuestion: Question = {
  id: 'os',
  label: 'OS',
  // The question is skipped if --os or --facts has answered it.
  applies: (context) =>
    isPresetOrCustom(context) &&
    !startsOnWorkstation(context.spec) &&
    listNodesWithoutHost(context.spec).length > 0 &&
    !context.wizard.assumesNodeOs,
  prompt({ spec }): Prompt {
    const systems = listOsChoices('Unknown or mixed');
    const saved = [...new Set(listNodesWithoutHost(spec).map(({ os = UNKNOWN_OS }) => os))];
    const isListed = saved.length === 1 && systems.some(({ value }) => value === saved[0]);
    const choices = [
      ...(isListed ? [] : [{ value: 'saved', label: 'Keep as is', hint: saved.join(', ') }]),
      ...systems,
    ];
    const current = (isListed && saved[0]) || 'saved';
    const which =
      listNodesWithoutHost(spec).length < listCurrentNodes(spec).length ? 'the nodes without a host' : 'the machines';
    return buildMenu({ title: `Which OS do ${which} run?`, help: HELP.os }, choices, [current], current);
  },
  answer({ spec }, value): Partial<Spec> {
    if (value === 'saved') return spec;
    const os = value === UNKNOWN_OS ? undefined : value;
    return { ...spec, nodes: listCurrentNodes(spec).map((node) => (node.host === undefined ? { ...node, os } : node)) };
  },
};

function formatLayout(nodes: readonly NodeSpec[]): string {
  const workers = nodes.filter(({ role }) => role === 'worker').length;
  return `${nodes.length - workers}+${workers}`;
}

/** Keeps the existing nodes. A new node gets the first node's OS, or is local if the nodes are containers. */
function withLayout(spec: Partial<Spec>, layout: string): Partial<Spec> {
  const existing = listCurrentNodes(spec);
  if (formatLayout(existing) === layout) return spec;
  const defaults = getProviderId(spec) === 'containers' ? { host: LOCAL } : { os: existing[0]?.os };
  const names = new Set(existing.map(({ name }) => name));
  const resizeRole = (role: Role, count: number): NodeSpec[] => {
    const nodes = existing.filter((node) => node.role === role).slice(0, count);
    for (let number = 1; nodes.length < count; number++) {
      if (!names.has(`${role}-${number}`)) nodes.push({ name: `${role}-${number}`, role, ...defaults });
    }
    return nodes;
  };
  const [controlPlanes = 1, workers = 0] = layout.split('+').map(Number);
  return { ...spec, nodes: [...resizeRole('control-plane', controlPlanes), ...resizeRole('worker', workers)] };
}

const LAYOUTS = {
  '1+0': 'One node runs everything',
  '1+1': 'Keeps your pods off the control plane',
  '1+2': 'Spreads pods across nodes',
  '3+0': 'Stays up when one node fails',
  '3+3': 'Typical for production',
};

export const nodeCountQuestion: Question = {
  id: 'nodes',
  label: 'Nodes',
  applies: (context) =>
    isCustom(context) && getProviderId(context.spec) !== 'existing' && !hasRemoteHosts(context.spec),
  prompt({ wizard, spec }): Prompt {
    const given = formatLayout(listCurrentNodes(spec));
    const current = wizard.workers === undefined ? given : `${given.split('+')[0]}+${wizard.workers}`;
    const choices = Object.entries({ [current]: 'The current setting', ...LAYOUTS })
      .toSorted(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
      .map(([value, hint]) => {
        const [controlPlanes = 1, workers = 0] = value.split('+').map(Number);
        const label = `${pluralize(controlPlanes, 'control plane')}${workers > 0 ? `, ${pluralize(workers, 'worker')}` : ''}`;
        return { value, label, hint, ...checkChoice(wizard, withLayout(spec, value)) };
      });
    return buildMenu({ title: 'How many nodes?', help: HELP.nodes }, choices, ['1+0'], current);
  },
  answer: ({ spec }, value) => withLayout(spec, value),
  isOutdated: ({ wizard }, kept) => checkChoice(wizard, { ...kept, addons: undefined }).unavailable !== undefined,
};

/** Returns the preset, whose addresses are examples, as long as no node has a host whose network they would have to fit. */
export function findExamples(context: QuestionContext): Partial<Spec> | undefined {
  const preset = getChosenPreset(context);
  const hasHosts = listCurrentNodes(context.spec).some(({ host }) => host !== undefined);
  return preset === undefined || hasHosts ? undefined : parsePreset(preset);
}
