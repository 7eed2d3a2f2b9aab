import { expect, test } from 'vitest';
import type { Spec } from '../../src/model/spec.ts';
import type { Prompter } from '../../src/operations/context.ts';
import { buildNodeSpecs, KUBEADM_SPEC, startCluster } from '../support/running-cluster.ts';

const COMMON = { nodes: buildNodeSpecs('a', 'b', 'c', 'w1'), api: { endpoint: '192.0.2.100' } };
const K3S: Spec = { ...COMMON, distro: 'k3s' };
const HARDENED_RKE2: Spec = { ...COMMON, distro: 'rke2', podSecurity: 'restricted', config: { profile: 'cis' } };

test.for<[string, Spec, string]>([
  ['k3s', K3S, 'debian-13'],
  ['k3s with SELinux and a firewall', K3S, 'fedora'],
  ['hardened RKE2', HARDENED_RKE2, 'debian-13'],
  ['hardened RKE2 with SELinux and a firewall', HARDENED_RKE2, 'fedora'],
  ['kubeadm', { ...KUBEADM_SPEC, nodes: buildNodeSpecs('a', 'w1') }, 'debian-13'],
])('an apply that changes nothing makes four calls to each node of %s', async ([, spec, os]) => {
  const lab = await startCluster(spec, () => [os]);
  const hosts = (spec.nodes ?? []).map(({ name }) => lab.host(name));
  for (const host of hosts) host.roundTrips = 0;
  expect([(await lab.apply()).errors, lab.api.history]).toEqual([[], []]);
  // The probe, the check of sudo, taking the lock, and releasing it.
  expect(hosts.map(({ roundTrips }) => roundTrips)).toEqual(hosts.map(() => 4));
});

test('a service that stops while another node is worked on is detected and restarted', async () => {
  const lab = await startCluster(K3S);
  const [first, worker] = [lab.host('a'), lab.host('w1')];
  first.state.delete('active k3s');
  first.when(/^systemctl restart/, () => void worker.state.delete('active k3s-agent'));
  expect((await lab.apply()).errors).toEqual([]);
  expect(lab.api.history).toContainEqual(expect.stringMatching(/^admin@w1: .*systemctl restart k3s-agent/));
});

/** Agrees to everything, and makes `change` while the user is asked a question that matches. */
function changeAt(question: RegExp, change: () => unknown): Prompter {
  return {
    async confirm(text) {
      if (question.test(text)) change();
      return true;
    },
    askPassword: async () => '',
  };
}

test('a first control plane that is wiped while the user reads the plan is noticed', async () => {
  const lab = await startCluster(K3S);
  const prompter = changeAt(/^Run \d+ steps/, () => lab.host('a').state.delete('started'));
  expect((await lab.apply({ yes: false, prompter })).errors).toMatchObject([{ id: 'founder-wiped' }]);
});

test('a service that stops between the questions of --step is started', async () => {
  const lab = await startCluster(K3S);
  const { state } = lab.host('w1');
  let questions = 0;
  const prompter = changeAt(/this step/, () => ++questions === 1 && state.delete('active k3s-agent'));
  expect((await lab.apply({ step: true, prompter })).errors).toEqual([]);
  expect(lab.api.history).toContainEqual(expect.stringMatching(/^admin@w1: .*systemctl restart k3s-agent/));
});
