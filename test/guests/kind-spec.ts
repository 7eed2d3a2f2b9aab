import { COREFILE, rareProbes } from './cluster-spec.ts';

export const NODE_IMAGE = 'lab.test/node:1';
const PATCHES = '/srv/kind/patches';
const PATIENT = { extraArgs: { 'leader-elect': 'false' } };

/** The same command for Docker and Podman. */
export const importNodeImage = (engine: string) =>
  `${engine} import --change 'ENTRYPOINT ["/usr/local/bin/entrypoint", "/sbin/init"]' --change 'ENV container=docker' \\
    --change 'STOPSIGNAL SIGRTMIN+3' /srv/kind/node.tar ${NODE_IMAGE}`;

/** One kind node from the lab's image, with the time that an emulated processor needs. */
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
        // Debian's and conda-forge's releases.
        etcd: { local: { imageTag: '3.5.16-0' } },
        dns: { imageTag: 'v1.8.4' },
        controllerManager: PATIENT,
        scheduler: PATIENT,
      },
    ].map((patch) => JSON.stringify(patch)),
  },
};

/** The spec in that folder of the guest, and the files that it names. */
export function kindFiles(folder: string) {
  const patches = ['etcd', 'kube-apiserver', 'kube-scheduler'].map((part) => [
    `${PATCHES}/${part}.json`,
    rareProbes(part),
  ]);
  return { [`${folder}/kubeusher.yaml`]: SPEC, [`${folder}/own.yaml`]: COREFILE, ...Object.fromEntries(patches) };
}
