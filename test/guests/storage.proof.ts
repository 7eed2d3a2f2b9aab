import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { NODE_DIR } from '../../src/model/step.ts';
import { read } from '../support/folders.ts';
import { AUDIT_LOG } from './audit-log.ts';
import { buildPodWithClaim, SPEC, startKubeadmFolder } from './cluster-spec.ts';
import { ADDRESS, INSTALL, KERNEL_ARGS, POLL_OPTIONS, useGuest } from './guest.ts';
import { compareStates, readHostState } from './host-state.ts';
import { VOLUMES, writeStorageArtifacts } from './storage-charts.ts';
import { listRanSteps, type User } from './user.ts';

const BLACKLIST = '/etc/multipath/conf.d/kubeusher-longhorn.conf';
const [LONGHORN_TARGET, OWN_TARGET] = ['iqn.2019-10.io.longhorn:pvc-1', 'iqn.2026-01.test.lab:shelf'];

/**
 * The host has a disk with two paths, and a multipathd that takes every new disk, as in Longhorn's report. It also has
 * the clients' dependencies, because `destroy` would keep those.
 */
const PREPARE = `${INSTALL} multipath-tools tgt keyutils libisns0t64 libnfsidmap1 libopeniscsiusr >/dev/null 2>&1
  systemctl disable --now tgt
  mkdir -p /srv/unprepared /etc/multipath
  printf 'defaults {\\n find_multipaths no\\n}\\n' >/etc/multipath.conf
  echo 'options scsi_debug add_host=2 vpd_use_hostno=0' >/etc/modprobe.d/shelf.conf
  printf 'dm-multipath\\nscsi_debug\\n' >/etc/modules-load.d/shelf.conf
  restorecon -R /etc/multipath* /etc/modprobe.d /etc/modules-load.d
  modprobe --all dm-multipath scsi_debug; systemctl reset-failed; systemctl restart multipathd`;
/** What Debian's packages leave when they are purged, and multipath's list of the disks that it has ever had. */
const NOT_REVERTED =
  /\/etc\/(passwd|shadow|default\/nfs-common\.ucf-dist|multipath\/wwids)|timers\.target\.wants|\/var\/lib\/iscsi$/;
const OWN_PATHS = ['Linux,scsi_debug active', 'Linux,scsi_debug active'];

/** Longhorn serves each volume with tgt, and so its disks have tgt's vendor and product. */
const serveDisk = (id: number, target: string) => `pgrep -x tgtd || tgtd >/dev/null 2>&1
  truncate --size 32M /var/tmp/disk${id}
  until tgtadm --lld iscsi --op show --mode target; do sleep 1; done
  tgtadm --lld iscsi --op new --mode target --tid ${id} --targetname ${target}
  tgtadm --lld iscsi --op new --mode logicalunit --tid ${id} --lun 1 --backing-store /var/tmp/disk${id}
  tgtadm --lld iscsi --op bind --mode target --tid ${id} --initiator-address ALL`;
const logIn = (target: string) =>
  `iscsiadm -m discovery -t sendtargets -p ${ADDRESS} && iscsiadm -m node -T ${target} -p ${ADDRESS} --login`;
const getDisk = (target: string) => `/dev/disk/by-path/ip-${ADDRESS}:3260-iscsi-${target}-lun-1`;

// The tests share one guest, and each continues from the one before it.
describe('the hosts of Longhorn and local-path, under SELinux enforcing', () => {
  const guest = useGuest(KERNEL_ARGS.enforcing, ({ run }) => run(PREPARE));
  let user: User;
  let initialState: string[];
  const runInPod = (namespace: string, name: string, script: string) =>
    guest().runOnWorkstation(['kubectl', 'exec', '-n', namespace, `daemonset/${name}`, '--', 'sh', '-ec', script]);
  const runInHelper = (script: string) => runInPod('local-path-storage', 'local-path-provisioner', script);
  const listPaths = async () =>
    (await guest().run('multipathd show paths raw format "%s %t"'))
      .split('\n')
      .map((line) => line.replace(/^([^,]+,[^, ]+)\S* +/, '$1 ').trim())
      .sort();
  const attachVolume = async () => {
    await guest().run(serveDisk(1, LONGHORN_TARGET));
    const script = `nsenter -m/host/proc/1/ns/mnt -n/host/proc/1/ns/net -- sh -c '${logIn(LONGHORN_TARGET)}'`;
    const { exitCode, all } = await runInPod('longhorn-system', 'longhorn-csi-plugin', script);
    expect(exitCode, all).toBe(0);
    await guest().run(`udevadm wait --settle --timeout 120 ${getDisk(LONGHORN_TARGET)}`);
  };
  const formatVolume = () => guest().attempt(`mkswap ${getDisk(LONGHORN_TARGET)}`);
  const readState = async () => (await readHostState(guest())).filter((line) => !NOT_REVERTED.test(line));
  const runScript = (name: string) => guest().attempt('sh', read(user.folder, `nodes/node1/${name}.sh`));

  beforeAll(async () => {
    const artifacts = join(guest().dir, 'artifacts');
    await writeStorageArtifacts(artifacts);
    const nodePathMap = [{ node: 'DEFAULT_PATH_FOR_NON_LISTED_NODES', paths: [VOLUMES] }];
    const addons = { 'local-path': { values: { nodePathMap } }, longhorn: {} };
    user = await startKubeadmFolder(guest(), { ...SPEC, artifacts, addons });
  });

  test('apply prepares the host, with SELinux on and no rpcbind listening', async () => {
    await expect.poll(listPaths, POLL_OPTIONS).toEqual(OWN_PATHS);
    initialState = await readState();
    expect((await guest().attempt('command -v iscsiadm || command -v mount.nfs4')).failed).toBe(true);
    const { json, ids } = await user.kubeusher(0, ['apply', '--yes']);
    expect(ids).toContain('addon-host-unprepared');
    expect(json.steps.at(-1)).toMatchObject({ id: 'proof', state: 'done' });
    expect(await guest().run('getenforce; command -v mount.nfs4; ss -Hlntu sport = :111')).toBe(
      'Enforcing\n/usr/sbin/mount.nfs4',
    );
  });

  test("local-path's helper can create a volume only in the prepared folder, and a restricted pod writes to it", async () => {
    expect((await runInHelper('mkdir -m 0777 -p /unprepared/pvc-1')).all).toContain('Permission denied');
    expect(await runInHelper('mkdir -m 0777 -p /volumes/pvc-1')).toMatchObject({ all: '', exitCode: 0 });
    const size = { storage: '1Mi' };
    const shared = { accessModes: ['ReadWriteOnce'], storageClassName: 'local-path' };
    const volume = { ...shared, capacity: size, hostPath: { path: `${VOLUMES}/pvc-1`, type: 'DirectoryOrCreate' } };
    const claim = { ...shared, resources: { requests: size } };
    const items = [
      { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'pvc-1' }, spec: volume },
      { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data' }, spec: claim },
      buildPodWithClaim('writer', 'data'),
    ];
    await user.kubectl(['create', '--filename', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    await user.kubectl(['wait', '--for=condition=Ready', '--timeout=10m', 'pod/writer']);
    await user.kubectl(['exec', 'writer', '--', 'sh', '-c', 'cat /proc/self/attr/current >/data/context']);
    expect(await guest().run(`cat ${VOLUMES}/pvc-1/context`)).toContain(':container_t:');
  });

  test("a pod attaches an iSCSI disk as Longhorn does, and multipath keeps only the host's own disk", async () => {
    await attachVolume();
    expect(await formatVolume()).toMatchObject({ exitCode: 0 });
    expect(await listPaths()).toEqual(OWN_PATHS);
    expect(await guest().run(`grep 'denied.*scontext=[^ ]*:iscsid_t' ${AUDIT_LOG} || true`)).toBe('');
  });

  test('without the blacklist, multipath takes that disk, and the script frees it again', async () => {
    await guest().run(`rm ${BLACKLIST}; multipathd reconfigure`);
    await expect.poll(listPaths, POLL_OPTIONS).toEqual(['IET,VIRTUAL-DISK active', ...OWN_PATHS]);
    expect((await formatVolume()).all).toContain('Device or resource busy');
    expect(await runScript('prepare-longhorn')).toMatchObject({ exitCode: 0 });
    await expect.poll(formatVolume, POLL_OPTIONS).toMatchObject({ exitCode: 0 });
    expect(await listPaths()).toEqual(OWN_PATHS);
  });

  test('all of it survives a relabelling and a reboot, and a second apply changes nothing', async () => {
    await guest().run(`restorecon -RF ${VOLUMES}`);
    await guest().reboot();
    await expect.poll(() => runInHelper('mkdir /volumes/pvc-2'), POLL_OPTIONS).toMatchObject({ exitCode: 0 });
    const { json } = await user.kubeusher(0, ['apply', '--yes']);
    expect(listRanSteps(json)).toEqual(['nodes', 'workloads']);
    await attachVolume();
    expect(await listPaths()).toEqual(OWN_PATHS);
    expect(await guest().run('ss -Hlntu sport = :111')).toBe('');
  });

  test("destroy restores the host, and names the folder in which it leaves the volumes' data", async () => {
    const { json } = await user.kubeusher(0, ['destroy', '--yes']);
    expect(JSON.stringify(json)).toContain(VOLUMES);
    expect(await guest().run(`stat -c %C ${VOLUMES}/pvc-1/context`)).toContain(':var_t:');
    await guest().run(`rm -r ${VOLUMES}`);
    expect(compareStates(initialState, await readState())).toEqual({ gone: [], left: [] });
    expect(await listPaths()).toEqual(OWN_PATHS);
  });

  test('a folder with other files than volumes is not labelled', async () => {
    await guest().run(`mkdir -p ${NODE_DIR} ${VOLUMES}; touch ${VOLUMES}/notes`);
    expect((await runScript('prepare-local-path')).all).toContain(`such as ${VOLUMES}/notes`);
    expect(await guest().run(`restorecon -RF ${VOLUMES}; stat -c %C ${VOLUMES}/notes`)).toContain(':var_t:');
  });

  test("the script stops at a multipath disk of the host's that has the vendor and product of Longhorn's", async () => {
    await guest().run(`rm -r ${VOLUMES}`);
    expect(await runScript('install-longhorn-packages')).toMatchObject({ exitCode: 0 });
    expect(await guest().run('ss -Hlntu sport = :111')).toBe('');
    await guest().run(`${serveDisk(2, OWN_TARGET)}; ${logIn(OWN_TARGET)}`);
    await expect.poll(listPaths, POLL_OPTIONS).toEqual(['IET,VIRTUAL-DISK active', ...OWN_PATHS]);
    expect((await runScript('prepare-longhorn')).all).toContain('Write your own blacklist');
    expect(await listPaths()).toEqual(['IET,VIRTUAL-DISK active', ...OWN_PATHS]);
  });

  test('the undo keeps the iSCSI client and its service, which the host now uses, and removes the NFS client', async () => {
    await guest().run(`echo '# Nothing is excluded.' | install -D /dev/stdin ${BLACKLIST}`);
    expect(await runScript('prepare-longhorn')).toMatchObject({ exitCode: 0 });
    for (const name of ['prepare-longhorn', 'install-longhorn-packages'])
      await guest().run(`sh -ec "$(tac ${NODE_DIR}/${name}.undo)"`);
    expect(await guest().run('systemctl is-active --quiet iscsid; iscsiadm -m session')).toContain(OWN_TARGET);
    expect(await listPaths()).toEqual(['IET,VIRTUAL-DISK active', ...OWN_PATHS]);
    expect((await guest().attempt('command -v mount.nfs4 || command -v rpcbind')).stdout).toBe('');
  });
});
