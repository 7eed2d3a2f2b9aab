import { LOCAL, type NodeSpec, type Spec } from '../model/spec.ts';
import type { PlanInput } from '../plan/input.ts';
import type { PredictedPitfall } from '../plan/predict.ts';
import { resolve } from '../plan/resolve/resolve.ts';
import { groupBy } from '../util/group-by.ts';
import { joinWords } from '../util/text.ts';
import { completeSpec, needsManualFix } from './check-choice.ts';
import { HELP } from './help.ts';
import { getProviderId, listCurrentNodes, listRemoteNodes } from './machines.ts';
import { buildAddHostsDialog, buildNodeDialog, type NodeDialogContext } from './node-dialogs.ts';
import { createNodeDrafts, type NodeDrafts, removeNodeDraft, resumeNodeDrafts, toNodeSpecs } from './node-drafts.ts';
import type { NodeProblem, NodeRow, NodesView } from './nodes-view.ts';
import type { Prompt, Question, QuestionContext, WizardContext } from './question.ts';

const ID = 'hosts';
const MAX_NAMED_HOSTS = 3;

export const listControlPlanes = (nodes: readonly NodeSpec[]): NodeSpec[] =>
  nodes.filter(({ role }) => role === 'control-plane');
export const listSavedNodes = ({ savedIn, initialSpec }: WizardContext): NodeSpec[] =>
  savedIn === undefined ? [] : listCurrentNodes(initialSpec);

function buildNamedNodes({ workstation, prober }: WizardContext, drafts: NodeDrafts): NodeSpec[] {
  const probed = prober.getFacts();
  return toNodeSpecs(drafts, (host) => (host === LOCAL ? workstation : probed.get(host))?.hostname);
}

/**
 * Builds the spec that the hosts are checked against. Until a distribution is chosen it uses k3s, which has the lowest
 * requirements. The API endpoint is a placeholder, because it is asked for later.
 */
function buildSpecToCheck(spec: Partial<Spec>, nodes: NodeSpec[]): Spec {
  const base: Partial<Spec> = getProviderId(spec) === 'machines' ? spec : { name: spec.name, distro: 'k3s' };
  return completeSpec({ ...base, nodes, api: { endpoint: 'api.invalid' } });
}

/** Problems such as a missing tool or an old version are left to later screens. */
function isAboutNodes(item: PredictedPitfall): boolean {
  const { kind, node } = item.prediction;
  if (kind === 'impossible' || item.id === 'control-plane-not-redundant') return true;
  return node !== undefined && (kind === 'risk' || needsManualFix(item));
}

function findObstacle(rows: readonly NodeRow[], nodeContexts: readonly NodeDialogContext[]): NodesView['obstacle'] {
  for (const kind of ['unknown-key', 'failed']) {
    const nodeContext =
      nodeContexts[rows.findIndex(({ status, isFilesOnly }) => status?.state === kind && !isFilesOnly)];
    if (nodeContext !== undefined) return buildNodeDialog(nodeContext, true);
  }
  const probing = rows.filter(({ status }) => status?.state === 'probing').map(({ node }) => node.name);
  if (probing.length > 0)
    return `Still probing ${probing.length > MAX_NAMED_HOSTS ? `${probing.length} hosts` : joinWords(probing)}.`;
  return listControlPlanes(rows.map(({ node }) => node)).length === 0
    ? 'Make at least one node a control plane.'
    : undefined;
}

/** Returns the problems by the name of their node. Those of no single node are under `undefined`. */
function findProblems(input: PlanInput): Map<string | undefined, NodeProblem[]> {
  const byNode = groupBy(resolve(input).predictions.filter(isAboutNodes), ({ prediction }) => prediction.node?.name);
  return new Map(
    [...byNode].map(([name, items]) => [name, items.map(({ prediction: { message, fix } }) => ({ message, fix }))]),
  );
}

function buildNodesView({ wizard, spec }: QuestionContext, drafts: NodeDrafts, earlier?: NodesView): NodesView {
  const { prober } = wizard;
  prober.watch(drafts.entries.flatMap(({ host }) => (host === undefined || host === LOCAL ? [] : host)));
  const nodes = buildNamedNodes(wizard, drafts);
  const input = wizard.buildPlanInput(buildSpecToCheck(spec, nodes));
  const problems = earlier
    ? new Map<string | undefined, NodeProblem[]>(earlier.rows.map((row) => [row.node.name, row.problems]))
    : findProblems(input);
  const nodeContexts = nodes.map(
    (node, index): NodeDialogContext => ({ drafts, nodes, node, index, prober, facts: input.facts?.get(node.name) }),
  );
  const rows = nodeContexts.map(
    (nodeContext): NodeRow => ({
      node: nodeContext.node,
      status: prober.getStatus(nodeContext.node.host),
      facts: nodeContext.facts,
      isFilesOnly: drafts.entries[nodeContext.index]?.isFilesOnly === true,
      problems: problems.get(nodeContext.node.name) ?? [],
      openDialog: () => buildNodeDialog(nodeContext, false),
      remove: () => JSON.stringify(removeNodeDraft(drafts, nodeContext.index)),
    }),
  );
  return {
    rows,
    problems: earlier?.problems ?? problems.get(undefined) ?? [],
    addHostsDialog: buildAddHostsDialog(drafts),
    obstacle: findObstacle(rows, nodeContexts),
  };
}

/** Asked once, as soon as it is known that there are remote nodes, so that their facts inform the later questions. */
export const hostsQuestion: Question = {
  id: ID,
  label: 'Machines',
  applies: (context) =>
    !context.asked.includes(ID) &&
    listRemoteNodes(context.spec).length > 0 &&
    (getProviderId(context.spec) === 'machines' ||
      (context.asked.includes('where') && context.answers.where === 'others' && !context.asked.includes('distro'))),
  prompt(context): Prompt {
    const { wizard, spec, answers } = context;
    const fresh = createNodeDrafts(listCurrentNodes(spec), listSavedNodes(wizard));
    const earlier = answers[ID];
    return {
      kind: 'nodes',
      title: 'Which machines?',
      help: HELP.hosts,
      initial: JSON.stringify(earlier === undefined ? fresh : resumeNodeDrafts(fresh, JSON.parse(earlier))),
      buildView: (value, earlierView) => buildNodesView(context, JSON.parse(value), earlierView),
      onChange: (listener) => wizard.prober.onChange(listener),
      waitForProbes: () => wizard.prober.waitForProbes(),
    };
  },
  answer: ({ wizard, spec }, value) => ({ ...spec, nodes: buildNamedNodes(wizard, JSON.parse(value)) }),
  isOutdated({ spec, answers }): boolean {
    const earlier: Partial<NodeDrafts> = JSON.parse(answers[ID] ?? '{}');
    return JSON.stringify(earlier.initialNodes) !== JSON.stringify(listCurrentNodes(spec));
  },
};
