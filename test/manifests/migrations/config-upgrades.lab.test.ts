import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { COMPONENTS, listRemovedFlags } from '../../../src/catalog/flags.ts';
import { useComponent } from '../../lab/component.ts';
import { useKind } from '../../lab/kind.ts';
import { getLabBinary, type LabMinor, MINORS } from '../../lab/programs.ts';
import { makeTempDir } from '../../support/folders.ts';
import { parseYamlDocuments } from '../../support/plans.ts';
import { getSharedPath } from '../../support/shared-data.ts';
import { upgraded } from './configs-support.ts';

const kubeadmConfig = (version: string, minor: number) => `apiVersion: kubeadm.k8s.io/${version}
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: 192.0.2.1
nodeRegistration:
  name: a
  criSocket: /run/containerd/containerd.sock
  kubeletExtraArgs:
    max-pods: "60"
---
apiVersion: kubeadm.k8s.io/${version}
kind: ClusterConfiguration
kubernetesVersion: v1.${minor}.3
apiServer:
  timeoutForControlPlane: 9m0s
  extraArgs:
    audit-log-maxage: "30" # days
    profiling: "false"
scheduler:
  extraArgs: {v: "2"}
etcd:
  local:
    extraArgs:
      snapshot-count: "5000"
${version === 'v1beta3' ? '' : 'dns:\n  type: CoreDNS\nuseHyperKubeImage: false\n'}`;

const joinConfig = (version: string) => `apiVersion: kubeadm.k8s.io/${version}
kind: JoinConfiguration
discovery:
  timeout: 7m0s
  bootstrapToken:
    apiServerEndpoint: 192.0.2.1:6443
    token: abcdef.0123456789abcdef
    unsafeSkipCAVerification: true
nodeRegistration:
  name: b
  criSocket: /run/containerd/containerd.sock
  kubeletExtraArgs:
    node-labels: a=b
`;

async function kubeadm(minor: LabMinor, command: 'migrate' | 'validate', text: string) {
  const file = join(makeTempDir({ 'config.yaml': text }), 'config.yaml');
  const args = ['config', command, command === 'migrate' ? '--old-config' : '--config', file];
  const { failed, stdout, stderr } = await execa(getLabBinary(MINORS[minor], 'kubeadm'), args, { reject: false });
  const errors = stderr.split('\n').filter((line) => failed || /strict|unknown|unmarshal|invalid/i.test(line));
  return { stdout, objections: errors };
}

describe('real kubeadm', () => {
  useComponent('kubeadm', () => ({ path: getLabBinary(MINORS[34], 'kubeadm') }));

  test.each([
    [25, 'v1beta2'],
    [34, 'v1beta3'],
  ] as const)("1.%i's own migration of %s agrees on every field that is set", async (minor, version) => {
    for (const old of [kubeadmConfig(version, minor), joinConfig(version)]) {
      const { stdout, objections: errors } = await kubeadm(minor, 'migrate', old);
      expect(errors).toEqual([]);
      expect(parseYamlDocuments(stdout)).toMatchObject(parseYamlDocuments(upgraded(old, minor).text));
    }
  });

  test.each([20, 25, 34] as const)(
    '1.%i refuses v1beta1 or accepts it as old, and accepts the upgrade',
    async (minor) => {
      const command = minor >= 28 ? 'validate' : 'migrate';
      for (const old of [kubeadmConfig('v1beta1', minor), joinConfig('v1beta1')]) {
        expect((await kubeadm(minor, command, old)).objections.length > 0).toBe(minor >= 22);
        expect((await kubeadm(minor, command, upgraded(old, minor).text)).objections).toEqual([]);
      }
    },
  );

  test("1.34 accepts the upgraded patches of kind's v1alpha3 config", async (context) => {
    const old = readFileSync(getSharedPath(context, 'cases/kind-v1alpha3.yaml'), 'utf8');
    const patches = parseYamlDocuments(upgraded(old, 34).text)[0].kubeadmConfigPatches.flatMap(parseYamlDocuments);
    const requiredFields: Record<string, object> = {
      InitConfiguration: { localAPIEndpoint: { advertiseAddress: '192.0.2.1' } },
      ClusterConfiguration: { kubernetesVersion: 'v1.34.3' },
    };
    const text = patches
      .map((patch: { kind: string }) =>
        stringify({ apiVersion: 'kubeadm.k8s.io/v1beta3', ...requiredFields[patch.kind], ...patch }),
      )
      .join('---\n');
    expect(text).toContain('max-pods');
    expect((await kubeadm(34, 'validate', text)).objections).toEqual([]);
  });
});

describe('the real components', () => {
  useComponent('kubelet', () => ({ path: getLabBinary(MINORS[34], 'kubelet') }));

  test.each([20, 25, 34] as const)('of 1.%i list no flag that the catalog records as removed', async (minor) => {
    for (const component of COMPONENTS) {
      const { all } = await execa(getLabBinary(MINORS[minor], component), ['--help'], { all: true, reject: false });
      const listed = [...all.matchAll(/^ {2,6}(?:-\w, )?--([\w-]+)/gm)].map(([, name]) => name);
      expect(listed).toContain('feature-gates');
      expect(listed.filter((name) => (listRemovedFlags(component).get(name) ?? minor + 1) <= minor)).toEqual([]);
    }
  });

  test.each([20, 25, 34] as const)('of 1.%i offer no gate that an upgrade drops', async (minor) => {
    const { stdout } = await execa(getLabBinary(MINORS[minor], 'kube-apiserver'), ['--help']);
    const gates = [...stdout.matchAll(/(\w+)=true\|false/g)].map(([, name]) => name);
    expect(gates.length).toBeGreaterThan(50);
    for (const value of [true, false]) {
      const text = `kubelet-arg: feature-gates=${gates.map((name) => `${name}=${value}`)}\n`;
      expect(upgraded(text, minor).findings.map(({ message }) => message)).toEqual([]);
    }
  });
});

describe('real kind', () => {
  const createIn = useKind();
  const create = (text: string) => createIn(makeTempDir({ 'kind.yaml': text }));

  test('refuses a v1alpha3 config, and accepts its upgrade', async (context) => {
    const jsonPatch = {
      group: 'kubeadm.k8s.io',
      version: 'v1beta2',
      kind: 'ClusterConfiguration',
      name: 'config',
      patch: '[]',
    };
    const old = readFileSync(getSharedPath(context, 'cases/kind-v1alpha3.yaml'), 'utf8');
    for (const text of [old, `${old}\n${stringify({ kubeadmConfigPatchesJson6902: [jsonPatch] })}`]) {
      expect(await create(text)).toContain('unknown apiVersion');
      expect(await create(upgraded(text, 34).text)).toContain('Ensuring node image');
    }
  });
});
