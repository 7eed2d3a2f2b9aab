import chooseMethod from '../../../templates/choose-rke2-method.sh?raw';
import removeRpms from '../../../templates/remove-rke2-rpms.sh?raw';
import { fillTemplate } from '../../manifests/draft/template.ts';
import type { Cluster, Node } from '../../model/cluster.ts';
import type { Facts } from '../../model/facts.ts';
import type { RancherInstaller } from '../rancher/install.ts';
import { listRpmRepositories } from './packages.ts';

const USE_METHOD = 'set -- "$@" "INSTALL_RKE2_METHOD=$method"\n';
const USE_TARBALL = 'method=tar\n';
const PREFER_RPMS = `# A node that has the tarball keeps using it, because its binary and units would hide those of an RPM.
if [ -e /usr/local/bin/rke2 ] || [ -e /opt/rke2/bin/rke2 ] || ! command -v yum >/dev/null; then method=tar; else method=rpm; fi
`;

/** The package managers of the systems that can have RKE2's RPMs. */
const RPM_MANAGERS = ['dnf', 'yum', 'zypper'];

/** Whether one of the repositories is for this OS. Returns `undefined` if that depends on more than the facts say. */
function hasRpms({ id, family, versionId }: Facts['os'], repositories: readonly string[]): boolean | undefined {
  if (repositories.length === 0) return false;
  const major = Number.parseInt(versionId ?? '', 10);
  if (family === 'suse') return id !== 'sles' || major < 16 ? false : undefined;
  // Fedora and Amazon Linux 2023 use the build for version 8.
  const build = id === 'fedora' || major > 20 ? 8 : major;
  if (family !== 'redhat' || Number.isNaN(build)) return undefined;
  const [onIntel, onArm] = ['x86_64', 'aarch64'].map((arch) => repositories.includes(`centos/${build}/${arch}`));
  return onIntel === onArm ? onIntel : undefined;
}

/** Formats the lines of the install script that choose between RKE2's RPMs and its tarball. */
export function formatMethodChoice(
  { release, artifacts }: Cluster,
  { facts }: Node,
  service: string,
): RancherInstaller['before'] {
  const repositories = artifacts === undefined ? listRpmRepositories(release) : [];
  const switchToTarball = fillTemplate(removeRpms, { service }) + USE_METHOD;
  const onAnyHost = fillTemplate(chooseMethod, { repositories: repositories.join(' ') }) + switchToTarball;
  if (facts?.os.packageManager == null) return { onAnyHost, onThisNode: onAnyHost };
  if (!RPM_MANAGERS.includes(facts.os.packageManager)) return { onAnyHost, onThisNode: USE_TARBALL + USE_METHOD };
  const usesRpms = hasRpms(facts.os, repositories);
  if (usesRpms === undefined) return { onAnyHost, onThisNode: onAnyHost };
  return { onAnyHost, onThisNode: usesRpms ? PREFER_RPMS + USE_METHOD : USE_TARBALL + switchToTarball };
}
