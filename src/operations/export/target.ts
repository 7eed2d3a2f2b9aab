import { join } from 'node:path';
import { listCertificateNames } from '../../distros/common/address.ts';
import { mergeThreeWays } from '../../engine/folder/merge.ts';
import { getNodeFilePath, listControlPlanes, type Node } from '../../model/cluster.ts';
import { InputError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Plan } from '../../model/plan.ts';
import type { Role } from '../../model/spec.ts';
import { OWN_NAME } from '../../plan/export/node-setup.ts';
import { buildPoolNode, findPoolModel, reportPoolLimits } from '../../plan/export/pool.ts';
import type { PlanInput } from '../../plan/input.ts';
import { plan } from '../../plan/plan.ts';
import { listSpecNodes } from '../../spec/layers.ts';
import { readTextFile } from '../../spec/text-file.ts';
import { didYouMean, joinWords } from '../../util/text.ts';

/** The folder, and the plan that its files come from. */
export interface PlannedFolder {
  folder: string;
  input: PlanInput;
  plan: Plan;
}

/** The node to export, in a plan that has it in the wanted place. */
export interface Target {
  plan: Plan;
  node: Node;
  /** The node's generated files with the user's edits, by path, where they differ from those on disk. */
  texts: Map<string, string>;
  findings: Finding[];
}

/** A joining node's kubeadm config has only the first document. The others' settings are in the cluster. */
const toFirstDocument = (text: string): string => text.split(/^---.*\n/m)[0] ?? '';

/** Merges the edits of one node's files into the files that the other plan has for `node`. */
function carryEdits(
  { folder, plan: original }: PlannedFolder,
  model: Node | undefined,
  replanned: Plan,
  node: Node,
): Map<string, string> {
  const prefix = getNodeFilePath(node, '');
  const merge = (path: string, text: string): string => {
    const modelPath = model && getNodeFilePath(model, path.slice(prefix.length));
    const base = original.files.find((file) => file.path === modelPath);
    if (base === undefined) return text;
    const file = join(folder, base.path);
    const pick = path.endsWith('/kubeadm.yaml') ? toFirstDocument : String;
    const merged = mergeThreeWays(path, pick(base.text), pick(readTextFile(file) ?? base.text), text);
    const [conflict] = merged.conflicts;
    if (conflict === undefined) return merged.text;
    const message = 'You edited lines that this export has to write differently.';
    const fix = "Undo the edit, or make the same change under the spec's config.";
    throw new InputError('edit-conflict', message, fix, { file, line: conflict.line });
  };
  return new Map(
    replanned.files.filter(({ path }) => path.startsWith(prefix)).map(({ path, text }) => [path, merge(path, text)]),
  );
}

function replan(planned: PlannedFolder, change: Partial<PlanInput>, name: string, model: Node | undefined): Target {
  const result = plan({ ...planned.input, source: undefined, ...change });
  const node = result.cluster?.nodes.find((candidate) => candidate.name === name);
  const [error] = result.findings.filter(({ severity }) => severity === 'error');
  if (error !== undefined)
    throw new InputError(error.id, error.message.replaceAll(OWN_NAME, "the pool's node"), error.fix);
  if (result.cluster === null || node === undefined) throw new Error(`The plan has no node ${name}.`);
  const findings = result.findings.filter(
    ({ id, host }) => id === 'config-unused' && host === name && name !== OWN_NAME,
  );
  return { plan: result, node, texts: carryEdits(planned, model, result, node), findings };
}

/** kubeadm's nodes all reach the API at the first one's address, unless the cluster has an address of its own. */
function requireEndpoint({ cluster }: Plan, flag: string): void {
  if (cluster.distro !== 'kubeadm' || cluster.api.endpoint !== undefined) return;
  const message = `${flag} needs an API address that does not depend on ${cluster.nodes[0].name}.`;
  throw new InputError('usage', message, 'Set api.vip or api.endpoint before the cluster is created.');
}

/** Plans the first server as one that joins, by letting the second take its place. */
function planRejoin(planned: PlannedFolder): Target {
  const { cluster } = planned.plan;
  const [[first], [, second]] = [cluster.nodes, listControlPlanes(cluster)];
  if (second === undefined) {
    const message = `${first.name} is the only control plane, so there is no cluster for it to join.`;
    throw new InputError('usage', message, 'Leave out --join, and restore a snapshot if you need the old data.');
  }
  requireEndpoint(planned.plan, '--join');
  const { spec } = planned.input;
  const nodes = listSpecNodes(spec).toSorted((a, b) => Number(b.name === second.name) - Number(a.name === second.name));
  // The other nodes still expect the first server's name in its certificate.
  const api = { ...spec.api, sans: listCertificateNames(cluster) };
  const target = replan(planned, { spec: { ...spec, nodes, api } }, first.name, first);
  const remove = cluster.distro === 'kubeadm' ? ', and remove its member from etcd' : '';
  const reminder: Finding = {
    id: 'etcd-member-stale',
    severity: 'warning',
    message: `The new ${first.name} cannot join while the old one is still a member.`,
    fix: `Before it boots, run kubectl delete node ${first.name}${remove}.`,
  };
  return { ...target, findings: [...target.findings, reminder] };
}

export function choosePool(planned: PlannedFolder, role: Role): Target {
  const { cluster } = planned.plan;
  if (role === 'control-plane') {
    requireEndpoint(planned.plan, '--role control-plane');
    if (
      cluster.distro === 'k3s' &&
      listControlPlanes(cluster).length === 1 &&
      cluster.config['datastore-endpoint'] === undefined
    ) {
      const message = 'With one server, k3s has no etcd that another server could join.';
      throw new InputError('usage', message, 'List three control planes in the spec.');
    }
  }
  const { spec, facts = new Map() } = planned.input;
  const model = findPoolModel(cluster, role);
  const known = facts.get(model.name);
  // A pool's machine has the model's OS, but not its addresses or devices.
  const assumed = known && new Map([...facts, [OWN_NAME, { ...known, assumedFrom: known.assumedFrom ?? 'file' }]]);
  const nodes = [...listSpecNodes(spec), buildPoolNode(cluster, role)];
  const target = replan(
    planned,
    { spec: { ...spec, nodes }, facts: assumed ?? facts },
    OWN_NAME,
    model.role === role ? model : undefined,
  );
  const steps = target.plan.steps.filter(({ id }) => id !== `serving-certificate ${OWN_NAME}`);
  const findings = reportPoolLimits(cluster, role, steps.length < target.plan.steps.length);
  return { ...target, plan: { ...target.plan, steps }, findings };
}

export function chooseNode(planned: PlannedFolder, name: string | undefined, isRejoin: boolean): Target {
  const { nodes, installed } = planned.plan.cluster;
  const names = nodes.map((node) => node.name);
  const node =
    name === undefined && nodes.length === 1 ? nodes[0] : nodes.find((known) => known.name === name?.toLowerCase());
  if (name === undefined && node === undefined)
    throw new InputError(
      'usage',
      'Name the node to export.',
      `Use ${joinWords([...names.slice(0, 8), '--role worker'], 'or')}.`,
    );
  if (node === undefined)
    throw new InputError(
      'usage',
      `The spec has no node ${JSON.stringify(name?.slice(0, 60))}.`,
      didYouMean(name ?? '', names),
    );
  // Every other node joins anyway, so a script may pass --join for all of them.
  if (isRejoin && node === nodes[0]) return planRejoin(planned);
  const founding: Finding = {
    id: 'export-founds-cluster',
    severity: 'warning',
    message: 'apply has already built this cluster, and this export creates a new one.',
    fix: `To replace ${node.name} in the running cluster, add --join.`,
  };
  return { plan: planned.plan, node, texts: new Map(), findings: installed && node === nodes[0] ? [founding] : [] };
}
