import { expect, test } from 'vitest';
import removePods from '../../templates/remove-rke-pods.sh?raw';
import spareContainers from '../../templates/spare-containers.sh?raw';
import { INSTALL, KERNEL_ARGS, useGuest } from './guest.ts';

const SOCKET = '/var/run/docker.sock';
const POD = '/var/lib/kubelet/pods/1';

// rke is not available, so this starts containers with the names, labels and mounts that rke and its kubelet give them.
const PREPARE = `${INSTALL} docker.io docker-cli
tar -chf - /usr/bin/busybox $(ldd /usr/bin/busybox | grep -o '/[^ ]*') | docker import - busybox
start() { docker run --detach --stop-timeout 1 "$@" busybox /usr/bin/busybox sleep 86400; }
mkdir -p /srv/data ${POD}/containers/app ${POD}/volumes/secret ${POD}/volumes/local /var/lib/kubelet/seccomp
touch /srv/data/kept ${POD}/containers/app/0a /var/lib/kubelet/seccomp/mine.json
mount -t tmpfs tmpfs ${POD}/volumes/secret
mount --bind /srv/data ${POD}/volumes/local
start --name k8s_app_shop --label io.kubernetes.docker.type=container --volume /anonymous --volume named:/named \\
  --volume ${POD}/containers/app/0a:/dev/termination-log
start --name kubelet --label io.rancher.rke.container.name=kubelet
start --name nginx-proxy`;

const guest = useGuest(KERNEL_ARGS.apparmor, (started) => started.run(PREPARE));
const listRunning = async () => (await guest().run("docker ps --format '{{.Names}}' | sort")).split('\n');

test("rke up is refused for the user's container, and not for rke's own", async () => {
  await guest().run(`sh -s ${SOCKET} check kubelet`, spareContainers);
  const { exitCode, stderr } = await guest().attempt(`sh -s ${SOCKET} check kubelet nginx-proxy`, spareContainers);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('docker rename nginx-proxy')]);
});

test("the user's container has another name while rke remove runs", async () => {
  await guest().run(`sh -s ${SOCKET} set-aside`, spareContainers);
  expect(await listRunning()).toEqual(['k8s_app_shop', 'kubelet', 'kubeusher-spared-nginx-proxy']);
  await guest().run(`docker rm --force kubelet; sh -s ${SOCKET} put-back`, spareContainers);
  expect(await listRunning()).toEqual(['k8s_app_shop', 'nginx-proxy']);
});

test.for(['first', 'second'])("the %s removal of the pods leaves only what is the user's", async () => {
  await guest().run(`sh -s ${SOCKET} /tmp/notes '' /opt/rke`, removePods);
  expect(await listRunning()).toEqual(['nginx-proxy']);
  expect(await guest().run('docker volume ls --quiet; find /srv/data /var/lib/kubelet -type f')).toBe(
    'named\n/srv/data/kept\n/var/lib/kubelet/seccomp/mine.json',
  );
  expect(await guest().run('cat /proc/mounts')).not.toContain('/var/lib/kubelet');
});
