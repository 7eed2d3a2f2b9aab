import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildCheckTable } from '../../src/check/table.ts';
import { detect } from '../../src/host/facts/detect.ts';
import type { Host } from '../../src/host/host.ts';
import {
  ABSENT,
  describeProbe,
  failed,
  found,
  listWithFollowUps,
  type Probe,
  type ProbeAnswer,
} from '../../src/host/probe.ts';
import { createLocalHost } from '../../src/host/transport/local-host.ts';
import { createTreeHost } from '../../src/host/transport/tree-host.ts';
import type { Facts } from '../../src/model/facts.ts';
import type { Plan } from '../../src/model/plan.ts';
import type { Spec } from '../../src/model/spec.ts';
import { plan } from '../../src/plan/plan.ts';
import { kubeusher } from '../support/cli.ts';
import { buildHostFacts } from '../support/facts.ts';
import { makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { applyOn } from '../support/run-apply.ts';
import { ScriptedHost } from '../support/scripted-host.ts';
import { createStandIns, createTempTree } from './fixtures.ts';

/** A host that needs many steps: SELinux, firewalld, NetworkManager, swap, and low limits. */
const FILES = {
  'etc/os-release': 'ID=rocky\nID_LIKE=rhel\nVERSION_ID=9.5\nNAME=Rocky\n',
  'etc/machine-id': '0123456789abcdef0123456789abcdef\n',
  'etc/resolv.conf': 'nameserver 192.0.2.53\n',
  'etc/systemd/system/NetworkManager.service.wants/nm-cloud-setup.service': '',
  'run/systemd/system/': '',
  'proc/sys/kernel/hostname': 'node1\n',
  'proc/sys/kernel/osrelease': '5.14.0-503.el9.x86_64\n',
  'proc/sys/net/ipv4/ip_forward': '0\n',
  'proc/sys/fs/inotify/max_user_instances': '128\n',
  'proc/sys/fs/inotify/max_user_watches': '8192\n',
  'proc/sys/kernel/keys/root_maxkeys': '200\n',
  'proc/cpuinfo': 'processor\t: 0\nprocessor\t: 1\n',
  'proc/meminfo': 'MemTotal: 16000000 kB\nSwapTotal: 1000000 kB\n',
  'proc/modules': 'overlay 1 0 - Live\n',
  'proc/net/tcp': '',
  'proc/net/route':
    'Iface\tDestination\tGateway\tFlags\tRefCnt\tUse\tMetric\tMask\neth0\t00000000\t010200C0\t0003\t0\t0\t0\t00000000\n',
  'lib/modules/5.14.0-503.el9.x86_64/modules.dep': '',
  'lib/modules/5.14.0-503.el9.x86_64/modules.builtin': '',
  'sys/fs/selinux/enforce': '1',
  'sys/fs/cgroup/cgroup.controllers': 'cpuset cpu memory pids\n',
};
const OUTPUTS: Record<string, string> = {
  systemctl: 'active\ninactive\nactive\ninactive\n',
  iptables: 'iptables v1.8.10 (nf_tables)',
  docker: JSON.stringify({ ServerVersion: '27.2.1', SecurityOptions: ['name=selinux'], CgroupVersion: '2' }),
  kind: 'kind v0.31.0',
};

/** Creates the host described above. `override` may return another answer for a probe, or `null` for a timeout. */
function createHost(root: string, override: (probe: Probe, attempt: number) => ProbeAnswer | null | undefined): Host {
  const tree = createTreeHost(root);
  let attempt = 0;
  return {
    ...tree,
    async readProbes(probes) {
      attempt++;
      const files = (await tree.readProbes?.(probes))?.answers;
      const getDefaultAnswer = (probe: Probe): ProbeAnswer | undefined => {
        if (probe.kind === 'program') return /ufw|podman/.test(probe.name) ? ABSENT : found();
        if (probe.kind === 'variable' || probe.kind === 'kubeconfig') return found();
        if (probe.kind === 'system') return found({ uid: '1000', user: 'ops', freeKiB: '90000000' }[probe.value]);
        if (probe.kind !== 'output') return files?.get(probe);
        const stdout = OUTPUTS[probe.argv[0]];
        return stdout === undefined ? ABSENT : { state: 'ran', result: { exitCode: 0, stdout, stderr: '' } };
      };
      const answers = probes.flatMap(listWithFollowUps).flatMap((probe): [Probe, ProbeAnswer][] => {
        const overridden = override(probe, attempt);
        return overridden === null ? [] : [[probe, overridden ?? getDefaultAnswer(probe) ?? ABSENT]];
      });
      return { live: true, answers: new Map(answers) };
    },
  };
}

function planAndCheck(spec: Spec, facts: Facts) {
  const nodes = [{ name: 'a', role: 'control-plane' as const, host: 'local', address: '192.0.2.1' }];
  const result = plan({
    spec: { ...spec, nodes },
    facts: new Map([['a', facts]]),
    workstation: facts,
    applying: true,
  }) as Plan;
  const live = { findings: [], paths: [], clocksRead: ['a'] };
  const [row] = buildCheckTable(result.cluster, { findings: result.findings, live, reached: new Set(['a']) });
  return {
    steps: result.steps.map(({ id }) => id),
    stops: result.findings.some(({ id, severity }) => id === 'fact-unread' && severity === 'error'),
    ticks: Object.keys(row?.checks ?? {}).filter((column) => row?.checks[column] === 'ok'),
  };
}

const SPECS: Spec[] = [
  { distro: 'k3s', kubernetes: '1.34' },
  { distro: 'rke2', kubernetes: '1.34' },
  { distro: 'rke', kubernetes: '1.30' },
  { distro: 'kubeadm', kubernetes: '1.34' },
  { distro: 'kind', kubernetes: '1.34', cni: 'flannel' },
];

describe.each([
  ['does not answer', (_: Probe) => null],
  ['fails', (probe: Probe) => failed(`Cannot read ${describeProbe(probe)}: permission denied.`)],
])('a probe that %s', (_, breakProbe) => {
  test('never drops a step without stopping, and never adds a tick', async () => {
    const root = createTempTree(FILES);
    const probes = new Set<Probe>();
    const complete = await detect(createHost(root, (probe) => void probes.add(probe)));
    const expected = SPECS.map((spec) => planAndCheck(spec, complete));
    expect(expected.map(({ stops }) => stops)).not.toContain(true);
    expect(expected[0]?.steps).toContain('firewall');

    const problems: string[] = [];
    const seen = new Set([JSON.stringify({ ...complete, unknown: Object.keys(complete.unknown) })]);
    for (const broken of probes) {
      const isBroken = (probe: Probe) => JSON.stringify(probe) === JSON.stringify(broken);
      const facts = await detect(createHost(root, (probe) => (isBroken(probe) ? breakProbe(probe) : undefined)));
      // Many probes leave the same facts unknown, and planning is slow, so skip duplicates.
      if (seen.size === seen.add(JSON.stringify({ ...facts, unknown: Object.keys(facts.unknown) })).size) continue;
      for (const [index, spec] of SPECS.entries()) {
        const { steps, stops, ticks } = planAndCheck(spec, facts);
        const lost = stops ? [] : (expected[index]?.steps.filter((id) => !steps.includes(id)) ?? []);
        const gained = ticks.filter((column) => !expected[index]?.ticks.includes(column));
        if (lost.length + gained.length > 0)
          problems.push(`${spec.distro} without ${describeProbe(broken)}: ${[...lost, ...gained]}`);
      }
    }
    expect(problems).toEqual([]);
  });
});

test('a probe that times out once is retried', async () => {
  const host = createHost(createTempTree(FILES), (probe, attempt) =>
    probe.kind === 'output' && attempt === 1 ? null : undefined,
  );
  expect(await detect(host)).toMatchObject({ firewall: 'firewalld', engines: [{ state: 'ready' }] });
});

test('a slow command gets more time', async () => {
  const PATH = `${createStandIns({ iptables: 'sleep 4; echo "iptables v1.8.4 (legacy)"' })}:/usr/bin:/bin`;
  expect((await detect(createLocalHost({ env: { PATH } }))).iptables).toEqual({ flavour: 'legacy', version: '1.8.4' });
});

const TIMEOUT_REASON = 'No answer from `systemctl is-active` within 15 s.';
const WITHOUT_SYSTEMCTL = buildHostFacts('debian-13', {
  firewall: null,
  unknown: { firewall: TIMEOUT_REASON, services: TIMEOUT_REASON },
});

test('apply stops before any change, and says why', async () => {
  const folder = makeTempDir({ 'kubeusher.yaml': 'distro: k3s\n' });
  const host = new ScriptedHost();
  const { exitCode, errors } = await applyOn(host, WITHOUT_SYSTEMCTL, folder);
  expect([exitCode, errors]).toMatchObject([
    1,
    [{ id: 'fact-unread', message: expect.stringContaining(TIMEOUT_REASON) }],
  ]);
  expect([...host.files.keys(), ...Object.keys(readAllFiles(folder))]).toEqual(['kubeusher.yaml']);
});

test('a fact that an earlier apply stored as unread is filled in by the next apply', async () => {
  const folder = makeTempDir({ 'kubeusher.yaml': 'distro: k3s\nskip: [fact-unread]\n' });
  const host = new ScriptedHost();
  expect((await applyOn(host, WITHOUT_SYSTEMCTL, folder)).errors).toEqual([]);
  await applyOn(host, buildHostFacts('debian-13', { services: ['NetworkManager'] }), folder);
  expect(JSON.parse(read(folder, 'facts/control-plane-1.json')).services).toEqual(['NetworkManager']);
});

test("generate writes nothing when its own probe does not answer, and only warns of another machine's stored unread fact", async () => {
  const cwd = makeTempDir({
    'far/kubeusher.yaml': 'distro: k3s\nnodes: [{ name: a, host: ops@192.0.2.1 }]\n',
    'far/facts/a.json': JSON.stringify(WITHOUT_SYSTEMCTL),
  });
  const PATH = `${createStandIns({ docker: 'exec sleep 600' })}:/usr/bin:/bin`;
  const local = await kubeusher(cwd, ['generate', '--distro', 'kind', '--json'], { PATH });
  expect([local.exitCode, local.json.written]).toEqual([1, []]);
  expect(local.finding('fact-unread').message).toContain('No answer from `docker info');
  const remote = await kubeusher(join(cwd, 'far'), ['generate', '--json']);
  expect([remote.exitCode, remote.finding('fact-unread').severity]).toEqual([0, 'warning']);
});
