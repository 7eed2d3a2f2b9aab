import { expect, test } from 'vitest';
import { formatBundle } from '../../src/diagnose/bundle.ts';
import type { ClusterEvent, ClusterObject } from '../../src/diagnose/cluster-objects.ts';
import { gatherFromApi } from '../../src/diagnose/gather-api.ts';
import { LogCollection } from '../../src/diagnose/log-collection.ts';

const READY = [{ type: 'Ready', status: 'True' }];
const node = (conditions = READY) => ({ kind: 'Node', metadata: { name: 'n1' }, status: { conditions } });
const pod = (status: ClusterObject['status'], metadata = {}) => ({
  kind: 'Pod',
  metadata: { name: 'web-0', namespace: 'shop', uid: 'u-new', ...metadata },
  spec: { nodeName: 'n1' },
  status,
});
const event = (uid: string) => ({
  involvedObject: { kind: 'Pod', name: 'web-0', namespace: 'shop', uid },
  reason: 'FailedCreatePodSandBox',
  message: 'failed to find plugin "loopback" in path [/opt/cni/bin]',
  count: 7,
});

async function diagnose(objects: ClusterObject[], events: ClusterEvent[] = [], log = '') {
  const { sections } = await gatherFromApi(async (verb, what = '') => {
    const items = what === 'events' ? events : objects.filter(({ kind = '' }) => what.startsWith(kind.toLowerCase()));
    return { exitCode: 0, stderr: '', stdout: verb === 'logs' ? log : JSON.stringify({ items }) };
  });
  const logs = new LogCollection();
  await logs.read([formatBundle(sections)]);
  return logs.listFindings(logs.guessOrigin());
}

test('an event counts while its pod is unhealthy, but not after the pod has recovered or been replaced', async () => {
  expect(await diagnose([node(), pod({ phase: 'Pending' })], [event('u-new')])).toMatchObject([
    { id: 'cni-binary-missing', count: 7, object: 'Pod/web-0', namespace: 'shop' },
    { id: 'pod-not-ready', causedBy: 'cni-binary-missing' },
  ]);
  expect(await diagnose([node(), pod({ conditions: READY })], [event('u-new')])).toEqual([]);
  expect(await diagnose([node()], [event('u-new')])).toEqual([]);
  expect(await diagnose([node(), pod({ phase: 'Pending' })], [event('u-old')])).toMatchObject([
    { id: 'pod-not-ready' },
  ]);
});

test("a crashing pod's log names the cause, and cannot be mistaken for a bundle heading", async () => {
  const crashing = pod({
    containerStatuses: [{ name: 'c', restartCount: 4, state: { waiting: { reason: 'CrashLoopBackOff' } } }],
  });
  const log = '==> {"isWell":true} <==\nfailed to acquire lease: node "n1" pod cidr not assigned';
  const findings = await diagnose([node(), crashing], [], log);
  expect(findings[0]).toMatchObject({
    id: 'pod-cidr-not-assigned',
    severity: 'error',
    source: 'log of c',
    object: 'Pod/web-0',
  });
});

test('finished and replaced pods are not reported, but a pod that is stuck terminating is', async () => {
  const evicted = pod({ phase: 'Failed', reason: 'Evicted' }, { ownerReferences: [{ kind: 'ReplicaSet' }] });
  expect(await diagnose([node(), evicted, pod({ phase: 'Succeeded' })])).toEqual([]);
  expect(
    await diagnose([node(), pod({ conditions: READY }, { deletionTimestamp: '2020-01-01T00:00:00Z' })]),
  ).toMatchObject([{ id: 'pod-not-ready', commands: ['kubectl describe pod web-0 -n shop'] }]);
});

test('a pod on an unreachable node is listed as a consequence of that node', async () => {
  expect(await diagnose([node([{ type: 'Ready', status: 'Unknown' }]), pod({ phase: 'Running' })])).toMatchObject([
    { id: 'node-not-ready', object: 'Node/n1' },
    { id: 'pod-not-ready', causedBy: 'node-not-ready' },
  ]);
});
