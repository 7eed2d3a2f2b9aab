import { existsSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { hostname, release } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { detect, type ProbeOptions } from '../../src/host/facts/detect.ts';
import { listUnexplainedFacts } from '../../src/host/facts/facts-file.ts';
import type { Host } from '../../src/host/host.ts';
import { createLocalHost } from '../../src/host/transport/local-host.ts';
import { InterruptedError } from '../../src/model/errors.ts';
import { type Facts, TOOLS } from '../../src/model/facts.ts';
import { createStandIns, createTempTree, EVENTUALLY, isRunning, printsJson } from './fixtures.ts';

const DOCKER = {
  ServerVersion: '27.3.1',
  KernelVersion: release(),
  Name: hostname(),
  CgroupVersion: '2',
  NCPU: 4,
  MemTotal: 8 * 1024 ** 3,
  SecurityOptions: ['name=seccomp,profile=builtin', 'name=selinux', 'name=rootless'],
  // This value is longer than a pipe can write atomically.
  Padding: 'é'.repeat(20_000),
};
const PODMAN = {
  host: {
    cgroupVersion: 'v2',
    cpus: 2,
    memTotal: 1024 ** 3,
    kernel: release(),
    security: { rootless: true, selinuxEnabled: false, apparmorEnabled: true },
  },
  version: { Version: '5.2.0' },
};

/** Every command that detect may run has a stand-in, so that the real ones on this machine never run. */
const FAILING_COMMANDS = Object.fromEntries([...TOOLS, 'docker', 'podman', 'iptables'].map((name) => [name, 'exit 1']));
const RECORD_CALL = 'echo "$(basename "$0") $*" >>"$HOME/calls"; echo v1.2.3';

describe.for([
  { method: 'from Node', adapt: (host: Host): Host => host },
  { method: 'through a shell script', adapt: (host: Host): Host => ({ ...host, readProbes: undefined }) },
])('this machine, $method', ({ adapt }) => {
  async function detectWith(
    scripts: Record<string, string>,
    env: NodeJS.ProcessEnv = {},
    options?: ProbeOptions,
  ): Promise<Facts> {
    const PATH = `${createStandIns({ ...FAILING_COMMANDS, ...scripts })}:/usr/bin:/bin`;
    const facts = await detect(adapt(createLocalHost({ env: { PATH, HOME: createTempTree(), ...env } })), options);
    expect(listUnexplainedFacts(facts)).toEqual([]);
    return facts;
  }

  test('agrees with Node, and sees a port that is open', async () => {
    const server = createServer();
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const facts = await detectWith({});
    expect(facts).toMatchObject({ hostname: hostname(), kernel: release(), user: { root: process.geteuid?.() === 0 } });
    expect(facts.network.listening).toContainEqual({
      port: (server.address() as AddressInfo).port,
      protocol: 'tcp',
      address: '127.0.0.1',
    });
    expect(facts.memoryMiB).toBeGreaterThan(0);
    expect(facts.diskFreeMiB).not.toBeNull();
  });

  test("reads both engines, and kind's clusters in each", async () => {
    const kind =
      'if [ "$1" = version ]; then echo "kind v0.27.0 go1.23.6 linux/amd64"; else echo "z"; echo "in-$KIND_EXPERIMENTAL_PROVIDER"; fi';
    const facts = await detectWith({ docker: printsJson(DOCKER), podman: printsJson(PODMAN), kind });
    const common = { state: 'ready', rootless: true, separateKernel: false, cgroupVersion: 2, kernel: release() };
    expect(facts.engines).toEqual([
      { ...common, name: 'docker', version: '27.3.1', selinux: true, apparmor: false, cpus: 4, memoryMiB: 8192 },
      { ...common, name: 'podman', version: '5.2.0', selinux: false, apparmor: true, cpus: 2, memoryMiB: 1024 },
    ]);
    expect(facts.tools.kind).toEqual({ installed: true, version: 'v0.27.0' });
    expect(facts.clusters?.filter(({ distro }) => distro === 'kind').map(({ name }) => name)).toEqual([
      'in-docker',
      'in-podman',
      'z',
    ]);
  });

  test.for<[string, string, NodeJS.ProcessEnv, object]>([
    [
      'Docker Desktop',
      printsJson({ ...DOCKER, OperatingSystem: 'Docker Desktop', MemTotal: 2 * 1024 ** 3 }),
      {},
      { separateKernel: true, memoryMiB: 2048 },
    ],
    [
      'an engine in a VM',
      printsJson({ ...DOCKER, KernelVersion: '6.6.0-vm' }),
      {},
      { separateKernel: true, kernel: '6.6.0-vm' },
    ],
    [
      'an engine on another host with the same kernel',
      printsJson({ ...DOCKER, Name: 'twin' }),
      { DOCKER_HOST: 'ssh://twin' },
      { separateKernel: true },
    ],
    ['an engine that reports no details', 'echo {}', {}, { state: 'ready', selinux: null, memoryMiB: null }],
    [
      'a stopped daemon',
      'echo "Cannot connect to the Docker daemon" >&2; exit 1',
      {},
      { state: 'stopped', version: null },
    ],
    ['a stopped daemon and exit code 0', printsJson({ ServerErrors: ['Cannot connect'] }), {}, { state: 'stopped' }],
    [
      'a socket that the user may not open',
      'echo "permission denied while trying to connect" >&2; exit 1',
      {},
      { state: 'permission-denied' },
    ],
    ['Podman posing as Docker', printsJson(PODMAN), {}, { name: 'podman' }],
    ["kind's choice of provider", printsJson(DOCKER), { KIND_EXPERIMENTAL_PROVIDER: 'podman' }, { name: 'podman' }],
  ])('recognises %s', async ([, docker, env, first]) => {
    expect((await detectWith({ docker }, env)).engines?.[0]).toMatchObject(first);
  });

  test.for([
    ['iptables v1.8.4 (nf_tables)', { flavour: 'nft', version: '1.8.4' }],
    ['iptables v1.8.9 (legacy)', { flavour: 'legacy', version: '1.8.9' }],
    ['iptables v1.4.21', { flavour: 'legacy', version: '1.4.21' }],
  ] as const)('reads "%s"', async ([banner, expected]) => {
    expect((await detectWith({ iptables: `echo '${banner}'` })).iptables).toEqual(expected);
  });

  test('runs only the tools whose version is needed, unless toolVersions is set', async () => {
    const scripts = {
      ...Object.fromEntries(TOOLS.map((tool) => [tool, RECORD_CALL])),
      docker: printsJson({ ServerErrors: ['down'] }),
    };
    const HOME = createTempTree();
    const facts = await detectWith(scripts, { HOME });
    expect(readFileSync(join(HOME, 'calls'), 'utf8').trim().split('\n').sort()).toEqual([
      'kind version',
      'rke --version',
    ]);
    expect(facts.tools.kubectl).toEqual({ installed: true, version: null });
    const { tools } = await detectWith(scripts, {}, { toolVersions: true });
    expect(Object.values(tools).map(({ version }) => version)).toEqual(TOOLS.map(() => 'v1.2.3'));
  });

  test.each([
    ['echo containerd github.com/containerd/containerd 1.6.20~ds1 1.6.20~ds1-1+deb12u3', '1.6.20'],
    ['echo containerd github.com/containerd/containerd/v2 v2.3.4 0abc', '2.3.4'],
    ['exit 1', null],
  ])("reads containerd's version from `%s`", async (containerd, version) => {
    expect((await detectWith({ containerd })).containerd).toBe(version);
  });

  test('leaves null where a command hangs, kills the command, and keeps the other facts', async () => {
    const HOME = createTempTree();
    const hang = `trap '' TERM; sleep 600 & echo $! >"$HOME/$(basename "$0")"; wait`;
    const facts = await detectWith(
      { docker: hang, iptables: hang, kind: hang, rke: 'echo rke version v1.8.14' },
      { HOME },
    );
    expect(facts).toMatchObject({
      engines: null,
      clusters: null,
      iptables: { flavour: null },
      kernel: release(),
      tools: { kind: { installed: true, version: null }, rke: { version: 'v1.8.14' } },
    });
    expect(facts.unknown.engines).toMatch(/No answer from `docker info/);
    await expect.poll(() => isRunning(Number(readFileSync(join(HOME, 'docker'), 'utf8'))), EVENTUALLY).toBe(false);
  });

  test('stops when it is interrupted', async () => {
    const HOME = createTempTree();
    const interrupt = new AbortController();
    const outcome = detectWith({ docker: 'touch "$HOME/asked"; sleep 600' }, { HOME }, { signal: interrupt.signal });
    await expect.poll(() => existsSync(join(HOME, 'asked')), EVENTUALLY).toBe(true);
    interrupt.abort();
    await expect(outcome).rejects.toBeInstanceOf(InterruptedError);
  });

  test('strips credentials from the proxy settings', async () => {
    const env = {
      HTTP_PROXY: 'me:se@cret@proxy:1',
      http_proxy: 'http://other',
      https_proxy: 'https://me:secret@proxy:2/',
      no_proxy: 'a,.b',
    };
    expect((await detectWith({}, env)).proxy).toEqual({ http: 'proxy:1', https: 'https://proxy:2/', noProxy: 'a,.b' });
  });

  test('takes the context from the first kubeconfig that sets one', async () => {
    const HOME = createTempTree({
      '.kube/config': 'kind: Config\r\n# current-context: old\r\ncurrent-context: arn:aws:eks/home # mine\r\n',
      'no context': 'current-context: ""\n',
      json: '{"kind":"Config","current-context":"from json"}',
    });
    const KUBECONFIG = ['missing', 'no context', 'json', '.kube/config'].map((name) => join(HOME, name)).join(':');
    expect((await detectWith({}, { HOME })).kubeContext).toBe('arn:aws:eks/home');
    expect((await detectWith({}, { HOME, KUBECONFIG })).kubeContext).toBe('from json');
    expect((await detectWith({})).kubeContext).toBe('');
  });
});

test('both methods give the same facts in the same order', async () => {
  const host = createLocalHost({
    env: { PATH: `${createStandIns(FAILING_COMMANDS)}:/usr/bin:/bin`, HOME: createTempTree() },
  });
  // Other tests open ports and fill the disk meanwhile.
  const formatStableFacts = (facts: Facts): string =>
    JSON.stringify({ ...facts, diskFreeMiB: 0, network: { ...facts.network, listening: [] } }, null, 1);
  expect(formatStableFacts(await detect({ ...host, readProbes: undefined }))).toBe(
    formatStableFacts(await detect(host)),
  );
});
