import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { diagnoseLines } from '../../src/diagnose/diagnose-lines.ts';

/** Reads log lines that were recorded on a test guest. */
const readRecording = (name: string) => readFileSync(new URL(`../guests/recorded/${name}`, import.meta.url), 'utf8');
const findCauses = (log: string) => diagnoseLines([log]).map(({ id }) => id);

test("a healthy node's journal gives no finding, although it quotes doctor's own script and containerd's first config", () => {
  expect(findCauses(readRecording('healthy-journal.log'))).toEqual([]);
});

test('the same journal gives a finding if containerd is never configured', () => {
  const lines = readRecording('healthy-journal.log').split('\n');
  expect(findCauses(lines.filter((line) => !line.includes('SystemdCgroup:true')).join('\n'))).toEqual([
    'cgroup-driver-mismatch',
  ]);
});

test.each([
  ['nginx.log', ['apparmor-signal-denied']],
  ['flannel.log', ['selinux-xtables-lock', 'selinux-cni-dirs']],
  ['reference-policy.log', ['selinux-reference-policy', 'selinux-denied', 'selinux-denied']],
])("the kernel's denials in %s name their causes, before those of the system's own services", (name, causes) => {
  expect(findCauses(readRecording(name))).toEqual(causes);
});

test("semodule's routine denials while it loads apply's module are ignored, but its other denials are reported", () => {
  expect(findCauses(readRecording('semodule.log'))).toEqual([]);
  expect(findCauses(readRecording('semodule.log').replace('{ relabelfrom }', '{ write }'))).toEqual(['selinux-denied']);
});

test('an etcd that cannot access its data after a reboot is recognised, although no denial is logged', () => {
  expect(findCauses(readRecording('etcd-after-reboot.log'))).toEqual(['kubeadm-selinux-denied']);
});

test.each([
  [undefined, []],
  ['224.0.0.22', []],
  ['255.255.255.255', []],
  ['10.244.0.3', ['firewall-blocks-api']],
])("a pod's packet that ufw dropped is a cause only if it is unicast: %s", (destination, causes) => {
  const line = readRecording('ufw-multicast.log');
  expect(findCauses(destination ? line.replace(/DST=\S+/, `DST=${destination}`) : line)).toEqual(causes);
});
