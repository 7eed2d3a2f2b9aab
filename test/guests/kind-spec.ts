import { buildSlowProbesPatch, COREFILE } from './cluster-spec.ts';

export const NODE_IMAGE = 'lab.test/node:1';
const PATCHES = '/srv/kind/patches';
const NO_LEADER_ELECTION = { extraArgs: { 'leader-elect': 'false' } };

/** One kind node from the lab's image, with timeouts that are long enough for an emulated processor. */
const SPEC = {
  name: 'lab',
  distro: 'kind',
  kubernetes: '1.34',
  cni: 'bridge',
  podSecurity: 'restricted',
  ingress: 'none',
  manifests: ['own.yaml'],
  timeouts: { step: '40m' },
  // The catalog's image, which the lab's replaces, is for a newer kind than conda-forge has.
  skip: ['kind-release-mismatch'],
  nodes: [
    {
      name: 'node',
      config: {
        image: NODE_IMAGE,
        extraMounts: [
          { hostPath: '/srv/kind/images', containerPath: '/images', readOnly: true },
          { hostPath: PATCHES, containerPath: '/patches', readOnly: true },
        ],
      },
    },
  ],
  config: {
    kubeadmConfigPatches: [
      { kind: 'InitConfiguration', patches: { directory: '/patches' } },
      {
        kind: 'ClusterConfiguration',
        apiServer: { timeoutForControlPlane: '20m' },
        // These are the releases that Debian and conda-forge have.
        etcd: { local: { imageTag: '3.5.16-0' } },
        dns: { imageTag: 'v1.8.4' },
        controllerManager: NO_LEADER_ELECTION,
        scheduler: NO_LEADER_ELECTION,
      },
    ].map((patch) => JSON.stringify(patch)),
  },
};

/** Returns the spec, with these settings over it, and the files that it names, keyed by their paths in the guest. */
export function buildKindFiles(folder: string, settings: object) {
  const patches = ['etcd', 'kube-apiserver', 'kube-scheduler'].map((component) => [
    `${PATCHES}/${component}.json`,
    buildSlowProbesPatch(component),
  ]);
  return {
    [`${folder}/kubeusher.yaml`]: { ...SPEC, ...settings },
    [`${folder}/own.yaml`]: COREFILE,
    ...Object.fromEntries(patches),
  };
}
