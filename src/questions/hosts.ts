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
const MAX_NAMED_HOSTS = 3;

const listControlPlanes = (nodes: readonly NodeSpec[]): NodeSpec[] =>
  nodes.filter(({ role }) => role === 'control-plane');
const listSavedNodes = ({ savedIn, given: initialSpec }: Situation): NodeSpec[] =>
  savedIn === undefined ? [] : nodesIn(initialSpec);

function buildNamedNodes({ machine: workstation, prober }: Situation, drafts: NodeDrafts): NodeSpec[] {
  const probed = prober.facts();
  return nodesOn(drafts, (host) => (host === LOCAL ? workstation : probed.get(host))?.hostname);
}

/**
 * Builds the spec that the hosts are checked against. Until a distribution is chosen it uses k3s, which has the lowest
 * requirements. The API endpoint is a placeholder, because it is asked for later.
 */
function buildSpecToCheck(spec: Partial<Spec>, nodes: NodeSpec[]): Spec {
  const base: Partial<Spec> = getProviderId(spec) === 'machines' ? spec : { name: spec.name, distro: 'k3s' };
  return complete({ ...base, nodes, api: { endpoint: 'api.invalid' } });
}

/** Problems such as a missing tool or an old version are left to later screens. */
function isAboutNodes(item: Foreseen): boolean {
  const { outlook, node } = item.forecast;
  if (outlook === 'impossible' || item.id === 'control-plane-not-redundant') return true;
  return node !== undefined && (outlook === 'risk' || needsMending(item));
}

function toNodeProblems(predictions: readonly Foreseen[]): Trouble[] {
  return predictions.map(({ forecast: { message, fix } }) => ({ message, fix }));
}

function findObstacle(rows: readonly NodeRow[], nodeContexts: readonly Subject[]): NodesView['obstacle'] {
  for (const kind of ['unknown-key', 'failed']) {
    const nodeContext =
      nodeContexts[rows.findIndex(({ reach: status, isKept: isFilesOnly }) => status?.is === kind && !isFilesOnly)];
    if (nodeContext !== undefined) return nodeDialog(nodeContext, true);
  }
  const probing = rows.filter(({ reach: status }) => status?.is === 'probing').map(({ node }) => node.name);
  if (probing.length > 0)
    return `Still probing ${probing.length > MAX_NAMED_HOSTS ? `${probing.length} hosts` : listed(probing)}.`;
  return listControlPlanes(rows.map(({ node }) => node)).length === 0
    ? 'Make at least one node a control plane.'
    : undefined;
}

function buildNodesView({ situation: wizard, spec }: Moment, drafts: NodeDrafts): NodesView {
  const { prober } = wizard;
  prober.watch(drafts.entries.flatMap(({ host }) => (host === undefined || host === LOCAL ? [] : host)));
  const nodes = buildNamedNodes(wizard, drafts);
  const input = wizard.inputOf(buildSpecToCheck(spec, nodes));
  const predictions = resolve(input).foreseen.filter(isAboutNodes);
  const nodeContexts = nodes.map(
    (node, index): Subject => ({ roster: drafts, nodes, node, index, prober, facts: input.facts?.get(node.name) }),
  );
  const rows = nodeContexts.map(
    (nodeContext): NodeRow => ({
      node: nodeContext.node,
      reach: prober.reachOf(nodeContext.node.host),
      facts: nodeContext.facts,
      isKept: drafts.entries[nodeContext.index]?.isKept === true,
      troubles: toNodeProblems(predictions.filter(({ forecast }) => forecast.node?.name === nodeContext.node.name)),
      dialog: () => nodeDialog(nodeContext, false),
    }),
  );
  return {
    rows,
    troubles: toNodeProblems(predictions.filter(({ forecast }) => forecast.node === undefined)),
    adding: addingDialog(drafts),
    obstacle: findObstacle(rows, nodeContexts),
  };
}

/** Asked once, as soon as it is known that there are remote nodes, so that their facts inform the later questions. */
export const hosts: Question = {
  id: ID,
  applies: (context) =>
    !context.asked.includes(ID) &&
    elsewhere(context.spec).length > 0 &&
    (getProviderId(context.spec) === 'machines' ||
      (isCustom(context) && context.answers.where === 'others' && !context.asked.includes('distro'))),
  prompt(context): Prompt {
    const { situation: wizard, spec, answers } = context;
    const fresh = rosterOf(nodesIn(spec), listSavedNodes(wizard));
    const earlier = answers[ID];
    return {
      kind: 'nodes',
      title: 'Which machines?',
      initial: JSON.stringify(earlier === undefined ? fresh : resumed(fresh, JSON.parse(earlier))),
      boardOf: (value) => buildNodesView(context, JSON.parse(value)),
      onChange: (listener) => wizard.prober.onChange(listener),
      settled: () => wizard.prober.settled(),
    };
  },
  answer: ({ situation: wizard, spec }, value) => ({ ...spec, nodes: buildNamedNodes(wizard, JSON.parse(value)) }),
};

export const endpoint: Question = {
  id: 'endpoint',
  applies(context): boolean {
    const { situation: wizard, spec } = context;
    const isNew = listControlPlanes(listSavedNodes(wizard)).length < 2 && spec.api?.endpoint === undefined;
    return (
      getProviderId(spec) === 'machines' && listControlPlanes(nodesIn(spec)).length > 1 && (isCustom(context) || isNew)
    );
  },
  prompt({ spec }): Prompt {
    const first = listControlPlanes(nodesIn(spec))[0]?.name;
    return {
      kind: 'text',
      title: "What is the API's stable address?",
      hint: [
        "A DNS name or IP that reaches all control planes, such as a load balancer's.",
        `It is added to the API certificate. With ${NONE}, kubectl and new nodes reach the cluster only while ${first} is up.`,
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
