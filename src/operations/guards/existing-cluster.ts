import { join } from 'node:path';
import { listClaimedRanges } from '../../addons/chosen.ts';
import { FIRST_WITH_PSA } from '../../addons/pod-security.ts';
import type { ClusterContext } from '../../engine/context.ts';
import type { ExistingCluster } from '../../engine/existing-cluster.ts';
import { locateSpecKey } from '../../engine/folder/locate-key.ts';
import { reportOtherCluster } from '../../engine/state/claim.ts';
import { IDENTITY_FILE, readExistingIdentity } from '../../engine/state/identity.ts';
import { JOURNAL_FILE } from '../../engine/state/journal.ts';
import type { Cluster } from '../../model/cluster.ts';
import { formatMinor } from '../../model/cluster.ts';
import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { overlap } from '../../util/cidr.ts';
import { checkImmutableSettings } from './ownership.ts';

function checkVersion({ release, podSecurity }: Cluster, { minor }: ExistingCluster): Finding[] {
  if (release.minor === minor) return [];
  const hasOtherMechanism = release.minor >= FIRST_WITH_PSA !== minor >= FIRST_WITH_PSA;
  return [
    {
      id: 'version-mismatch',
      // The Pod Security level would be written in a form that this cluster refuses or ignores.
      severity: hasOtherMechanism && podSecurity !== 'privileged' ? 'error' : 'warning',
      message: `The files are for Kubernetes ${formatMinor(release.minor)}, and the cluster runs ${formatMinor(minor)}.`,
      fix: `Set kubernetes: "${formatMinor(minor)}" in kubeusher.yaml.`,
    },
  ];
}

function checkPodRange({ cni, network }: Cluster, { nodes }: ExistingCluster): Finding[] {
  const outside = nodes
    .map((node) => node.spec?.podCIDR)
    .find((cidr) => cidr?.includes('.') && !overlap(cidr, network.podCidr));
  if (outside === undefined || (cni?.name !== 'flannel' && cni?.name !== 'canal')) return [];
  const message = `The cluster has given a node the pod range ${outside}, which is not part of ${network.podCidr}.`;
  return [
    { id: 'pod-range-mismatch', severity: 'error', message, fix: "Set network.podCidr to the cluster's own range." },
  ];
}

/** The spec's ranges say nothing about an existing cluster, so an add-on's addresses are compared with what it reports. */
function checkClaimedRanges(
  cluster: Cluster,
  { nodes, serviceAddress, apiHost }: ExistingCluster,
  folder: string,
): Finding[] {
  const inUse = [
    ...nodes.flatMap(({ metadata, spec, status }) => [
      ...(status?.addresses ?? []).map(({ address }) => [
        address,
        `the address ${address} of the node ${metadata?.name}`,
      ]),
      [spec?.podCIDR, `the pod range ${spec?.podCIDR} of the node ${metadata?.name}`],
    ]),
    [serviceAddress, `the cluster's service range, which has ${serviceAddress}`],
    [apiHost, `the API's address ${apiHost}`],
  ];
  return listClaimedRanges(cluster).flatMap(({ range, at }): Finding[] => {
    const [, description] = inUse.find(([used = '']) => overlap(used, range)) ?? [];
    if (description === undefined) return [];
    const finding = {
      id: 'address-in-use',
      severity: 'error',
      message: `${range} overlaps ${description}.`,
      fix: 'Choose free addresses.',
    } as const;
    return [{ ...finding, ...locateSpecKey(folder, at) }];
  });
}

function checkNamespace(
  { manifests }: Cluster,
  { context, namespace }: ExistingCluster,
  recorded = namespace,
): Finding[] {
  if (manifests.length === 0 || recorded === namespace) return [];
  return [
    {
      id: 'namespace-changed',
      severity: 'error',
      message: `The context's namespace is now ${namespace}, so your manifests would no longer go to ${recorded}.`,
      fix: `Set it back: ${formatShellLine(['kubectl', 'config', 'set-context', context, `--namespace=${recorded}`])}`,
    },
  ];
}

/** Release 0.1.0 did not record a namespace's previous labels, so they cannot be restored. */
function checkRemainingPodSecurityLevel({ podSecurity }: Cluster, earlier: string = podSecurity): Finding[] {
  if (podSecurity !== 'privileged' || earlier === podSecurity) return [];
  return [
    {
      id: 'level-remains',
      severity: 'warning',
      message: `The namespace default keeps the Pod Security level ${earlier} from the last apply, which did not record its previous labels.`,
      fix: 'Remove its pod-security labels manually.',
    },
  ];
}

export function checkExistingCluster(
  { journal: { claim }, folder }: ClusterContext,
  cluster: Cluster,
  existing: ExistingCluster,
): Finding[] {
  const identity = readExistingIdentity(folder);
  const differing = Object.entries({ [IDENTITY_FILE]: identity?.clusterId, [JOURNAL_FILE]: claim?.clusterId })
    .filter(([, id]) => id !== undefined && existing.id !== undefined && id !== existing.id)
    .map(([file]) => join(folder, file));
  if (differing.length > 0)
    return reportOtherCluster(
      `The cluster that the context ${existing.context} now points to`,
      `delete ${differing.join(' and ')}`,
    );
  const matchingClaim = claim?.distro === cluster.distro ? claim : undefined;
  return [
    ...checkVersion(cluster, existing),
    ...checkPodRange(cluster, existing),
    ...checkClaimedRanges(cluster, existing, folder),
    ...checkImmutableSettings(cluster, matchingClaim),
    ...checkNamespace(cluster, existing, identity?.namespace ?? matchingClaim?.namespace),
    ...(identity === undefined ? checkRemainingPodSecurityLevel(cluster, matchingClaim?.podSecurity) : []),
  ];
}
