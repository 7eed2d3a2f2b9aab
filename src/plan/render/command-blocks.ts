// Lays steps out as the README's code blocks. Nodes that type the same commands share a block.
import type { Cluster, Node } from '../../model/cluster.ts';
import type { Step } from '../../model/step.ts';
import { joinWords } from '../../util/text.ts';
import { formatStepCommands } from './describe.ts';

/** The commands for one machine, or for each of several nodes. No nodes means the workstation. */
export interface CommandBlock {
  nodes: readonly string[];
  lines: string[];
}

export const NODE_VARIABLE = '$NODE';
export const QUOTED_NODE_VARIABLE = `"${NODE_VARIABLE}"`;
const ADDRESS_PLACEHOLDER = '<address>';

export const formatStep = (step: Step): string[] => [`# ${step.title}`, ...formatStepCommands(step)];

export const formatCodeBlock = (lines: readonly string[]): string => `\`\`\`sh\n${lines.join('\n')}\n\`\`\``;

/** Names a role if these are all its nodes, so that the text stays the same when the role gains a node. */
export function findGroupName({ nodes: all }: Cluster, names: readonly string[]): string | undefined {
  const areAll = (nodes: readonly Node[]): boolean =>
    nodes.length === names.length && nodes.every(({ name }) => names.includes(name));
  if (names.length > 0 && areAll(all.filter(({ role }) => role === 'worker'))) return 'every worker';
  if (names.length < 2) return undefined;
  if (areAll(all)) return 'every node';
  return areAll(all.filter(({ role }) => role === 'control-plane')) ? 'every control plane' : undefined;
}

export function formatBlock(cluster: Cluster, { nodes, lines }: CommandBlock): string {
  const place =
    nodes.length === 0 ? 'your own machine' : (nodes.length > 1 && findGroupName(cluster, nodes)) || joinWords(nodes);
  return `On ${place}:\n\n${formatCodeBlock(lines)}`;
}

/** Explains the placeholders of blocks that several nodes share. `which` says which node they stand for. */
export function describePlaceholders(text: string, which: string): string {
  const address = text.includes(ADDRESS_PLACEHOLDER) ? ` Replace \`${ADDRESS_PLACEHOLDER}\` with its address.` : '';
  return `Set the shell variable \`NODE\` to the name of the node that ${which}.${address}`;
}

/** A node's version of some commands. */
export interface NodeText {
  node: Node;
  text: string;
}

/**
 * Returns the text with a placeholder wherever the nodes' texts differ, or `undefined` if they differ in more than the
 * nodes' names and addresses. The texts are compared, since a name such as `server` can also be a word of a command.
 */
export function generalize(texts: readonly NodeText[]): string | undefined {
  const split = texts.map(({ node, text }) => ({ node, words: text.split(/([\w-]+(?:\.[\w-]+)*)/) }));
  const first = split[0]?.words ?? [];
  if (split.some(({ words }) => words.length !== first.length)) return undefined;
  let result = '';
  for (const [index, word] of first.entries()) {
    const isEverywhere = (getWord: (node: Node) => string | undefined): boolean =>
      split.every(({ node, words }) => words[index] === getWord(node));
    if (isEverywhere(() => word)) {
      result += word;
      continue;
    }
    const line = result.slice(result.lastIndexOf('\n') + 1);
    const [isName, isComment] = [isEverywhere(({ name }) => name), line.startsWith('#')];
    if (isComment && isName) result += NODE_VARIABLE;
    else if (isComment && isEverywhere(({ address }) => address)) result += ADDRESS_PLACEHOLDER;
    // The shell does not expand a variable between single quotes.
    else if (isName && !line.includes("'")) result += QUOTED_NODE_VARIABLE;
    else return undefined;
  }
  return result;
}

/** A step that a node has yet to type, and those after it. */
interface Pending extends NodeText {
  rest: readonly Step[];
}

/** Groups the nodes by their next step. The first node's group is finished first, since the others join that node. */
function shareSteps(lanes: readonly { node: Node; steps: readonly Step[] }[]): CommandBlock[] {
  const groups: [Pending, ...Pending[]][] = [];
  for (const { node, steps } of lanes) {
    const [step, ...rest] = steps;
    if (step === undefined) continue;
    const pending = { node, text: formatStep(step).join('\n'), rest };
    const group = groups.find((others) => generalize([...others.slice(0, 2), pending]) !== undefined);
    if (group === undefined) groups.push([pending]);
    else group.push(pending);
  }
  return groups.flatMap((group) => [
    { nodes: group.map(({ node }) => node.name), lines: [generalize(group.slice(0, 2)) ?? ''] },
    ...shareSteps(group.map(({ node, rest }) => ({ node, steps: rest }))),
  ]);
}

/** Joins the blocks that follow each other on the same machines. */
export function joinBlocks(blocks: readonly CommandBlock[]): CommandBlock[] {
  const joined: CommandBlock[] = [];
  for (const { nodes, lines } of blocks) {
    const last = joined.at(-1);
    if (last?.nodes.join() === nodes.join()) last.lines.push(...lines);
    else joined.push({ nodes, lines: [...lines] });
  }
  return joined;
}

export const toCommandBlock = (step: Step): CommandBlock => ({
  nodes: step.node === null ? [] : [step.node],
  lines: formatStep(step),
});

/** Lists the blocks for steps that each node runs on its own, in the order of the nodes. */
export function listSharedBlocks({ nodes }: Cluster, steps: readonly Step[]): CommandBlock[] {
  return shareSteps(nodes.map((node) => ({ node, steps: steps.filter((step) => step.node === node.name) })));
}
