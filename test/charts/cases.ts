import type { HelmMajor, LabMinor } from '../lab/programs.ts';
import { isIngress, type Release } from './releases.ts';
import { type Distro, makeSpec, planWith } from './specs.ts';

export interface Stage {
  release: Release;
  minor: LabMinor;
}

export interface Case {
  distro: Distro;
  helm: HelmMajor;
  install: Stage;
  upgrade?: Stage;
}

/**
 * If the next release does not support this Kubernetes, the cluster is first upgraded to the oldest minor that it
 * supports. The lab can do that only for an existing cluster, whose nodes kubeusher does not manage.
 */
function planUpgrade(next: Release | undefined, distro: Distro, from: LabMinor): Stage | undefined {
  const minor = next?.version && next.minors.find((candidate) => candidate >= from);
  return minor === from || (minor && distro === 'existing') ? { release: next, minor } : undefined;
}

/** `releases` are those of one add-on, newest first. */
export function listCases(releases: readonly Release[]): Case[] {
  return releases.flatMap((release, index) => {
    if (release.version === undefined || release.minors.length === 0) return [];
    const [oldest, newest] = [release.minors[0], release.minors.at(-1)];
    // Each release and each upgrade runs with both Helm majors, which alternate between the old and the new Kubernetes.
    const [helm1, helm2] = index % 2 === 0 ? [3, 4] : [4, 3];
    const combinations = [
      ['existing', oldest, helm1],
      ['existing', newest, helm2],
      // Host ports change much of an ingress's chart. A CNI's values differ little, so its newest release is enough.
      ...(isIngress(release.addon) ? [['kind', oldest, helm2]] : []),
      ...(isIngress(release.addon) || index === 0 ? [['kubeadm', newest, helm1]] : []),
      ...(index === 0 ? [['k3s', newest, helm2]] : []),
    ] as [Distro, LabMinor, HelmMajor][];
    return combinations
      .filter(([distro, minor]) => distro !== 'k3s' || planWith(release, makeSpec(release, distro, minor)))
      .map(([distro, minor, helm]) => ({
        distro,
        helm,
        install: { release, minor },
        upgrade: planUpgrade(releases[index - 1], distro, minor),
      }));
  });
}

export function nameCase({ distro, helm, install, upgrade }: Case) {
  const { addon, label } = install.release;
  const newMinor = upgrade?.minor === install.minor ? '' : ` on 1.${upgrade?.minor}`;
  const stages = [
    'apply twice',
    ...(upgrade ? [`upgrade to ${upgrade.release.label}${newMinor}`] : []),
    ...(distro === 'existing' ? ['destroy'] : []),
  ];
  return `${addon} ${label}, ${distro} 1.${install.minor}, helm${helm}: ${stages.join(', ')}`;
}
