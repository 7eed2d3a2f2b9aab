import { posix } from 'node:path';
import type { Distro } from '../../distros/distro.ts';
import {
  listComponentsWithoutImages,
  listMissingRuntimeArtifacts,
  listRequiredArtifacts,
} from '../../distros/supply/artifacts.ts';
import { getNodeArch, listUserImageArchives } from '../../distros/supply/proxy-and-mirrors.ts';
import { findNodeArtifacts } from '../../distros/supply/uploads.ts';
import type { Cluster } from '../../model/cluster.ts';
import { joinWords } from '../../util/text.ts';
import { predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall, Prediction } from '../pitfall.ts';

const getArtifactPath = ({ artifacts = '.' }: Cluster, path: string): string => posix.join(artifacts, path);

function predictMissingFiles(cluster: Cluster, distro: Distro): Prediction[] {
  return listRequiredArtifacts(cluster, distro)
    .filter(({ path }) => !cluster.artifactFiles.includes(path))
    .map(({ path, from }) => ({
      kind: 'fixable',
      message: `${getArtifactPath(cluster, path)} is missing.`,
      fix: `Get it from ${from}`,
    }));
}

function predictMissingRuntime(cluster: Cluster): Prediction[] {
  const absent = new Map(
    cluster.nodes.flatMap((node) => listMissingRuntimeArtifacts(cluster, node)).map(({ path, from }) => [path, from]),
  );
  return [...absent].map(([path, from]) => ({
    kind: 'risk',
    message: `${getArtifactPath(cluster, path)} is missing. A host needs it unless that software is already installed.`,
    fix: `Get it from ${from}`,
  }));
}

function predictMissingPolicy(cluster: Cluster, distro: Distro): Prediction[] {
  const policy = distro.security.getSelinuxPolicy?.(cluster.release);
  if (policy === undefined || distro.requirements.engine !== undefined) return [];
  return predictOnKnownMachines(cluster, distro, ({ os, selinux }, node) => {
    const isNeeded =
      (os.family === 'redhat' || os.family === 'suse') &&
      selinux.mode !== 'disabled' &&
      !selinux.policyPackages?.includes(policy.package);
    const isSupplied = findNodeArtifacts(cluster, node, new RegExp(`^${policy.package}.*\\.rpm$`)).length > 0;
    if (!isNeeded || isSupplied) return undefined;
    return {
      kind: 'fixable',
      message: `${getArtifactPath(cluster, `${getNodeArch(node)}/${policy.package}-*.rpm`)} is missing.`,
      fix: `Get the build for ${os.name ?? 'this system'} from ${policy.repository}, and container-selinux from the system's own repository.`,
    };
  });
}

/** Predicts the downloads that still happen although the spec has artifacts. */
function predictRemainingDownloads(cluster: Cluster, distro: Distro): Prediction[] {
  const urls = cluster.manifests.map(({ path }) => path).filter((path) => /^https?:\/\//.test(path));
  const manifests = urls.map(
    (url): Prediction => ({
      kind: 'risk',
      message: `manifests lists ${url}, which would be downloaded.`,
      fix: 'Save the manifest, and list the file instead.',
    }),
  );
  if (cluster.mirrors !== undefined || distro.provider === 'existing') return manifests;
  if (distro.requirements.engine !== undefined) {
    const message = `${distro.label} takes only tools, charts and manifests from the artifacts: its images are still pulled.`;
    return [...manifests, { kind: 'risk', message, fix: 'Under mirrors, set a registry that has the images.' }];
  }
  const labels = listComponentsWithoutImages(cluster);
  const lacking = cluster.nodes.filter((node) => listUserImageArchives(cluster, node).length === 0);
  const images = [...new Set(lacking.map(getNodeArch))].map(
    (arch): Prediction => ({
      kind: 'risk',
      message: `The images of ${joinWords(labels)} would be pulled from the internet.`,
      fix: `Save them as archives in ${getArtifactPath(cluster, `${arch}/images`)}, or set a registry that has them under mirrors.`,
    }),
  );
  return [...manifests, ...images];
}

export const artifactMissing: Pitfall = {
  id: 'artifact-missing',
  title: 'The artifacts folder lacks a file that a node needs',
  sources: ['https://docs.rke2.io/install/airgap.html'],
  predict: (cluster, distro) =>
    cluster.artifacts === undefined
      ? []
      : [predictMissingFiles, predictMissingRuntime, predictMissingPolicy, predictRemainingDownloads].flatMap(
          (predict) => predict(cluster, distro),
        ),
  logSignature: {
    patterns: [/The artifact \S+ (does not match|is of v)/],
    cause: 'A file in the artifacts folder is damaged, or belongs to another release.',
    why: "Before anything is installed, each file is checked against the release's checksum file, and the binary against the release in the lock. An interrupted download, or a folder left from the previous release, fails that check.",
    fix: 'Download the file and the checksum file again, both from the release that kubeusher.lock names.',
  },
};
