import { expect } from 'vitest';
import type { NodeSpec, Spec } from '../../src/model/spec.ts';
import { setUp } from './scripted-cluster.ts';
import type { ScriptedHost } from './scripted-host.ts';

export type Lab = ReturnType<typeof setUp>;

export const nodesNamed = (...names: string[]): NodeSpec[] =>
  names.map((name) => ({ name, role: name.startsWith('w') ? 'worker' : 'control-plane', host: `admin@${name}` }));

/** Raspberry Pis, which need a reboot whenever their memory cgroup is off. */
export const piFacts = (os: string) => (): [string, object] => [
  os,
  {
    os: { raspberryPi: true },
    cgroups: { controllers: ['cpu', 'cpuset', 'pids', 'io'] },
    ...(os === 'fedora' && { selinux: { mode: 'disabled' }, firewall: 'none', services: [] }),
  },
];

/** What kubeadm's steps ask a host, answered by which of their scripts have run there. */
function addKubeadm(host: ScriptedHost) {
  const after = (script: string, stdout: string) => () =>
    host.state.has(`ran ${script}.sh`) ? { stdout } : { exitCode: 1 };
  const asked = /^(sh -c )?(kubeadm version|kubelet --version|kubectl version|systemctl (cat|is-enabled kubelet))/;
  const join = `--token abcdef.0123456789abcdef --discovery-token-ca-cert-hash sha256:${'a'.repeat(64)}`;
  host.when(asked, after('install-kubeadm', 'v1.34.3 enabled'));
  host.when(/^grep .*SystemdCgroup|^systemctl is-active containerd/, after('configure-containerd', 'active'));
  host.when(/^test -s \S+kubelet\.conf/, after('start-kubeadm', ''));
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

/** Without the host fixes that a host in memory does not know. */
export const KUBEADM: Spec = {
  distro: 'kubeadm',
  kubernetes: 'v1.34.3',
  skip: ['swap-on', 'br-netfilter-missing', 'ip-forward-off'],
};

/** Fresh hosts in memory, and a folder with this spec. */
export function prepareCluster(spec: Spec, factsOf?: Parameters<typeof setUp>[1]) {
  const lab = setUp(spec, factsOf);
  if (spec.distro === 'kubeadm') for (const host of lab.hosts) addKubeadm(host);
  lab.api.madeAtOnce = { names: spec.nodes?.map(({ name }) => name) ?? ['only'] };
  return lab;
}

/** A cluster on hosts in memory that has been applied once. */
export async function startCluster(spec: Spec, factsOf?: Parameters<typeof setUp>[1]) {
  const lab = prepareCluster(spec, factsOf);
  expect((await lab.apply()).errors).toEqual([]);
  lab.api.history.length = 0;
  return lab;
}

/** Makes the next `apply` reboot these nodes, which must have `piFacts`. */
export function requireReboot(lab: Lab, ...names: string[]) {
  for (const name of names) lab.host(name).state.delete('memory cgroup');
}

/** The drains, cordons, reboots, restarts and snapshots so far, in order. */
export function listOutages({ api }: Lab) {
  return api.history.flatMap((line) => {
    const [, host, verb] = /^admin@(\w+): .*systemctl (reboot|restart)/.exec(line) ?? [];
    return host ? `${verb} ${host}` : (/\b(drain|uncordon|cordon) \w+|\bsnapshot\b|rke up/.exec(line)?.[0] ?? []);
  });
}
