import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { formatShellLine } from '../../src/model/command.ts';
import { getLabBinary } from '../lab/programs.ts';
import { LAB, startGuestWithCheckout } from './checkout.ts';
import { buildTestPod } from './cluster-spec.ts';
import { type Guest, KERNEL_ARGS, POLL_OPTIONS } from './guest.ts';
import { readHostState } from './host-state.ts';
import { PROGRAMS } from './image.ts';
import { buildKindFiles, importNodeImage, NODE_IMAGE } from './kind-spec.ts';

const FOLDER = '/srv/cluster';
const INSTALL = 'apt-get -qq update; apt-get -qq install --no-install-recommends';
const ENGINES = [
  {
    name: 'Docker under AppArmor',
    engine: 'docker',
    kernel: KERNEL_ARGS.apparmor,
    prepare: `${INSTALL} docker.io docker-cli`,
    isProtected: 'aa-enabled && docker info | grep -q apparmor',
  },
  {
    name: 'Podman under SELinux enforcing',
    engine: 'podman',
    kernel: KERNEL_ARGS.enforcing,
    // Node needs the boolean under Debian's policy, as docs/getting-started.md says.
    prepare: `${INSTALL} podman aardvark-dns; setsebool allow_execmem on`,
    isProtected: '[ "$(getenforce)" = Enforcing ] && podman info | grep -q "selinuxEnabled: true"',
  },
];

// The tests share one guest, and each continues from the one before it. kind runs where kubeusher does, so both run in
// the guest.
describe.each(ENGINES)('a kind cluster on $name', ({ engine, kernel, prepare, isProtected }) => {
  let guest: Guest;
  let initialState: string[];
  const attempt = (command: string[], input?: string) =>
    guest.runOnWorkstation(['ssh', 'root@node1', `cd ${FOLDER} && PATH=${LAB}/bin:$PATH ${formatShellLine(command)}`], {
      input,
      isShown: Boolean(process.env.KUBEUSHER_LAB_SHOW),
    });
  const expectSuccess = async (command: string[], input?: string) => {
    const { exitCode, stdout, all } = await attempt(command, input);
    expect(exitCode, all).toBe(0);
    return stdout;
  };
  const kubeusher = async (...args: string[]) =>
    JSON.parse(await expectSuccess(['node', `${LAB}/checkout/bin/kubeusher.js`, ...args, '--json']));
  const listRanSteps = ({ steps }) => steps.filter(({ state }) => state !== 'skipped').map(({ id }) => id);
  const readState = async () => {
    const engineState = await guest.run(
      `${engine} ps --all --quiet; ${engine} volume ls --quiet; ${engine} network ls`,
    );
    // /root/.kube is ignored, because it contains kubectl's cache and the user's kubeconfig.
    return [...(await readHostState(guest)), ...engineState.split('\n')].filter(
      (line) => !line.includes('/root/.kube'),
    );
  };

  beforeAll(async () => {
    guest = await startGuestWithCheckout(kernel, {
      'bin/kind': getLabBinary('tools', 'kind'),
      'bin/kubectl': `${PROGRAMS}/kubectl`,
    });
    await guest.run(`${prepare}; ${importNodeImage(engine)}`);
    // An engine sets some things up for its first container. They must not count as the cluster's leftovers.
    await guest.run(
      `${engine} network create first; ${engine} run --rm --network first --entrypoint true ${NODE_IMAGE}; ${engine} network rm first`,
    );
    for (const [path, content] of Object.entries(buildKindFiles(FOLDER)))
      await guest.run(`install -D -m 644 /dev/stdin ${path}`, JSON.stringify(content));
    initialState = await readState();
  });
  afterAll(() => guest?.stop());

  test('apply creates it, with the security module on, and the connectivity test passes', async () => {
    expect((await kubeusher('apply', '--yes')).steps.at(-1)).toMatchObject({ id: 'proof', state: 'done' });
    expect(await expectSuccess(['kubectl', 'get', 'nodes', '--no-headers'])).toMatch(/^lab-control-plane +Ready /);
    await guest.run(isProtected);
  });

  test('a restricted pod runs, and a privileged one is refused', async () => {
    const create = ['kubectl', 'create', '--filename', '-'];
    const refusal = await attempt(create, JSON.stringify(buildTestPod('privileged', { privileged: true })));
    expect(refusal.all).toContain('violates PodSecurity "restricted');
    await expectSuccess(create, JSON.stringify(buildTestPod('restricted')));
    await expectSuccess(['kubectl', 'wait', '--for=condition=Ready', '--timeout=10m', 'pod/restricted']);
  });

  test('a second apply changes nothing', async () => {
    const again = await kubeusher('apply', '--yes');
    expect(listRanSteps(again)).toEqual(['nodes', 'workloads']);
    expect(again.findings.map(({ id }) => id)).not.toContain('facts-changed');
  });

  test('after its container was stopped, doctor says so, and apply brings it back with its pod', async () => {
    await guest.run(`${engine} stop lab-control-plane`);
    const diagnosis = await attempt(['node', `${LAB}/checkout/bin/kubeusher.js`, 'doctor', '--json']);
    expect(JSON.parse(diagnosis.stdout).findings[0]).toMatchObject({ id: 'kind-node-stopped' });
    expect(listRanSteps(await kubeusher('apply', '--yes'))).toEqual(expect.arrayContaining(['resume', 'proof']));
    const status = ['kubectl', 'get', 'pod', 'restricted', '--no-headers'];
    await expect.poll(async () => (await attempt(status)).stdout, POLL_OPTIONS).toMatch(/1\/1 +Running +[1-9]/);
  });

  test('destroy leaves nothing', async () => {
    await kubeusher('destroy', '--yes');
    const now = await readState();
    const [gone, left] = [
      initialState.filter((line) => !now.includes(line)),
      now.filter((line) => !initialState.includes(line)),
    ];
    expect({ gone, left }).toEqual({ gone: [], left: [] });
    expect(await expectSuccess(['kubectl', 'config', 'get-contexts', '--output', 'name'])).toBe('');
  });

  test('the smoke test passes, except for the ingress, whose image is not available', async () => {
    const summary = await expectSuccess([
      'node',
      `${LAB}/checkout/scripts/smoke.js`,
      '--file',
      'kubeusher.yaml',
      '--yes',
    ]);
    expect(summary.match(/^[✔✖!-](?= )/gm)?.join(''), summary).toBe('✔✔✔✔!✔✔✔');
  });
});
