import { CONNECTIVITY_TEST_IMAGE } from '../catalog/connectivity-test-image.ts';
import type { AddonRelease } from '../catalog/types.ts';
import type { Cluster, ClusterAddon } from '../model/cluster.ts';
import { getListAt } from '../model/spec.ts';
import type { Addon, AddonInstallation, AddonProblem, HostPreparation, InstallContext } from './addon.ts';
import { installChart } from './install/helm.ts';
import { buildTolerationValues, listRequiredTolerations } from './install/scheduling.ts';
import { hasDefaultClass, isPlainFolder } from './install/storage.ts';

const NAME = 'local-path';
const CHART = { name: 'local-path-provisioner', repository: 'oci://ghcr.io/rancher/local-path-provisioner/charts' };
const NAMESPACE = 'local-path-storage';
const DEFAULT_FOLDER = '/opt/local-path-provisioner';
/** k3s and kind use the same names, so the user's manifests fit all of them. */
const STORAGE = { className: NAME, provisioner: 'rancher.io/local-path' };

const RELEASES: readonly AddonRelease[] = [
  // The chart's pod has hostUsers, which an API server before 1.25 does not know.
  { version: '0.0.37', from: 25, to: 38 },
];

function listFolders(values: unknown): string[] {
  const paths = getListAt(values, 'nodePathMap').flatMap((entry) => getListAt(entry, 'paths').map(String));
  return paths.length === 0 ? [DEFAULT_FOLDER] : [...new Set(paths)];
}

function install(cluster: Cluster, context: InstallContext): AddonInstallation {
  const isDefault = hasDefaultClass(cluster, NAME);
  const [repository, tag] = CONNECTIVITY_TEST_IMAGE.split(':');
  const values = {
    storageClass: { defaultClass: isDefault, provisionerName: STORAGE.provisioner },
    // The chart's own tag is `latest`.
    helperImage: { repository, tag },
    // A helper pod creates each volume's folder, on whichever node the volume's pod has tolerated.
    configmap: { helperPod: { tolerations: [{ operator: 'Exists' }] } },
    ...buildTolerationValues(listRequiredTolerations(cluster, context)),
  };
  const defaultClass = isDefault && { defaultClassKey: 'storageClass.defaultClass', storageClass: STORAGE.className };
  return installChart(cluster, context, { ...CHART, namespace: NAMESPACE, values, ...defaultClass });
}

function findProblems(_: Cluster, { userValues }: ClusterAddon): AddonProblem[] {
  return listFolders(userValues)
    .filter((folder) => !isPlainFolder(folder))
    .map((folder) => ({
      message: `nodePathMap has ${JSON.stringify(folder)}, which kubeusher cannot label for SELinux.`,
      fix: 'Use an absolute path made of letters, digits, hyphens, underscores and dots.',
      at: ['values', 'nodePathMap'],
    }));
}

function prepare(values: unknown): HostPreparation {
  const folders = listFolders(values)
    .filter(isPlainFolder)
    .map((folder) => folder.replace(/\/$/, ''));
  return {
    summary: `${folders.join(' and ')}, with the SELinux label for containers`,
    containerFolders: folders,
    dataFolders: folders,
  };
}

export const localPath: Addon = {
  name: NAME,
  label: 'local-path',
  summary: "Plain volumes, in a folder on the pod's node",
  role: 'storage',
  releases: RELEASES,
  installer: {
    phase: 'addons',
    // The helper pods mount a host path.
    namespace: { name: NAMESPACE, podSecurity: 'privileged' },
    chart: CHART,
    install,
    listDownloads: ({ version }) => ({
      images: [
        `rancher/local-path-provisioner:v${version}`,
        `${CHART.repository.slice('oci://'.length)}/${CHART.name}:${version}`,
      ],
    }),
    storage: STORAGE,
  },
  workload: 'local-path-provisioner',
  findProblems,
  hosts: { prepare },
};
