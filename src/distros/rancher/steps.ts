import { ADMISSION_FILE } from '../../addons/pod-security.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Cluster, formatReleaseName, getNodeFilePath, listUserFiles, type Node } from '../../model/cluster.ts';
import { planFileInstall, runAsRoot, type Step, succeeds } from '../../model/step.ts';
import { toExplicitPath } from '../../util/explicit-path.ts';
import type { ConfigOptions } from '../distro.ts';
import { getConfigPath } from './config.ts';
import { planRancherInstall, type RancherInstaller } from './install.ts';
import type { NodeLookup } from './lookups.ts';
import { buildRegistrationTaints } from './taints.ts';
import { buildAgentTokenChanges, buildTokenSteps } from './tokens.ts';

function planServiceStart(
  { artifacts }: Cluster,
  node: Node,
  { product, service }: RancherInstaller,
): Pick<Step, 'conditions' | 'actions' | 'evidence'> {
  if (node.facts?.init === 'openrc') {
    return {
      conditions: [succeeds(['rc-service', service, 'status'])],
      actions: [runAsRoot('rc-service', service, 'restart')],
      evidence: [{ argv: ['tail', '-n', '200', `/var/log/${service}.log`], root: true }],
    };
  }
  // With artifacts, RKE2's tarball may replace the RPMs of the same release, which disables their unit.
  const isEnabled =
    product === 'rke2' && artifacts !== undefined ? [succeeds(['systemctl', 'is-enabled', service])] : [];
  return {
    conditions: [succeeds(['systemctl', 'is-active', service], { prints: 'active' }), ...isEnabled],
    // The service is restarted, because neither k3s nor RKE2 reloads a changed config.
    actions: [runAsRoot('systemctl', 'enable', service), runAsRoot('systemctl', 'restart', service)],
    evidence: [{ argv: ['journalctl', '--unit', service, '--lines', '200', '--no-pager'], root: true }],
  };
}

/** Lists the user's files that the service reads when it starts: those in its config folder, or named by its config. */
function listUserInputs(cluster: Cluster, node: Node, { product }: RancherInstaller): string[] {
  const config = JSON.stringify([cluster.config, node.config]);
  return listUserFiles(cluster, node)
    .filter(({ to }) => to.startsWith(getConfigPath(product, '')) || config.includes(to))
    .map(({ from }) => toExplicitPath(from));
}

export function buildRancherNodeChanges(
  cluster: Cluster,
  node: Node,
  { admission }: ConfigOptions,
  installer: RancherInstaller,
  lookup?: NodeLookup,
): Change[] {
  const { product, service, isUp } = installer;
  const names = admission !== null && node.role === 'control-plane' ? ['config.yaml', ADMISSION_FILE] : ['config.yaml'];
  const placements = names.map((name) => ({
    file: getNodeFilePath(node, name),
    to: getConfigPath(product, name),
    ...(lookup !== undefined && name === 'config.yaml' && { secrets: { [lookup.placeholder]: lookup.source } }),
  }));
  const { changes, inputs } = planRancherInstall(cluster, node, installer);
  return [
    addStep({
      id: 'config',
      title: `Write ${getConfigPath(product, 'config.yaml')}`,
      phase: 'install',
      node: node.name,
      ...planFileInstall(...placements),
    }),
    ...buildRegistrationTaints(product, cluster, node),
    ...changes,
    ...buildAgentTokenChanges(product, cluster, node),
    ...buildTokenSteps(product, cluster, node).map(addStep),
    addStep({
      id: 'start',
      title: `Start ${service}`,
      phase: 'start',
      node: node.name,
      inputs: [...placements.map(({ file }) => file), ...inputs, ...listUserInputs(cluster, node, installer)],
      extraInput: formatReleaseName(cluster.release),
      marksNodes: { as: 'started', nodes: [node.name] },
      ...planServiceStart(cluster, node, installer),
      ...(isUp && { result: [isUp], waitsForResult: true }),
    }),
  ];
}
