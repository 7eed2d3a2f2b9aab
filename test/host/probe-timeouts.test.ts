import { expect, test } from 'vitest';
import { detect } from '../../src/host/facts/detect.ts';
import { listUnexplainedFacts } from '../../src/host/facts/facts-file.ts';
import type { Host } from '../../src/host/host.ts';
import {
  describeProbe,
  exists,
  file,
  found,
  PROBE_LIMIT_MS,
  type Probe,
  type ProbeReport,
} from '../../src/host/probe.ts';
import { createLocalHost } from '../../src/host/transport/local-host.ts';
import { runShellProbes } from '../../src/host/transport/shell-probes.ts';
import { createTreeHost } from '../../src/host/transport/tree-host.ts';
import { createTempTree, type TreeFiles } from './fixtures.ts';

test('a host that stalls before its probes have started still answers them', async () => {
  const pause = `sleep ${Math.ceil(PROBE_LIMIT_MS / 1000) + 1}`;
  const stalling: Host['run'] = (command, options) => {
    const input = String(options?.input).replace(/^echo @ku-begun$/m, `$&; ${pause}`);
    expect(input).toContain(pause);
    return createLocalHost().run(command, { ...options, input });
  };
  const dir = createTempTree({ note: 'text' });
  const probes = [exists(dir), file(`${dir}/note`)];
  const { answers } = await runShellProbes(stalling, probes, { unreachable: () => new Error('unreachable') });
  expect(probes.map((probe) => answers.get(probe))).toEqual([found(), found('text')]);
});

/** Each host has sources that disagree, or a fact that only one file shows. */
const HOSTS: Record<string, TreeFiles> = {
  Linux: {
    'etc/os-release': 'ID=linuxmint\nID_LIKE=ubuntu\nVERSION_ID=22\n',
    'usr/lib/os-release': 'ID=ubuntu\nVERSION_ID=24.04\n',
    'etc/hostname': 'old-name\n',
    'proc/sys/kernel/hostname': 'node1\n',
    'proc/sys/kernel/osrelease': '6.1.0-9\n',
    'proc/device-tree/model': 'Raspberry Pi 4 Model B',
    'proc/cpuinfo': 'processor\t: 0\n',
    'proc/1/comm': 'systemd\n',
    'proc/modules': 'br_netfilter 32768 0 - Live\n',
    'proc/self/attr/current': 'kernel\0',
    'sys/fs/selinux/enforce': '0',
    'run/systemd/container': 'lxc\n',
    'etc/kubernetes/pki/ca.crt': '',
    'var/lib/etcd/member/': '',
    'usr/bin/apt-get': '',
    'usr/bin/dnf': '',
  },
  macOS: {
    'System/Library/CoreServices/SystemVersion.plist': '<key>ProductVersion</key><string>15.1</string>',
    'etc/': '',
  },
};

/** Lists the paths at which `partial` has a known value that differs from `complete`. */
function listContradictions(partial: unknown, complete: unknown, path: string): string[] {
  if (partial === null || JSON.stringify(partial) === JSON.stringify(complete)) return [];
  if (typeof partial !== 'object' || Array.isArray(partial) || complete === null) return [path];
  return Object.entries(partial).flatMap(([key, value]) =>
    listContradictions(value, complete?.[key], `${path}.${key}`),
  );
}

test.for(Object.keys(HOSTS))('on %s, a probe that times out never causes a wrong fact', async (name) => {
  const tree = createTreeHost(createTempTree(HOSTS[name]));
  let report: ProbeReport;
  const detectWithout = (...late: Probe[]) =>
    detect({
      ...tree,
      async readProbes(probes) {
        report ??= await tree.readProbes(probes);
        return { live: true, answers: new Map([...report.answers].filter(([probe]) => !late.includes(probe))) };
      },
    });
  const complete = await detectWithout();
  expect(complete.os.id).toMatch(/^(linuxmint|macos)$/);
  const wrong: string[] = [];
  for (const late of report.answers.keys()) {
    const facts = await detectWithout(late);
    expect(listUnexplainedFacts(facts)).toEqual([]);
    wrong.push(...listContradictions({ ...facts, unknown: null }, complete, `without ${describeProbe(late)}: facts`));
  }
  expect(wrong).toEqual([]);
  expect(await detectWithout(...report.answers.keys())).toMatchObject({ os: { id: null }, leftovers: { found: null } });
});
