import { isPaidRelease } from '../../catalog/paid-releases.ts';
import type { Distro } from '../../distros/distro.ts';
import { minorName, type Release } from '../../model/cluster.ts';
import type { Forecast } from '../../pitfalls/pitfall.ts';
import { listed } from '../../util/text.ts';
import type { PlanInput } from '../input.ts';
import type { Foreseen } from '../predict.ts';

const PROGRAM_FILE = /^\w+\/(rke2\.linux-\w+\.tar\.gz|k3s(-arm\w+)?)$/;

function hasProgramInArtifacts({ spec, artifactFiles = [] }: PlanInput): boolean {
  return spec.artifacts !== undefined && artifactFiles.some((path) => PROGRAM_FILE.test(path));
}

function listNodesWith({ nodeReleases }: PlanInput, { tag }: Release): string[] {
  return [...(nodeReleases ?? [])].filter(([, tags]) => tags.some((other) => other === tag)).map(([node]) => node);
}

/**
 * Whether the lock's release must give way to a public one. That one is older, so the lock stays wherever a node may
 * have the paid one: a cluster is never downgraded.
 */
export function isLockUninstallable(input: PlanInput, locked: Release): boolean {
  if (!isPaidRelease(locked.tag) || hasProgramInArtifacts(input)) return false;
  return input.nodeReleases === undefined ? !input.installed : listNodesWith(input, locked).length === 0;
}

const describePaid = ({ tag }: Release): string =>
  `${tag} can be downloaded only with a SUSE Rancher Prime subscription`;

function predictDownload(input: PlanInput, distro: Distro, release: Release): Forecast | undefined {
  const { spec, installed, nodeReleases } = input;
  const having = listNodesWith(input, release);
  const lacking = [...(nodeReleases?.keys() ?? [])].filter((node) => !having.includes(node));
  if (having.length > 0 && lacking.length === 0) return undefined;

  const message = `${describePaid(release)}.`;
  const isNamed = spec.kubernetes === release.tag;
  const publicTag = distro.releases.find(({ minor }) => minor === release.minor)?.tag;
  const orPublic = having.length > 0 ? '' : ` Without a subscription, set kubernetes: "${publicTag}".`;
  if (spec.artifacts !== undefined) {
    if (hasProgramInArtifacts(input) && (isNamed || having.length > 0)) return undefined;
    return { outlook: 'risk', message, fix: `The files in ${spec.artifacts} must be those from SUSE.${orPublic}` };
  }
  const supply = 'With a subscription, put its files in a folder and name that as artifacts in the spec.';
  if (!installed)
    return { outlook: 'impossible', message, fix: supply, instead: { kubernetes: minorName(release.minor) } };
  if (nodeReleases === undefined) {
    const otherwise = isNamed ? 'stops' : `takes the public ${publicTag} instead`;
    return {
      outlook: 'risk',
      message,
      fix: `apply asks the nodes whether they have it, and ${otherwise} if none does.`,
    };
  }
  return {
    outlook: 'mendable',
    message: `${describePaid(release)}, and it is not installed on ${listed(lacking)}.`,
    fix: supply + orPublic,
  };
}

/** Reports a paid release that the plan would download, or that it has taken out of the lock. */
export function reportPaidRelease(input: PlanInput, distro: Distro, release: Release): Foreseen[] {
  const locked = input.lock?.release;
  const forecast: Forecast | undefined = isPaidRelease(release.tag)
    ? predictDownload(input, distro, release)
    : locked?.minor === release.minor && isPaidRelease(locked.tag)
      ? { outlook: 'risk', message: `${describePaid(locked)}.`, fix: `The lock gets ${release.tag} instead.` }
      : undefined;
  return forecast === undefined ? [] : [{ id: 'release-paid', forecast }];
}
