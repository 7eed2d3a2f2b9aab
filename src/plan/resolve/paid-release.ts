import { isPaidRelease } from '../../catalog/paid-releases.ts';
import type { Distro } from '../../distros/distro.ts';
import { formatMinor, type Release } from '../../model/cluster.ts';
import type { Prediction } from '../../pitfalls/pitfall.ts';
import { joinWords } from '../../util/text.ts';
import type { PlanInput } from '../input.ts';
import type { PredictedPitfall } from '../predict.ts';

const BINARY_FILE = /^\w+\/(rke2\.linux-\w+\.tar\.gz|k3s(-arm\w+)?)$/;

function hasBinaryInArtifacts({ spec, artifactFiles = [] }: PlanInput): boolean {
  return spec.artifacts !== undefined && artifactFiles.some((path) => BINARY_FILE.test(path));
}

function listNodesWith({ nodeReleases }: PlanInput, { tag }: Release): string[] {
  return [...(nodeReleases ?? [])].filter(([, tags]) => tags.some((other) => other === tag)).map(([node]) => node);
}

/**
 * Whether the lock's paid release must be replaced by a public one. The public release is older and a cluster is never
 * downgraded, so the lock stays if any node may have the paid release.
 */
export function isLockUninstallable(input: PlanInput, locked: Release): boolean {
  if (!isPaidRelease(locked.tag) || hasBinaryInArtifacts(input)) return false;
  return input.nodeReleases === undefined ? !input.installed : listNodesWith(input, locked).length === 0;
}

const describePaid = ({ tag }: Release): string =>
  `${tag} can be downloaded only with a SUSE Rancher Prime subscription`;

function predictDownload(input: PlanInput, distro: Distro, release: Release): Prediction | undefined {
  const { spec, installed, nodeReleases } = input;
  const nodesWithRelease = listNodesWith(input, release);
  const nodesWithout = [...(nodeReleases?.keys() ?? [])].filter((node) => !nodesWithRelease.includes(node));
  if (nodesWithRelease.length > 0 && nodesWithout.length === 0) return undefined;

  const message = `${describePaid(release)}.`;
  const isNamed = spec.kubernetes === release.tag;
  const publicTag = distro.releases.find(({ minor }) => minor === release.minor)?.tag;
  const orPublic = nodesWithRelease.length > 0 ? '' : ` Without a subscription, set kubernetes: "${publicTag}".`;
  if (spec.artifacts !== undefined) {
    if (hasBinaryInArtifacts(input) && (isNamed || nodesWithRelease.length > 0)) return undefined;
    return { kind: 'risk', message, fix: `The files in ${spec.artifacts} must be those from SUSE.${orPublic}` };
  }
  const subscriptionFix =
    'With a subscription, put its files in a folder and set artifacts in the spec to that folder.';
  if (!installed)
    return {
      kind: 'impossible',
      message,
      fix: subscriptionFix,
      alternative: { kubernetes: formatMinor(release.minor) },
    };
  if (nodeReleases === undefined) {
    const otherwise = isNamed ? 'stops' : `uses the public ${publicTag} instead`;
    return {
      kind: 'risk',
      message,
      fix: `apply checks whether the nodes have this release, and ${otherwise} if none does.`,
    };
  }
  return {
    kind: 'fixable',
    message: `${describePaid(release)}, and it is not installed on ${joinWords(nodesWithout)}.`,
    fix: subscriptionFix + orPublic,
  };
}

/** Reports a paid release that the plan would download, or that the plan has replaced in the lock. */
export function reportPaidRelease(input: PlanInput, distro: Distro, release: Release): PredictedPitfall[] {
  const locked = input.lock?.release;
  const prediction: Prediction | undefined = isPaidRelease(release.tag)
    ? predictDownload(input, distro, release)
    : locked?.minor === release.minor && isPaidRelease(locked.tag)
      ? { kind: 'risk', message: `${describePaid(locked)}.`, fix: `The lock now pins ${release.tag} instead.` }
      : undefined;
  return prediction === undefined ? [] : [{ id: 'release-paid', prediction }];
}
