import { LOCAL, type NodeSpec, type Spec } from '../model/spec.ts';
import type { Foreseen } from '../plan/predict.ts';
import { resolve } from '../plan/resolve/resolve.ts';
import { address } from '../spec/fields.ts';
import { listed } from '../util/text.ts';
import { elsewhere, getProviderId, nodesIn } from './machines.ts';
import { addingDialog, NONE, nodeDialog, type Subject } from './node-dialogs.ts';
import { type NodeDrafts, nodesOn, resumed, rosterOf } from './node-drafts.ts';
import type { NodeRow, NodesView, Trouble } from './nodes-view.ts';
import { complete, needsMending } from './outlook.ts';
import type { Moment, Prompt, Question, Situation } from './question.ts';
import { isCustom } from './start.ts';

const ID = 'hosts';
const MOST_NAMED = 3;

const planesIn = (nodes: readonly NodeSpec[]): NodeSpec[] => nodes.filter(({ role }) => role === 'control-plane');
const savedNodes = ({ savedIn, given }: Situation): NodeSpec[] => (savedIn === undefined ? [] : nodesIn(given));

function named({ machine, prober }: Situation, roster: NodeDrafts): NodeSpec[] {
  const probed = prober.facts();
  return nodesOn(roster, (host) => (host === LOCAL ? machine : probed.get(host))?.hostname);
}

/** While the distribution is open, the hosts are held against the one that asks least. The API's address comes later. */
function judged(spec: Partial<Spec>, nodes: NodeSpec[]): Spec {
  const base: Partial<Spec> = getProviderId(spec) === 'machines' ? spec : { name: spec.name, distro: 'k3s' };
  return complete({ ...base, nodes, api: { endpoint: 'api.invalid' } });
}

/** A missing tool, or an old version, is for later screens. */
function isAboutNodes(item: Foreseen): boolean {
  const { outlook, node } = item.forecast;
  if (outlook === 'impossible' || item.id === 'control-plane-not-redundant') return true;
  return node !== undefined && (outlook === 'risk' || needsMending(item));
}

function troublesOf(foreseen: readonly Foreseen[]): Trouble[] {
  return foreseen.map(({ forecast: { message, fix } }) => ({ message, fix }));
}

function obstacleOf(rows: readonly NodeRow[], subjects: readonly Subject[]): NodesView['obstacle'] {
  for (const kind of ['unknown-key', 'failed']) {
    const subject = subjects[rows.findIndex(({ reach, isKept }) => reach?.is === kind && !isKept)];
    if (subject !== undefined) return nodeDialog(subject, true);
  }
  const probing = rows.filter(({ reach }) => reach?.is === 'probing').map(({ node }) => node.name);
  if (probing.length > 0)
    return `Still probing ${probing.length > MOST_NAMED ? `${probing.length} hosts` : listed(probing)}.`;
  return planesIn(rows.map(({ node }) => node)).length === 0 ? 'Make one node a control plane.' : undefined;
}

function boardOf({ situation, spec }: Moment, roster: NodeDrafts): NodesView {
  const { prober } = situation;
  prober.watch(roster.entries.flatMap(({ host }) => (host === undefined || host === LOCAL ? [] : host)));
  const nodes = named(situation, roster);
  const input = situation.inputOf(judged(spec, nodes));
  const open = resolve(input).foreseen.filter(isAboutNodes);
  const subjects = nodes.map(
    (node, index): Subject => ({ roster, nodes, node, index, prober, facts: input.facts?.get(node.name) }),
  );
  const rows = subjects.map(
    (subject): NodeRow => ({
      node: subject.node,
      reach: prober.reachOf(subject.node.host),
      facts: subject.facts,
      isKept: roster.entries[subject.index]?.isKept === true,
      troubles: troublesOf(open.filter(({ forecast }) => forecast.node?.name === subject.node.name)),
      dialog: () => nodeDialog(subject, false),
    }),
  );
  return {
    rows,
    troubles: troublesOf(open.filter(({ forecast }) => forecast.node === undefined)),
    adding: addingDialog(roster),
    obstacle: obstacleOf(rows, subjects),
  };
}

/** It is asked once: as early as it is known that there are other machines, so that their facts steer the rest. */
export const hosts: Question = {
  id: ID,
  applies: (moment) =>
    !moment.asked.includes(ID) &&
    elsewhere(moment.spec).length > 0 &&
    (getProviderId(moment.spec) === 'machines' ||
      (isCustom(moment) && moment.answers.where === 'others' && !moment.asked.includes('distro'))),
  prompt(moment): Prompt {
    const { situation, spec, answers } = moment;
    const fresh = rosterOf(nodesIn(spec), savedNodes(situation));
    const earlier = answers[ID];
    return {
      kind: 'nodes',
      title: 'Which machines?',
      initial: JSON.stringify(earlier === undefined ? fresh : resumed(fresh, JSON.parse(earlier))),
      boardOf: (value) => boardOf(moment, JSON.parse(value)),
      onChange: (listener) => situation.prober.onChange(listener),
      settled: () => situation.prober.settled(),
    };
  },
  answer: ({ situation, spec }, value) => ({ ...spec, nodes: named(situation, JSON.parse(value)) }),
};

export const endpoint: Question = {
  id: 'endpoint',
  applies(moment): boolean {
    const { situation, spec } = moment;
    const isNew = planesIn(savedNodes(situation)).length < 2 && spec.api?.endpoint === undefined;
    return getProviderId(spec) === 'machines' && planesIn(nodesIn(spec)).length > 1 && (isCustom(moment) || isNew);
  },
  prompt({ spec }): Prompt {
    const first = planesIn(nodesIn(spec))[0]?.name;
    return {
      kind: 'text',
      title: "What is the API's stable address?",
      hint: [
        'A name or IP of yours that leads to all control planes, as a load balancer does.',
        `It goes into the API's certificate. With ${NONE}, kubectl and new nodes reach the cluster only while ${first} is up.`,
      ].join('\n'),
      initial: spec.api?.endpoint ?? NONE,
      check: (text) => (text === '' || text.toLowerCase() === NONE ? { value: NONE } : address(text)),
    };
  },
  answer({ spec }, value): Partial<Spec> {
    const sans = spec.api?.sans;
    if (value === NONE) return { ...spec, api: sans === undefined ? undefined : { sans } };
    return { ...spec, api: { ...spec.api, endpoint: value } };
  },
};
