// The undo steps run in a real sh, in the sshd's throw-away root. Every command that could change the kernel is faked.
import { beforeEach, describe, expect, test } from 'vitest';
import type { StepContext } from '../../src/engine/context.ts';
import { performAction } from '../../src/engine/steps/actions.ts';
import { buildUndoSteps } from '../../src/engine/steps/host-changes.ts';
import { createSshHost } from '../../src/host/transport/ssh-host.ts';
import type { Finding } from '../../src/model/finding.ts';
import { NODE_DIR } from '../../src/model/step.ts';
import { runShellText } from '../host/host-contract.ts';
import { useSshd } from '../lab/sshd.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, FIRST_NODE_DIR } from '../support/plans.ts';

const sshd = useSshd();
const node = () => createSshHost('node1', { env: sshd().env });
const sh = (line: string) => runShellText(node(), line);
const install = (name: string, body: string) =>
  node().write(`/usr/local/bin/${name}`, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
const REPLACED = 'sysctl modprobe systemctl iptables* nft ctr containerd dockerd runc kubeadm';

beforeEach(async () => {
  expect(await sh('hostname')).toBe('lab-node');
  await sh(`for folder in /usr/local/sbin /usr/local/bin /usr/sbin /usr/bin; do (cd $folder && rm -f ${REPLACED}); done
    rm -rf /etc/sysctl.conf /etc/sysctl.d /var/lib/containerd ${NODE_DIR}; mkdir /etc/sysctl.d ${NODE_DIR}; : >/srv/calls`);
  const recordCall = 'echo "$(basename "$0") $*" >>/srv/calls';
  for (const name of ['modprobe', 'systemctl']) await install(name, recordCall);
  await install('sysctl', `[ "$1" != -n ] || exec echo 1; ${recordCall}`);
});

const buildPlan = () => buildValidPlan({ distro: 'kubeadm', addons: { longhorn: {} } }, buildHostFacts('debian-13'));

/** Reverts these steps of a kubeadm node, and returns the commands that were called and what is reported as kept. */
async function undo(...ids: string[]) {
  const { steps } = buildPlan();
  const changes = ids.flatMap((id) =>
    (steps.find((step) => step.id === id)?.actions ?? []).flatMap(({ undo }) => {
      const remembered = undo?.remembering && '0';
      return undo ? { step: id, title: id, undo: { argv: [...undo.command.argv], remembered } } : [];
    }),
  );
  const context = {
    host: node(),
    signal: new AbortController().signal,
    output: [],
    log: { write: () => {} },
    report: () => {},
  } as unknown as StepContext;
  const findings: Finding[] = [];
  for (const step of buildUndoSteps(changes, 'a'))
    for (const action of step.actions) await performAction(context, step, action, (finding) => findings.push(finding));
  const calls = (await sh('cat /srv/calls')).split('\n').filter(Boolean);
  return { calls, stays: findings.map(({ message }) => message.split(',')[0]) };
}

describe('kernel settings', () => {
  const RESTORED = { calls: ['sysctl -w net.ipv4.ip_forward=0', 'modprobe -r br_netfilter'], stays: [] };

  test('are restored if nothing else uses them', async () => {
    await install('iptables-save', 'echo "-A INPUT -j ACCEPT"');
    await sh(`cd /etc/sysctl.d; echo net.ipv4.ip_forward=1 >10-a.conf
      printf 'net.ipv4.ip_forward = 0\\n#net.ipv4.ip_forward=1\\n' >99-b.conf`);
    expect(await undo('br_netfilter', 'sysctl-forward')).toEqual(RESTORED);
  });

  test.for([
    ['iptables-save', '-A NETAVARK-HOSTPORT-MASQ -m mark --mark 0x2000/0x2000 -j MASQUERADE'],
    ['nft', '\t\tmeta mark & 0x00002000 == 0x00002000 masquerade'],
  ])('are restored if %s shows only what an idle Podman leaves', async ([name, rule]) => {
    await install(name, `printf '%s\\n' '${rule}'`);
    expect(await undo('br_netfilter', 'sysctl-forward')).toEqual(RESTORED);
  });

  test.for([
    ['iptables-save', '-A POSTROUTING -s 172.17.0.0/16 ! -o docker0 -j MASQUERADE'],
    ['nft', '\t\tip daddr != 224.0.0.0/4 masquerade'],
  ])('stay while %s shows another network', async ([name, rule]) => {
    await install(name, `printf '%s\\n' '${rule}'`);
    expect(await undo('br_netfilter', 'sysctl-forward')).toEqual({
      calls: [],
      stays: ['net.ipv4.ip_forward keeps its value', 'br_netfilter stays loaded'],
    });
  });

  test.for([
    ['/etc/sysctl.conf', 'net.ipv4.ip_forward=1'],
    ['/etc/sysctl.d/99-vpn.conf', ' -net/ipv4/ip_forward = 1\r\n'],
  ])('keep the value that %s gives them', async ([path, text]) => {
    await node().write(path, text, { mode: 0o644 });
    expect(await undo('br_netfilter', 'sysctl-forward')).toEqual({
      calls: ['modprobe -r br_netfilter'],
      stays: ['net.ipv4.ip_forward keeps its value'],
    });
  });
});

describe('the containerd that apply installed', () => {
  const LAYER = '/var/lib/containerd/snapshots/1/fs/tmp';
  const remove = (name: string) => `rm -f /usr/local/bin/${name} /usr/local/bin/${name}.part`;
  // The undo files as kubeusher 0.1.0 wrote them.
  const UNDO_FILES = {
    'install-kubeadm': [
      'if command -v containerd >/dev/null; then find /var/lib/containerd -depth -type d -empty -delete 2>/dev/null || true; else rm -rf /var/lib/containerd; fi',
      ...['ctr', 'containerd', 'runc', 'kubeadm'].map(remove),
      'systemctl disable --now containerd 2>/dev/null || true',
    ],
    'configure-containerd': [
      'rm -f /etc/containerd/config.toml && systemctl daemon-reload && { ! systemctl cat containerd >/dev/null 2>&1 || { systemctl stop containerd && systemctl disable containerd; }; }',
    ],
  };
  const listRemaining = () =>
    sh(`cd /usr/local/bin; ls -d containerd ctr kubeadm runc ${LAYER} ${NODE_DIR}/* 2>/dev/null | xargs`);
  beforeEach(async () => {
    for (const name of ['containerd', 'runc', 'kubeadm']) await install(name, '');
    await install('ctr', 'echo k8s.io');
    await sh(`mkdir -p ${LAYER} /var/lib/containerd/io.containerd.runtime.v2.task/k8s.io`);
    for (const [name, lines] of Object.entries(UNDO_FILES))
      await node().write(`${NODE_DIR}/${name}.undo`, `${lines.join('\n')}\n`, { mode: 0o644 });
  });

  test('is removed with its data if only the cluster has used it', async () => {
    const { calls, stays } = await undo('install', 'containerd');
    expect([calls.at(-1), stays, await listRemaining()]).toEqual(['systemctl disable --now containerd', [], '']);
  });

  test.for([
    ['has another namespace', () => install('ctr', 'echo buildkit; echo k8s.io')],
    ['serves Docker', () => install('dockerd', '')],
    [
      "is stopped, and has run somebody's container",
      () => install('ctr', 'exit 1').then(() => sh('mkdir /var/lib/containerd/io.containerd.runtime.v2.task/default')),
    ],
  ] as const)('is neither stopped nor removed if it %s', async ([, use]) => {
    await use();
    expect(await undo('install', 'containerd')).toEqual({
      calls: ['systemctl daemon-reload'],
      stays: ["containerd keeps running with the cluster's settings", 'containerd stays'],
    });
    expect(await listRemaining()).toBe(`${LAYER} containerd ctr runc`);
  });
});

describe("Longhorn's packages", () => {
  const SCRIPT = 'install-longhorn-packages.sh';
  test.for([
    ['', ['nfs-common', 'rpcbind', 'open-iscsi'], []],
    ['# nas:/old /old nfs defaults 0 0', ['nfs-common', 'rpcbind', 'open-iscsi'], []],
    ['nas:/media /media nfs4 defaults 0 0', ['open-iscsi'], ['A package that was installed for longhorn stays']],
  ] as const)('with %j in fstab, %j are removed', async ([fstab, removed, stays]) => {
    await sh('rm -f /usr/sbin/iscsiadm /usr/sbin/mount.nfs4');
    for (const name of ['dpkg', 'dpkg-query']) await install(name, '');
    await install('apt-get', 'case $* in *purge*) for name; do :; done; echo "$name" >>/srv/calls ;; esac');
    await node().write('/etc/fstab', `${fstab}\n`, { mode: 0o644 });
    await node().write(`/srv/${SCRIPT}`, buildPlan().text(`${FIRST_NODE_DIR}/${SCRIPT}`), { mode: 0o644 });
    await sh(`sh /srv/${SCRIPT}`);
    expect(await undo(SCRIPT)).toEqual({ calls: removed, stays });
    expect(await sh(`ls ${NODE_DIR}`)).toBe('');
  });
});
