import template from '../../../templates/configure-containerd.sh?raw';
import type { Change } from '../../manifests/draft/change.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import { asRoot, placing, runAsRoot, type Step, succeeds } from '../../model/step.ts';
import { type HostScript, hostScript, scriptChanges } from '../common/host-script.ts';
import { CONTAINERD_HOSTS, mirrorHosts, proxyDropIn, proxyFile } from '../supply/proxy-and-mirrors.ts';
import { configuredWord } from './places.ts';

export const CONTAINERD_CONFIG = '/etc/containerd/config.toml';

const IS_ACTIVE = succeeds(['systemctl', 'is-active', 'containerd'], { prints: 'active' });
const JOURNAL = asRoot('journalctl', '--unit', 'containerd', '--lines', '100', '--no-pager');

function makeScript(cluster: Cluster, node: Node): HostScript {
  return hostScript(cluster, node, 'configure-containerd', template, {
    mirrors: mirrorHosts(cluster, `nodes/${node.name}`).length > 0 ? CONTAINERD_HOSTS : '',
    repository: configuredWord(cluster, 'imageRepository') ?? 'registry.k8s.io',
  });
}

/** In an upgrade, the step that replaces containerd leaves it stopped. */
export function makeContainerdRestart(cluster: Cluster, node: Node): Step {
  const script = makeScript(cluster, node);
  return {
    id: 'upgrade-containerd',
    title: 'Start containerd, if it was replaced',
    phase: 'upgrade',
    node: node.name,
    holds: [IS_ACTIVE, script.finished],
    actions: [{ kind: 'script', file: script.file }],
    writes: [CONTAINERD_CONFIG],
    evidence: [JOURNAL],
  };
}

export function containerdChanges(cluster: Cluster, node: Node): Change[] {
  const mirrors = mirrorHosts(cluster, `nodes/${node.name}`);
  const hasProxy = cluster.proxy !== undefined;
  const files = [...mirrors, ...(hasProxy ? ['containerd', 'kubelet'].map((unit) => proxyDropIn(node, unit)) : [])];
  const { holds, actions } = placing(...files.map(({ placement }) => placement));
  const script = makeScript(cluster, node);
  return [
    ...files.map(({ change }) => change),
    ...scriptChanges(node, script, {
      id: 'containerd',
      title: 'Configure containerd for the kubelet',
      phase: 'install',
      holds: [
        ...holds,
        succeeds(['grep', '-q', '^ *SystemdCgroup = true', CONTAINERD_CONFIG], { root: true }),
        IS_ACTIVE,
      ],
      inputs: [script.file, ...(hasProxy ? [proxyFile(node)] : [])],
      actions: [...actions, script.run(), ...(hasProxy ? [runAsRoot('systemctl', 'try-restart', 'kubelet')] : [])],
      writes: [CONTAINERD_CONFIG],
      evidence: [JOURNAL],
    }),
  ];
}
