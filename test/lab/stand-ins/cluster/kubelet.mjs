// Reports to the API server what a kubelet would. No container ever runs.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen, note, persist, read } from './host.mjs';

/** A test writes a version into this file, and a kubelet of that version is then not ready. */
const SICK = '/lab/sick';
const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases';
const ROOM = { cpu: '4', memory: '8148000Ki', pods: '110', 'ephemeral-storage': '20Gi' };

const now = () => new Date().toISOString().replace(/\.\d+/, '');

function nodeStatus({ name, address, version }, trouble) {
  const ready = { type: 'Ready', lastHeartbeatTime: now(), lastTransitionTime: now() };
  const state = trouble
    ? { status: 'False', reason: 'KubeletNotReady', message: trouble }
    : { status: 'True', reason: 'KubeletReady', message: 'kubelet is posting ready status' };
  return {
    capacity: ROOM,
    allocatable: ROOM,
    addresses: [
      { type: 'InternalIP', address },
      { type: 'Hostname', address: name },
    ],
    conditions: [{ ...ready, ...state }],
    nodeInfo: {
      kubeletVersion: version,
      machineID: read('/etc/machine-id').trim(),
      bootID: read('/proc/sys/kernel/random/boot_id').trim(),
      operatingSystem: 'linux',
      architecture: 'amd64',
    },
  };
}

function podStatus({ spec }, hostIP, podIP) {
  const ends = spec.restartPolicy !== 'Always';
  const finished = { terminated: { exitCode: 0, reason: 'Completed' } };
  const report = (state, ready) => (container) => ({
    name: container.name,
    image: container.image,
    imageID: container.image,
    restartCount: 0,
    ready,
    state,
  });
  return {
    phase: ends ? 'Succeeded' : 'Running',
    hostIP,
    podIP,
    podIPs: [{ ip: podIP }],
    startTime: now(),
    conditions: ['Initialized', 'ContainersReady', 'Ready'].map((type) => ({
      type,
      status: ends && type !== 'Initialized' ? 'False' : 'True',
      lastTransitionTime: now(),
    })),
    initContainerStatuses: spec.initContainers?.map(report(finished, true)),
    containerStatuses: spec.containers.map(
      ends ? report(finished, false) : report({ running: { startedAt: now() } }, true),
    ),
  };
}

/** Registers the node, and then serves it for ever. Without `hasNetwork`, it waits for a CNI's pod. */
export async function startKubelet(api, settings) {
  const { name, address, version, labels = {}, taints = [], hasNetwork } = settings;
  const path = `/api/v1/nodes/${name}`;
  const own = { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64', ...labels };
  listen(10250);
  await persist(() => api.create('/api/v1/nodes', { metadata: { name, labels: own }, spec: { taints } }));
  let [renewed, started] = [0, 0];
  let reported;
  let wasCordoned;

  const round = async () => {
    const node = await api.get(path);
    const { items: pods } = await api.get(`/api/v1/pods?fieldSelector=spec.nodeName=${name}`);
    if (wasCordoned === !node.spec.unschedulable) note(wasCordoned ? 'kubelet: uncordoned' : 'kubelet: cordoned');
    wasCordoned = Boolean(node.spec.unschedulable);
    const isCni = ({ metadata, status }) =>
      /canal|flannel|calico|cilium/.test(metadata.name) && status.phase === 'Running';
    const trouble =
      (existsSync(SICK) && version.startsWith(read(SICK).trim()) && 'PLEG is not healthy') ||
      (!hasNetwork && !pods.some(isCni) && 'container runtime network not ready: cni plugin not initialized');
    const isLost = node.status.conditions?.some(({ status }) => status === 'Unknown');
    if (trouble !== reported || isLost) {
      const others = ['MemoryPressure', 'DiskPressure', 'PIDPressure'].map((type) => ({ type, status: 'False' }));
      const status = nodeStatus(settings, trouble);
      await api.patch(`${path}/status`, { status: { ...status, conditions: [...others, ...status.conditions] } });
      note(trouble ? 'kubelet: not ready' : `kubelet: ready ${version}`);
      reported = trouble;
    }
    if (Date.now() > renewed + 8000) {
      const spec = { holderIdentity: name, leaseDurationSeconds: 40, renewTime: now().replace('Z', '.000000Z') };
      if (!(await api.create(LEASES, { metadata: { name }, spec }))) await api.patch(`${LEASES}/${name}`, { spec });
      renewed = Date.now();
    }
    for (const pod of pods) {
      const { namespace, name: podName, deletionTimestamp } = pod.metadata;
      const podPath = `/api/v1/namespaces/${namespace}/pods/${podName}`;
      const isUp = pod.status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
      if (deletionTimestamp) {
        await api.remove(podPath);
        note(`kubelet: stopped ${namespace}/${podName}`);
      } else if (
        !isUp &&
        pod.status.phase !== 'Succeeded' &&
        (!trouble || (pod.spec.hostNetwork && !existsSync(SICK)))
      ) {
        const fresh = (node.spec.podCIDR ?? '10.88.0.0/24').replace(/\d+\/\d+$/, 2 + (started++ % 250));
        const podIP = pod.status.podIP ?? (pod.spec.hostNetwork ? address : fresh);
        await api.patch(`${podPath}/status`, { status: podStatus(pod, address, podIP) });
        note(`kubelet: started ${namespace}/${podName}`);
      }
    }
  };
  void (async () => {
    for (;;) {
      await persist(round);
      await sleep(1500);
    }
  })();
}
