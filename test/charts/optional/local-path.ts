import { expect } from 'vitest';
import { parse } from 'yaml';
import type { Entry } from './entry.ts';
import { listDefaultClasses } from './storage.ts';

const NAMESPACE = '/api/v1/namespaces/local-path-storage';

export default {
  distros: ['existing', 'kubeadm'],
  previous: '0.0.36',
  source: (version) => ({ tag: `v${version}`, paths: ['deploy/chart/local-path-provisioner'] }),
  async check({ api }) {
    expect(await listDefaultClasses(api)).toEqual(['local-path']);
    // For each volume, provisioner.go makes a pod from this template, with the volume's parent folder as a host path.
    const helper = parse((await api.get(`${NAMESPACE}/configmaps/local-path-config`)).data['helperPod.yaml']);
    helper.spec.volumes = [{ name: 'data', hostPath: { path: '/opt/local-path-provisioner' } }];
    expect(await api.attempt('POST', `${NAMESPACE}/pods?dryRun=All`, helper)).toMatchObject({ code: 201 });
  },
} satisfies Entry;
