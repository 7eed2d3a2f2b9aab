// The cluster is in memory. Its scripts for removal and for kubeadm run in a real sh, in the sshd's throw-away root and
// network, where every command that could change the kernel is first replaced or removed.
import { join } from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { uploadFile } from '../../src/host/transport/shell-files.ts';
import { createSshHost } from '../../src/host/transport/ssh-host.ts';
import { quoteShellWord } from '../../src/model/command.ts';
import type { Spec } from '../../src/model/spec.ts';
import { runShellText } from '../host/host-contract.ts';
import { getLabBinary } from '../lab/programs.ts';
import { getSkipReason } from '../lab/skipping.ts';
import { useSshd } from '../lab/sshd.ts';
import { readUninstallers } from '../lab/uninstallers.ts';
import { edit, read } from '../support/folders.ts';
import { buildNodeSpecs, KUBEADM_SPEC, prepareCluster, type ScriptedCluster } from '../support/running-cluster.ts';

const sshd = useSshd();
const node = () => createSshHost('node1', { env: sshd().env });
const sh = (line: string) => runShellText(node(), line);
const readStandIn = (name: string) => read(import.meta.dirname, 'stand-ins', name);
const install = (name: string, text: string) => node().write(`/usr/local/bin/${name}`, text, { mode: 0o755 });

const FOLDERS = '/etc/cni /opt/cni /var/lib/cni /etc/rancher /etc/kubernetes /etc/containerd /srv/network';
const REPLACED_COMMANDS =
  'ip iptables* ip6tables* nft systemctl ctr pkill mount umount modprobe restorecon tailscale kube*';

beforeEach(async () => {
  expect(await sh('hostname')).toBe('lab-node');
  await sh(`for folder in /usr/local/sbin /usr/local/bin /usr/sbin /usr/bin; do (cd $folder && rm -f ${REPLACED_COMMANDS}); done
    rm -rf ${FOLDERS} /var/lib/kubeusher /etc/kubeusher; mkdir -p /srv/network/devices /var/lib/kubeusher /usr/local/lib/systemd/system
    touch /srv/network/rules`);
  await install('ip', readStandIn('network'));
  await sh('cd /usr/local/bin; for name in iptables-save iptables-restore tailscale; do cp ip $name; done');
});

/** From now on, the scripts of the node `a` that match `names` also run in the real sh. */
function runForReal(lab: ScriptedCluster, names: RegExp) {
  const host = lab.host('a');
  const run = host.run.bind(host);
  vi.spyOn(host, 'run').mockImplementation(async (command, options) => {
    const isReal = names.test(command.argv[3] ?? '') && !command.argv[2].includes('! command -v');
    const real = isReal ? await node().run(command, options) : undefined;
    return real === undefined || real.exitCode === 0 ? run(command, options) : real;
  });
}

interface NetworkState {
  files: Record<string, string>;
  devices: Record<string, string>;
  rules: string[];
}

const comment = (text: string) => `-m comment --comment ${JSON.stringify(text)}`;

function buildContainerRules(network: string, address: string, digit: string) {
  const [masquerade, ports] = [`CNI-${digit.repeat(24)}`, `CNI-DN-${digit.repeat(21)}`];
  const owner = `name: "${network}" id: "${digit}"`;
  return [
    `:${masquerade} - [0:0]`,
    `:${ports} - [0:0]`,
    `-A POSTROUTING -s ${address}/32 ${comment(owner)} -j ${masquerade}`,
    `-A ${masquerade} ! -d 224.0.0.0/4 ${comment(owner)} -j MASQUERADE`,
    `-A CNI-HOSTPORT-DNAT -p tcp ${comment(`dnat ${owner}`)} -m multiport --dports 8${digit} -j ${ports}`,
    `-A ${ports} -p tcp -m tcp --dport 8${digit} -j DNAT --to-destination ${address}:80`,
  ];
}

const HOST_PORTS = [':CNI-HOSTPORT-DNAT - [0:0]', '-A PREROUTING -m addrtype --dst-type LOCAL -j CNI-HOSTPORT-DNAT'];
const HOST: NetworkState = {
  files: { '/srv/network/routes': 'advertised' },
  devices: { eth0: '192.0.2.10/24' },
  rules: [
    ...['PREROUTING', 'FORWARD', 'POSTROUTING'].map((chain) => `:${chain} ACCEPT [0:0]`),
    `-A FORWARD -p udp --dport 8472 ${comment('for flanneld and KUBE-proxy')} -j ACCEPT`,
  ],
};
const UNRELATED: NetworkState = {
  files: {
    '/etc/cni/net.d/87-podman.conflist': 'podman',
    "/etc/cni/net.d/it's my-flannel.conflist": 'mine',
    '/opt/cni/bin/bridge': 'a plugin',
    '/var/lib/cni/networks/bridge/10.4.0.2': 'of nerdctl',
    '/var/lib/cni/results/bridge-2-eth0': 'of nerdctl',
    '/etc/rancher/rke2/config.yaml.d/mine.yaml': 'debug: true',
    '/etc/kubernetes/audit.yaml': 'mine',
  },
  devices: { cni0: '10.88.0.1/16' },
  rules: [
    ...HOST_PORTS,
    ...buildContainerRules('podman', '10.88.0.2', '1'),
    ...buildContainerRules('bridge', '10.4.0.2', '2'),
  ],
};
const KUBE_PROXY = [
  ':KUBE-SERVICES - [0:0]',
  `-A PREROUTING ${comment('kubernetes service portals')} -j KUBE-SERVICES`,
];
const CALICO: NetworkState = {
  files: { '/etc/cni/net.d/10-calico.conflist': '{}', '/etc/cni/net.d/calico-kubeconfig': 'a token' },
  devices: { 'vxlan.calico': '10.77.3.0/32', 'kube-ipvs0': '10.96.0.1/32' },
  rules: [
    ...KUBE_PROXY,
    ':cali-FORWARD - [0:0]',
    `-A FORWARD ${comment('cali:abc')} -j cali-FORWARD`,
    `-A FORWARD ${comment('cali:def')} -m mark --mark 0x10000/0x10000 -j ACCEPT`,
    ...buildContainerRules('k8s-pod-network', '10.77.3.4', '3'),
  ],
};
const BRIDGE: NetworkState = {
  files: { '/var/lib/cni/networks/bridge/10.77.0.5': '4\r\neth0', '/var/lib/cni/results/bridge-4-eth0': 'a pod' },
  devices: { cni0: '10.77.0.1/16' },
  rules: [...KUBE_PROXY, ...HOST_PORTS, ...buildContainerRules('bridge', '10.77.0.5', '4')],
};
const FLANNEL: NetworkState = {
  files: { '/etc/cni/net.d/10-flannel.conflist': '{}', '/var/lib/cni/networks/cbr0/10.77.0.5': 'a pod' },
  devices: { 'flannel.1': '10.77.0.0/32' },
  rules: [
    ':FLANNEL-FWD - [0:0]',
    `-A FORWARD ${comment('flanneld forward')} -j FLANNEL-FWD`,
    `-A FLANNEL-FWD -s 10.77.0.0/16 ${comment('flanneld forward')} -j ACCEPT`,
  ],
};

async function add({ files, devices, rules }: NetworkState) {
  const all = {
    ...files,
    ...Object.fromEntries(Object.entries(devices).map(([name, address]) => [`/srv/network/devices/${name}`, address])),
  };
  const writes = Object.entries(all).map(
    ([path, text]) => `echo ${quoteShellWord(text)} | install -D -m 640 /dev/stdin ${quoteShellWord(path)}`,
  );
  const appends = rules.map(
    (rule) => `grep -qxF -- ${quoteShellWord(rule)} rules || printf '%s\\n' ${quoteShellWord(rule)} >>rules`,
  );
  await sh(['set -e; cd /srv/network', ...writes, ...appends].join('\n'));
}

const describeHost = () => sh(`find ${FOLDERS} -type f -printf '%p %m\n' -exec cat {} ';' 2>/dev/null | sort`);

async function createCluster(spec: Spec) {
  const lab = prepareCluster({ ...spec, nodes: buildNodeSpecs('a'), network: { podCidr: '10.77.0.0/16' } });
  runForReal(lab, /^(list-network|spare-others|remove-pod-network|uninstall|nodes\/a\/reset-kubeadm\.sh)$/);
  if (spec.distro !== 'kubeadm') for (const [name, text] of readUninstallers(spec.distro)) await install(name, text);
  expect((await lab.apply()).errors).toEqual([]);
  return { ...lab, destroy: async () => expect((await lab.apply({ command: 'destroy' })).errors).toEqual([]) };
}

describe.for<Spec>([KUBEADM_SPEC, { distro: 'rke2', kubernetes: '1.34' }])('destroy on $distro', (spec) => {
  test.for([
    ['calico', 'before', CALICO],
    ['calico', 'after', CALICO],
    ['flannel', 'after', FLANNEL],
  ] as const)('removes %s, and keeps what others created %s the cluster', async ([cni, when, clusterState]) => {
    await add(HOST);
    if (when === 'before') await add(UNRELATED);
    const lab = await createCluster({ ...spec, cni });
    // Resources added later must be recognised without the list, which a node from release 0.1.0 lacks.
    if (when === 'after') await sh('rm -f /var/lib/kubeusher/before-cluster').then(() => add(UNRELATED));
    const before = await describeHost();
    await add(clusterState);
    await lab.destroy();
    expect(await describeHost()).toBe(before);
  });

  test("keeps pre-existing resources that have the same names as those of the cluster's CNI", async () => {
    for (const state of [HOST, FLANNEL]) await add(state);
    const before = await describeHost();
    await (await createCluster({ ...spec, cni: 'flannel' })).destroy();
    expect(await describeHost()).toBe(before);
  });

  test.for(['before', 'after'])(
    "removes only the pods' addresses from an IPAM store that nerdctl began to use %s the cluster",
    async (when) => {
      const files = Object.fromEntries(
        Object.entries(UNRELATED.files).filter(([path]) => path.startsWith('/var/lib/cni')),
      );
      const nerdctl = { files, devices: {}, rules: [] };
      await add(HOST);
      if (when === 'before') await add(nerdctl);
      const lab = await createCluster({ ...spec, cni: 'bridge' });
      await add(nerdctl);
      const before = await describeHost();
      await add(BRIDGE);
      await lab.destroy();
      expect(await describeHost()).toBe(before);
    },
  );

  test("removes the cluster's own cni0, and the port rules that nobody else uses", async () => {
    await add(HOST);
    const before = await describeHost();
    const lab = await createCluster({ ...spec, cni: 'bridge' });
    await add(BRIDGE);
    await lab.destroy();
    expect(await describeHost()).toBe(before);
  });
});

test("destroy on k3s removes calico, and keeps what others created and the host's Tailscale routes", async () => {
  for (const state of [HOST, UNRELATED]) await add(state);
  const lab = await createCluster({ distro: 'k3s', kubernetes: '1.34', cni: 'calico' });
  const before = await describeHost();
  await add(CALICO);
  await lab.destroy();
  expect(await describeHost()).toBe(before);
});

test("a folder's edited reset script cannot remove other people's files and devices by name", async () => {
  for (const state of [HOST, UNRELATED]) await add(state);
  const before = await describeHost();
  const lab = await createCluster({ ...KUBEADM_SPEC, cni: 'calico' });
  edit(
    join(lab.folder, 'nodes/a/reset-kubeadm.sh'),
    (text) => `${text}set +e\nrm -f /etc/cni/net.d/*flannel*\nip link delete cni0\n`,
  );
  await lab.destroy();
  expect(await describeHost()).toBe(before);
});

test("the proxy's password is in no pod that the real kubeadm writes in init, join or upgrade", async ({ skip }) => {
  const kubeadm = await Promise.resolve()
    .then(() => getLabBinary('kubernetes-1.34.3', 'kubeadm'))
    .catch((error) => skip(getSkipReason('kubeadm', error)));
  await uploadFile(node(), kubeadm, '/opt/lab/kubeadm', 0o755);
  // For any subcommand, this wrapper only writes the control plane's manifests, into a folder named after it.
  await install(
    'kubeadm',
    `#!/bin/sh
[ "$1" != version ] || exec /opt/lab/kubeadm "$@"
/opt/lab/kubeadm init phase control-plane all --kubernetes-version v1.34.3 --apiserver-advertise-address 192.0.2.10 &&
  mv /etc/kubernetes/manifests "/etc/kubernetes/of-$1"`,
  );
  vi.stubEnv('LOGIN', 'kim:marked-password');
  onTestFinished(() => void vi.unstubAllEnvs());
  const proxy = { url: 'http://proxy.example:3128', credentials: { variable: 'LOGIN' } };
  const lab = prepareCluster({ ...KUBEADM_SPEC, nodes: buildNodeSpecs('a'), proxy });
  await lab.apply();
  const settings = lab.host('a').files.get('/etc/kubeusher/proxy.env') ?? '';
  expect(settings).toContain('marked-password');
  for (const [script, verb] of [
    ['start', 'init'],
    ['start', 'join'],
    ['upgrade', 'apply'],
  ]) {
    const input = `set -a\n${settings}set +a\n${read(lab.folder, `nodes/a/${script}-kubeadm.sh`)}`;
    const result = await node().run({ argv: ['sh', '-c', input, script, verb, '/tmp/done'] });
    expect(result).toMatchObject({ exitCode: 0 });
  }
  expect(await sh('ls /etc/kubernetes/of-*/kube-apiserver.yaml | wc -l')).toBe('3');
  expect(await sh('grep -rli -e marked-password -e _proxy /etc/kubernetes || true')).toBe('');
});
