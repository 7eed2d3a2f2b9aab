import text from '../../../templates/kubelet-server-name.sh?raw';
import { isAtLeast } from '../../catalog/versions.ts';
import { buildNodeScriptChanges } from '../../distros/common/node-steps.ts';
import { listControlPlanes } from '../../model/cluster.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

/** From this minor on, kubeadm writes a control plane's own address into its kubelet.conf. */
const FIRST_WITH_ADDRESS = 33;
/** From this kind release on, node images update the address in that file when they start. */
const FIRST_THAT_UPDATES_IT = 'v0.30.0';

const SCRIPT = {
  name: 'kubelet-server-name.sh',
  title: 'Have the kubelet find its API server by name',
  text,
  test: ['sh', '-c', 'grep -qF "server: https://$(uname -n):" /etc/kubernetes/kubelet.conf'],
};

export const kindKubeletAddress: Pitfall = {
  id: 'kind-kubelet-address',
  title: 'A kind control plane stays NotReady when it restarts with a different address',
  sources: [
    'https://github.com/kubernetes-sigs/kind/issues/3989',
    'https://github.com/kubernetes-sigs/kind/pull/3957',
    'https://github.com/podman-desktop/podman-desktop/issues/13139',
  ],
  predict(cluster, distro): Prediction[] {
    const { image, minor } = cluster.release;
    if (image === undefined || minor < FIRST_WITH_ADDRESS) return [];
    // It is not known which kind release built a custom image.
    const nodes = listControlPlanes(cluster).filter(
      ({ config }) => config?.image !== undefined || !isAtLeast(image.kind, FIRST_THAT_UPDATES_IT),
    );
    if (nodes.length === 0) return [];
    return [
      {
        kind: 'prevented',
        message: `A node image from before kind ${FIRST_THAT_UPDATES_IT} stays NotReady when its container restarts with a different address.`,
        resolution:
          'Added a step that points the kubelet at its API server by name, so that the node still becomes Ready after its address changes.',
        fix: `Node images from kind ${FIRST_THAT_UPDATES_IT} or later do not need this step.`,
        remedy: {
          reason: "The node's address may change.",
          changes: () => nodes.flatMap((node) => buildNodeScriptChanges(cluster, distro, node, SCRIPT)),
        },
      },
    ];
  },
};
