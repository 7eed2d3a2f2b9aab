import { describe, expect, test } from 'vitest';
import { diagnoseLines } from '../../src/diagnose/diagnose-lines.ts';
import { getTypicalFacts, TYPICAL_HOSTS } from '../../src/host/facts/typical.ts';
import { type Facts, NO_CGROUPS } from '../../src/model/facts.ts';
import type { NodeSpec, Spec } from '../../src/model/spec.ts';
import { plan } from '../../src/plan/plan.ts';
import { buildHostFacts, type Patch } from '../support/facts.ts';
import { buildValidPlan, FIRST_NODE_DIR, getPlanFinding, listPlanFindings } from '../support/plans.ts';

const K3S: Spec = { distro: 'k3s' };
const KUBEADM: Spec = { distro: 'kubeadm' };
const OLD_KUBEADM: Spec = { distro: 'kubeadm', kubernetes: '1.31' };
const at = (address: string): NodeSpec[] => [{ name: 'a', role: 'control-plane', host: 'a', address }];
const NO_KUBEADM = { tools: { kubeadm: { installed: false } } };
const HEALTHY: Patch<Facts> = {
  missingKernelOptions: [],
  missingPrograms: [],
  diskFreeMiB: 40_000,
  cgroups: { controllers: ['cpu', 'cpuset', 'memory', 'pids'] },
  leftovers: { found: [], closed: [] },
  dns: { servers: ['127.0.0.53'], upstream: ['192.0.2.53'] },
  iptables: { flavour: 'nft', version: '1.8.10' },
  sysctls: { 'kernel.keys.root_maxkeys': '1000000', 'user.max_user_namespaces': '15000' },
};

type Case = [id: string, Spec, Patch<Facts>, severity?: string, message?: RegExp];

const CASES: Case[] = [
  ['kernel-option-missing', K3S, { missingKernelOptions: ['NET_NS', 'VXLAN'] }, 'error', /NET_NS.*VXLAN.*no pod/],
  ['kernel-option-missing', K3S, { missingKernelOptions: ['CFS_BANDWIDTH'] }, 'warning', /CPU limits/],
  ['kernel-option-missing', K3S, { missingKernelOptions: ['CGROUP_DEVICE', 'IP_VS'] }],
  ['kernel-option-missing', K3S, { missingKernelOptions: ['CGROUP_DEVICE'], cgroups: { version: 1 } }, 'error'],
  [
    'kernel-option-missing',
    { ...K3S, config: { 'kube-proxy-arg': ['proxy-mode=ipvs'] } },
    { missingKernelOptions: ['IP_VS'] },
    'warning',
  ],
  ['cgroup-controller-missing', K3S, { cgroups: { controllers: ['cpu', 'memory'] } }, 'error', /cpuset and pids/],
  [
    'cgroup-controller-missing',
    KUBEADM,
    { cgroups: { version: 1, controllers: ['cpu', 'cpuset', 'pids'] } },
    'error',
    /freezer/,
  ],
  [
    'cgroup-controller-missing',
    K3S,
    { cgroups: { version: null }, unknown: { 'cgroups.version': NO_CGROUPS } },
    'warning',
  ],
  ['key-quota-low', K3S, { sysctls: { 'kernel.keys.root_maxkeys': '10000' } }, 'warning'],
  ['user-namespaces-off', K3S, { sysctls: { 'user.max_user_namespaces': '0' } }, 'warning'],
  ['user-namespaces-off', K3S, { missingKernelOptions: ['USER_NS'] }, 'warning'],
  ['iptables-buggy', KUBEADM, { iptables: { flavour: 'nft', version: '1.8.2' } }, 'warning'],
  ['iptables-buggy', { ...K3S, kubernetes: '1.23' }, { iptables: { flavour: 'nft', version: '1.8.4' } }, 'warning'],
  ['iptables-buggy', K3S, { iptables: { flavour: 'legacy', version: '1.8.2' } }],
  ['program-missing', OLD_KUBEADM, { missingPrograms: ['conntrack', 'losetup'] }, 'error', /needs conntrack,/],
  ['program-missing', OLD_KUBEADM, { missingPrograms: ['conntrack', 'iptables'], ...NO_KUBEADM }],
  ['program-missing', KUBEADM, { missingPrograms: ['conntrack', 'losetup'] }, 'error', /needs losetup,/],
  ['program-missing', { distro: 'rke2' }, { missingPrograms: ['iptables'] }, 'warning', /hostPort/],
  ['program-missing', K3S, { missingPrograms: ['conntrack', 'iptables', 'mount'] }],
  ['leftover-files', KUBEADM, { leftovers: { found: ['/var/lib/etcd'] } }, 'error', /\/var\/lib\/etcd/],
  ['leftover-files', KUBEADM, { leftovers: { closed: ['/var/lib/etcd'] } }, 'warning', /only root/],
  ['leftover-files', K3S, { leftovers: { found: ['/var/lib/etcd'] } }],
  ['low-disk', K3S, { diskFreeMiB: 896 }, 'error', /under 1 GB/],
  ['low-disk', K3S, { diskFreeMiB: 4096 }, 'warning', /under 5 GB/],
  ['few-cpus', KUBEADM, { cpus: 1 }, 'error'],
  [
    'few-cpus',
    { ...KUBEADM, config: { InitConfiguration: { nodeRegistration: { ignorePreflightErrors: ['NumCPU'] } } } },
    { cpus: 1 },
    'warning',
  ],
  ['default-route-missing', K3S, { network: { routes: [{ cidr: '192.0.2.0/24', device: 'eth0' }] } }, 'warning'],
  ['coredns-loop', K3S, { dns: { servers: ['127.0.0.1'], upstream: [] } }, 'warning', /8\.8\.8\.8/],
  [
    'coredns-loop',
    { ...K3S, config: { 'resolv-conf': '/etc/pods.conf' } },
    { dns: { servers: ['::1'], upstream: [] } },
  ],
  ['address-not-on-host', { ...K3S, nodes: at('203.0.113.7') }, { network: { addresses: ['192.0.2.10'] } }, 'error'],
  ['address-not-on-host', { ...K3S, nodes: at('192.0.2.10') }, { network: { addresses: ['192.0.2.10'] } }],
  ['address-not-on-host', { ...K3S, nodes: at('203.0.113.7') }, { assumedFrom: 'file', network: { addresses: [] } }],
  ['address-not-on-host', { distro: 'rke', nodes: at('203.0.113.7') }, { network: { addresses: ['192.0.2.10'] } }],
  ['port-in-use', K3S, { network: { listening: [{ port: 8472, protocol: 'udp', address: '0.0.0.0' }] } }, 'warning'],
  [
    'network-overlap',
    { ...K3S, network: { podCidr: '10.42.0.0/16' } },
    { network: { addresses: ['10.42.3.3'] } },
    'error',
  ],
  [
    'network-overlap',
    { ...K3S, network: { podCidr: '10.42.0.0/16' } },
    { dns: { servers: ['10.42.0.2'] } },
    'error',
    /name server/,
  ],
];

test.for(CASES)('%s with %j on %j: %s', ([id, spec, patch, severity, message = /./]) => {
  const finding = getPlanFinding(id, spec, buildHostFacts('debian-13', patch), { applying: true });
  if (severity === undefined) expect(finding).toBeUndefined();
  else expect(finding).toMatchObject({ severity, message: expect.stringMatching(message), host: expect.any(String) });
});

test('a healthy host, and a typical one of any system, has none of them', () => {
  const ids = CASES.map(([id]) => id);
  const hosts = [buildHostFacts('debian-13', HEALTHY), ...TYPICAL_HOSTS.map(({ id }) => getTypicalFacts(id))];
  for (const distro of ['k3s', 'kubeadm'] as const) {
    const findings = hosts.flatMap((facts) => listPlanFindings({ distro }, facts));
    expect(findings.filter(({ id }) => ids.includes(id))).toEqual([]);
  }
});

test("k3s is configured to use its bundled iptables if the host's is faulty", () => {
  const result = buildValidPlan(K3S, buildHostFacts('debian-13', { iptables: { flavour: 'nft', version: '1.8.4' } }));
  expect(result.yaml(`${FIRST_NODE_DIR}/config.yaml`)['prefer-bundled-bin']).toBe(true);
});

test("an installed cluster's files are not leftovers", () => {
  const facts = buildHostFacts('debian-13', { leftovers: { found: ['/var/lib/etcd'] } });
  expect(getPlanFinding('leftover-files', KUBEADM, facts, { installed: true })).toBeUndefined();
});

test('a port in use stops a node that has yet to join an installed cluster, but not a member', () => {
  const network = { listening: [{ port: 10250, protocol: 'tcp' as const, address: '::' }] };
  const on = (clusters: Facts['clusters']) =>
    getPlanFinding('port-in-use', K3S, buildHostFacts('debian-13', { network, clusters }), { installed: true });
  expect(on([])).toBeDefined();
  expect(on([{ distro: 'k3s', name: null }])).toBeUndefined();
});

describe('across hosts', () => {
  function duplicates(patches: Patch<Facts>[], addresses: string[] = []) {
    const nodes = patches.map(
      (_, n): NodeSpec => ({
        name: `n${n}`,
        role: n === 0 ? 'control-plane' : 'worker',
        host: `n${n}`,
        address: addresses[n],
      }),
    );
    const facts = new Map(
      patches.map((patch, n) => [
        `n${n}`,
        buildHostFacts('debian-13', { hostname: `host${n}`, network: { address: `192.0.2.${n + 1}` }, ...patch }),
      ]),
    );
    return plan({ spec: { ...K3S, nodes }, facts, applying: true })
      .findings.filter(({ id }) => id.startsWith('duplicate-'))
      .map(({ id, severity, host }) => `${id} ${severity} ${host}`);
  }

  test.for<[Patch<Facts>, string]>([
    [{ hostname: 'localhost' }, 'duplicate-hostname warning'],
    [{ identity: { machineId: 'aa' } }, 'duplicate-machine-id warning'],
    [{ identity: { productUuid: 'aa' } }, 'duplicate-machine-id warning'],
    [{ identity: { mac: 'aa' } }, 'duplicate-machine-id warning'],
    [{ network: { address: '10.0.2.15' } }, 'duplicate-address error'],
  ])('%j on two of three is reported on those two, unless it is only assumed', ([same, expected]) => {
    expect(duplicates([same, {}, same])).toEqual([`${expected} n0`, `${expected} n2`]);
    expect(duplicates([same, {}, { ...same, assumedFrom: 'file' }])).toEqual([]);
  });

  test("addresses in the spec fix Vagrant's shared address", () => {
    const natted = { network: { address: '10.0.2.15' } };
    expect(duplicates([natted, natted], ['192.168.56.2', '192.168.56.3'])).toEqual([]);
  });
});

test.for([
  ['kernel-option-missing', '[ERROR SystemVerification]: unexpected kernel config: CONFIG_CGROUP_BPF'],
  ['cgroup-controller-missing', '[ERROR SystemVerification]: missing required cgroups: pids'],
  ['memory-cgroup-missing', '[ERROR SystemVerification]: missing required cgroups: memory'],
  ['program-missing', '[ERROR FileExisting-conntrack]: conntrack not found in system path'],
  ['leftover-files', '[ERROR DirAvailable--var-lib-etcd]: /var/lib/etcd is not empty'],
  ['few-cpus', '[ERROR NumCPU]: the number of available CPUs 1 is less than the required 2'],
  ['low-memory', '[ERROR Mem]: the system RAM (981 MB) is less than the minimum 1700 MB'],
  ['coredns-loop', '[FATAL] plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone "."'],
  ['default-route-missing', 'no default routes found in "/proc/net/route" or "/proc/net/ipv6_route"'],
  ['port-blocked', 'dial tcp 192.0.2.11:2380: i/o timeout'],
  [
    'clock-skew',
    'x509: certificate has expired or is not yet valid: current time 2026-01-01T00:00:00Z is before 2026-01-02T00:00:00Z',
  ],
])('%s alone is recognised in: %s', ([id, line = '']) => {
  expect(diagnoseLines([line]).map((finding) => finding.id)).toEqual([id]);
});
