import { DISTROS } from '../distros/distros.ts';
import { LOCAL, type NodeSpec, type Role, type Spec } from '../model/spec.ts';
import { nodesOf } from '../spec/layers.ts';
import { pluralize } from '../util/text.ts';
import { complete, outlookOf } from './outlook.ts';
import { menu } from './prompts.ts';
import type { Moment, Prompt, Question } from './question.ts';
import { isCustom, presetOf } from './start.ts';
import { systemChoices, UNKNOWN } from './systems.ts';

export const nodesIn = (spec: Partial<Spec>): NodeSpec[] => nodesOf(complete(spec));
export const elsewhere = (spec: Partial<Spec>): NodeSpec[] => nodesIn(spec).filter(({ host }) => host !== LOCAL);
export const getProviderId = ({ distro }: Partial<Spec>): string | undefined => distro && DISTROS[distro].provider;
const hostless = (spec: Partial<Spec>): NodeSpec[] => nodesIn(spec).filter(({ host }) => host === undefined);
const isAsking = (moment: Moment): boolean => isCustom(moment) || presetOf(moment) !== undefined;

/** Whether the nodes are real machines by now, and no longer a count that a later question may change. */
export function hasHosts(spec: Partial<Spec>): boolean {
  return elsewhere(spec).some(({ host }) => host !== undefined);
}

export function isHere(spec: Partial<Spec>): boolean {
  return spec.nodes === undefined || spec.nodes[0]?.host === LOCAL;
}

const whereIs = (spec: Partial<Spec>): string => (isHere(spec) && !hasHosts(spec) ? 'here' : 'others');

export const where: Question = {
  id: 'where',
  applies: isCustom,
  prompt: ({ spec }) =>
    menu(
      'Where should the cluster run?',
      [
        { value: 'here', label: 'This machine', hint: 'Or a cluster that it already reaches' },
        { value: 'others', label: 'Other machines', hint: 'Servers that you reach over ssh, or files for later' },
      ],
      ['here'],
      whereIs(spec),
    ),
  answer({ spec }, value): Partial<Spec> {
    if (whereIs(spec) === value) return spec;
    // This machine is one of several already.
    if (value === 'here' && nodesIn(spec).some(({ host }) => host === LOCAL)) return spec;
    const moved = nodesIn(spec).map(({ host, os, address, ...node }, index): NodeSpec => {
      if (value === 'here' && index === 0) return { ...node, host: LOCAL };
      return host === LOCAL ? node : { ...node, host, os, address };
    });
    return { ...spec, nodes: moved };
  },
};

export const system: Question = {
  id: 'os',
  // --os and --facts have answered it.
  applies: (moment) =>
    isAsking(moment) &&
    !isHere(moment.spec) &&
    hostless(moment.spec).length > 0 &&
    moment.situation.machine.assumedFrom === undefined,
  prompt({ spec }): Prompt {
    const systems = systemChoices('Not known, or mixed');
    const saved = [...new Set(hostless(spec).map(({ os = UNKNOWN }) => os))];
    const isListed = saved.length === 1 && systems.some(({ value }) => value === saved[0]);
    const choices = [...(isListed ? [] : [{ value: 'saved', label: 'As set', hint: saved.join(', ') }]), ...systems];
    const current = (isListed && saved[0]) || 'saved';
    const which = hostless(spec).length < nodesIn(spec).length ? 'the nodes without a host' : 'those machines';
    return menu(`Which system do ${which} run?`, choices, [current], current);
  },
  answer({ spec }, value): Partial<Spec> {
    if (value === 'saved') return spec;
    const os = value === UNKNOWN ? undefined : value;
    return { ...spec, nodes: nodesIn(spec).map((node) => (node.host === undefined ? { ...node, os } : node)) };
  },
};

function layoutOf(nodes: readonly NodeSpec[]): string {
  const workers = nodes.filter(({ role }) => role === 'worker').length;
  return `${nodes.length - workers}+${workers}`;
}

/** Keeps the nodes that are there; a new one is like the first. */
function withLayout(spec: Partial<Spec>, layout: string): Partial<Spec> {
  const present = nodesIn(spec);
  if (layoutOf(present) === layout) return spec;
  const like = getProviderId(spec) === 'containers' ? { host: LOCAL } : { os: present[0]?.os };
  const names = new Set(present.map(({ name }) => name));
  const some = (role: Role, count: number): NodeSpec[] => {
    const nodes = present.filter((node) => node.role === role).slice(0, count);
    for (let number = 1; nodes.length < count; number++) {
      if (!names.has(`${role}-${number}`)) nodes.push({ name: `${role}-${number}`, role, ...like });
    }
    return nodes;
  };
  const [planes = 1, workers = 0] = layout.split('+').map(Number);
  return { ...spec, nodes: [...some('control-plane', planes), ...some('worker', workers)] };
}

const LAYOUTS = {
  '1+0': 'One node does it all',
  '1+1': 'Keeps your pods off the control plane',
  '1+2': 'To spread pods over nodes',
  '3+0': 'Stays up when one node fails',
  '3+3': 'The usual shape for production',
};

export const nodes: Question = {
  id: 'nodes',
  applies: (moment) => isCustom(moment) && getProviderId(moment.spec) !== 'existing' && !hasHosts(moment.spec),
  prompt({ situation, spec }): Prompt {
    const given = layoutOf(nodesIn(spec));
    const current = situation.workers === undefined ? given : `${given.split('+')[0]}+${situation.workers}`;
    const choices = Object.entries({ [current]: 'As given', ...LAYOUTS })
      .toSorted(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
      .map(([value, hint]) => {
        const [planes = 1, workers = 0] = value.split('+').map(Number);
        const label = `${pluralize(planes, 'control plane')}${workers > 0 ? `, ${pluralize(workers, 'worker')}` : ''}`;
        return { value, label, hint, ...outlookOf(situation, withLayout(spec, value)) };
      });
    return menu('How many nodes?', choices, ['1+0'], current);
  },
  answer: ({ spec }, value) => withLayout(spec, value),
};
