import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { useComponent } from '../lab/component.ts';
import { startControlPlane } from '../lab/control-plane.ts';
import { makeTempDir, read } from '../support/folders.ts';
import { buildValidPlan } from '../support/plans.ts';
import { buildNodeSpecs } from '../support/running-cluster.ts';

const lab = useComponent('the API server', () => startControlPlane(34));

test("the real kubeadm makes a join token in admin.conf's cluster, whatever root's kubeconfig names", async () => {
  const home = makeTempDir({
    'admin.conf': lab().kubeconfig,
    '.kube/config': lab().kubeconfig.replace(':6443', ':6444'),
    // This wrapper enters the server's network namespace, as the lab's kubectl does.
    kubeadm: read(lab().env.HOME, 'bin/kubectl').replace('/kubectl ', '/kubeadm '),
  });
  const { steps } = buildValidPlan({ distro: 'kubeadm', kubernetes: 'v1.34.3', nodes: buildNodeSpecs('a', 'w1') });
  const [[, ...args]] = steps
    .flatMap(({ actions }) => actions)
    .flatMap((action) => (action.kind === 'install' ? Object.values(action.secrets ?? {}) : []))
    .flatMap((secret) => (secret.from === 'node' ? [secret.command.argv] : []));
  const inHome = args.map((word) => word.replace('/etc/kubernetes', home));
  const env = { HOME: home, PATH: '/usr/bin:/bin' };
  // kubeadm fails after it has created the token, since the lab's kubeconfig has no certificate authority to print.
  await execa('sh', [join(home, 'kubeadm'), ...inHome], { env, extendEnv: false, reject: false });
  const tokens = await lab().list('secrets', '--namespace', 'kube-system');
  expect(tokens.flatMap(({ data }) => data.description ?? []).map(atob)).toEqual(['joins w1']);
});
