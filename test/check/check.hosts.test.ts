import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { API_NAME, startHosts } from '../lab/hosts.ts';

const CLONED = '0123456789abcdef0123456789abcdef';

describe('check, through a jump host', () => {
  const lab = useComponent('the hosts', () =>
    startHosts({
      jump: true,
      hosts: [
        'a',
        { name: 'b', user: 'lab-careful', packages: ['ufw'] },
        { name: 'c', machineId: CLONED },
        { name: 'd', machineId: CLONED },
        { name: 'e', hostKey: 'changed' },
      ],
    }),
  );

  async function check(names: string[], args: string[] = [], overrides: object = {}) {
    const folder = mkdtempSync(join(lab().workstation.home, 'spec-'));
    const nodes = names.map((name, index) => ({ name, host: name, role: index === 0 ? 'control-plane' : 'worker' }));
    const spec = { distro: 'k3s', api: { endpoint: API_NAME }, nodes, ...overrides };
    writeFileSync(join(folder, 'kubeusher.yaml'), JSON.stringify(spec));
    const result = await lab().workstation.kubeusher(folder, ['check', ...args]);
    expect(readdirSync(folder)).toEqual(['kubeusher.yaml']);
    return result;
  }

  it('passes hosts that apply can fix, with one login each and nothing written', async () => {
    const before = lab().host('a').logins();
    await lab().host('a').run('touch /run/mark');
    const { exitCode, stdout, all } = await check(['a', 'b'], ['--json']);
    expect(exitCode, all).toBe(0);
    expect(JSON.parse(stdout).hosts).toMatchObject([
      { host: 'a', checks: { login: 'ok', ports: 'ok', clock: 'ok', unique: 'ok' } },
      { host: 'b', checks: { login: 'mended', ports: 'mended' } },
    ]);
    expect(JSON.parse(stdout).ports).toContainEqual({
      from: 'b',
      to: 'a',
      port: 8472,
      protocol: 'udp',
      state: 'passes',
    });
    expect(lab().host('a').logins() - before).toBe(1);
    expect(
      await lab()
        .host('a')
        .run('find /etc /var/lib /home /tmp /opt /usr/local -newer /run/mark -type f ! -path "*/sudo/*"'),
    ).toBe('');
  });

  it('shows blocked ports and clones even if another host is unreachable', async () => {
    await lab().host('a').block('6443/tcp', lab().host('c').address);
    await lab().host('d').block('8472/udp');
    const { exitCode, stdout, stderr } = await check(['a', 'c', 'd', 'e']);
    expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: '' });
    const [header = '', ...rows] = stdout.split('\n');
    const column = (name: string) =>
      rows
        .slice(0, 4)
        .map((row) => row.slice(header.indexOf(name)).trim()[0])
        .join('');
    expect(['login', 'ports', 'unique'].map(column)).toEqual(['✔✔✔✖', '✖✔✖?', '✔!!?']);
    expect(stdout).toContain('6443/tcp from c to a (192.0.2.11) is blocked');
    expect(stdout).toContain('8472/udp from a and c to d (192.0.2.14) is blocked');
    expect(stdout).toContain('c and d have the same /etc/machine-id');
  });

  it('only warns of a blocked port that the spec skips', async () => {
    await lab().host('d').block('10250/tcp');
    const { exitCode, stdout } = await check(['a', 'd'], ['--json'], { skip: ['port-blocked'] });
    expect(JSON.parse(stdout).findings).toContainEqual(
      expect.objectContaining({ id: 'port-blocked', severity: 'warning' }),
    );
    expect(exitCode).toBe(0);
  });

  it.for([
    ['kind', { host: 'this machine', checks: { tools: 'error' } }],
    ['existing', { host: 'existing', checks: { cluster: 'error' } }],
  ] as const)('has one row for %s', async ([distro, row]) => {
    for (const name of ['docker', 'podman', 'kubectl']) {
      rmSync(join(lab().workstation.bin, name), { force: true });
      writeFileSync(join(lab().workstation.bin, name), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    }
    const { exitCode, stdout } = await check([], ['--json'], { distro, api: undefined, nodes: undefined });
    expect({ exitCode, ...JSON.parse(stdout) }).toMatchObject({ exitCode: 1, hosts: [row], ports: [] });
  });

  it("audits the spec's manifests", async () => {
    const pod = join(lab().workstation.home, 'old.yaml');
    writeFileSync(pod, 'apiVersion: extensions/v1beta1\nkind: Deployment\nmetadata: { name: web }\n');
    const { exitCode, stdout } = await check(['a'], ['--json'], { manifests: ['../old.yaml'] });
    expect(JSON.parse(stdout).findings).toContainEqual(
      expect.objectContaining({ id: 'removed-api-version', severity: 'error' }),
    );
    expect(exitCode).toBe(1);
  });
});
