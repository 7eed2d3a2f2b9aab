/** `cni-plugins-linux-<arch>-<version>.tgz` of containernetworking/plugins. Checksums as kubespray pins them. */
export const CNI_PLUGINS: { version: string; sha256: { amd64: string; arm64: string } } = {
  version: 'v1.9.1',
  sha256: {
    amd64: 'b98f74a0f8522f0a83867178729c1aa70f2158f90c45a2ca8fa791db1c76b303',
    arm64: '56171987d3947707c3563db2f4001bccaf50fd63468611b9f3cbecb1375ee7ec',
  },
};

/**
 * This image's entry point copies the reference plugins into `/host/opt/cni/bin`. The tag is that of RKE2
 * v1.36.3+rke2r1.
 */
export const RKE_CNI_PLUGINS_IMAGE: string = 'docker.io/rancher/hardened-cni-plugins:v1.9.1-build20260717';
