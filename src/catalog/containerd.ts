import type { Minor } from './types.ts';

/**
 * The containerd to install on a host whose packages have none that its kubelet can use. 2.3 is supported until April
 * 2028, and the static build runs with any C library. The checksums are those that kubernetes-sigs/kubespray pins.
 */
export const CONTAINERD_ARCHIVE = {
  version: '2.3.4',
  amd64: '1d0eccd52471ab75e8d4645b538f73dc635f905cd2be776366eb1036a0089595',
  arm64: 'ad21f456a69bca9c183a8bde892a7576d5d09ae88b3e376a47bde4a886037ab3',
};

export interface ContainerdRequirement {
  from: Minor;
  /** Such as `containerd 2.0 or later`. */
  wanted: string;
  /** An extended regular expression that matches the start of each unusable version. */
  unusable: string;
}

const OLDEST_REQUIREMENT: ContainerdRequirement = { from: 0, wanted: 'containerd 1.x', unusable: '[2-9][.]' };

/** Newest first. From containerd's RELEASES.md, and for 1.38 from KEP-4033. */
const REQUIREMENTS: readonly ContainerdRequirement[] = [
  // The kubelet asks the runtime for its cgroup driver, which containerd 1.x cannot report.
  { from: 38, wanted: 'containerd 2.0 or later', unusable: '1[.]' },
  // The kubelet speaks only CRI v1.
  { from: 26, wanted: 'containerd 1.6 or later', unusable: '1[.][0-5][.]' },
  // The kubelet speaks both versions of CRI. An older one speaks only v1alpha2, which containerd 2 lacks.
  { from: 23, wanted: 'containerd 1.3 or later', unusable: '1[.][0-2][.]' },
];

export function findContainerdRequirement(minor: Minor): ContainerdRequirement {
  return REQUIREMENTS.find(({ from }) => minor >= from) ?? OLDEST_REQUIREMENT;
}

export function isUnusableContainerd(version: string, minor: Minor): boolean {
  return new RegExp(`^v?${findContainerdRequirement(minor).unusable}`).test(version);
}
