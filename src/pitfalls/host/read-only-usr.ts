import { CALICO_CHART } from '../../addons/calico.ts';
import { valuesFile } from '../../addons/install/helm.ts';
import { set } from '../../manifests/draft/change.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

const FOLDER = '/opt/kubernetes/kubelet-plugins/volume/exec/';

export const readOnlyUsr: Pitfall = {
  id: 'read-only-usr',
  title: 'The flex-volume folder cannot be made under a read-only /usr',
  sources: [
    'https://github.com/kubernetes/kubeadm/issues/2031',
    'https://github.com/k3s-io/k3s/issues/1683',
    'https://github.com/rook/rook/issues/2612',
  ],
  providers: ['machines', 'existing'],
  predict(cluster, distro): Forecast[] {
    if (!cluster.nodes.some((node) => node.facts?.os.immutable)) return [];
    const calicoPath = { file: valuesFile(CALICO_CHART.name), path: ['installation', 'flexVolumePath'] };
    const changes = [
      ...(distro.config.moveFlexVolumes?.(cluster, FOLDER) ?? []),
      ...(cluster.cni?.name === 'calico' && !cluster.cni.bundled ? [set(calicoPath, FOLDER)] : []),
    ];
    if (changes.length === 0) return [];
    return [
      {
        outlook: 'prevented',
        message: '/usr is read-only, so the usual folder for flex-volume plugins cannot be made.',
        fix: `It is moved to ${FOLDER}.`,
        remedy: { reason: 'The usual place is under /usr, which is read-only.', changes: () => changes },
      },
    ];
  },
  signs: {
    patterns: [
      // The kubelet says so too, and carries on.
      {
        pattern: /mkdir \/usr\/libexec\/kubernetes\S{0,80}: read-only file system/i,
        unless: /dynamic plugin prober/,
        within: 0,
      },
    ],
    cause: 'The flex-volume folder lies under /usr, which is read-only on this host.',
    why: 'The controller manager and Calico mount that folder from the host, and the runtime cannot make it.',
    fix: `Give the node its os in the spec and generate again. By hand, set the controller manager's flex-volume-plugin-dir and Calico's flexVolumePath to ${FOLDER}.`,
  },
};
