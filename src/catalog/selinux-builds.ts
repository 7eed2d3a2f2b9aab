const ENTERPRISE_LINUX = ['centos/7', 'centos/8', 'centos/9'];

/**
 * For each package, the repository directories that have a stable build. From the release tags and upload scripts of
 * k3s-io/k3s-selinux, rancher/rke2-selinux and rancher/rancher-selinux.
 */
export const SELINUX_BUILDS: Readonly<Record<string, readonly string[]>> = {
  'k3s-selinux': [...ENTERPRISE_LINUX, 'coreos', 'microos', 'slemicro'],
  'rke2-selinux': [...ENTERPRISE_LINUX, 'centos/10', 'microos', 'slemicro'],
  'rancher-selinux': [...ENTERPRISE_LINUX, 'centos/10', 'microos'],
};
