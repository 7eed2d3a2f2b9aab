import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { kubeusher } from '../support/cli.ts';
import { edit, makeTempDir, read, readAllFiles } from '../support/folders.ts';

const ADMISSION = 'nodes/control-plane-1/admission.yaml';
const readLevel = (...folder: string[]) => parse(read(...folder, 'kubeusher.yaml')).podSecurity;
const removeLevel = (file: string) => edit(file, (text) => text.replace(/^podSecurity:.*\n/m, ''));

async function generate(cwd: string, ...args: string[]) {
  const result = await kubeusher(cwd, ['generate', '--os', 'debian-13', '--json', ...args]);
  expect(result.exitCode, result.stdout).toBe(0);
  return result;
}

describe('a new cluster', () => {
  test.each(['kind', 'k3s', 'rke2', 'rke', 'kubeadm'])(
    'of %s enforces baseline, and its spec says so',
    async (distro) => {
      const cwd = makeTempDir();
      await generate(cwd, '--distro', distro, '-o', 'out');
      expect(readLevel(cwd, 'out')).toBe('baseline');
      expect(read(cwd, 'out', distro === 'rke' ? 'cluster.yml' : ADMISSION)).toContain('enforce: baseline');
    },
  );

  test('stays at restricted under the CIS profile', async () => {
    const cwd = makeTempDir({ 'kubeusher.yaml': 'distro: rke2\nconfig: { profile: cis }\n' });
    await generate(cwd);
    expect(read(cwd, ADMISSION)).toContain('enforce: restricted');
  });

  test('keeps an admission file that its config names', async () => {
    const argument = 'admission-control-config-file=/etc/mine.yaml';
    const cwd = makeTempDir({ 'kubeusher.yaml': `distro: k3s\nconfig: { kube-apiserver-arg: [${argument}] }\n` });
    await generate(cwd);
    expect(parse(read(cwd, 'nodes/control-plane-1/config.yaml'))['kube-apiserver-arg']).toEqual([argument]);
  });

  test('gets baseline also in a folder that was for an existing cluster', async () => {
    const cwd = makeTempDir({ 'kubeusher.yaml': 'distro: existing\ningress: traefik\n' });
    await generate(cwd);
    expect(JSON.stringify(readAllFiles(cwd)['manifests/00-namespaces.yaml'])).not.toContain('baseline');
    await generate(cwd, '--distro', 'k3s');
    expect(readLevel(cwd)).toBe('baseline');
  });
});

describe('a folder made earlier, whose spec names no level,', () => {
  /** Creates a folder whose lock has no Pod Security level, as in release 0.1.0. */
  async function createEarlierFolder(level: string) {
    const cwd = makeTempDir({ 'spec.yaml': 'distro: k3s\n' });
    await generate(cwd, '-f', 'spec.yaml', '-o', 'out', '--pod-security', level);
    removeLevel(join(cwd, 'out/kubeusher.lock'));
    return cwd;
  }

  test.each(['privileged', 'restricted'])('keeps %s', async (level) => {
    const cwd = await createEarlierFolder(level);
    await generate(cwd, '-f', 'spec.yaml', '-o', 'out');
    expect(readLevel(cwd, 'out')).toBe(level);
    removeLevel(join(cwd, 'out/kubeusher.yaml'));
    await generate(cwd, '-f', 'out', '-o', 'copy');
    expect(readLevel(cwd, 'copy')).toBe(level);
    rmSync(join(cwd, 'out/kubeusher.lock'));
    await generate(cwd, '-f', 'out');
    expect(readLevel(cwd, 'out')).toBe(level);
  });

  test('keeps the level that 0.1.0 generated', async () => {
    const cwd = makeTempDir();
    cpSync(join(import.meta.dirname, '../released/0.1.0/kind/folder'), cwd, { recursive: true });
    removeLevel(join(cwd, 'kubeusher.yaml'));
    await generate(cwd);
    expect(read(cwd, ADMISSION)).toContain('enforce: restricted');
  });
});

test.each([
  ['k3s', 'flannel-backend: vxlan\n', 'privileged'],
  ['rke2', 'profile: cis\n', 'restricted'],
  ['kind', 'kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n', 'privileged'],
  ['rke', 'nodes: [{ address: 192.0.2.1, user: ops, role: [controlplane, etcd, worker] }]\n', 'privileged'],
])("import writes the source's level for %s", async (distro, source, level) => {
  const cwd = makeTempDir({ 'source.yaml': source });
  await kubeusher(cwd, ['import', 'source.yaml', '--distro', distro, '-o', 'out']);
  expect(readLevel(cwd, 'out')).toBe(level);
});
