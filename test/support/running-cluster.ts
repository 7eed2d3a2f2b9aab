import { expect } from 'vitest';
import type { NodeSpec, Spec } from '../../src/model/spec.ts';
import { createScriptedCluster } from './scripted-cluster.ts';
import type { ScriptedHost } from './scripted-host.ts';

export type ScriptedCluster = ReturnType<typeof createScriptedCluster>;

export const buildNodeSpecs = (...names: string[]): NodeSpec[] =>
  names.map((name) => ({ name, role: name.startsWith('w') ? 'worker' : 'control-plane', host: `admin@${name}` }));

/** The facts of a Raspberry Pi, which needs a reboot whenever its memory cgroup is off. */
export const buildRaspberryPiFacts = (os: string) => (): [string, object] => [
  os,
  {
    os: { raspberryPi: true },
    cgroups: { controllers: ['cpu', 'cpuset', 'pids', 'io'] },
    ...(os === 'fedora' && { selinux: { mode: 'disabled' }, firewall: 'none', services: [] }),
  },
];

/** Answers the queries of kubeadm's steps according to which of their scripts have run on the host. */
function addKubeadmHandlers(host: ScriptedHost) {
  const replyAfterScript = (script: string, stdout: string) => () =>
    host.state.has(`ran ${script}.sh`) ? { stdout } : { exitCode: 1 };
  const versionQueries =
    /^(sh -c )?(kubeadm version|kubelet --version|kubectl version|systemctl (cat|is-enabled kubelet))/;
  const join = `--token abcdef.0123456789abcdef --discovery-token-ca-cert-hash sha256:${'a'.repeat(64)}`;
  host.when(versionQueries, replyAfterScript('install-kubeadm', 'v1.34.3 enabled'));
  host.when(
    /^grep .*SystemdCgroup|^systemctl is-active containerd/,
    replyAfterScript('configure-containerd', 'active'),
  );
  host.when(/^test -s \S+kubelet\.conf/, replyAfterScript('start-kubeadm', ''));
  const items = [
    { metadata: { name: 'kubeadm-config' }, data: { ClusterConfiguration: 'kubernetesVersion: v1.34.3' } },
    { metadata: { name: 'kubelet-config' }, data: { kubelet: 'kind: KubeletConfiguration' } },
  ];
  host.when(/ get configmaps /, { stdout: JSON.stringify({ items }) });
  host.when(/ replace --filename -$/, {});
  host.when(/containerd --version/, {});
  host.when(/^kubeadm token create/, { stdout: join });
  host.when(/^rm -f \S+kubeadm-join/, ({ argv }) => {
    host.files.delete(argv[2]);
    return {};
  });
  host.when(/^sh -c for path; do/, () => ({ exitCode: Number(!host.state.has('ran reset-kubeadm.sh')) }));
  host.when(/^sh \S+start-kubeadm\.sh/, () => {
    host.state.add('started');
    return void host.api.join(host.name.replace(/.*@/, ''), 'v1.34.3');
  });
}

/** A kubeadm spec that skips the host fixes that an in-memory host does not implement. */
export const KUBEADM_SPEC: Spec = {
  distro: 'kubeadm',
  kubernetes: 'v1.34.3',
  skip: ['swap-on', 'br-netfilter-missing', 'ip-forward-off'],
};

/** Creates fresh in-memory hosts and a folder with this spec, without applying it. */
export function prepareCluster(spec: Spec, getFacts?: Parameters<typeof createScriptedCluster>[1]) {
  const lab = createScriptedCluster(spec, getFacts);
  if (spec.distro === 'kubeadm') for (const host of lab.hosts) addKubeadmHandlers(host);
  lab.api.createdNodes = { names: spec.nodes?.map(({ name }) => name) ?? ['only'] };
  return lab;
}

/** Creates a cluster on in-memory hosts by applying the spec once. */
export async function startCluster(spec: Spec, getFacts?: Parameters<typeof createScriptedCluster>[1]) {
  const lab = prepareCluster(spec, getFacts);
  expect((await lab.apply()).errors).toEqual([]);
  lab.api.history.length = 0;
  return lab;
}

/** Makes the next `apply` reboot these nodes, whose facts must come from `buildRaspberryPiFacts`. */
export function requireReboot(lab: ScriptedCluster, ...names: string[]) {
  for (const name of names) lab.host(name).state.delete('memory cgroup');
}

/** Lists the drains, cordons, reboots, restarts and snapshots so far, in order. */
export function listOutages({ api }: ScriptedCluster) {
  return api.history.flatMap((line) => {
    const [, host, verb] = /^admin@(\w+): .*systemctl (reboot|restart)/.exec(line) ?? [];
    return host ? `${verb} ${host}` : (/\b(drain|uncordon|cordon) \w+|\bsnapshot\b|rke up/.exec(line)?.[0] ?? []);
  });
}
