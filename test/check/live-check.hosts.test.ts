import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { checkLive } from '../../src/check/live.ts';
import { detect } from '../../src/host/facts/detect.ts';
import type { Host } from '../../src/host/host.ts';
import { createSshHost } from '../../src/host/transport/ssh-host.ts';
import { formatShellLine } from '../../src/model/command.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import type { Plan } from '../../src/model/plan.ts';
import type { Spec } from '../../src/model/spec.ts';
import { plan } from '../../src/plan/plan.ts';
import { useComponent } from '../lab/component.ts';
import { API_NAME, startHosts } from '../lab/hosts.ts';

const NODES = [
  { name: 'a', role: 'control-plane', host: 'a' },
  { name: 'b', role: 'control-plane', host: 'b' },
  { name: 'c', role: 'worker', host: 'c' },
] as const;

describe('the live checks, on real hosts', () => {
  const lab = useComponent('the hosts', () =>
    startHosts({ hosts: [{ name: 'a', user: 'lab-guest' }, { name: 'b', user: 'lab-odd' }, 'c'] }),
  );

  function createHosts(): Map<string, Host> {
    const { workstation } = lab();
    const ssh = `#!/bin/sh\nexec ${formatShellLine(workstation.enter())} /usr/bin/ssh "$@"\n`;
    writeFileSync(join(workstation.home, 'ssh'), ssh, { mode: 0o755 });
    const env = { ...workstation.env, PATH: `${workstation.home}:/usr/bin:/bin` };
    return new Map(NODES.map(({ name }) => [name, createSshHost(name, { env })]));
  }

  async function buildPlan(overrides: Partial<Spec> = {}) {
    const facts = new Map();
    for (const [name, host] of createHosts()) facts.set(name, await detect(host));
    return plan({ spec: { distro: 'k3s', nodes: [...NODES], ...overrides }, facts, applying: true }) as Plan;
  }

  async function check(overrides: Partial<Spec> = {}, hosts = createHosts()) {
    const { cluster, steps } = await buildPlan(overrides);
    const result = await checkLive(cluster, hosts, { pending: steps });
    const listPaths = (state: string) =>
      result.paths
        .filter((path) => path.state === state)
        .map(({ from, to, port }) => `${from.name}>${to.name} ${port}`);
    return { ...result, listPaths };
  }

  /** Changes a host, and reverts the change when the test ends. */
  async function change(name: string, script: string, undo: string) {
    await lab().host(name).run(script);
    onTestFinished(async () => void (await lab().host(name).run(undo)));
  }

  async function hide(name: string, programs: string[]) {
    const paths = programs.map((program) => `/usr/bin/${program} /usr/local/bin/${program}`).join(' ');
    await change(
      name,
      `for p in ${paths}; do [ ! -e $p ] || mv $p $p.hidden; done`,
      `for p in ${paths}; do [ ! -e $p.hidden ] || mv $p.hidden $p; done`,
    );
  }

  async function block(name: string, port: string, from?: string) {
    const unblock = await lab()
      .host(name)
      .block(port, from && lab().host(from).address);
    onTestFinished(async () => void (await unblock()));
  }

  async function expectNothingLeft() {
    const left = "ss -Hlntu | grep -v ':22 '; ps -eo comm= | grep -E '^(perl|python|socat|systemd-so|busybox)'; true";
    for (const host of lab().hosts) await expect.poll(() => host.run(left)).toBe('');
  }

  it('finds every path open, tries etcd only among control planes, and leaves nothing running', async () => {
    const { findings, listPaths, clocksRead } = await check({ api: { endpoint: API_NAME } });
    expect(findings).toEqual([]);
    expect(listPaths('passes').filter((path) => path.includes('>a '))).toEqual([
      ...['6443/tcp', '10250/tcp', '2379/tcp', '2380/tcp', '8472/udp'].map((port) => `b>a ${port}`),
      ...['6443/tcp', '10250/tcp', '8472/udp'].map((port) => `c>a ${port}`),
    ]);
    expect(listPaths('passes')).toHaveLength(20);
    expect(clocksRead).toEqual(['a', 'b', 'c']);
    await expectNothingLeft();
  });

  it.for([
    { tool: 'perl', hidden: [] },
    { tool: 'python3', hidden: ['perl'] },
    { tool: 'socat', hidden: ['perl', 'python3', 'python'] },
    { tool: 'systemd-socket-activate', hidden: ['perl', 'python3', 'python', 'socat'] },
  ])('distinguishes blocked TCP and UDP ports from open ones with $tool', async ({ tool, hidden }, { skip }) => {
    skip((await lab().host('a').attempt(`command -v ${tool}`)).failed, `${tool} is not installed`);
    // b keeps perl, so each tool is also tested against the perl script.
    for (const name of ['a', 'c']) await hide(name, hidden);
    await block('a', '6443/tcp', 'c');
    await block('c', '8472/udp');
    const { findings, listPaths } = await check();
    expect(findings.map(({ id, severity, host, message }) => `${id} ${severity} ${host}: ${message}`)).toEqual([
      'port-blocked error a: 6443/tcp from c to a (192.0.2.11) is blocked: there is no answer.',
      'port-blocked error c: 8472/udp from a and b to c (192.0.2.13) is blocked: nothing arrives.',
    ]);
    expect(listPaths('passes')).toHaveLength(17);
    await expectNothingLeft();
  });

  it('tests TCP with busybox alone, and says that UDP was not tested', async ({ skip }) => {
    skip((await lab().host('c').attempt('command -v busybox')).failed, 'busybox is not installed');
    await lab().host('c').run('usermod -s /bin/sh lab-admin');
    await hide('c', ['perl', 'python3', 'python', 'socat', 'systemd-socket-activate', 'bash']);
    await block('a', '6443/tcp', 'c');
    const { listPaths, findings } = await check();
    expect(listPaths('blocked')).toEqual(['c>a 6443/tcp']);
    expect(listPaths('not-tested')).toEqual(['c>a 8472/udp', 'c>b 8472/udp', 'a>c 8472/udp', 'b>c 8472/udp']);
    expect(findings).toContainEqual(expect.objectContaining({ id: 'port-not-tested', severity: 'warning', host: 'c' }));
    await expectNothingLeft();
  });

  it('without a listener, counts a timeout as blocked and a refusal as not tested', async () => {
    await hide('c', ['perl', 'python3', 'python', 'socat', 'systemd-socket-activate', 'busybox']);
    await block('c', '10250/tcp', 'a');
    const { listPaths } = await check();
    expect(listPaths('blocked')).toEqual(['a>c 10250/tcp']);
    expect(listPaths('not-tested')).toEqual(['a>c 8472/udp', 'b>c 10250/tcp', 'b>c 8472/udp']);
  });

  it("does not listen on a running cluster's ports", async () => {
    const serve = `perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalPort => 6443, Listen => 9, ReuseAddr => 1); exit if fork; open F, ">/run/held"; print F $$; close F; sleep'`;
    await change(
      'a',
      `mkdir -p /var/lib/rancher/k3s/agent; ${serve} >/dev/null 2>&1`,
      'kill $(cat /run/held); rm -r /var/lib/rancher',
    );
    const { findings, listPaths } = await check();
    expect(findings).toEqual([]);
    expect(listPaths('passes').filter((path) => path.includes('>a '))).toEqual(['b>a 6443/tcp', 'c>a 6443/tcp']);
    expect(listPaths('held')).toContain('c>a 8472/udp');
  });

  it('does not count an answer from the wrong machine', async () => {
    const nodes = [NODES[0], NODES[1], { ...NODES[2], address: 'b' }];
    const { findings } = await check({ nodes });
    expect(findings[0]?.message).toMatch(/^10250\/tcp from a and b to c \(b\) is blocked: another machine/);
  });

  it('continues without a host that has become unreachable', async () => {
    const { listPaths, findings } = await check(
      {},
      createHosts().set('c', { ...createSshHost('c'), run: async () => ({ exitCode: 255, stdout: '', stderr: '' }) }),
    );
    expect(listPaths('passes')).toHaveLength(10);
    expect(listPaths('blocked')).toEqual([]);
    expect(new Set(findings.map(({ id }) => id))).toEqual(new Set(['port-not-tested']));
  });

  it('finds a wrong clock, and an endpoint that one node cannot resolve', async () => {
    const date = `#!/bin/sh\nexec /usr/bin/date -d '-10 minutes' "$@"\n`;
    await lab().host('b').write('/usr/local/bin/date', date);
    await change('b', 'chmod 755 /usr/local/bin/date', 'rm /usr/local/bin/date');
    await change(
      'c',
      `cp /etc/hosts /run/hosts; grep -v ${API_NAME} /run/hosts >/etc/hosts`,
      'cat /run/hosts >/etc/hosts',
    );
    expect((await check({ api: { endpoint: API_NAME } })).findings).toMatchObject([
      { id: 'clock-skew', severity: 'error', host: 'b', message: expect.stringContaining('10 minutes behind') },
      { id: 'endpoint-unresolved', host: 'c' },
    ]);
  });

  it('stops its listeners when it is interrupted', async () => {
    await block('a', '6443/tcp');
    const stop = new AbortController();
    const checking = checkLive((await buildPlan()).cluster, createHosts(), { signal: stop.signal });
    await expect.poll(() => lab().host('a').run('ss -Hltn')).toContain(':6443');
    stop.abort();
    await expect(checking).rejects.toBeInstanceOf(InterruptedError);
    await expectNothingLeft();
  });

  it("reports that apply opens ports blocked by the host's firewall, and detects a cloned host", async () => {
    const machineId = (await lab().host('a').run('cat /etc/machine-id')).trim();
    await lab().replace('c', { packages: ['ufw'], machineId });
    expect((await check()).findings).toMatchObject([
      { id: 'port-blocked', severity: 'info', host: 'c', message: expect.stringContaining('8472/udp and 10250/tcp') },
    ]);
    const { findings, files } = await buildPlan();
    expect(findings.filter(({ id }) => id.startsWith('duplicate')).map(({ id, host }) => `${id} ${host}`)).toEqual([
      'duplicate-machine-id a',
      'duplicate-machine-id c',
    ]);
    expect(JSON.stringify(files)).not.toContain(machineId);
  });
});
