import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { getLabBinary, type LabMinor, MINORS } from '../lab/programs.ts';
import { makeTempDir } from '../support/folders.ts';
import { API_VERSIONS, buildKubeadmConfig } from './kubeadm-samples.ts';
import { importFiles } from './support.ts';

const LAB_MINORS = [20, 25, 34] as const;

useComponent('kubeadm', () => ({ path: getLabBinary(MINORS[34], 'kubeadm') }));

/** Imports the config, and lists what this kubeadm objects to in the files that are generated from the spec. */
async function listObjections(minor: LabMinor, text: string) {
  const { spec, generated } = importFiles({ 'kubeadm.yaml': text });
  const objections: string[] = [];
  for (const { name } of spec.nodes ?? []) {
    const file = join(makeTempDir({ k: generated.text(`nodes/${name}/kubeadm.yaml`) }), 'k');
    const args = minor >= 28 ? ['validate', '--config', file] : ['migrate', '--old-config', file];
    const { failed, stderr } = await execa(getLabBinary(MINORS[minor], 'kubeadm'), ['config', ...args], {
      reject: false,
    });
    objections.push(...stderr.split('\n').filter((line) => failed || /strict|unknown|unmarshal|invalid/i.test(line)));
  }
  return objections;
}

const pairs = LAB_MINORS.flatMap((minor) =>
  API_VERSIONS.filter((version) => version !== 'v1beta4' || minor >= 31).map((version) => [minor, version] as const),
);

test.each(pairs)('kubeadm 1.%i accepts what is generated from %s', async (minor, version) => {
  expect(await listObjections(minor, buildKubeadmConfig(version, `v1.${minor}.0`))).toEqual([]);
});

test.each(LAB_MINORS)('kubeadm 1.%i accepts what is generated from its own defaults', async (minor) => {
  const args = [
    'config',
    'print',
    'init-defaults',
    '--component-configs',
    'KubeletConfiguration,KubeProxyConfiguration',
  ];
  const { stdout } = await execa(getLabBinary(MINORS[minor], 'kubeadm'), args);
  expect(importFiles({ k: stdout }).list('import-unknown-key')).toEqual([]);
  expect(await listObjections(minor, stdout)).toEqual([]);
});
