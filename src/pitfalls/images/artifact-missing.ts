import { posix } from 'node:path';
import type { Distro } from '../../distros/distro.ts';
import { artifactsNeeded, imagesNotShipped, runtimeAbsent } from '../../distros/supply/artifacts.ts';
import { archOf, ownImages } from '../../distros/supply/proxy-and-mirrors.ts';
import { artifactsFor } from '../../distros/supply/uploads.ts';
import type { Cluster } from '../../model/cluster.ts';
import { listed } from '../../util/text.ts';
import { onKnownMachines } from '../helpers/hosts.ts';
import type { Forecast, Pitfall } from '../pitfall.ts';

const within = ({ artifacts = '.' }: Cluster, path: string): string => posix.join(artifacts, path);

function missingFiles(cluster: Cluster, distro: Distro): Forecast[] {
  return artifactsNeeded(cluster, distro)
    .filter(({ path }) => !cluster.artifactFiles.includes(path))
    .map(({ path, from }) => ({
      outlook: 'mendable',
      message: `${within(cluster, path)} is missing.`,
      fix: `Get it from ${from}`,
    }));
}

function missingRuntime(cluster: Cluster): Forecast[] {
  const absent = new Map(
    cluster.nodes.flatMap((node) => runtimeAbsent(cluster, node)).map(({ path, from }) => [path, from]),
  );
  return [...absent].map(([path, from]) => ({
    outlook: 'risk',
    message: `${within(cluster, path)} is missing, which a host needs unless it has its own.`,
    fix: `Get it from ${from}`,
  }));
}

function missingPolicy(cluster: Cluster, distro: Distro): Forecast[] {
  const policy = distro.security.getSelinuxPolicy?.(cluster.release);
  if (policy === undefined || distro.requirements.engine !== undefined) return [];
  return onKnownMachines(cluster, distro, ({ os, selinux }, node) => {
    const isNeeded =
      (os.family === 'redhat' || os.family === 'suse') &&
      selinux.mode !== 'disabled' &&
      !selinux.policyPackages?.includes(policy.package);
    const isThere = artifactsFor(cluster, node, new RegExp(`^${policy.package}.*\\.rpm$`)).length > 0;
    if (!isNeeded || isThere) return undefined;
    return {
      outlook: 'mendable',
      message: `${within(cluster, `${archOf(node)}/${policy.package}-*.rpm`)} is missing.`,
      fix: `Get the build for ${os.name ?? 'this system'} from ${policy.repository}, and container-selinux from the system's own repository.`,
    };
  });
}

/** What a folder of files cannot spare. */
function stillFetched(cluster: Cluster, distro: Distro): Forecast[] {
  const urls = cluster.manifests.map(({ path }) => path).filter((path) => /^https?:\/\//.test(path));
  const manifests = urls.map(
    (url): Forecast => ({ outlook: 'risk', message: `manifests lists ${url}.`, fix: 'Save it, and list the file.' }),
  );
  if (cluster.mirrors !== undefined || distro.provider === 'existing') return manifests;
  if (distro.requirements.engine !== undefined) {
    const message = `${distro.label} takes only tools, charts and manifests from the artifacts: its images are still pulled.`;
    return [...manifests, { outlook: 'risk', message, fix: 'Name a registry that has them in mirrors.' }];
  }
  const labels = imagesNotShipped(cluster);
  const lacking = cluster.nodes.filter((node) => ownImages(cluster, node).length === 0);
  const images = [...new Set(lacking.map(archOf))].map(
    (arch): Forecast => ({
      outlook: 'risk',
      message: `The images of ${listed(labels)} would be pulled from the internet.`,
      fix: `Save them as archives in ${within(cluster, `${arch}/images`)}, or name a registry that has them in mirrors.`,
    }),
  );
  return [...manifests, ...images];
}

export const artifactMissing: Pitfall = {
  id: 'artifact-missing',
  title: 'The folder of downloads lacks a file that a node needs',
  sources: ['https://docs.rke2.io/install/airgap.html'],
  predict: (cluster, distro) =>
    cluster.artifacts === undefined
      ? []
      : [missingFiles, missingRuntime, missingPolicy, stillFetched].flatMap((foresee) => foresee(cluster, distro)),
  signs: {
    patterns: [/The artifact \S+ (does not match|is of v)/],
    cause: 'A file in the folder of artifacts is damaged, or belongs to another release.',
    why: "Before anything is installed, each file is held to the release's checksum file, and the program to the lock's release. A download that was cut off, or a folder left from the last release, fails that.",
    fix: 'Download it and the checksum file again, both from the release that kubeusher.lock names.',
  },
};
