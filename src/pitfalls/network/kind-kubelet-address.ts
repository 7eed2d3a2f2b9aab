import text from '../../../templates/kubelet-server-name.sh?raw';
import { atLeast } from '../../catalog/versions.ts';
import { runScript } from '../../distros/common/node-steps.ts';
import { controlPlanes } from '../../model/cluster.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

/** From this minor on, kubeadm writes a control plane's own address into its kubelet.conf. */
const FIRST_WITH_ADDRESS = 33;
/** The node images of this kind put a new address into that file when they start. */
const FIRST_THAT_UPDATES_IT = 'v0.30.0';

const SCRIPT = {
  name: 'kubelet-server-name.sh',
  title: 'Have the kubelet find its API server by name',
  text,
  test: ['sh', '-c', 'grep -qF "server: https://$(uname -n):" /etc/kubernetes/kubelet.conf'],
};

export const kindKubeletAddress: Pitfall = {
  id: 'kind-kubelet-address',
  title: 'A kind control plane stays NotReady when it starts again with another address',
  sources: [
    'https://github.com/kubernetes-sigs/kind/issues/3989',
    'https://github.com/kubernetes-sigs/kind/pull/3957',
    'https://github.com/podman-desktop/podman-desktop/issues/13139',
  ],
  predict(cluster, distro): Forecast[] {
    const { image, minor } = cluster.release;
    if (image === undefined || minor < FIRST_WITH_ADDRESS) return [];
    // Which kind has built an image of the user's own is not known.
    const nodes = controlPlanes(cluster).filter(
      ({ config }) => config?.image !== undefined || !atLeast(image.kind, FIRST_THAT_UPDATES_IT),
    );
    if (nodes.length === 0) return [];
    return [
      {
        outlook: 'prevented',
        message: `A node image from before kind ${FIRST_THAT_UPDATES_IT} stays NotReady when its container starts again with another address.`,
        fix: "A step has the kubelet use the node's name.",
        remedy: {
          reason: 'The node may get another address.',
          changes: () => nodes.flatMap((node) => runScript(cluster, distro, node, SCRIPT)),
        },
      },
    ];
  },
};
