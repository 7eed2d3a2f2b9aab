import template from '../../../templates/configure-containerd.sh?raw';
import type { Change } from '../../manifests/draft/change.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { asRoot, planFileInstall, runAsRoot, type Step, succeeds } from '../../model/step.ts';
import { buildHostScript, buildHostScriptChanges, type HostScript } from '../common/host-script.ts';
import {
  buildMirrorHostsFiles,
  buildProxyDropIn,
  CONTAINERD_HOSTS,
  getProxyFile,
} from '../supply/proxy-and-mirrors.ts';
import { getShellSafeSetting } from './paths.ts';

export const CONTAINERD_CONFIG = '/etc/containerd/config.toml';

const IS_ACTIVE = succeeds(['systemctl', 'is-active', 'containerd'], { prints: 'active' });
const JOURNAL = asRoot('journalctl', '--unit', 'containerd', '--lines', '100', '--no-pager');

function makeScript(cluster: Cluster, node: Node): HostScript {
  const values = {
    mirrors: buildMirrorHostsFiles(cluster, `nodes/${node.name}`).length > 0 ? CONTAINERD_HOSTS : '',
    repository: getShellSafeSetting(cluster, 'imageRepository') ?? 'registry.k8s.io',
  };
  return buildHostScript(cluster, node, 'configure-containerd', template, values, { isKeptWhole: true });
}

/** In an upgrade, the step that replaces containerd leaves it stopped. */
export function makeContainerdRestart(cluster: Cluster, node: Node): Step {
  const script = makeScript(cluster, node);
  return {
    id: 'upgrade-containerd',
    title: 'Start containerd, if it was replaced',
    phase: 'upgrade',
    node: node.name,
    conditions: [IS_ACTIVE, script.isFinished],
    actions: [{ kind: 'script', file: script.file }],
    writes: [CONTAINERD_CONFIG],
    evidence: [JOURNAL],
  };
}

export function buildContainerdChanges(cluster: Cluster, node: Node): Change[] {
  const mirrors = buildMirrorHostsFiles(cluster, `nodes/${node.name}`);
  const hasProxy = cluster.proxy !== undefined;
  const files = [
    ...mirrors,
    ...(hasProxy ? ['containerd', 'kubelet'].map((unit) => buildProxyDropIn(node, unit)) : []),
  ];
  const { conditions, actions } = planFileInstall(...files.map(({ placement }) => placement));
  const script = makeScript(cluster, node);
  return [
    ...files.map(({ change }) => change),
    ...buildHostScriptChanges(node, script, {
      id: 'containerd',
      title: 'Configure containerd for the kubelet',
      phase: 'install',
      conditions: [
        ...conditions,
        succeeds(['grep', '-q', '^ *SystemdCgroup = true', CONTAINERD_CONFIG], { root: true }),
        IS_ACTIVE,
      ],
      inputs: [script.file, ...(hasProxy ? [getProxyFile(node)] : [])],
      actions: [...actions, script.run(), ...(hasProxy ? [runAsRoot('systemctl', 'try-restart', 'kubelet')] : [])],
      writes: [CONTAINERD_CONFIG],
      evidence: [JOURNAL],
    }),
  ];
}
