import spareContainers from '../../../templates/spare-containers.sh?raw';
import { type Cluster, listControlPlanes, type Node } from '../../model/cluster.ts';
import { buildScriptCommand } from '../../model/script-command.ts';
import { getListAt } from '../../model/spec.ts';
import type { Action, Step } from '../../model/step.ts';
import { listDefaultRoles } from './config.ts';

const SCRIPT_NAME = 'spare-containers';

export function findDockerSocket({ config }: Node): string {
  return String(config?.docker_socket ?? '/var/run/docker.sock');
}

export function buildSpareContainersAction(node: Node, ...args: string[]): Action & { kind: 'own-script' } {
  return { kind: 'own-script', name: SCRIPT_NAME, text: spareContainers, args: [findDockerSocket(node), ...args] };
}

/** Lists the containers that `rke up` replaces or removes on this node. */
function listContainerNames(cluster: Cluster, node: Node): string[] {
  const hasWorkers = listControlPlanes(cluster).length < cluster.nodes.length;
  const roles = [...listDefaultRoles(node, hasWorkers), ...getListAt(node.config, 'role')];
  const isControlPlane = roles.includes('controlplane');
  return [
    ...['kubelet', 'kube-proxy', 'service-sidekick'],
    ...(roles.includes('worker') || !isControlPlane ? ['nginx-proxy'] : []),
    ...(roles.includes('etcd') ? ['etcd'] : []),
    ...(isControlPlane ? ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] : []),
  ];
}

/** The step's action repeats its condition, so that the step fails with the script's message. */
export function buildContainerNameCheck(cluster: Cluster, node: Node): Step {
  const names = listContainerNames(cluster, node);
  const check = buildSpareContainersAction(node, 'check', ...names);
  return {
    id: 'container-names',
    title: 'Check that rke will not replace any of your containers',
    // In an upgrade, no step of a later phase runs before `rke up`.
    phase: 'host',
    node: node.name,
    conditions: [{ kind: 'succeeds', command: buildScriptCommand(check.name, check.text, check.args) }],
    actions: [check],
    manualCommands: [`# Rename any container of your own that has one of these names: ${names.join(', ')}.`],
  };
}
