// The cluster is in memory. The scripts of destroy run in a real sh with real mounts, in the sshd's throw-away root and
// its own mount namespace. Docker, the network commands and `rke remove` are stand-ins.
import { beforeEach, expect, test, vi } from 'vitest';
import { createSshHost } from '../../src/host/transport/ssh-host.ts';
import type { Spec } from '../../src/model/spec.ts';
import { runShellText } from '../host/host-contract.ts';
import { useSshd } from '../lab/sshd.ts';
import { read } from '../support/folders.ts';
import { buildNodeSpecs, prepareCluster } from '../support/running-cluster.ts';

const sshd = useSshd();
const node = () => createSshHost('node1', { env: sshd().env });
const sh = (line: string) => runShellText(node(), line);
const install = (name: string, standIn: string) =>
  node().write(`/usr/local/bin/${name}`, read(import.meta.dirname, 'stand-ins', standIn), { mode: 0o755 });

const FOLDERS =
  '/etc/kubernetes /etc/cni /opt/cni /opt/rke /var/lib/kubelet /var/lib/cri-dockerd /var/lib/rancher /var/log/pods /var/log/containers /srv/docker /srv/network /srv/disk /srv/moved';
const REPLACED_COMMANDS = 'docker ip iptables* ip6tables* nft restorecon tailscale';
const HELPERS = `set -e
file() { echo "$1" | install -D /dev/stdin "$1"; }
container() { mkdir "/srv/docker/$1"; (cd "/srv/docker/$1"; echo "$2" >labels; echo "\${3:-}" >mounts; touch running); }
`;

/** From rancher/rke v1.6.3: cluster/remove.go, services/workerplane.go, services/etcd.go and CleanUpAll in hosts/hosts.go. */
const removeWithRke = (prefix: string) =>
  sh(`cd /srv/docker
    rm -rf kubelet kube-proxy nginx-proxy service-sidekick kube-apiserver kube-controller-manager kube-scheduler etcd
    find ${prefix}/etc/kubernetes /etc/cni /opt/cni -mindepth 1 -delete 2>/dev/null || true`);

const addUnrelatedResources = (prefix = '') =>
  sh(`${HELPERS}
    container web ''
    container nginx-proxy maintainer=somebody
    container k8s_notes ''
    container committed-from-a-pod io.kubernetes.docker.type=container
    file ${prefix}/etc/kubernetes/mine.yaml
    file /var/lib/kubelet/seccomp/mine.json
    file /var/log/containers/web.log
    file /var/lib/rancher/other/data
    mkdir /srv/disk; mount -t tmpfs disk /srv/disk; mount --make-shared /srv/disk
    file /srv/disk/volume/data; mkdir /srv/disk/volume/inner
    echo 172.17.0.1/16 >/srv/network/devices/docker0
    printf '%s\\n' ':FORWARD ACCEPT [0:0]' ':DOCKER-USER - [0:0]' '-A FORWARD -j DOCKER-USER' >/srv/network/rules`);

/** Adds RKE's containers, and a pod with a secret and a local volume in which the host later mounts another disk. */
const addCluster = (prefix = '', kubelet = `${prefix}/var/lib/kubelet`) =>
  sh(`${HELPERS}
    for name in kubelet old-kubelet etcd; do container $name io.rancher.rke.container.name=\${name#old-}; done
    container rke-cp-port-listener ''
    container k8s_POD_shop_default_1_0 io.kubernetes.docker.type=podsandbox
    container k8s_app_shop_default_1_0 io.kubernetes.docker.type=container '/dev/termination-log ${kubelet}/pods/1/containers/app/0a'
    for path in ${prefix}/etc/kubernetes/ssl/kubecfg-kube-node.yaml ${prefix}/etc/kubernetes/admission.yaml \
      ${prefix}/var/lib/cri-dockerd/sandbox/1 ${kubelet}/cpu_manager_state ${kubelet}/pki/kubelet.key \
      /etc/cni/net.d/10-canal.conflist /var/log/pods/default_shop_1/app/0.log; do file $path; done
    ln -s /var/log/pods/default_shop_1/app/0.log /var/log/containers/shop.log
    mkdir -p ${kubelet}/pods/1/volumes; cd ${kubelet}/pods/1/volumes; mkdir local local-copy 'a secret'
    mount --bind /srv/disk/volume local; mount --bind /srv/disk/volume local-copy
    mount -t tmpfs secret 'a secret'; touch 'a secret/token'
    echo 10.42.0.0/32 >/srv/network/devices/flannel.1
    printf '%s\\n' ':KUBE-FORWARD - [0:0]' '-A FORWARD -j KUBE-FORWARD' >>/srv/network/rules`);

const mountInnerDisk = () =>
  sh(`${HELPERS} mount -t tmpfs inner /srv/disk/volume/inner; file /srv/disk/volume/inner/data`);
const describeHost = () =>
  sh(
    `find ${FOLDERS} ! -type d -print -type f -exec cat {} ';' 2>/dev/null | sort; cut -d' ' -f2 /proc/self/mounts | sort`,
  );

beforeEach(async () => {
  expect(await sh('hostname')).toBe('lab-node');
  await sh(`for folder in /usr/local/sbin /usr/local/bin /usr/sbin /usr/bin; do (cd $folder && rm -f ${REPLACED_COMMANDS}); done
    awk '$2 ~ "^/(srv|opt/rke|var/lib/kubelet)" { print $2 }' /proc/self/mounts | tac | while read -r point; do umount -l "$(echo "$point")"; done 2>/dev/null
    rm -rf ${FOLDERS} /var/lib/kubeusher; mkdir -p /srv/docker /srv/network/devices; touch /srv/network/rules`);
  await install('docker', 'docker');
  for (const name of ['ip', 'iptables-save', 'iptables-restore']) await install(name, 'network');
});

async function createCluster({ prefix = '', ...spec }: Partial<Spec> & { prefix?: string } = {}) {
  const skip = ['br-netfilter-missing'];
  const lab = prepareCluster({ distro: 'rke', kubernetes: '1.30', nodes: buildNodeSpecs('a'), skip, ...spec });
  const host = lab.host('a');
  const run = host.run.bind(host);
  // list-network does not run for real, which mimics a node that release 0.1.0 set up.
  vi.spyOn(host, 'run').mockImplementation(async (command, options) => {
    const real = /^(spare|remove)-/.test(command.argv[3] ?? '') ? await node().run(command, options) : undefined;
    return real === undefined || real.exitCode === 0 ? run(command, options) : real;
  });
  // A condition may be read in a batch, which must reach the real scripts too.
  vi.spyOn(host, 'runBatch').mockImplementation((commands) =>
    Promise.all(commands.map(({ command, input }) => host.run(command, { input }))),
  );
  expect((await lab.apply()).errors).toEqual([]);
  const letRkeReachNode = () => lab.workstation.when(/^rke remove/, async () => void (await removeWithRke(prefix)));
  return { ...lab, reachNode: letRkeReachNode, destroy: () => lab.apply({ command: 'destroy' }) };
}

test.each([
  ['the usual folders', '', undefined, {}],
  ["Flatcar's folders", '/opt/rke', undefined, {}],
  ['a prefix_path', '/srv/moved', undefined, { prefix_path: '/srv/moved/' }],
  ['a kubelet folder that the spec does not name', '', '/srv/moved/kubelet', {}],
])("destroy removes RKE's pods, mounts and network with %s, and nothing else", async (_, prefix, kubelet, config) => {
  const lab = await createCluster({ prefix, config });
  await addUnrelatedResources(prefix);
  await mountInnerDisk();
  const before = await describeHost();
  await sh('umount /srv/disk/volume/inner');
  await addCluster(prefix, kubelet);
  await mountInnerDisk();
  lab.reachNode();
  expect((await lab.destroy()).errors).toEqual([]);
  expect(await describeHost()).toBe(before);
});

test("apply does not let rke replace someone else's container", async () => {
  const lab = await createCluster();
  await sh(`${HELPERS} container etcd io.rancher.rke.container.name=etcd; container nginx-proxy maintainer=somebody`);
  lab.change((spec) => Object.assign(spec, { config: { addon_job_timeout: 90 } }));
  const countRuns = () => lab.workstation.changes.filter((line) => line.startsWith('rke up')).length;
  expect((await lab.apply()).errors).toMatchObject([{ message: expect.stringContaining('docker rename nginx-proxy') }]);
  expect(countRuns()).toBe(1);
  await sh('docker rename nginx-proxy my-nginx-proxy');
  expect([(await lab.apply()).errors, countRuns()]).toEqual([[], 2]);
});

test('destroy stops at a node that rke has skipped, and finishes once rke reaches it', async () => {
  const lab = await createCluster();
  await addUnrelatedResources();
  const before = await describeHost();
  await addCluster();
  expect((await lab.destroy()).errors).toMatchObject([{ message: expect.stringContaining('skipped this node') }]);
  expect(await sh('ls /srv/docker')).toContain('\nnginx-proxy');
  lab.reachNode();
  expect((await lab.destroy()).errors).toEqual([]);
  expect(await describeHost()).toBe(before);
});

test('destroy deletes nothing from a volume that stays mounted, and finishes when run again', async () => {
  const lab = await createCluster();
  await addUnrelatedResources();
  const before = await describeHost();
  await addCluster('', '/srv/moved/kubelet');
  await node().write('/usr/local/bin/umount', '#!/bin/sh\nexit 32\n', { mode: 0o755 });
  lab.reachNode();
  const { errors } = await lab.destroy();
  await sh('rm /usr/local/bin/umount');
  expect(errors).toMatchObject([{ message: expect.stringContaining('cannot be unmounted') }]);
  expect((await lab.destroy()).errors).toEqual([]);
  expect(await describeHost()).toBe(before);
});

test('destroy does not mistake a stopped Docker for one without containers', async () => {
  const lab = await createCluster();
  lab.workstation.when(/^rke remove/, async () => void (await sh('touch /srv/docker/.stopped')));
  expect((await lab.destroy()).exitCode).toBe(1);
});

test('destroy names the nodes whose pods it cannot reach', async () => {
  const lab = await createCluster({
    nodes: [...buildNodeSpecs('a'), { name: 'w1', role: 'worker', address: 'w1.example', config: { user: 'admin' } }],
  });
  expect((await lab.destroy()).findings).toMatchObject([{ id: 'not-removed', severity: 'warning', host: 'w1' }]);
});
