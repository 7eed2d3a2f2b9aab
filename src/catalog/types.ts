/** A Kubernetes minor as a number: 36 is 1.36. */
export type Minor = number;

export interface KubernetesMinor {
  minor: Minor;
  /** The newest patch, such as `v1.36.8`. */
  tag: string;
  /** An ISO date. */
  endOfLife: string;
}

export interface KindImage {
  tag: string;
  /**
   * 64 hex digits. Tags are pushed again for later kind releases, so only the digest ties an image to a kind release.
   */
  digest: string;
  /** The kind release that it was built for. */
  kind: string;
}

export interface RkeRelease {
  /** The full `kubernetes_version`. */
  tag: string;
  /** A release of the `rke` binary that supports this tag. */
  rke: string;
  /** A release of the Terraform provider that supports this tag, if there is one. */
  provider: string | null;
  /** This release needs an RKE Extended Life subscription. */
  paid?: true;
}

/** A release of an add-on and the minors that its makers tested it with, both ends included. */
export interface AddonRelease {
  /** The chart's version, or the tag of the manifest or image. */
  version: string;
  from: Minor;
  to: Minor;
  /** The images of an add-on whose manifest kubeusher writes itself. They are stored in the lock. */
  images?: { main: string; plugin: string };
}
