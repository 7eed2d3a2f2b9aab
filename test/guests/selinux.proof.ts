import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { read } from '../support/folders.ts';
import { parseYamlDocuments } from '../support/plans.ts';
import { AUDIT_LOG, diagnoseAuditLog } from './audit-log.ts';
import { type Guest, KERNEL_ARGS, POLL_OPTIONS, useGuest } from './guest.ts';
import { ARTIFACTS, IMAGE, RELEASE } from './image.ts';
import { createGuestUser } from './user.ts';

/** What each of flannel's containers does to the host. */
const HOST_ACCESS: Record<string, string> = {
  'install-cni-plugin': 'cp /usr/bin/busybox /opt/cni/bin/flannel',
  'install-cni': 'cp /etc/passwd /etc/cni/net.d/10-flannel.conflist',
  'kube-flannel': 'iptables-legacy --wait --table nat --list-rules && touch /run/flannel/subnet.env',
};

const CONTAINERD = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
  enable_selinux = true
  sandbox_image = "registry.k8s.io/pause:3.10.1"
`;
const KUBELET = {
  apiVersion: 'kubelet.config.k8s.io/v1beta1',
  kind: 'KubeletConfiguration',
  staticPodPath: '/etc/kubernetes/manifests',
  authentication: { webhook: { enabled: false } },
  authorization: { mode: 'AlwaysAllow' },
  enableServer: false,
};

/** Starts a standalone kubelet, so that the security context reaches the kernel the same way as in a cluster. */
async function startKubelet({ run }: Guest) {
  await run('cat >/etc/containerd/config.toml; systemctl restart containerd', CONTAINERD);
  for (const archive of [join(IMAGE, 'tools.tar'), join(ARTIFACTS, 'amd64/images/pause.tar')])
    await run('ctr --namespace k8s.io images import -', readFileSync(archive));
  await run('cat >/usr/bin/kubelet; chmod 755 /usr/bin/kubelet', readFileSync(join(ARTIFACTS, 'amd64/kubelet')));
  await run('mkdir -p /etc/kubernetes/manifests /opt/cni/bin /etc/cni/net.d /var/lib/kubelet/pods /var/log/pods');
  await run('iptables-legacy --wait --list-rules');
  await run('cat >/etc/kubernetes/kubelet.json', JSON.stringify(KUBELET));
  await run('restorecon -RF /etc/kubernetes /etc/cni /opt/cni /var/lib/kubelet /var/log/pods /run/xtables.lock');
  await run('systemd-run --unit kubelet kubelet --config /etc/kubernetes/kubelet.json');
}

/** A pod with one of the control plane's volumes. */
const WITH_VOLUME = {
  hostNetwork: true,
  restartPolicy: 'Never',
  containers: [
    {
      name: 'api',
      image: 'lab.test/tools:1',
      command: ['echo', 'started'],
      volumeMounts: [{ name: 'certs', mountPath: '/etc/ssl/certs' }],
    },
  ],
  volumes: [{ name: 'certs', hostPath: { path: '/etc/ssl/certs' } }],
};

// Each test continues from the one before it, because Debian's policy starts no flannel until the module is installed.
describe('SELinux enforcing', () => {
  const guest = useGuest(KERNEL_ARGS.enforcing, startKubelet);
  const startPod = (name: string, spec: object) =>
    guest().run(
      `cat >/etc/kubernetes/manifests/${name}.json`,
      JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec }),
    );
  const readLog = (pod: string, container: string) =>
    guest().run(`cut -d' ' -f4- /var/log/pods/default_${pod}-*/${container}/0.log 2>/dev/null || true`);

  /** Generates a folder for the guest's detected facts or for an assumed Debian, and returns a reader of its files. */
  async function generate(host: 'detected' | 'assumed') {
    const user = createGuestUser(guest());
    if (host === 'detected') {
      const { json } = await user.kubeusher(0, ['detect', '--host', 'admin@node1']);
      writeFileSync(join(user.folder, 'facts.json'), JSON.stringify(json));
    }
    const choices = ['--distro', 'kubeadm', '--kubernetes', RELEASE, '--cni', 'flannel', '-o', 'out'];
    const facts = host === 'detected' ? ['--facts', 'facts.json'] : ['--os', 'debian'];
    await user.kubeusher(0, ['generate', ...choices, ...facts]);
    return (path: string) => read(user.folder, `out/${path}`);
  }

  /** Runs the generated flannel's pod with other commands, and returns what each container printed. */
  async function runFlannel(name: string, generated: (path: string) => string) {
    const objects = parseYamlDocuments(generated('manifests/20-flannel.yaml'));
    const { initContainers, containers, volumes, hostNetwork, securityContext } = objects.find(
      ({ kind }) => kind === 'DaemonSet',
    ).spec.template.spec;
    const toTestContainer = ({ name, securityContext, volumeMounts }) => ({
      name,
      securityContext,
      volumeMounts,
      image: 'lab.test/tools:1',
      // One stream, since the log keeps no order between two.
      command: [
        'sh',
        '-c',
        `exec 2>&1; cat /proc/self/attr/current | cut -d: -f3; ${HOST_ACCESS[name]}; echo "exit $?"`,
      ],
    });
    const spec = {
      hostNetwork,
      securityContext,
      restartPolicy: 'Never',
      initContainers: initContainers.map(toTestContainer),
      containers: containers.map(toTestContainer),
      volumes: volumes.map(({ name, hostPath }) => (hostPath ? { name, hostPath } : { name, emptyDir: {} })),
    };
    await startPod(name, spec);
    const log = (container: string) => readLog(name, container);
    await expect.poll(() => log('kube-flannel'), POLL_OPTIONS).toContain('exit ');
    return Promise.all(Object.keys(HOST_ACCESS).map(log));
  }
  const listWrittenFiles = () => guest().run('find /opt/cni/bin /etc/cni/net.d /run/flannel -type f');

  test("under Debian's policy a pod with a hostPath volume cannot start, and doctor says why", async () => {
    await startPod('refused', WITH_VOLUME);
    await expect.poll(() => guest().run(`cat ${AUDIT_LOG}`), POLL_OPTIONS).toContain('{ mounton }');
    expect(await diagnoseAuditLog(guest(), 'reference-policy')).toEqual(['selinux-reference-policy']);
    expect(await readLog('refused', 'api')).toBe('');
    await guest().run('rm /etc/kubernetes/manifests/refused.json');
  });

  test('that pod starts with the generated policy module', async () => {
    await guest().run('sh', (await generate('detected'))('nodes/control-plane-1/extend-reference-policy.sh'));
    await startPod('allowed', WITH_VOLUME);
    await expect.poll(() => readLog('allowed', 'api'), POLL_OPTIONS).toBe('started');
  });

  test('with the stock context flannel gets neither the lock nor the CNI folders', async () => {
    await guest().run(`: >${AUDIT_LOG}`);
    const logs = await runFlannel('stock', await generate('assumed'));
    for (const log of logs) expect(log).toMatch(/^container_t\n.*Permission denied\nexit [^0]/s);
    expect(logs[2]).toContain('/run/xtables.lock');
    expect(await listWrittenFiles()).toBe('');
  });

  test("doctor names both denials from the guest's audit log", async () => {
    expect((await diagnoseAuditLog(guest(), 'flannel')).sort()).toEqual(['selinux-cni-dirs', 'selinux-xtables-lock']);
  });

  test("with the context generated for the guest's facts flannel gets both, while SELinux enforces", async () => {
    const logs = await runFlannel('generated', await generate('detected'));
    for (const log of logs) expect(log).toMatch(/^spc_t\n(.*\n)?exit 0$/s);
    expect(await listWrittenFiles()).toBe(
      '/opt/cni/bin/flannel\n/etc/cni/net.d/10-flannel.conflist\n/run/flannel/subnet.env',
    );
    expect(await guest().run('getenforce')).toBe('Enforcing');
  });
});
