import { expect, test } from 'vitest';
import { kubeusher } from '../support/cli.ts';
import { read } from '../support/folders.ts';
import { buildNodeSpecs, KUBEADM_SPEC, prepareCluster } from '../support/running-cluster.ts';

test('apply shortens the scripts for the OS that it finds, and not for the one that was assumed', async () => {
  const nodes = buildNodeSpecs('a').map((node) => ({ ...node, os: 'rocky-9' }));
  const { folder, apply } = prepareCluster({ ...KUBEADM_SPEC, nodes }, () => ['debian-13']);
  const findManager = () => /^manager=(.*)/m.exec(read(folder, 'nodes/a/install-kubeadm.sh'))?.[1];
  await kubeusher(folder, ['generate']);
  expect(findManager()).toBe("'dnf'");
  expect((await apply({ wait: false })).errors).toEqual([]);
  expect(findManager()).toBe("'apt-get'");
  expect(await kubeusher(folder, ['generate', '--check'])).toMatchObject({ exitCode: 0 });
});
