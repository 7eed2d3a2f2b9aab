import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { detect } from '../../src/host/facts/detect.ts';
import { createTreeHost } from '../../src/host/transport/tree-host.ts';
import { getSharedPath, readSharedRecords } from '../support/shared-data.ts';
import { detectFactsFromFiles } from './fixtures.ts';

/** The expected family is derived from the product's name, which the code under test never sees. */
const FAMILY_BY_NAME: [RegExp, string][] = [
  [/buntu|^(debian|cumulus|elementary|kali|linuxmint|mxlinux|parrot|pop_os|raspbian|xbian|zorin)/, 'debian'],
  [/^(alma|amazon|centos|clearos|fedora|mageia|nobara|oracle|redhat|rocky|scientific|virtuozzo|xcp|xen)/, 'redhat'],
  // This record is the os-release of Bottlerocket's Amazon Linux admin container.
  [/^bottlerocket/, 'redhat'],
  [/suse|^sle[sd]/, 'suse'],
  [/^(antergos|arch|arcolinux|cachyos|endeavouros|manjaro|steamos)/, 'arch'],
  [/^alpine/, 'alpine'],
  [/^(flatcar|coreos)/, 'flatcar'],
];

/** os-release is designed to be sourced, so a shell is the reference. The shell gets only ID and VERSION_ID. */
function readWithShell(text: string): { id: string | null; versionId: string | null } {
  const lines = text.split(/\r?\n/).filter((line) => /^(ID|VERSION_ID)=["']?[\w.()~+-]*["']?\s*$/.test(line));
  const script = `${lines.join('\n')}\necho "$ID"; echo "$VERSION_ID"`;
  const [id, versionId] = execFileSync('/bin/sh', ['-c', script], { encoding: 'utf8', env: {} }).split('\n');
  return { id: id || null, versionId: versionId || null };
}

test('every real os-release gives its id, version and family', async (context) => {
  const records = readSharedRecords<{ name: string; text: string }>(context, 'data/os-release.jsonl');
  expect(records.length).toBeGreaterThan(0);
  for (const { name, text } of records) {
    const family = FAMILY_BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? 'other';
    expect
      .soft((await detectFactsFromFiles({ 'etc/os-release': text })).os, name)
      .toMatchObject({ ...readWithShell(text), family });
  }
});

test.for([
  {
    tree: 'fcos-34',
    os: {
      id: 'fedora',
      versionId: '34',
      family: 'redhat',
      variant: 'coreos',
      immutable: true,
      packageManager: 'rpm-ostree',
    },
    selinux: { mode: 'enforcing', policyPackages: null },
    apparmor: { enabled: false },
    cgroups: { version: 2 },
    memoryMiB: 3836,
  },
  {
    tree: 'sles-15.2',
    os: { id: 'sles', versionId: '15.2', family: 'suse', immutable: false, packageManager: 'zypper' },
    selinux: { mode: 'disabled' },
    apparmor: { enabled: true, parser: true },
    cgroups: { version: 1, controllers: ['cpu', 'cpuset', 'memory', 'pids'] },
  },
  {
    tree: 'debian-13',
    os: { id: 'debian', versionId: '13', family: 'debian', immutable: false, packageManager: 'apt' },
    selinux: { mode: 'disabled', configured: 'enforcing' },
    apparmor: { enabled: true, parser: true },
    cgroups: { version: 2 },
  },
])('reads the copied tree $tree', async ({ tree, ...expected }, context) => {
  const facts = await detect(createTreeHost(getSharedPath(context, `cases/hosts/${tree}`)));
  expect(facts).toMatchObject({ hostname: tree, arch: 'amd64', init: 'systemd', cpus: 2, swapMiB: 0, ...expected });
});
