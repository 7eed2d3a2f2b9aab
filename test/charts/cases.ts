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
 * If the next release does not claim this Kubernetes, the cluster is upgraded first, to the oldest that it does claim.
 * The lab can do that only for an existing cluster, where the nodes are not kubeusher's business.
 */
function planUpgrade(next: Release | undefined, distro: Distro, from: LabMinor): Stage | undefined {
  const minor = next?.version && next.minors.find((one) => one >= from);
  return minor === from || (minor && distro === 'existing') ? { release: next, minor } : undefined;
}

/** `releases` are those of one add-on, newest first. */
export function listCases(releases: readonly Release[]): Case[] {
  return releases.flatMap((release, index) => {
    if (release.version === undefined || release.minors.length === 0) return [];
    const [oldest, newest] = [release.minors[0], release.minors.at(-1)];
    // Each release and each upgrade gets both majors of helm. They take turns at the old and the new Kubernetes.
    const [one, other] = index % 2 === 0 ? [3, 4] : [4, 3];
    const wanted = [
      ['existing', oldest, one],
      ['existing', newest, other],
      // Host ports change much of an ingress's chart. A CNI's values differ little, so its newest release stands for all.
      ...(isIngress(release.addon) ? [['kind', oldest, other]] : []),
      ...(isIngress(release.addon) || index === 0 ? [['kubeadm', newest, one]] : []),
      ...(index === 0 ? [['k3s', newest, other]] : []),
    ] as [Distro, LabMinor, HelmMajor][];
    return wanted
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
  const moved = upgrade?.minor === install.minor ? '' : ` on 1.${upgrade?.minor}`;
  const stages = [
    'apply twice',
    ...(upgrade ? [`upgrade to ${upgrade.release.label}${moved}`] : []),
    ...(distro === 'existing' ? ['destroy'] : []),
  ];
  return `${addon} ${label}, ${distro} 1.${install.minor}, helm${helm}: ${stages.join(', ')}`;
}
