import { ADMISSION_FILE } from '../../addons/pod-security.ts';
import { addStep, type Change } from '../../manifests/draft/change.ts';
import { type Cluster, type Node, nodeFile, releaseName } from '../../model/cluster.ts';
import { placing, runAsRoot, type Step, succeeds } from '../../model/step.ts';
import type { Brief } from '../distro.ts';
import { hostPath } from './config.ts';
import { type Installer, installation } from './install.ts';
import type { Lookup } from './lookups.ts';
import { agentTokenConfig, tokenSteps } from './tokens.ts';

function planServiceStart(
  { artifacts }: Cluster,
  node: Node,
  { product, service }: Installer,
): Pick<Step, 'holds' | 'actions' | 'evidence'> {
  if (node.facts?.init === 'openrc') {
    return {
      holds: [succeeds(['rc-service', service, 'status'])],
      actions: [runAsRoot('rc-service', service, 'restart')],
      evidence: [{ argv: ['tail', '-n', '200', `/var/log/${service}.log`], root: true }],
    };
  }
  // With artifacts, RKE2's tarball may replace the RPMs of the same release, which disables their unit.
  const isEnabled =
    product === 'rke2' && artifacts !== undefined ? [succeeds(['systemctl', 'is-enabled', service])] : [];
  return {
    holds: [succeeds(['systemctl', 'is-active', service], { prints: 'active' }), ...isEnabled],
    // The service is restarted, because neither k3s nor RKE2 reloads a changed config.
    actions: [runAsRoot('systemctl', 'enable', service), runAsRoot('systemctl', 'restart', service)],
    evidence: [{ argv: ['journalctl', '--unit', service, '--lines', '200', '--no-pager'], root: true }],
  };
}

export function nodeSteps(
  cluster: Cluster,
  node: Node,
  { admission }: Brief,
  installer: Installer,
  lookup?: Lookup,
): Change[] {
  const { product, service, isUp } = installer;
  const names = admission !== null && node.role === 'control-plane' ? ['config.yaml', ADMISSION_FILE] : ['config.yaml'];
  const placements = names.map((name) => ({
    file: nodeFile(node, name),
    to: hostPath(product, name),
    ...(lookup !== undefined && name === 'config.yaml' && { secrets: { [lookup.placeholder]: lookup.source } }),
  }));
  const { changes, inputs } = installation(cluster, node, installer);
  return [
    addStep({
      id: 'config',
      title: `Write ${hostPath(product, 'config.yaml')}`,
      phase: 'install',
      node: node.name,
      ...placing(...placements),
    }),
    ...changes,
    ...agentTokenConfig(product, cluster, node),
    ...tokenSteps(product, cluster, node).map(addStep),
    addStep({
      id: 'start',
      title: `Start ${service}`,
      phase: 'start',
      node: node.name,
      inputs: [...placements.map(({ file }) => file), ...inputs],
      restsOn: releaseName(cluster.release),
      marks: { as: 'started', nodes: [node.name] },
      ...planServiceStart(cluster, node, installer),
      ...(isUp && { result: [isUp], waits: true }),
    }),
  ];
}
