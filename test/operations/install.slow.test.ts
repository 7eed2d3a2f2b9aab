import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { readLastRun } from '../../src/engine/state/last-run.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import type { Spec } from '../../src/model/spec.ts';
import { NODE_DIR } from '../../src/model/step.ts';
import { buildEngine, buildHostFacts } from '../support/facts.ts';
import { edit, makeTempDir, read, readAllFiles } from '../support/folders.ts';
import { applyOn, USER_KUBECONFIG } from '../support/run-apply.ts';
import { buildTestKubeconfig } from '../support/scripted-api.ts';
import { type CommandHandler, ScriptedHost } from '../support/scripted-host.ts';

const DEBIAN = buildHostFacts('debian-13');

function setUp(spec: Spec, facts = DEBIAN) {
  const folder = makeTempDir({ 'kubeusher.yaml': stringify(spec) });
  const host = new ScriptedHost();
  return {
    folder,
    host,
    apply: (options = {}, currentFacts = facts) => applyOn(host, currentFacts, folder, options),
    change: (from: string | RegExp, to: string) =>
      edit(join(folder, 'kubeusher.yaml'), (text) => text.replace(from, to)),
  };
}

const withoutLogs = (folder: string) => Object.entries(readAllFiles(folder)).filter(([path]) => !path.endsWith('.log'));

const getFinalState = ({ state, api, files, loadedConfig }: ScriptedHost) => [
  state,
  api.state,
  [...files].filter(([path]) => !path.startsWith(NODE_DIR)).sort(),
  loadedConfig,
];

const hangUntilAborted: CommandHandler = (_, { signal }) =>
  new Promise((resolve) => signal?.addEventListener('abort', () => resolve({ exitCode: null })));

const INSTALLS: [Spec, string][] = [
  [{ distro: 'kind', cni: 'flannel', ingress: 'traefik', podSecurity: 'baseline' }, 'debian-13'],
  [{ distro: 'k3s', kubernetes: 'v1.19.5+k3s1', ingress: 'nginx', podSecurity: 'restricted' }, 'sles-15.2'],
  [{ distro: 'k3s', cni: 'calico' }, 'rocky-9'],
  [{ distro: 'rke2', podSecurity: 'restricted', config: { profile: 'cis' } }, 'rocky-9'],
  [{ distro: 'rke', kubernetes: '1.20', cni: 'flannel' }, 'fedora-coreos'],
];

describe.each(INSTALLS)('%j on %s', (spec, os) => {
  const facts = buildHostFacts(os, { firewall: os === 'rocky-9' ? 'firewalld' : 'none' });

  test('is set up, and a second run changes nothing', async () => {
    const { host, folder, apply } = setUp(spec, facts);
    const first = await apply();
    expect(first.errors).toEqual([]);
    expect(first.printed).toMatch(
      /is ready\.\n +Cluster +\S+ v1[\s\S]*See the pods:\n.*kubectl .*--context \S+ get pods/,
    );
    const [changes, files] = [[...host.changes], withoutLogs(folder)];
    const second = await apply();
    expect([second.exitCode, host.changes]).toEqual([0, changes]);
    expect(withoutLogs(folder)).toEqual(files);
  });

  test('interrupted at any change and then rerun, ends in the same state as an uninterrupted run', async () => {
    const clean = setUp(spec, facts);
    const { printed } = await clean.apply();
    const stops = new Set<number>();
    for (let interruptAt = 1; interruptAt <= clean.host.changes.length; interruptAt++) {
      const { host, folder, apply } = setUp(spec, facts);
      const controller = new AbortController();
      host.when(/./, () => void (host.changes.length >= interruptAt && controller.abort()));
      await apply({ signal: controller.signal }).catch((error) => expect(error).toBeInstanceOf(InterruptedError));
      // The note that the wizard shows names the step by its number in the plan.
      const { step } = readLastRun(folder) ?? {};
      if (step !== undefined) {
        expect(printed.split('\n').find((line) => line.trim().startsWith(`${step.number}. `))).toContain(step.title);
        stops.add(step.number);
      }
      expect((await apply()).errors).toEqual([]);
      expect(getFinalState(host)).toEqual(getFinalState(clean.host));
      expect(readLastRun(folder)).toEqual({ formatVersion: 1, command: 'apply' });
    }
    expect(stops.size).toBeGreaterThan(2);
  });
});

describe('the order and form of the steps', () => {
  test('k3s under SELinux: the policy, the config, the exact release, then the service', async () => {
    const { host, apply } = setUp(
      { distro: 'k3s', podSecurity: 'privileged', kubernetes: '1.36' },
      buildHostFacts('rocky-9'),
    );
    await apply();
    expect(host.changes.filter((line) => !/proof|firewall|NetworkManager/.test(line))).toEqual([
      'sudo sh nodes/control-plane-1/install-selinux-policy.sh',
      'write /etc/rancher/k3s/config.yaml',
      'sudo sh nodes/control-plane-1/install-k3s.sh INSTALL_K3S_SKIP_START=true INSTALL_K3S_SELINUX_WARN=true INSTALL_K3S_VERSION=v1.36.3+k3s1',
      'write /etc/rancher/k3s/agent-token',
      'sudo systemctl enable k3s',
      'sudo systemctl restart k3s',
      `write ${USER_KUBECONFIG}`,
    ]);
    expect(host.loadedConfig).toContain('selinux: true');
  });

  test('kind is told to use a Podman that works', async () => {
    const { host, apply } = setUp(
      { distro: 'kind', cni: 'bridge' },
      buildHostFacts('fedora', { engines: [buildEngine({ state: 'stopped' }), buildEngine({ name: 'podman' })] }),
    );
    await apply();
    expect(host.changes.join('\n')).toMatch(
      /^env KIND_EXPERIMENTAL_PROVIDER=podman kind create[\s\S]*podman exec -i kind-control-plane/,
    );
  });

  test('an edited config is sent as it is on disk and restarts the service; an added comment does not restart it', async () => {
    const { host, folder, apply } = setUp({ distro: 'k3s' });
    await apply();
    const config = join(folder, 'nodes/control-plane-1/config.yaml');
    edit(config, (text) => `# mine\n${text}`);
    expect((await apply()).states).toMatchObject({ config: 'done', start: 'skipped' });
    edit(config, (text) => `${text}debug: true\n`);
    expect((await apply()).states).toMatchObject({ install: 'skipped', start: 'done' });
    expect(host.loadedConfig).toContain('debug: true');
  });

  test('--dry-run writes nothing, and --no-wait does not report the cluster as ready', async () => {
    const { host, folder, apply } = setUp({ distro: 'k3s' });
    expect((await apply({ dryRun: true })).printed).toContain('sudo systemctl restart k3s');
    expect([host.changes, Object.keys(readAllFiles(folder))]).toEqual([[], ['kubeusher.yaml']]);
    const withoutWait = await apply({ wait: false });
    expect([withoutWait.states.workloads, withoutWait.printed.includes('is ready')]).toEqual([undefined, false]);
  });

  test('nodes with no host are left to the README, with a warning', async () => {
    const nodes: Spec['nodes'] = [
      { name: 'a', role: 'control-plane', host: 'local' },
      { name: 'b', role: 'worker' },
    ];
    const { host, apply } = setUp({ distro: 'k3s', nodes });
    const result = await apply();
    expect([result.exitCode, result.findings.find(({ id }) => id === 'steps-left')?.host]).toEqual([0, 'b']);
    expect(host.changes.join()).not.toMatch(/k3s-agent|nodes\/b/);
  });

  test('a first control plane with no host is not applied', async () => {
    const { host, apply } = setUp({ distro: 'k3s', nodes: [{ name: 'a', role: 'control-plane' }] });
    expect([(await apply()).errors[0].id, host.changes]).toEqual(['cannot-apply', []]);
  });

  test('a reboot of the workstation is left to the user, with the command that resumes the run', async () => {
    const facts = buildHostFacts('debian-13', {
      os: { raspberryPi: true },
      cgroups: { controllers: ['cpu', 'cpuset', 'pids', 'io'] },
    });
    const { host, folder, apply } = setUp({ distro: 'k3s' }, facts);
    const stopped = { id: 'reboot-needed', fix: expect.stringContaining(`apply -f ${folder}/kubeusher.yaml`) };
    expect([(await apply()).errors, (await apply()).errors, host.boots]).toMatchObject([[stopped], [stopped], 1]);
    await host.run({ argv: ['systemctl', 'reboot'], root: true });
    expect((await apply()).errors).toEqual([]);
  });

  test('no step starts without root', async () => {
    const { host, apply } = setUp({ distro: 'k3s' });
    expect([(await apply({ isRootGranted: false })).errors[0].id, host.changes]).toEqual(['root-needed', []]);
  });
});

describe('a step that fails', () => {
  test('is detected when its command exits 0 but its conditions are not met', async () => {
    const { host, apply } = setUp({ distro: 'rke' });
    host.when(/^rke up/, {});
    expect((await apply()).errors[0].message).toContain('reported success, but');
  });

  test("reports the pitfall in its service's journal, the log and the next step; the next run resumes there", async () => {
    const { host, apply } = setUp({ distro: 'rke2' });
    const stopFailing = host.when(/^systemctl restart/, { exitCode: 1, stderr: 'Job for rke2-server.service failed.' });
    host.when(/^journalctl/, { stdout: 'starting\nlisten tcp :9345: bind: address already in use' });
    const { errors, log, states } = await apply();
    expect(errors).toMatchObject([
      { id: 'port-in-use', evidence: expect.stringContaining(':9345') },
      {
        id: 'step-failed',
        message: expect.stringContaining('Job for rke2-server.service failed.'),
        fix: expect.stringContaining(`${log}`),
      },
    ]);
    expect(states).toMatchObject({ install: 'done', start: 'failed', kubeconfig: 'pending' });
    stopFailing();
    expect((await apply()).states).toMatchObject({
      config: 'skipped',
      install: 'skipped',
      start: 'done',
      workloads: 'done',
    });
  });

  test('with no known cause, shows the last error message', async () => {
    const { host, apply } = setUp({ distro: 'k3s' });
    host.when(/^systemctl restart/, { exitCode: 1 });
    host.when(/^journalctl/, { stdout: 'level=fatal msg="the moon is full"\nStopped.' });
    expect((await apply()).errors).toMatchObject([{ evidence: 'level=fatal msg="the moon is full"' }]);
  });

  test('is stopped at its timeout', async () => {
    const { host, apply } = setUp({ distro: 'k3s', timeouts: { step: '1s' } });
    host.when(/^systemctl restart/, hangUntilAborted);
    expect((await apply()).errors[0]).toMatchObject({
      message: expect.stringContaining('timed out after 1 s'),
      fix: expect.stringContaining('timeouts.step'),
    });
  });

  test('reports what SELinux denied during the step, which only the audit log shows', async () => {
    const { host, apply } = setUp({ distro: 'k3s' }, buildHostFacts('rocky-9'));
    host.when(/^systemctl restart/, { exitCode: 1, stderr: 'Job failed.' });
    const denial =
      'type=AVC msg=audit(1.2:3): avc:  denied  { read } for  pid=812 comm="iptables" name="xtables.lock" scontext=system_u:system_r:container_t:s0 tcontext=system_u:object_r:iptables_var_run_t:s0 tclass=file permissive=0';
    host.when(/^sh denials \d+$/, { stdout: denial });
    expect((await apply()).errors.map(({ id }) => id)).toEqual(['selinux-xtables-lock', 'step-failed']);
  });

  test("while waiting, takes its cause from the pods' logs and not from old events", async () => {
    const { host, apply } = setUp({ distro: 'kind', cni: 'flannel', timeouts: { step: '1s' } });
    host.api.workloads = ['coredns'];
    host.when(/ logs /, { stdout: "Fatal: can't open lock file /run/xtables.lock: Permission denied" });
    host.when(/get events/, {
      stdout: 'kube-system 5m Warning FailedCreate replicaset/coredns-1 no providers available to validate pod request',
    });
    expect((await apply()).errors).toMatchObject([
      { id: 'selinux-xtables-lock' },
      { message: expect.stringContaining('flannel not created yet') },
    ]);
  });
});

describe('a cluster that is already there', () => {
  test.each([
    ['kind', 'kind kind'],
    ['k3s', 'active k3s'],
  ] as const)('%s is never installed over, even when the facts missed it', async (distro, entry) => {
    const { host, apply } = setUp({ distro }, buildHostFacts('debian-13', { clusters: null }));
    host.state.add(entry);
    expect([(await apply()).errors[0].id, host.changes]).toEqual(['cluster-already-present', []]);
  });

  test('is recognised as installed by this folder after an apply, with its ports and routes', async () => {
    const { folder, apply } = setUp({ distro: 'k3s', podSecurity: 'privileged' });
    await apply();
    const stored = read(folder, 'facts/control-plane-1.json');
    const listening = [{ port: 6443, protocol: 'tcp' as const, address: '::' }];
    const running = buildHostFacts('debian-13', {
      clusters: [{ distro: 'k3s', name: null }],
      network: {
        listening,
        routes: [
          { cidr: '0.0.0.0/0', device: 'eth0' },
          { cidr: '10.42.0.0/24', device: 'cni0' },
        ],
      },
    });
    expect((await apply({}, running)).findings).toEqual([]);
    expect(read(folder, 'facts/control-plane-1.json')).toBe(stored);
  });

  test.each([
    ['cni: default', 'cni: calico'],
    ['10.42.0.0', '10.50.0.0'],
  ])('keeps %s', async (from, to) => {
    const { folder, apply, change } = setUp({ distro: 'k3s', kubernetes: '1.35' });
    await apply();
    const lock = read(folder, 'kubeusher.lock');
    change(from, to);
    expect([(await apply()).errors[0].id, read(folder, 'kubeusher.lock')]).toEqual(['unchangeable', lock]);
  });

  test('on kind, needs a new cluster for a changed config, which apply creates after destroy', async () => {
    const { host, apply, change } = setUp({ distro: 'kind', podSecurity: 'privileged' });
    await apply();
    change('privileged', 'restricted');
    expect((await apply()).errors).toMatchObject([
      { id: 'unchangeable', fix: expect.stringContaining('kubeusher destroy') },
    ]);
    expect((await apply({ command: 'destroy' })).printed).toContain('Destroyed kind.');
    host.api.kubeconfig = buildTestKubeconfig('second');
    expect((await apply()).errors).toEqual([]);
    expect(parse(host.files.get(USER_KUBECONFIG) ?? '').clusters).toMatchObject([
      { name: 'kind-kind', cluster: { 'certificate-authority-data': 'second' } },
    ]);
  });

  test("is refused if it has replaced this folder's cluster", async () => {
    const { host, apply } = setUp({ distro: 'k3s' });
    await apply();
    host.api.kubeconfig = buildTestKubeconfig('a stranger');
    expect((await apply()).errors[0].id).toBe('other-cluster');
  });
});

describe('the kubeconfig', () => {
  test("is merged into the user's without changing other entries, and its key reaches no log or shared file", async () => {
    const { host, folder, apply } = setUp({ distro: 'k3s' });
    const before = `# my clusters\n${buildTestKubeconfig('production', 'k3s')}`;
    host.files.set(USER_KUBECONFIG, before);
    const { printed } = await apply();
    const merged = host.files.get(USER_KUBECONFIG) ?? '';
    expect(merged).toContain('# my clusters');
    expect(parse(merged)).toMatchObject({
      'current-context': 'k3s',
      users: [parse(before).users[0], { name: 'k3s-2' }],
    });
    expect(printed).toContain('--context k3s-2');
    const filesWithKey = Object.entries({ ...readAllFiles(folder), printed }).filter(([, text]) =>
      text.includes('secret-key'),
    );
    expect(filesWithKey.map(([path]) => path)).toEqual(['.kubeusher/local/kubeconfig']);
    expect(statSync(join(folder, '.kubeusher/local/kubeconfig')).mode & 0o777).toBe(0o600);
  });

  test('is restored when either copy is lost', async () => {
    const { host, folder, apply } = setUp({ distro: 'kind' });
    await apply();
    host.files.delete(USER_KUBECONFIG);
    rmSync(join(folder, '.kubeusher/local/kubeconfig'));
    await apply();
    expect([
      parse(host.files.get(USER_KUBECONFIG) ?? '')['current-context'],
      existsSync(join(folder, '.kubeusher/local/kubeconfig')),
    ]).toEqual(['kind-kind', true]);
  });

  test('that is broken is left as it is', async () => {
    const { host, apply } = setUp({ distro: 'kind' });
    host.files.set(USER_KUBECONFIG, 'clusters: [');
    expect([(await apply()).errors[0].message, host.files.get(USER_KUBECONFIG)]).toEqual([
      expect.stringContaining('left as it is'),
      'clusters: [',
    ]);
  });
});

test('apply probes again, shows which facts changed, and plans for the new ones', async () => {
  const { host, apply } = setUp({ distro: 'k3s' }, buildHostFacts('rocky-9', { selinux: { mode: 'disabled' } }));
  await apply();
  const { findings } = await apply({}, buildHostFacts('rocky-9'));
  expect(findings.find(({ id }) => id === 'facts-changed')?.evidence).toBe('selinux.mode: disabled → enforcing');
  expect(host.loadedConfig).toContain('selinux: true');
});
