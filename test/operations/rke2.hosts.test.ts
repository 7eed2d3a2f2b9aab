import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { createLabUser, nodes, parseNodeRows, useHosts } from '../lab/hosts-user.ts';
import { readCallHistory, readChangedFiles, runRestartGuards } from '../lab/hosts-watch.ts';
import { read } from '../support/folders.ts';

describe('RKE2 on real hosts', () => {
  const lab = useHosts({ hosts: [{ name: 'cp', packages: ['firewalld'] }, 'w'] });

  it('is built behind its firewall with Pod Security on, and removed', async () => {
    // RKE2's uninstaller leaves these empty folders behind.
    const readAllHostFiles = () =>
      Promise.all(lab().hosts.map((host) => readChangedFiles(host, /^\/usr\/local\/lib\/systemd(\/system)?$/)));
    await lab().host('w').write('/etc/cni/net.d/87-podman.conflist', '{}\n');
    const before = await readAllHostFiles();
    const user = createLabUser(lab(), {
      distro: 'rke2',
      kubernetes: 'v1.34.10+rke2r1',
      podSecurity: 'restricted',
      nodes: [...nodes('control-plane', 'cp'), ...nodes('worker', 'w')],
    });
    // The workstation's proxy, which is unreachable here, must not be used for the API server.
    Object.assign(user.env, { HTTPS_PROXY: 'http://127.0.0.1:9' });
    const [, NO_PROXY] = /export NO_PROXY=(\S+)/.exec(await user.succeeds('apply', '--yes')) ?? [];
    Object.assign(user.env, { NO_PROXY });
    expect(await runRestartGuards(lab(), parse(read(user.folder, 'kubeusher.yaml')), 'cp')).toEqual(['ok']);
    expect(parseNodeRows(await user.kubectl('get', 'nodes'))).toEqual([
      'cp Ready control-plane,etcd v1.34.10+rke2r1',
      'w Ready <none> v1.34.10+rke2r1',
    ]);
    await expect(user.kubectl('run', 'plain', '--image', 'example.invalid/plain')).rejects.toThrow(
      'violates PodSecurity',
    );
    await lab().host('w').run('echo "# by hand" >>/etc/rancher/rke2/config.yaml');
    const [copy] = /\/var\/backups\/kubeusher\/\S+/.exec(await user.succeeds('destroy', '--yes')) ?? [];
    expect(await lab().host('w').run(`cat ${copy} && rm -r /var/backups/kubeusher`)).toContain('# by hand');
    expect(await readCallHistory(lab(), /^rke2-killall/)).toEqual(['w: rke2-killall', 'cp: rke2-killall']);
    expect(await readAllHostFiles()).toEqual(before);
  });

  it('becomes ready with Cilium on one node, where two of its operators would not fit', async () => {
    const spec = { distro: 'rke2', kubernetes: '1.34', cni: 'cilium', nodes: nodes('control-plane', 'cp') };
    const user = createLabUser(lab(), spec);
    await user.succeeds('apply', '--yes');
    const counts = '--output=jsonpath={.status.readyReplicas}/{.spec.replicas}';
    expect(await user.kubectl('get', '--namespace', 'kube-system', 'deployment/cilium-operator', counts)).toBe('1/1');
  });
});
