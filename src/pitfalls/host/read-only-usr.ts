import { CALICO_CHART } from '../../addons/calico.ts';
import { getValuesFile } from '../../addons/install/helm.ts';
import { set } from '../../manifests/draft/change.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const FOLDER = '/opt/kubernetes/kubelet-plugins/volume/exec/';

export const readOnlyUsr: Pitfall = {
  id: 'read-only-usr',
  title: 'The flex-volume directory cannot be created under a read-only /usr',
  sources: [
    'https://github.com/kubernetes/kubeadm/issues/2031',
    'https://github.com/k3s-io/k3s/issues/1683',
    'https://github.com/rook/rook/issues/2612',
  ],
  providers: ['machines', 'existing'],
  predict(cluster, distro): Prediction[] {
    if (!cluster.nodes.some((node) => node.facts?.os.immutable)) return [];
    const calicoPath = { file: getValuesFile(CALICO_CHART.name), path: ['installation', 'flexVolumePath'] };
    const changes = [
      ...(distro.config.moveFlexVolumes?.(cluster, FOLDER) ?? []),
      ...(cluster.cni?.name === 'calico' && !cluster.cni.bundled ? [set(calicoPath, FOLDER)] : []),
    ];
    if (changes.length === 0) return [];
    return [
      {
        kind: 'prevented',
        message: '/usr is read-only, so the default directory for flex-volume plugins cannot be created.',
        resolution: 'Moved the directory for flex-volume plugins out of /usr, which is read-only.',
        fix: `The plugins now go in ${FOLDER}.`,
        remedy: { reason: 'The default directory is under /usr, which is read-only.', changes: () => changes },
      },
    ];
  },
  logSignature: {
    patterns: [
      // The kubelet logs the same error, but keeps running.
      {
        pattern: /mkdir \/usr\/libexec\/kubernetes\S{0,80}: read-only file system/i,
        unless: /dynamic plugin prober/,
        within: 0,
      },
    ],
    cause: 'The flex-volume directory is under /usr, which is read-only on this host.',
    why: 'The controller manager and Calico mount that directory from the host, and the runtime cannot create it.',
    fix: `Set the node's os in the spec and generate again. To fix it manually, set the controller manager's flex-volume-plugin-dir and Calico's flexVolumePath to ${FOLDER}.`,
  },
};
