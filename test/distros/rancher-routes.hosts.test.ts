// The real apply and destroy, against the stand-ins of k3s, RKE2, their installers and Rancher's repositories.
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DISTROS } from '../../src/distros/distros.ts';
import { startLoneCluster } from '../lab/lone-cluster.ts';
import { type LoneNode, startLoneNode, writeRelease } from '../lab/lone-node.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, FIRST_NODE_DIR } from '../support/plans.ts';

const [RPM, TARBALL, IN_OPT] = ['/usr/bin/rke2', '/usr/local/bin/rke2', '/opt/rke2/bin/rke2'];
const UNITS = ['/usr/lib', '/usr/local/lib', '/etc'].map((top) => `${top}/systemd/system/rke2-server.service`);
const findBinaries = (node: LoneNode) => node.findExisting(RPM, TARBALL, IN_OPT);
const findLeftovers = (node: LoneNode, ...more: string[]) =>
  node.findExisting(RPM, TARBALL, IN_OPT, ...UNITS, '/etc/rancher/rke2', '/var/lib/rancher/rke2/server', ...more);
const findTag = (distro: 'k3s' | 'rke2', minor: string) =>
  DISTROS[distro].releases.find(({ tag }) => tag?.startsWith(`v${minor}.`))?.tag ?? expect.unreachable();

async function writeArtifacts(folder: string, distro: 'k3s' | 'rke2', minor: string) {
  const downloads = join(folder, 'downloads');
  mkdirSync(join(downloads, 'amd64'), { recursive: true });
  await writeRelease(join(downloads, 'amd64'), distro, findTag(distro, minor));
  copyFileSync(
    new URL(`../lab/stand-ins/web/get.${distro}.io`, import.meta.url),
    join(downloads, `install-${distro}.sh`),
  );
}

describe('RKE2', () => {
  test.for([
    ['rocky-9', '1.34', RPM],
    ['sles-16', '1.34', RPM],
    ['fedora-coreos', '1.34', TARBALL],
    ['flatcar', '1.20', IN_OPT],
  ] as const)('on %s, %s starts as %s, and destroy leaves nothing', async ([os, kubernetes, binary], context) => {
    const { node, apply, destroy } = await startLoneCluster(context, { os }, { distro: 'rke2', kubernetes });
    await apply();
    expect(await findBinaries(node)).toEqual([binary]);
    await destroy();
    expect(await findLeftovers(node)).toEqual([]);
  });

  test.for([
    ['centos-7', RPM],
    ['rocky-10', TARBALL],
  ] as const)('on %s, an upgrade from %s ends with just the tarball', async ([os, before], context) => {
    const { node, apply, change } = await startLoneCluster(context, { os }, { distro: 'rke2', kubernetes: '1.31' });
    await apply();
    expect(await findBinaries(node)).toEqual([before]);
    const token = await node.run('cat /var/lib/rancher/rke2/server/token');
    change({ kubernetes: '1.32' });
    await apply();
    expect(await findBinaries(node)).toEqual([TARBALL]);
    expect(await node.run(`${TARBALL} --version`)).toContain(findTag('rke2', '1.32'));
    expect(await node.run('systemctl is-enabled rke2-server')).toBe('enabled');
    expect(await node.run('cat /var/lib/rancher/rke2/server/token')).toBe(token);
  });

  test('a node with the RPMs takes artifacts of the same release, and still starts at boot', async (context) => {
    const spec = { distro: 'rke2', kubernetes: '1.34' } as const;
    const options = { os: 'rocky-9', facts: { selinux: { policyPackages: ['rke2-selinux'] } } } as const;
    const { node, apply, change, folder } = await startLoneCluster(context, options, spec);
    await apply();
    await writeArtifacts(folder, 'rke2', spec.kubernetes);
    change({ artifacts: 'downloads' });
    await apply();
    expect([await findBinaries(node), await node.run('systemctl is-enabled rke2-server')]).toEqual([
      [TARBALL],
      'enabled',
    ]);
  });

  test("destroy after a tarball keeps the user's own policy and their files in the data-dir", async (context) => {
    const config = { 'data-dir': '/srv/data' };
    const facts = { selinux: { policyPackages: ['rke2-selinux'] } };
    const spec = { distro: 'rke2', kubernetes: '1.23', config } as const;
    const { node, apply, destroy } = await startLoneCluster(context, { os: 'rocky-9', facts }, spec);
    await node.run('sh -s', buildValidPlan(spec).text(`${FIRST_NODE_DIR}/install-selinux-policy.sh`));
    await node.run(`rm -r /var/lib/kubeusher; mkdir -p /srv/data; touch /srv/data/mine
      semanage fcontext -a -e /var/lib/rancher/rke2 /srv/data; restorecon -R /srv/data`);
    await apply();
    await destroy();
    expect([await findLeftovers(node), await node.run('ls /srv/data')]).toEqual([[], 'mine']);
    expect(await node.run('rpm -q --quiet rke2-selinux && semodule -l')).toContain('rke2');
  });

  test('with the policy skipped, confines its containers once the user has loaded it', async (context) => {
    const spec = { distro: 'rke2', kubernetes: '1.34', skip: ['selinux-policy-rpm-missing'] } as const;
    const { node, apply } = await startLoneCluster(context, { os: 'flatcar' }, spec);
    const readKey = () => node.run('grep ^selinux: /etc/rancher/rke2/config.yaml');
    await apply();
    expect(await readKey()).toContain('false');
    await node.write('/lab/selinux/modules/rke2', 'rke2_service_db_t\n');
    await apply();
    await node.run('systemctl restart rke2-server');
    expect((await node.readDerived()).flags.selinux).toBe(true);
  });
});

test.for([
  ['k3s', '1.34'],
  ['rke2', '1.34'],
  ['rke2', '1.19'],
] as const)('%s %s starts from artifacts on a node with no internet access', async ([distro, kubernetes], context) => {
  const spec = { distro, kubernetes, artifacts: 'downloads', config: { 'data-dir': "/srv/it's data" } };
  const { node, apply, folder } = await startLoneCluster(context, { internet: 'none' }, spec);
  await writeArtifacts(folder, distro, kubernetes);
  await apply();
  expect(await node.run('ls -A /var/lib/kubeusher/uploads')).toBe('');
  expect((await apply()).states).toMatchObject({ install: 'skipped', start: 'skipped' });
});

describe('the snapshot before an upgrade', () => {
  test.for([
    ['k3s', '1.33', '1.34', { 'cluster-init': true, 'https-listen-port': 7443 }],
    ['k3s', '1.25', '1.26', { 'cluster-init': true, 'https-listen-port': 7443 }],
    ['k3s', '1.19', '1.20', { 'cluster-init': true, 'write-kubeconfig': '/root/admin.yaml' }],
    ['rke2', '1.19', '1.20', {}],
  ] as const)('of %s from %s to %s is saved with %j', async ([distro, from, to, keys], context) => {
    const config = { ...keys, 'data-dir': '/srv/data' };
    const { node, apply, change } = await startLoneCluster(
      context,
      { facts: { cgroups: { version: 1 } } },
      { distro, kubernetes: from, config },
    );
    await apply();
    change({ kubernetes: to });
    await apply();
    expect(await node.run('ls /srv/data/server/db/snapshots')).toContain(`before-v${to}.`);
  });
});

describe('the SELinux policy', () => {
  test('is downloaded on CoreOS behind a proxy', async (context) => {
    const spec = { distro: 'k3s', kubernetes: '1.34', proxy: { url: 'http://proxy.test:3128' } } as const;
    const { node, apply, destroy } = await startLoneCluster(context, { os: 'fedora-coreos', internet: 'proxy' }, spec);
    await apply();
    expect(await node.run('semodule -l')).toContain('k3s');
    await destroy();
    expect(await node.findExisting('/etc/systemd/system/rpm-ostreed.service.d')).toEqual([]);
  });

  test.for([
    ['centos-7', 'centos/7'],
    ['rocky-10', 'centos/10'],
    ['fedora-42', 'centos/8'],
    ['sles-16', 'microos'],
    ['sle-micro', 'microos'],
  ] as const)('of each distribution has a build for %s', async ([os, buildOfRke], context) => {
    const node = await startLoneNode(context, { os });
    const nodes = [{ name: 'a', role: 'control-plane', address: '192.0.2.11' } as const];
    const install = (distro: 'k3s' | 'rke2' | 'rke') =>
      node.attempt(
        'sh -s',
        buildValidPlan({ distro, nodes }, buildHostFacts(os)).text('nodes/a/install-selinux-policy.sh'),
      );
    for (const distro of ['rke2', 'k3s'] as const) {
      expect(await install(distro), distro).toMatchObject({ exitCode: 0 });
      // The two packages conflict.
      await node.run('tac /var/lib/kubeusher/install-selinux-policy.undo | sh -e && rm -r /var/lib/kubeusher');
    }
    expect(await node.readUnknownCalls()).toEqual([]);
    // The stand-ins do not serve RKE's repository.
    await install('rke');
    expect(await node.run('grep -rh baseurl /etc/yum.repos.d /etc/zypp || true')).toContain(
      `/rancher/production/${buildOfRke}/noarch`,
    );
  });
});
