import { stringify } from 'yaml';
import { CONNECTIVITY_TEST_IMAGE } from '../../src/catalog/connectivity-test-image.ts';
import { writeFiles } from '../support/folders.ts';
import type { Guest } from './guest.ts';
import { ARTIFACTS, RELEASE } from './image.ts';
import { createGuestUser, NODE } from './user.ts';

export const PATCHES = '/srv/patches';
export const PATCHED_COMPONENTS = ['etcd', 'kube-apiserver', 'kube-scheduler'];
const NO_LEADER_ELECTION = { extraArgs: { 'leader-elect': 'false' } };

/** One kubeadm node from the artifacts, with timeouts that are long enough for an emulated processor. */
export const SPEC = {
  name: 'lab',
  distro: 'kubeadm',
  kubernetes: `v${RELEASE}`,
  cni: 'bridge',
  podSecurity: 'restricted',
  nodes: [NODE],
  artifacts: ARTIFACTS,
  manifests: ['own.yaml'],
  timeouts: { step: '30m' },
  config: {
    InitConfiguration: {
      timeouts: { controlPlaneComponentHealthCheck: '20m', kubeletHealthCheck: '10m', kubernetesAPICall: '10m' },
      patches: { directory: PATCHES },
    },
    ClusterConfiguration: {
      encryptionAlgorithm: 'ECDSA-P256',
      // These are the releases that Debian and conda-forge have.
      etcd: { local: { imageTag: '3.5.16-0' } },
      dns: { imageTag: 'v1.8.4' },
      controllerManager: NO_LEADER_ELECTION,
      scheduler: NO_LEADER_ELECTION,
    },
  },
};

/** kubeadm's Corefile is for a newer CoreDNS. */
export const COREFILE = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'coredns', namespace: 'kube-system' },
  data: { Corefile: '.:53 {\n  errors\n  health\n  ready\n  kubernetes cluster.local in-addr.arpa ip6.arpa\n}\n' },
};

/** Builds a patch that slows the probes of a control plane component, which would otherwise use most of the CPU. */
export function buildSlowProbesPatch(name: string) {
  const readiness = name !== 'kube-controller-manager' && { readinessProbe: { periodSeconds: 30 } };
  return { spec: { containers: [{ name, livenessProbe: { periodSeconds: 120 }, ...readiness }] } };
}

/** Creates a user with this spec, and writes the files that it names to the folder and to the node. */
export async function startKubeadmFolder(guest: Guest, spec: object = SPEC) {
  for (const component of PATCHED_COMPONENTS)
    await guest.run(
      `mkdir -p ${PATCHES}; cat >${PATCHES}/${component}.json`,
      JSON.stringify(buildSlowProbesPatch(component)),
    );
  const user = createGuestUser(guest, spec);
  writeFiles(user.folder, { 'own.yaml': stringify(COREFILE) });
  return user;
}

const RESTRICTED = {
  runAsNonRoot: true,
  runAsUser: 65534,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

/** Builds a pod that prints its AppArmor profile or SELinux context. */
export function buildTestPod(name: string, securityContext: object = RESTRICTED) {
  const command = ['sh', '-c', 'cat /proc/self/attr/current; echo; exec sleep 86400'];
  const containers = [{ name, image: CONNECTIVITY_TEST_IMAGE, command, securityContext }];
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec: { terminationGracePeriodSeconds: 1, containers } };
}

/** Builds a restricted pod that has the claim in a top-level folder of the same name. */
export function buildPodWithClaim(name: string, claimName: string) {
  const pod = buildTestPod(name);
  const containers = [{ ...pod.spec.containers[0], volumeMounts: [{ name: 'claim', mountPath: `/${claimName}` }] }];
  return {
    ...pod,
    spec: { ...pod.spec, containers, volumes: [{ name: 'claim', persistentVolumeClaim: { claimName } }] },
  };
}
