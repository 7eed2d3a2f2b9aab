import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recognise } from '../../src/diagnose/recognise.ts';

/** Whole lines that a guest of the lab has logged. */
const recorded = (name: string) => readFileSync(new URL(`../guests/recorded/${name}`, import.meta.url), 'utf8');
const causesIn = (log: string) => recognise([log]).map(({ id }) => id);

test("a healthy node's journal has no cause, though it quotes doctor's own script and containerd's first config", () => {
  expect(causesIn(recorded('healthy-journal.log'))).toEqual([]);
});

test('the same journal has one if containerd is never set up', () => {
  const lines = recorded('healthy-journal.log').split('\n');
  expect(causesIn(lines.filter((line) => !line.includes('SystemdCgroup:true')).join('\n'))).toEqual([
    'cgroup-driver-mismatch',
  ]);
});

test.each([
  ['nginx.log', ['apparmor-signal-denied']],
  ['flannel.log', ['selinux-xtables-lock', 'selinux-cni-dirs']],
  ['reference-policy.log', ['selinux-reference-policy', 'selinux-denied', 'selinux-denied']],
])("the kernel's denials in %s name their causes, before those of the system's own services", (name, causes) => {
  expect(causesIn(recorded(name))).toEqual(causes);
});

test("what semodule is denied while it loads apply's module is no finding, but another denial of it is", () => {
  expect(causesIn(recorded('semodule.log'))).toEqual([]);
  expect(causesIn(recorded('semodule.log').replace('{ relabelfrom }', '{ write }'))).toEqual(['selinux-denied']);
});

test('an etcd that is shut out of its own data after a reboot is recognised, though no denial is logged', () => {
  expect(causesIn(recorded('etcd-after-reboot.log'))).toEqual(['kubeadm-selinux-denied']);
});

test.each([
  [undefined, []],
  ['224.0.0.22', []],
  ['255.255.255.255', []],
  ['10.244.0.3', ['firewall-blocks-api']],
])("ufw's drop of a pod's packet is a cause only if that had one receiver: %s", (receiver, causes) => {
  const line = recorded('ufw-multicast.log');
  expect(causesIn(receiver ? line.replace(/DST=\S+/, `DST=${receiver}`) : line)).toEqual(causes);
});
