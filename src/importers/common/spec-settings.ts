import { isAtLeast, parseMinor } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import { formatMinor, type Ranges } from '../../model/cluster.ts';
import type { NodeSpec } from '../../model/spec.ts';
import {
  type FieldParser,
  parseCertificateName,
  parseClusterName,
  parseIpv6PodRange,
  parseIpv6ServiceRange,
  parseNodeName,
  parsePodRange,
  parseServiceRange,
} from '../../spec/fields.ts';
import { parseKubernetesVersion } from '../../spec/version-field.ts';
import { joinWords } from '../../util/text.ts';
import type { ConfigEntry, SourcePlace } from './entry.ts';
import { type ImportJob, parseIfValid } from './job.ts';

export function takeName(job: ImportJob, entry: ConfigEntry): void {
  const original = entry.takeText();
  if (original === undefined) return;
  const slug = original
    .replace(/[^a-z0-9]+/gi, '-')
    .slice(0, 40)
    .replace(/^-|-$/g, '');
  job.spec.name = parseIfValid(parseClusterName, original) ?? parseIfValid(parseClusterName, slug) ?? job.spec.name;
  if (job.spec.name !== original)
    job.reportDifference(
      entry,
      `${entry.name} is not a valid cluster name, so the cluster is named ${job.spec.name}.`,
      'Check name in the spec.',
    );
}

/**
 * Returns the source's name for a node if it is valid, or else the fallback. A name in use gets a numbered fallback.
 */
export function chooseNodeName(
  job: ImportJob,
  entry: ConfigEntry,
  fallback: string,
  others: readonly NodeSpec[],
): string {
  const wanted = parseIfValid(parseNodeName, entry.text) ?? fallback;
  let name = wanted;
  for (let number = 2; others.some((node) => node.name === name); number++) name = `${fallback}-${number}`;
  if (entry.text !== undefined && name !== entry.text.toLowerCase())
    job.reportDifference(
      entry,
      `${entry.name} is not a valid, unique node name, so the node is named ${name}.`,
      "Check the node's name in the spec.",
    );
  return name;
}

/** A missing range is written to the spec too, because `generate` might otherwise choose a different default. */
export function takeRange(job: ImportJob, key: keyof Ranges, entry: ConfigEntry, defaultRange?: string): void {
  const [parseIpv4, parseIpv6] =
    key === 'podCidr' ? [parsePodRange, parseIpv6PodRange] : [parseServiceRange, parseIpv6ServiceRange];
  const given = entry.takeWords();
  const words =
    given.length > 0 ? given : (defaultRange ?? DISTROS[job.spec.distro].config.defaultNetwork[key]).split(',');
  const parseWord = (word: string): ReturnType<FieldParser> => (word.includes(':') ? parseIpv6 : parseIpv4)(word);
  const findValid = (parse: FieldParser): string | undefined =>
    words.map((word) => parseIfValid(parse, word)).find((range) => range !== undefined);
  const [ipv4, ipv6] = [findValid(parseIpv4), job.spec.distro === 'rke' ? undefined : findValid(parseIpv6)];
  if (ipv4 === undefined) {
    const result = parseIpv4(words[0] ?? '');
    job.drop(entry, `it is not a valid value for network.${key}`, 'fix' in result ? result.fix : '');
    return;
  }
  const kept = [ipv4, ipv6 ?? []].flat();
  job.spec.network = { ...job.spec.network, [key]: ipv6 === undefined ? ipv4 : kept };
  if (words.length > kept.length) {
    const [fix] = words.map(parseWord).flatMap((result) => ('fix' in result ? result.fix : []));
    job.reportDifference(
      entry,
      `${entry.name} has a range that a spec cannot express, so it uses only ${joinWords(kept)}.`,
      fix ?? 'Add the other range to the generated config. generate keeps your edit.',
    );
  } else if (words[0]?.includes(':')) {
    const fix = 'For a running cluster, swap the ranges in the generated config. generate keeps your edit.';
    job.reportDifference(entry, `${entry.name} has IPv6 first, and a spec has IPv4 as its first family.`, fix);
  }
}

/** For a config that turns the distribution's CNI off, and names no other. */
export function takeOwnCni(job: ImportJob, entry: ConfigEntry): void {
  job.spec.cni = 'none';
  entry.take();
  job.reportNote(
    entry,
    `${entry.name} leaves the CNI to you, so the spec has cni: none.`,
    'List your CNI under charts or manifests, unless the cluster already runs it.',
  );
}

export function takeSans(job: ImportJob, entry: ConfigEntry): void {
  const sans = entry.remaining.flatMap((item) => {
    const names = item.takeWords().map((word) => parseIfValid(parseCertificateName, word));
    if (names.includes(undefined)) job.drop(item, 'it is not an IP address or a DNS name', 'Add the name to api.sans.');
    return names.filter((name) => name !== undefined);
  });
  if (sans.length > 0) job.spec.api = { ...job.spec.api, sans: [...new Set(sans)] };
}

/** For k3s, RKE2 and kubeadm, whose installers also accept the releases that the catalog does not list. */
export function chooseInstallableVersion(job: ImportJob, entry: ConfigEntry, text: string): void {
  const { findUnlistedRelease, releases } = DISTROS[job.spec.distro];
  const version = parseIfValid(parseKubernetesVersion, text);
  if (version === undefined) job.drop(entry, 'it does not name a release', 'Set kubernetes in the spec.');
  else if (findUnlistedRelease?.(version) && releases.some(({ minor }) => minor >= parseMinor(version)))
    job.spec.kubernetes = version;
  else chooseVersion(job, entry, version);
}

export function reportMissingVersion(job: ImportJob, place: SourcePlace, cause: string): void {
  const message = `${cause}, so generate picks the newest version that suits the hosts.`;
  job.report('warning', 'import-version', place, message, 'For a running cluster, set kubernetes to its version.');
}

/**
 * Chooses the exact release if the catalog has it, or else the next newer one, since a cluster cannot be downgraded.
 */
export function chooseVersion(job: ImportJob, entry: ConfigEntry, version: string): void {
  const { releases, label } = DISTROS[job.spec.distro];
  if (releases.some(({ tag }) => tag === version)) {
    job.spec.kubernetes = version;
    return;
  }
  // The suffix after the patch version numbers one distribution's builds, and means nothing to another.
  const minimum = job.spec.distro === 'rke' ? version : version.replace(/[+-].*/, '');
  const tags = releases.flatMap(({ tag }) => tag ?? []);
  const [nearest] = tags.filter((tag) => isAtLeast(tag, minimum)).sort((a, b) => (isAtLeast(a, b) ? 1 : -1));
  const requestedMinor = parseMinor(version);
  if (nearest === undefined) {
    job.spec.kubernetes = parseIfValid(parseKubernetesVersion, version);
    const message = `${entry.name} is newer than every ${label} release that kubeusher knows.`;
    job.report(
      'error',
      'import-version',
      entry,
      message,
      'Update kubeusher. For a new cluster, you can instead set kubernetes to an older version.',
    );
    return;
  }
  const minor = parseMinor(nearest);
  // If the spec names only a minor version, `generate` may choose any release of it.
  const isMinorSafe = tags.every((tag) => parseMinor(tag) !== minor || isAtLeast(tag, minimum));
  job.spec.kubernetes = isMinorSafe ? formatMinor(minor) : nearest;
  if (minor === requestedMinor) {
    job.reportNote(
      entry,
      `Converted ${entry.name} to kubernetes: "${job.spec.kubernetes}", because the catalog lacks that exact release.`,
    );
    return;
  }
  const message = `${entry.name} asks for Kubernetes ${formatMinor(requestedMinor)}, but kubeusher has no ${label} release of that minor version that is new enough, so the spec uses ${formatMinor(minor)}.`;
  const fix = `Check your manifests with: kubeusher upgrade PATH --to ${formatMinor(minor)}`;
  job.report('warning', 'import-version', entry, message, fix);
}
