import { expect, test } from 'vitest';
import { listUnexplainedFacts } from '../../src/host/facts/facts-file.ts';
import { getTypicalFacts, TYPICAL_HOSTS } from '../../src/host/facts/typical.ts';
import { detectFactsFromFiles } from './fixtures.ts';

test.for(TYPICAL_HOSTS)('$id assumes only what a fresh install has, and agrees with detect', async ({ id }) => {
  const facts = getTypicalFacts(id);
  if (facts === undefined) expect.unreachable();
  expect(facts).toMatchObject({
    assumedFrom: id,
    memoryMiB: null,
    engines: null,
    selinux: { policyPackages: null },
    network: { listening: null },
  });
  expect(listUnexplainedFacts(facts)).toEqual([]);
  const { os } = facts;
  const release = `ID=${os.id}\nVERSION_ID=${os.versionId ?? ''}\nVARIANT_ID=${os.variant ?? ''}`;
  const { family, immutable, packageManager } = (await detectFactsFromFiles({ 'etc/os-release': release })).os;
  expect(os).toMatchObject({ family, immutable, packageManager });
});

test.for<[string, object]>([
  ['rocky-9', { selinux: { mode: 'enforcing' }, cgroups: { version: 2 }, firewall: 'firewalld' }],
  ['rocky', { os: { id: 'rocky', versionId: '10' } }],
  ['RHEL 8.4', { os: { id: 'rhel', versionId: '8.4' }, cgroups: { version: 1 } }],
  ['centos-7', { os: { packageManager: 'yum' } }],
  ['ubuntu-20.04', { apparmor: { enabled: true, parser: true }, cgroups: { version: 1 } }],
  ['ubuntu22.04', { cgroups: { version: 2 } }],
  ['sles-15-sp2', { os: { versionId: '15.2' }, apparmor: { enabled: true, parser: null }, cgroups: { version: 1 } }],
  ['sles-15', { selinux: { mode: 'disabled' }, cgroups: { version: 2 } }],
  ['sles', { selinux: { mode: 'enforcing' }, apparmor: { enabled: false } }],
  ['sle-micro-5.4', { os: { id: 'sle-micro', immutable: true }, cgroups: { version: 1 } }],
  ['fedora-coreos-34', { os: { id: 'fedora', versionId: '34', variant: 'coreos' }, selinux: { mode: 'enforcing' } }],
  ['amazon-linux-2', { selinux: { mode: 'disabled' }, cgroups: { version: 1 } }],
  ['alpine', { init: 'openrc' }],
  ['macos', { init: 'launchd', cgroups: { version: null } }],
])('%s follows from its family and version', ([id, expected]) => {
  expect(getTypicalFacts(id)).toMatchObject(expected);
});

test.for(['', 'windows', 'rocky-99', 'ubuntu-2204', 'debian-x', 'arch-3', 'constructor'])(
  '"%s" is not a known system',
  (id) => {
    expect(getTypicalFacts(id)).toBeUndefined();
  },
);
