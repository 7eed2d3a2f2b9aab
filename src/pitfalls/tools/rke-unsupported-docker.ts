import { RKE_DOCKER } from '../../catalog/rke.ts';
import { isAtLeast } from '../../catalog/versions.ts';
import { locateInClusterFile } from '../../distros/rke/config.ts';
import { set } from '../../manifests/draft/change.ts';
import type { Release } from '../../model/cluster.ts';
import { joinAdvice } from '../helpers/advice.ts';
import { findDistroEngine, predictOnKnownMachines } from '../helpers/hosts.ts';
import type { Pitfall } from '../pitfall.ts';

function listAcceptedVersions({ minor, rke }: Release): readonly string[] {
  const rows = RKE_DOCKER.filter(({ since }) => isAtLeast(rke?.program ?? '', since));
  return (rows.find(({ to }) => minor <= to) ?? rows.at(-1))?.versions ?? [];
}

export const rkeUnsupportedDocker: Pitfall = {
  id: 'rke-unsupported-docker',
  title: 'rke refuses a Docker version that is not on its list of supported versions',
  sources: [
    'https://github.com/rancher-archives/rke/issues/168',
    'https://github.com/rancher/rke/blob/40c5dd465677305662bc0471bfb9cf6ccf966782/hosts/tunnel.go',
  ],
  predict: (cluster, distro) =>
    predictOnKnownMachines(cluster, distro, (facts) => {
      const engine = findDistroEngine(cluster, distro, facts);
      const version = distro.requirements.engine === 'docker' && typeof engine === 'object' ? engine.version : null;
      const accepted = listAcceptedVersions(cluster.release);
      if (version === null || accepted.some((line) => version.startsWith(`${line}.`))) return undefined;
      const reason = `Docker ${version} is not known to be on rke's list.`;
      // rke-tools' entrypoint.sh requests Docker API version 1.24, and its cri-dockerd requests 1.42.
      const api = isAtLeast(version, '29')
        ? ' From Docker 29 on, the kubelet may also need "min-api-version": "1.24" in /etc/docker/daemon.json.'
        : '';
      return {
        kind: 'risk',
        message: `${reason} By default, rke refuses an unlisted version.`,
        fix: `The config sets ignore_docker_version, so rke continues.${api} If rke then fails, use Docker ${accepted.at(-1)}.`,
        remedy: { reason, changes: () => [set(locateInClusterFile('ignore_docker_version'), true)] },
      };
    }),
  logSignature: {
    patterns: [{ pattern: /Unsupported Docker version found/i, confidence: 'certain' }],
    cause: "The node's Docker version is not on rke's list of supported versions.",
    why: 'Each rke release supports the Docker versions that existed at the time, and refuses later ones. rke reports this as a failure of the SSH tunnel, although the login worked.',
    fix: joinAdvice(
      'Install a version named in the log line. Or set ignore_docker_version: true, in cluster.yml or under config in the spec. This flag does the same for one run:',
      '$ rke up --ignore-docker-version',
    ),
  },
};
