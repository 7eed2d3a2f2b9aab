/**
 * Releases of k3s and RKE2 that were built for SUSE's Prime customers only. They have a tag and notes on GitHub, but no
 * files there and no public image. From RKE2's release notes, and its release workflow at each tag.
 */
export const PAID_RELEASES: readonly string[] = ['v1.32.13+rke2r2', 'v1.31.14+rke2r2', 'v1.30.14+rke2r4'];

export function isPaidRelease(tag: string | null | undefined): boolean {
  return PAID_RELEASES.includes(tag ?? '');
}
