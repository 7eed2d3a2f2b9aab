import { findAddonApiRemoval } from '../../catalog/addon-apis.ts';
import { type ApiRemoval, findApiRemoval, type Successor } from '../../catalog/api-lifetimes.ts';
import { TERRAFORM_RESOURCES } from '../../catalog/terraform-resources.ts';
import type { Finding } from '../../model/finding.ts';
import { joinWords } from '../../util/text.ts';
import type { UpgradeTarget } from '../migrations/migration.ts';
import type { ApiUse } from './api-uses.ts';
import { listRemovals } from './known-apis.ts';

export const ADDON_API_REMOVED = 'addon-api-removed';

/** Where an API version stands that `upgrade` does not edit. */
export type UseLocation = keyof typeof LOCATIONS;

const LOCATIONS = {
  text: { id: 'template-outdated', limit: 'upgrade does not edit this kind of file' },
  embedded: { id: 'embedded-manifest-outdated', limit: 'upgrade does not edit it inside other YAML or JSON' },
  object: { id: 'removed-api-version', limit: 'upgrade does not convert it' },
};

const DOUBTS = {
  'version-test': "It depends on a test of the cluster's version, which upgrade does not evaluate.",
  variable: 'It is not known whether this value is applied.',
  kind: 'The kind is not known here, and other kinds remain in this API version.',
};

/** The add-on's release is not in the files, so this is only a warning, whatever the target. */
export function reportAddonApi(apiVersion: string, kind: string | undefined): Finding | undefined {
  const removal = findAddonApiRemoval(apiVersion, kind);
  if (removal === undefined) return undefined;
  const { addon, release, successor } = removal;
  return {
    id: ADDON_API_REMOVED,
    severity: 'warning',
    message: `${addon} ${release} and later do not serve ${apiVersion}.`,
    fix: `Before you run such a release, move to ${successor}. The add-on's upgrade notes say which fields change.`,
  };
}

/** Lists what the target has removed of the kinds that this use may have. */
function listDueRemovals({ apiVersion, kind }: ApiUse, to: number): [kind: string, ApiRemoval][] {
  const due = [...listRemovals(apiVersion)].filter(([, { removedIn }]) => removedIn <= to);
  if (kind === undefined) return due;
  const listed = due.filter(([name]) => name === kind || `${name}List` === kind);
  const unlisted = listed.length === 0 ? findApiRemoval(apiVersion, kind, to) : undefined;
  return unlisted === undefined ? listed : [['', unlisted]];
}

function chooseSuccessor({ successors }: ApiRemoval, { from, to }: UpgradeTarget): Successor | undefined {
  return successors.find(({ since }) => since <= from) ?? successors.findLast(({ since }) => since <= to);
}

function describeReplacement(removals: readonly [string, ApiRemoval][], target: UpgradeTarget): string {
  const kindsBySuccessor = new Map<string, string[]>();
  for (const [kind, removal] of removals) {
    const next = chooseSuccessor(removal, target)?.apiVersion;
    const isGone = next === undefined || findApiRemoval(next, kind, target.to) !== undefined;
    if (!isGone) kindsBySuccessor.set(next, [...(kindsBySuccessor.get(next) ?? []), kind]);
  }
  if (kindsBySuccessor.size === 0)
    return removals[0]?.[0] === 'PodSecurityPolicy'
      ? 'Remove it, and label its namespaces for Pod Security admission instead.'
      : 'No replacement is known. Check the spelling of the kind, or remove the object.';
  const choices = [...kindsBySuccessor].map(([next, kinds]) =>
    kindsBySuccessor.size === 1 ? next : `${next} (${kinds.join(', ')})`,
  );
  return `Move it to ${joinWords(choices, 'or')} manually.`;
}

function describeFix(use: ApiUse, removals: readonly [string, ApiRemoval][], target: UpgradeTarget): string {
  const replacement = describeReplacement(removals, target);
  const successor = TERRAFORM_RESOURCES.get(use.resourceType ?? '')?.successor;
  if (successor !== undefined)
    return `Use ${successor} instead, and import the existing object into it, so that it is not created again.`;
  const isConverted =
    findApiRemoval(use.apiVersion, use.kind, target.to) || use.apiVersion.startsWith('kubeadm.k8s.io/v1beta');
  return isConverted && replacement.startsWith('Move')
    ? `${replacement} To see the changes, pipe the plain manifest through: kubeusher upgrade - --to 1.${target.to}`
    : replacement;
}

/** Returns no finding if the target serves the API. The finding quotes nothing from the file, which may hold secrets. */
export function reportApiUse(use: ApiUse, file: string, location: UseLocation, target: UpgradeTarget): Finding[] {
  const { apiVersion, kind, line, resourceType } = use;
  const addonFinding = reportAddonApi(apiVersion, kind);
  if (addonFinding !== undefined) return [{ ...addonFinding, file, line }];
  const removals = listDueRemovals(use, target.to);
  if (removals.length === 0) return [];

  const removedIn = Math.max(...removals.map(([, removal]) => removal.removedIn));
  const api = kind === undefined ? apiVersion : `${apiVersion} ${removals[0]?.[0]}`.trimEnd();
  const { id, limit } = LOCATIONS[location];
  const removalText = resourceType
    ? `${resourceType} uses ${api}, which was removed in 1.${removedIn}.`
    : `${api} was removed in 1.${removedIn}, and ${limit}.`;
  const fix = describeFix(use, removals, target);
  const possibleFrom = Math.min(
    ...removals.map(([, removal]) => chooseSuccessor(removal, target)?.since ?? removal.removedIn),
  );
  if (possibleFrom > target.from) {
    const message = `${removalText} The change has to wait until the cluster runs Kubernetes 1.${possibleFrom}.`;
    return [{ id: 'change-deferred', severity: 'warning', message, fix, file, line }];
  }
  const isPartlyServed = kind === undefined && removals.length < listRemovals(apiVersion).size;
  const doubt = use.doubt ?? (isPartlyServed ? 'kind' : undefined);
  return [
    {
      id: resourceType === undefined ? id : 'terraform-resource-outdated',
      severity: doubt === undefined ? 'error' : 'warning',
      message: doubt === undefined ? removalText : `${removalText} ${DOUBTS[doubt]}`,
      fix,
      file,
      line,
    },
  ];
}
