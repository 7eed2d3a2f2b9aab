import { describe, expect, it } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { createLabUser, nodes, type User, useHosts } from '../lab/hosts-user.ts';
import { read, readAllFiles } from '../support/folders.ts';

/** The stand-in for journalctl has no timestamps and no kernel log, so this wrapper returns nothing for `--since`. */
const JOURNALCTL = `#!/bin/sh
case $* in *--since=*) exit 0 ;; esac
exec /lab/stand-ins/bin/journalctl "$@"
`;
const formatDenial = (age: number, name: string) =>
  `type=AVC msg=audit(${Math.round(Date.now() / 1000) - age}.100:7): avc:  denied  { read } for  pid=3 comm="${name}" name="data" scontext=system_u:system_r:container_t:s0 tcontext=system_u:object_r:var_t:s0 tclass=dir permissive=0\n`;

async function doctor(user: User, ...args: string[]) {
  const { exitCode, stdout } = await user.start('doctor', '--json', ...args);
  return { exitCode, ...JSON.parse(stdout) };
}

// These tests share one cluster, so each one depends on the one before it.
describe('doctor on k3s behind a jump host', () => {
  const lab = useHosts({ jump: true, hosts: ['cp', 'w1', { name: 'w2', user: 'lab-guest' }] });
  const spec = { name: 'edge', distro: 'k3s', nodes: [...nodes('control-plane', 'cp'), ...nodes('worker', 'w1')] };
  const owner = useComponent('the folder', () => createLabUser(lab(), spec));

  it('finds nothing in a healthy cluster through the tunnel, also from a clone, and writes nothing', async () => {
    await owner().succeeds('apply', '--yes');
    for (const host of lab().hosts) {
      await host.write('/usr/local/sbin/journalctl', JOURNALCTL);
      await host.run('chmod 755 /usr/local/sbin/journalctl; cp /usr/local/sbin/journalctl /usr/local/bin/');
    }
    for (const user of [owner(), owner().colleague()]) {
      const before = readAllFiles(user.folder);
      expect(await doctor(user)).toMatchObject({ exitCode: 0, findings: [], unread: [], examined: 'the cluster edge' });
      expect(readAllFiles(user.folder)).toEqual(before);
    }
  });

  it('reads the journal and recent denials with the API down, and says what it could not read', async () => {
    const cp = lab().host('cp');
    await cp.run('systemctl stop k3s');
    const line = 'level=fatal msg="listen tcp :6443: bind: address already in use" K3S_TOKEN=s3cr3t';
    await cp.write('/lab/log/journal/k3s.service', `${line}\n`);
    await cp.write('/var/log/audit/audit.log', formatDenial(90_000, 'yesterday') + formatDenial(60, 'today'));
    await lab().host('w1').unplug();
    owner().changeSpec({ nodes: [...spec.nodes, ...nodes('worker', 'w2')] });

    const live = await doctor(owner(), '--bundle', 'report.txt');
    expect(live).toMatchObject({ exitCode: 1, origin: { distro: 'k3s', family: 'debian' } });
    expect(live.findings.filter(({ severity }: { severity: string }) => severity === 'error')).toMatchObject([
      { id: 'port-in-use', host: 'cp', source: 'journal of k3s' },
      { id: 'api-unreachable', causedBy: 'port-in-use' },
      { id: 'selinux-denied', message: expect.stringContaining('today') },
    ]);
    expect(live.unread).toMatchObject([{ host: 'w1' }, { host: 'w2', reason: expect.stringContaining('sudo') }]);
    expect(read(owner().folder, 'report.txt')).not.toMatch(/s3cr3t|yesterday/);
    expect((await doctor(createLabUser(lab()), `${owner().folder}/report.txt`)).findings).toMatchObject(live.findings);
  });
});
