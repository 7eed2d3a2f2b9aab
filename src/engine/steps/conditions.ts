import { resolve } from 'node:path';
import type { BatchedCommand } from '../../host/host.ts';
import type { Command } from '../../model/command.ts';
import { hasReferences } from '../../model/secrets/reference.ts';
import { asRoot, type Condition, type Secret, type WorkloadsReady } from '../../model/step.ts';
import { findFailureCause, query } from '../commands.ts';
import { type ClusterContext, readFolderFile, toNodeContext } from '../context.ts';
import { fetchKubeconfig } from '../kubeconfig/fetch-kubeconfig.ts';
import { isKubeconfigCurrent } from '../kubeconfig/install-kubeconfig.ts';
import { computeFileSha256 } from '../tools/checksum.ts';
import { checkNodesUpdated } from './node-settings.ts';
import { buildGetNodesCommand, checkReadySinceBoot } from './node-status.ts';
import {
  type ApiObject,
  type ConditionResult,
  checkNamedNodesReady,
  checkNodesReady,
  checkPodsReady,
  checkWorkloads,
  parseApiObjects,
} from './readiness.ts';
import { readFilledFile, resolveSecret } from './secrets.ts';

const MET: ConditionResult = { isMet: true, status: '' };
const notMet = (status: string): ConditionResult => ({ isMet: false, status });

const printFile = (path: string): Command => asRoot('cat', '--', path);
const printMode = (path: string): Command => asRoot('stat', '-c', '%a', '--', path);
const printChecksum = (path: string): Command => asRoot('sha256sum', '--', path);

/**
 * Lists the commands that checking a condition of a step on `node` may run on nodes, so that they can be read ahead. A
 * command that is missing here only costs a round trip.
 */
export function listConditionReads(
  condition: Condition,
  node: string | null,
): (BatchedCommand & { node: string | null })[] {
  const onNode = (...commands: Command[]): { node: string | null; command: Command }[] =>
    commands.map((command) => ({ node, command }));
  const fromNodes = (...secrets: Secret[]): { node: string; command: Command }[] =>
    secrets.flatMap((secret) => (secret.from === 'node' ? [{ node: secret.node, command: secret.command }] : []));
  switch (condition.kind) {
    case 'succeeds':
      return [{ node: condition.node ?? node, command: condition.command, input: condition.input }];
    case 'silent':
      return onNode(condition.command);
    case 'installed':
      return [
        ...onNode(printFile(condition.to), printMode(condition.to)),
        ...fromNodes(...Object.values(condition.secrets ?? {})),
      ];
    case 'handed-over':
      return [...onNode(printFile(condition.to)), ...fromNodes(condition.secret)];
    case 'uploaded':
      return onNode(printChecksum(condition.to));
    case 'kubeconfig-current':
      return condition.remote?.isInFolder ? [] : [{ node: condition.remote?.node ?? node, command: condition.from }];
    default:
      return [];
  }
}

async function checkOutput(
  context: ClusterContext,
  command: Command,
  decide: (stdout: string) => ConditionResult | Promise<ConditionResult>,
  input?: string,
): Promise<ConditionResult> {
  const result = await query(context, command, input);
  return result.exitCode === 0 ? decide(result.stdout) : notMet(findFailureCause(command, result));
}

function checkObjects(
  context: ClusterContext,
  { kubectl }: { kubectl: readonly string[] },
  resourceArgs: readonly string[],
  decide: (objects: ApiObject[]) => ConditionResult,
): Promise<ConditionResult> {
  return checkOutput(context, { argv: [...kubectl, 'get', ...resourceArgs, '--output', 'json'] }, (stdout) =>
    decide(parseApiObjects(stdout)),
  );
}

async function checkWorkloadsReady(context: ClusterContext, condition: WorkloadsReady): Promise<ConditionResult> {
  const { kubectl, queries, manifests = [], expected } = condition;
  const [system, userWorkloads]: [ApiObject[], ApiObject[]] = [[], []];
  for (const args of [...queries, ...manifests]) {
    const listed = await checkObjects(context, { kubectl }, args, (objects) => {
      (queries.includes(args) ? system : userWorkloads).push(...objects);
      return MET;
    });
    if (!listed.isMet) return listed;
  }
  return checkWorkloads(system, expected, userWorkloads);
}

async function check(context: ClusterContext, condition: Condition): Promise<ConditionResult> {
  switch (condition.kind) {
    case 'succeeds': {
      const { command, prints, otherwise, node, input } = condition;
      const decide = (stdout: string): ConditionResult =>
        prints === undefined || stdout.split(/\s+/).includes(prints)
          ? MET
          : notMet(otherwise ?? `${command.argv.join(' ')} does not show ${prints}.`);
      return checkOutput(node === undefined ? context : toNodeContext(context, node), command, decide, input);
    }
    case 'silent':
      return checkOutput(context, condition.command, (stdout) =>
        stdout.trim() === '' ? MET : notMet('The resource still exists.'),
      );
    case 'installed': {
      const { exitCode, stdout } = await query(context, printFile(condition.to));
      if (exitCode !== 0 || stdout !== (await readFilledFile(context, condition)))
        return notMet(`${condition.to} differs from ${condition.file}.`);
      // The file may have been written with the same value, and an open mode, before that was treated as a secret.
      const isPrivate = { kind: 'succeeds', command: printMode(condition.to), prints: '600' } as const;
      return hasReferences(readFolderFile(context, condition.file)) ? check(context, isPrivate) : MET;
    }
    case 'handed-over': {
      const { exitCode, stdout } = await query(context, printFile(condition.to));
      return exitCode === 0 && stdout.trim() === (await resolveSecret(context, condition.secret)).trim()
        ? MET
        : notMet(`${condition.to} does not contain the expected value.`);
    }
    case 'uploaded': {
      const checksum = await computeFileSha256(resolve(context.folder, condition.file));
      return checkOutput(context, printChecksum(condition.to), (stdout) =>
        stdout.includes(checksum) ? MET : notMet(`${condition.to} differs from ${condition.file}.`),
      );
    }
    case 'kubeconfig-current': {
      return (await isKubeconfigCurrent(context, await fetchKubeconfig(context, condition)))
        ? MET
        : notMet('The kubeconfig has changed.');
    }
    case 'nodes-updated':
      return checkNodesUpdated(context, condition);
    case 'nodes-ready':
      return checkObjects(context, condition, ['nodes'], (nodes) => checkNodesReady(nodes, condition.count));
    case 'named-nodes-ready':
      return checkObjects(context, condition, ['nodes'], (nodes) => checkNamedNodesReady(nodes, condition));
    case 'ready-since-boot':
      return checkOutput(context, buildGetNodesCommand(condition), (stdout) =>
        checkReadySinceBoot(context, parseApiObjects(stdout), condition),
      );
    case 'cordons-restored':
      return [...context.nodes.values()].every(({ record }) => record?.wasCordoned === undefined)
        ? MET
        : notMet("A node's cordon state has not been restored yet.");
    case 'dispensable': {
      const nodes = parseApiObjects((await query(context, condition.command)).stdout);
      if (!checkNamedNodesReady(nodes, { names: [condition.name] }).isMet) return MET;
      const { isMet, status } = checkNamedNodesReady(nodes, { names: condition.others });
      return isMet ? MET : notMet(`etcd cannot spare ${condition.name} while ${status}`);
    }
    case 'pods-ready':
      return checkObjects(context, condition, ['pods', '--namespace', condition.namespace], (pods) =>
        checkPodsReady(pods, condition.count),
      );
    case 'workloads-ready':
      return checkWorkloadsReady(context, condition);
  }
}

/** Returns the result of the first condition that is not met. If all are met, returns the first with a status. */
export async function checkConditions(
  context: ClusterContext,
  conditions: readonly Condition[],
): Promise<ConditionResult> {
  let first = MET;
  for (const condition of conditions) {
    const result = await check(context, condition);
    if (!result.isMet) return 'kubectl' in condition ? { ...result, kubectl: condition.kubectl } : result;
    if (first.status === '') first = result;
  }
  return first;
}
