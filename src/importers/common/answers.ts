import { atLeast, minorOf } from '../../catalog/versions.ts';
import { DISTROS } from '../../distros/distros.ts';
import { minorName, type Network } from '../../model/cluster.ts';
import type { NodeSpec } from '../../model/spec.ts';
import {
  certificateName,
  clusterName,
  kubernetesVersion,
  nodeName,
  podRange,
  serviceRange,
} from '../../spec/fields.ts';
import type { Entry } from './entry.ts';
import { accepted, type Job } from './job.ts';

export function takeName(job: Job, entry: Entry): void {
  const given = entry.takeText();
  if (given === undefined) return;
  const plain = given
    .replace(/[^a-z0-9]+/gi, '-')
    .slice(0, 40)
    .replace(/^-|-$/g, '');
  job.spec.name = accepted(clusterName, given) ?? accepted(clusterName, plain) ?? job.spec.name;
  if (job.spec.name !== given)
    job.differs(entry, `${entry.name} is not a name that a spec takes, so it is ${job.spec.name}.`, 'Check name.');
}

/** The source's name for a node if the spec takes it, else the fallback; never one that is in use. */
export function nameOfNode(job: Job, entry: Entry, fallback: string, others: readonly NodeSpec[]): string {
  const wanted = accepted(nodeName, entry.text) ?? fallback;
  let name = wanted;
  for (let number = 2; others.some((node) => node.name === name); number++) name = `${fallback}-${number}`;
  if (entry.text !== undefined && name !== entry.text.toLowerCase())
    job.differs(entry, `${entry.name} cannot name a node in a spec, so the node is ${name}.`, 'Check its name.');
  return name;
}

/** An absent range is written out too: left open, `generate` may choose another than the source meant. */
export function takeRange(job: Job, key: keyof Network, entry: Entry, usual?: string): void {
  const field = key === 'podCidr' ? podRange : serviceRange;
  const words = entry.takeWords();
  const range =
    words.length === 0
      ? (usual ?? DISTROS[job.spec.distro].config.defaultNetwork[key])
      : words.map((word) => accepted(field, word)).find((word) => word !== undefined);
  if (range === undefined) {
    const result = field(words[0] ?? '');
    job.drop(entry, `network.${key} cannot hold it`, 'fix' in result ? result.fix : '');
    return;
  }
  job.spec.network = { ...job.spec.network, [key]: range };
  if (words.length > 1) {
    const fix = 'For two address families, add the other range to the generated config; the edit is kept.';
    job.differs(entry, `${entry.name} has several ranges, and a spec holds one: ${range}.`, fix);
  }
}

export function takeSans(job: Job, entry: Entry): void {
  const sans = entry.open.flatMap((item) => {
    const names = item.takeWords().map((word) => accepted(certificateName, word));
    if (names.includes(undefined)) job.drop(item, 'it is no IP address or DNS name', 'Add the name to api.sans.');
    return names.filter((name) => name !== undefined);
  });
  if (sans.length > 0) job.spec.api = { ...job.spec.api, sans: [...new Set(sans)] };
}

/** The exact release where the catalog has it, else the nearest that is not older: a cluster cannot be downgraded. */
export function chooseVersion(job: Job, entry: Entry, version: string): void {
  const { releases, label } = DISTROS[job.spec.distro];
  if (releases.some(({ tag }) => tag === version)) {
    job.spec.kubernetes = version;
    return;
  }
  // The numbers after the patch count one distribution's builds, and mean nothing to another.
  const least = job.spec.distro === 'rke' ? version : version.replace(/[+-].*/, '');
  const tags = releases.flatMap(({ tag }) => tag ?? []);
  const [nearest] = tags.filter((tag) => atLeast(tag, least)).sort((a, b) => (atLeast(a, b) ? 1 : -1));
  const asked = minorOf(version);
  if (nearest === undefined) {
    job.spec.kubernetes = accepted(kubernetesVersion, version);
    const message = `${entry.name} is newer than every ${label} release that kubeusher knows.`;
    job.report(
      'error',
      'import-version',
      entry,
      message,
      'Update kubeusher. Only for a new cluster, choose an older kubernetes.',
    );
    return;
  }
  const minor = minorOf(nearest);
  // With a minor alone, generate may take any of its releases.
  const isMinorSafe = tags.every((tag) => minorOf(tag) !== minor || atLeast(tag, least));
  job.spec.kubernetes = isMinorSafe ? minorName(minor) : nearest;
  if (minor === asked) {
    job.note(
      entry,
      `${entry.name} becomes kubernetes: "${job.spec.kubernetes}", since kubeusher does not have that very release.`,
    );
    return;
  }
  const message = `${entry.name} asks for Kubernetes ${minorName(asked)}, and kubeusher has no ${label} release of it that is as new, so the spec has ${minorName(minor)}.`;
  const fix = `Check your manifests with: kubeusher upgrade PATH --to ${minorName(minor)}`;
  job.report('warning', 'import-version', entry, message, fix);
}
