import { resolve } from 'node:path';
import type { BatchedCommand } from '../../host/host.ts';
import type { Command } from '../../model/command.ts';
import { hasReferences } from '../../model/secrets/reference.ts';
import { asRoot, type Condition, type Secret, type WorkloadsReady } from '../../model/step.ts';
import { complaintOf, query } from '../commands.ts';
import { type ClusterContext, folderText, on } from '../context.ts';
import { isAdopted } from '../kubeconfig/adopt-kubeconfig.ts';
import { fetchKubeconfig } from '../kubeconfig/fetch-kubeconfig.ts';
import { computeFileSha256 } from '../tools/checksum.ts';
import { checkReadySinceBoot, listNodesCommand } from './node-status.ts';
import {
  type ApiObject,
  namedNodesVerdict,
  nodesVerdict,
  objectsOf,
  podsVerdict,
  type Verdict,
  workloadsVerdict,
} from './readiness.ts';
import { filledText, reveal } from './secrets.ts';

const HOLDS: Verdict = { holds: true, status: '' };
const fails = (status: string): Verdict => ({ holds: false, status });

const printFile = (path: string): Command => asRoot('cat', '--', path);
const printMode = (path: string): Command => asRoot('stat', '-c', '%a', '--', path);
const printChecksum = (path: string): Command => asRoot('sha256sum', '--', path);

/**
 * The commands with which `check` may ask nodes about a condition of a step on `node`, so that they can be read ahead.
 * One that is missing here only costs a round trip.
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

async function judge(
  run: ClusterContext,
  command: Command,
  decide: (stdout: string) => Verdict | Promise<Verdict>,
  input?: string,
): Promise<Verdict> {
  const result = await query(run, command, input);
  return result.exitCode === 0 ? decide(result.stdout) : fails(complaintOf(command, result));
}

function judgeList(
  run: ClusterContext,
  { kubectl }: { kubectl: readonly string[] },
  what: readonly string[],
  decide: (objects: ApiObject[]) => Verdict,
): Promise<Verdict> {
  return judge(run, { argv: [...kubectl, 'get', ...what, '--output', 'json'] }, (stdout) => decide(objectsOf(stdout)));
}

async function workloadsReady(run: ClusterContext, condition: WorkloadsReady): Promise<Verdict> {
  const { kubectl, queries, manifests = [], expected } = condition;
  const [system, own]: [ApiObject[], ApiObject[]] = [[], []];
  for (const args of [...queries, ...manifests]) {
    const listed = await judgeList(run, { kubectl }, args, (some) => {
      (queries.includes(args) ? system : own).push(...some);
      return HOLDS;
    });
    if (!listed.holds) return listed;
  }
  return workloadsVerdict(system, expected, own);
}

async function check(run: ClusterContext, condition: Condition): Promise<Verdict> {
  switch (condition.kind) {
    case 'succeeds': {
      const { command, prints, node, input } = condition;
      const decide = (stdout: string): Verdict =>
        prints === undefined || stdout.split(/\s+/).includes(prints)
          ? HOLDS
          : fails(`${command.argv.join(' ')} does not show ${prints}.`);
      return judge(node === undefined ? run : on(run, node), command, decide, input);
    }
    case 'silent':
      return judge(run, condition.command, (stdout) => (stdout.trim() === '' ? HOLDS : fails('It is still there.')));
    case 'installed': {
      const { exitCode, stdout } = await query(run, printFile(condition.to));
      if (exitCode !== 0 || stdout !== (await filledText(run, condition)))
        return fails(`${condition.to} differs from ${condition.file}.`);
      // It may have been written with the same secret before that was known as one.
      const isPrivate = { kind: 'succeeds', command: printMode(condition.to), prints: '600' } as const;
      return hasReferences(folderText(run, condition.file)) ? check(run, isPrivate) : HOLDS;
    }
    case 'handed-over': {
      const { exitCode, stdout } = await query(run, printFile(condition.to));
      return exitCode === 0 && stdout.trim() === (await reveal(run, condition.secret)).trim()
        ? HOLDS
        : fails(`${condition.to} holds another value.`);
    }
    case 'uploaded': {
      const wanted = await computeFileSha256(resolve(run.folder, condition.file));
      return judge(run, printChecksum(condition.to), (stdout) =>
        stdout.includes(wanted) ? HOLDS : fails(`${condition.to} differs from ${condition.file}.`),
      );
    }
    case 'kubeconfig-current': {
      return (await isAdopted(run, await fetchKubeconfig(run, condition)))
        ? HOLDS
        : fails('The kubeconfig has changed.');
    }
    case 'nodes-ready':
      return judgeList(run, condition, ['nodes'], (nodes) => nodesVerdict(nodes, condition.count));
    case 'named-nodes-ready':
      return judgeList(run, condition, ['nodes'], (nodes) => namedNodesVerdict(nodes, condition));
    case 'ready-since-boot':
      return judge(run, listNodesCommand(condition), (stdout) =>
        checkReadySinceBoot(run, objectsOf(stdout), condition),
      );
    case 'cordons-restored':
      return [...run.sites.values()].every(({ record }) => record?.wasCordoned === undefined)
        ? HOLDS
        : fails('A cordon is yet to be restored.');
    case 'dispensable': {
      const nodes = objectsOf((await query(run, condition.command)).stdout);
      if (!namedNodesVerdict(nodes, { names: [condition.name] }).holds) return HOLDS;
      const { holds, status } = namedNodesVerdict(nodes, { names: condition.others });
      return holds ? HOLDS : fails(`etcd cannot spare ${condition.name} while ${status}`);
    }
    case 'pods-ready':
      return judgeList(run, condition, ['pods', '--namespace', condition.namespace], (pods) =>
        podsVerdict(pods, condition.count),
      );
    case 'workloads-ready':
      return workloadsReady(run, condition);
  }
}

/** The first that does not hold, or else the first that has a status. */
export async function checkAll(run: ClusterContext, conditions: readonly Condition[]): Promise<Verdict> {
  let first = HOLDS;
  for (const condition of conditions) {
    const verdict = await check(run, condition);
    if (!verdict.holds) return verdict;
    if (first.status === '') first = verdict;
  }
  return first;
}
