import { describe, expect, test } from 'vitest';
import { buildFailureFindings } from '../../src/engine/steps/failure.ts';
import { diagnoseWait, isOnlySlow } from '../../src/engine/steps/wait-diagnosis.ts';
import { plan } from '../../src/plan/plan.ts';
import { buildHostFacts } from '../support/facts.ts';

const node = (name: string, status = 'True', message = '') => ({
  kind: 'Node',
  metadata: { name },
  status: { conditions: [{ type: 'Ready', status, message }] },
});
const pod = (name: string, nodeName: string | undefined, waiting: object, namespace = 'default') => ({
  kind: 'Pod',
  metadata: { name, namespace, ownerReferences: [{ kind: 'ReplicaSet' }] },
  spec: { nodeName },
  status: { phase: 'Pending', containerStatuses: [{ name: 'main', ready: false, state: { waiting } }] },
});
const STARTING = { reason: 'ContainerCreating' };
const UNTRUSTED =
  'Failed to pull image "example.com/a": tls: failed to verify certificate: x509: certificate signed by unknown authority';

function buildContext(spec: object, objects = [], facts = new Map()) {
  const run = async ({ argv }) => {
    const items = objects.filter(({ kind }) => argv.includes(`${kind.toLowerCase()}s`));
    return { exitCode: 0, stdout: JSON.stringify({ items }), stderr: '' };
  };
  const { cluster } = plan({ spec, facts });
  const log = { path: 'apply.log', write: () => {} };
  return {
    cluster,
    host: { run },
    signal: new AbortController().signal,
    folder: '.',
    journal: {},
    kubeconfigs: [],
    log,
  };
}

async function diagnose(distro: string, objects: object[], unready = [{ name: 'web', namespace: 'default' }]) {
  const { findings } = await diagnoseWait(buildContext({ distro }, objects), { kubectl: ['kubectl'], unready });
  return findings;
}

describe('a wait that has stalled', () => {
  test('names the node that is not Ready, with the pitfall if one is known, and then advises no longer timeout', async () => {
    const findings = await diagnose('existing', [
      node('a', 'False', 'KubeletNotReady: cni plugin not initialized'),
      pod('web-1-x', 'a', STARTING),
    ]);
    expect(findings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^The node a is not Ready\. No CNI/),
    ]);
    expect(isOnlySlow(findings)).toBe(false);
  });

  test('is only slow if its pods are still starting', async () => {
    const findings = await diagnose('existing', [node('a'), pod('web-1-x', 'a', STARTING)]);
    expect([findings[0].message, isOnlySlow(findings)]).toEqual([
      'The pod default/web-1-x is not ready on a: ContainerCreating.',
      true,
    ]);
    expect(
      isOnlySlow(await diagnose('existing', [node('a'), pod('web-1-x', 'a', { reason: 'CrashLoopBackOff' })])),
    ).toBe(false);
  });

  test("blames neither other people's pods nor a node that its pods are not on", async () => {
    const broken = { reason: 'ErrImagePull', message: UNTRUSTED };
    const others = [
      pod('web-hook-1-x', 'a', broken),
      pod('web-1-x', 'a', broken, 'other'),
      pod('dns-1-x', 'a', broken, 'kube-system'),
    ];
    const findings = await diagnose('existing', [
      node('a'),
      node('b', 'Unknown'),
      pod('web-1-x', 'a', STARTING),
      ...others,
    ]);
    expect(findings.map(({ id }) => id)).toEqual(['pod-not-ready']);
  });

  test("looks at the system's pods too in a cluster that the folder builds", async () => {
    const objects = [
      node('a'),
      pod('web-1-x', 'a', STARTING),
      pod('cni-1-x', 'a', { reason: 'ErrImagePull', message: UNTRUSTED }, 'kube-system'),
    ];
    expect((await diagnose('k3s', objects))[0]).toMatchObject({
      id: 'registry-ca-untrusted',
      message: expect.stringMatching(/^Pod\/cni-1-x: /),
    });
  });
});

describe("a failure's advice", () => {
  const getAdvice = (context, nodeName: string | null) =>
    buildFailureFindings(context, { step: { title: 'Start', node: nodeName }, cause: UNTRUSTED, advice: [] })[0].fix;

  test('is for the distribution, the OS and the role of the node that failed', () => {
    const nodes = [
      { name: 'a', role: 'control-plane', host: 'a' },
      { name: 'b', role: 'worker', host: 'b' },
    ];
    const facts = new Map(
      [
        ['a', 'debian-13'],
        ['b', 'rocky-9'],
      ].map(([name, os], index) => [
        name,
        buildHostFacts(os, { hostname: name, network: { address: `192.0.2.${index + 1}` } }),
      ]),
    );
    const advice = getAdvice(buildContext({ distro: 'rke2', nodes }, [], facts), 'b');
    expect(advice).toMatch(/update-ca-trust[\s\S]*systemctl restart rke2-agent$/);
    expect(advice).not.toMatch(/update-ca-certificates|rke2-server|k3s|kind|kubeadm/);
  });

  test('points to explain where the machine is not known, and does not list every distribution and OS', () => {
    const advice = getAdvice(buildContext({ distro: 'existing' }), null);
    expect(advice).toMatch(/explain registry-ca-untrusted/);
    expect(advice).not.toMatch(/With (k3s|kind|kubeadm)|On (Debian|RHEL)/);
  });
});
