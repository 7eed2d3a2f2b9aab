import { beforeAll, describe, expect, test } from 'vitest';
import { LAB } from './checkout.ts';
import { buildPodWithClaim, buildTestPod } from './cluster-spec.ts';
import { POLL_OPTIONS } from './guest.ts';
import { compareStates } from './host-state.ts';
import { DOCKER, KUBEUSHER, PODMAN, useKindGuest } from './kind-guest.ts';
import { listRanSteps } from './user.ts';

const SOURCE = '/home/admin/project';
const SETTINGS = { addons: { registry: {} }, mounts: [{ name: 'src', path: SOURCE }] };
const CREATE = ['kubectl', 'create', '--filename', '-'];

// The tests share one guest, and each continues from the one before it.
describe.each([DOCKER, PODMAN])('a kind cluster on $name', (host) => {
  const { engine, isProtected } = host;
  const { run, attempt, expectSuccess, kubeusher, readState } = useKindGuest(host, SETTINGS);
  const startPod = async (pod) => {
    await expectSuccess(CREATE, JSON.stringify(pod));
    await expectSuccess(['kubectl', 'wait', '--for=condition=Ready', '--timeout=10m', `pod/${pod.metadata.name}`]);
  };
  let initialState: string[];
  beforeAll(async () => {
    await run(`mkdir ${SOURCE}; echo one >${SOURCE}/first; chown -R admin: ${SOURCE}`);
    initialState = await readState();
  });

  test('apply creates it, with the security module on, and the connectivity test passes', async () => {
    expect((await kubeusher('apply', '--yes')).steps.at(-1)).toMatchObject({ id: 'proof', state: 'done' });
    expect(await expectSuccess(['kubectl', 'get', 'nodes', '--no-headers'])).toMatch(/^lab-control-plane +Ready /);
    await run(isProtected);
  });

  test('a restricted pod runs, and a privileged one is refused', async () => {
    const refusal = await attempt(CREATE, JSON.stringify(buildTestPod('privileged', { privileged: true })));
    expect(refusal.all).toContain('violates PodSecurity "restricted');
    await startPod(buildPodWithClaim('restricted', 'src'));
  });

  test('that pod reads the mounted folder, which keeps its label, and also a file that is written later', async () => {
    await run(`echo two >${SOURCE}/second`);
    const read = ['kubectl', 'exec', 'restricted', '--', 'cat', '/src/first', '/src/second'];
    expect(await expectSuccess(read)).toBe('one\ntwo');
    const label = await run(`! selinuxenabled || stat -c %C ${SOURCE}/first | cut -d: -f3`);
    expect(label).toBe(host === PODMAN ? 'user_home_t' : '');
    await run(`rm ${SOURCE}/second`);
  });

  test('a pod runs an image that was pushed to the registry', async () => {
    const image = 'localhost:5001/app';
    await run(`tar -c -C /usr bin/busybox | ${engine} import - ${image}`);
    await expectSuccess([engine, 'push', ...(host === PODMAN ? ['--tls-verify=false'] : []), image]);
    const pod = buildTestPod('pushed');
    Object.assign(pod.spec.containers[0], { image, command: ['/bin/busybox', 'sleep', '86400'] });
    await startPod(pod);
  });

  test('a second apply changes nothing', async () => {
    const again = await kubeusher('apply', '--yes');
    expect(listRanSteps(again)).toEqual(['nodes', 'workloads']);
    expect(again.findings.map(({ id }) => id)).not.toContain('facts-changed');
  });

  test('after its container was stopped, doctor says so, and apply brings it back with its pod', async () => {
    await run(`${engine} stop lab-control-plane`);
    const diagnosis = await attempt([...KUBEUSHER, 'doctor', '--json']);
    expect(JSON.parse(diagnosis.stdout).findings[0]).toMatchObject({ id: 'kind-node-stopped' });
    expect(listRanSteps(await kubeusher('apply', '--yes'))).toEqual(expect.arrayContaining(['resume', 'proof']));
    const status = ['kubectl', 'get', 'pod', 'restricted', '--no-headers'];
    await expect.poll(async () => (await attempt(status)).stdout, POLL_OPTIONS).toMatch(/1\/1 +Running +[1-9]/);
  });

  test('destroy leaves nothing', async () => {
    await kubeusher('destroy', '--yes');
    expect(compareStates(initialState, await readState())).toEqual({ gone: [], left: [] });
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
