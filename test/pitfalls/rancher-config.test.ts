import { describe, expect, test } from 'vitest';
import { getTypicalFacts } from '../../src/host/facts/typical.ts';
import type { NodeSpec } from '../../src/model/spec.ts';
import { findIngressUrl } from '../../src/plan/render/describe.ts';
import { buildHostFacts } from '../support/facts.ts';
import { buildValidPlan, FIRST_NODE_DIR, getPlanFinding, type TestSpec } from '../support/plans.ts';
import { createScriptedCluster } from '../support/scripted-cluster.ts';

const [DEBIAN, ROCKY] = [buildHostFacts('debian-13'), buildHostFacts('rocky-9')];
const SERVER: NodeSpec = { name: 'a', role: 'control-plane', host: 'a', address: '192.0.2.10' };
const WORKER: NodeSpec = { name: 'b', role: 'worker', host: 'b', address: '192.0.2.11' };
const findUndermining = (answers: TestSpec, facts = DEBIAN) => getPlanFinding('config-undermines', answers, facts);
const readUrl = (answers: TestSpec) => findIngressUrl(buildValidPlan(answers).cluster);

test.each(['k3s', 'rke2'] as const)("%s's policy does not cover another data-dir", (distro) => {
  const at = (folder: string) => ({ distro, config: { 'data-dir': folder } });
  expect(findUndermining(at('/srv/data'), ROCKY)).toMatchObject({
    severity: 'warning',
    fix: expect.stringContaining(`/var/lib/rancher/${distro}`),
  });
  expect(findUndermining(at(`/var/lib/rancher/${distro}/`), ROCKY)).toBeUndefined();
  expect(findUndermining(at('/srv/data'))).toBeUndefined();
});

describe("the ingress's URL", () => {
  test.each(['default', 'nginx'] as const)('is not promised without ServiceLB, with ingress %s', (ingress) => {
    const answers = { distro: 'k3s', ingress, nodes: [SERVER] } as const;
    const without = { ...answers, config: { disable: ['servicelb'] } };
    expect([readUrl(answers), readUrl(without)]).toEqual(['http://192.0.2.10/', undefined]);
    expect(findUndermining(without)?.message).toContain('servicelb');
  });

  test.each([
    ['rke2', 'CriticalAddonsOnly=true:NoExecute', WORKER],
    ['rke2', 'spare=true:PreferNoSchedule', SERVER],
    ['k3s', 'CriticalAddonsOnly=true:NoExecute', SERVER],
    ['k3s', 'node-role.kubernetes.io/control-plane:NoExecute', WORKER],
  ] as const)('on %s with the taint %s names a node that runs it', (distro, taint, node) => {
    const nodes = [{ ...SERVER, config: { 'node-taint': [taint] } }, WORKER];
    expect(readUrl({ distro, nodes })).toBe(`http://${node.address}/`);
  });
});

test("a taint that leaves no node for the distribution's own pods is reported", () => {
  const tainted = { ...SERVER, config: { 'node-taint': ['CriticalAddonsOnly=true:NoExecute'] } };
  const find = (distro: 'k3s' | 'rke2', worker: NodeSpec) =>
    getPlanFinding('config-undermines', { distro, nodes: [tainted, worker] });
  const hostless = { ...WORKER, host: undefined };
  expect(find('rke2', hostless)?.message).toContain('CriticalAddonsOnly');
  expect([find('rke2', WORKER), find('k3s', hostless)]).toEqual([undefined, undefined]);
});

test("nodes join k3s at its supervisor's port, which the firewall admits", () => {
  const answers = { distro: 'k3s', nodes: [SERVER, WORKER], config: { 'supervisor-port': 9345 } } as const;
  const result = buildValidPlan(answers, getTypicalFacts('rocky-9'));
  expect(result.yaml('nodes/b/config.yaml').server).toBe('https://192.0.2.10:9345');
  expect(result.text('nodes/a/firewall.sh')).toContain('9345');
});

test.each([
  ['1.34', ['compliance-operator-system']],
  ['1.31', ['cis-operator-system']],
])("with the CIS profile, RKE2 %s exempts its benchmark's scanner", (kubernetes, scanner) => {
  const readExempt = (config: TestSpec['config']) =>
    buildValidPlan({ distro: 'rke2', kubernetes, podSecurity: 'restricted', config }).yaml(
      `${FIRST_NODE_DIR}/admission.yaml`,
    ).plugins[0].configuration.exemptions.namespaces;
  expect([readExempt({ profile: 'cis' }), readExempt({})]).toEqual([['kube-system', ...scanner], ['kube-system']]);
});

describe('under SELinux', () => {
  test('RKE2 is not shown as confined where it has no policy, and k3s needs none for that', () => {
    const [rke2, k3s] = (['rke2', 'k3s'] as const).map((distro) =>
      buildValidPlan({ distro }, buildHostFacts('flatcar')),
    );
    expect([rke2, k3s].map((result) => result.yaml(`${FIRST_NODE_DIR}/config.yaml`).selinux)).toEqual([
      '{{selinux}}',
      true,
    ]);
    expect(rke2.finding('selinux-unused')?.severity).toBe('warning');
    const assumed = buildValidPlan({ distro: 'rke2' }, getTypicalFacts('flatcar'));
    expect(assumed.yaml(`${FIRST_NODE_DIR}/config.yaml`)).not.toHaveProperty('selinux');
  });

  test("RKE2's Calico names the package that it needs", () => {
    const mentions = (facts = ROCKY) =>
      buildValidPlan({ distro: 'rke2', cni: 'calico' }, facts).findings.filter(({ message }) =>
        /calico-selinux/.test(message),
      );
    expect([mentions(), mentions(DEBIAN)]).toMatchObject([[{ severity: 'warning' }], []]);
  });

  test.each([
    ['k3s', 'slemicro', 'centos/9'],
    ['rke2', 'slemicro', 'centos/10'],
    ['rke', 'microos', 'centos/10'],
  ] as const)(
    "%s's policy is taken from %s on SLES, and from %s on the newest Enterprise Linux",
    (distro, ...builds) => {
      const findBuild = (os: string | undefined, pattern: RegExp) => {
        const facts = os === undefined ? undefined : buildHostFacts(os);
        return pattern.exec(
          buildValidPlan({ distro, nodes: [SERVER] }, facts).text('nodes/a/install-selinux-policy.sh'),
        )?.[1];
      };
      const onSles = /\*\) build='?([\w/]+)'? ;; esac/;
      expect([findBuild(undefined, onSles), findBuild(undefined, /else\n +build='?([\w/]+)/)]).toEqual(builds);
      expect([findBuild('sles-16', onSles), findBuild('rocky-10', /1\?\.\*\) build='([\w/]+)/)]).toEqual(builds);
    },
  );

  test("RKE's policy is not promised on SLES, for which it is not built", () => {
    const find = (os: string) =>
      getPlanFinding('selinux-policy-rpm-missing', { distro: 'rke', nodes: [SERVER] }, buildHostFacts(os))?.severity;
    expect([find('sles-16'), find('rocky-9')]).toEqual(['warning', 'info']);
  });
});

describe('nodes behind one NAT', () => {
  const behindNat = buildHostFacts('debian-13', { network: { address: '10.0.2.15' } });
  const find = (answers: Partial<TestSpec>) =>
    getPlanFinding('duplicate-address', { distro: 'k3s', nodes: [SERVER, WORKER], ...answers }, behindNat);

  test('are told apart by IP addresses, and not by DNS names', () => {
    const named = [SERVER, WORKER].map((node) => ({ ...node, address: `${node.name}.example.com` }));
    expect([find({}), find({ nodes: named })?.message]).toEqual([undefined, expect.stringContaining('10.0.2.15')]);
  });

  test("may not be told apart by the user's own CNI", () => {
    expect(find({ config: { 'flannel-backend': 'none' } })?.message).toContain('your own CNI');
  });
});

test("on CoreOS, rpm-ostree's daemon has the proxy before the policy is downloaded", () => {
  const result = buildValidPlan(
    { distro: 'k3s', proxy: { url: 'http://proxy.test:3128' } },
    buildHostFacts('fedora-coreos'),
  );
  expect(result.commands.join('\n')).toMatch(
    /rpm-ostreed\.service\.d.*daemon-reload.*restart rpm-ostreed.*install-selinux-policy/s,
  );
  expect(result.text(`${FIRST_NODE_DIR}/rpm-ostreed-proxy.conf`)).toContain(
    'EnvironmentFile=-/etc/kubeusher/proxy.env',
  );
});

test("RKE2 1.20's start, which returns at once, is waited for before the kubeconfig is read", async () => {
  const { apply, host } = createScriptedCluster({
    distro: 'rke2',
    kubernetes: '1.20',
    nodes: [{ name: 'a', role: 'control-plane', host: 'admin@a' }],
  });
  let refusals = 3;
  host('a').when(/get --raw \/readyz/, () => (refusals-- > 0 ? { exitCode: 1 } : undefined));
  host('a').when(/^cat \S+rke2\.yaml/, () => (refusals > 0 ? { exitCode: 1 } : undefined));
  expect((await apply()).errors).toEqual([]);
});

test.each(['k3s', 'rke2'] as const)("%s's kubeconfig is read where config has it written", (distro) => {
  const { commands } = buildValidPlan({ distro, config: { 'write-kubeconfig': '/root/admin.yaml' } });
  expect(commands).toContainEqual(expect.stringContaining('cat /root/admin.yaml'));
});
