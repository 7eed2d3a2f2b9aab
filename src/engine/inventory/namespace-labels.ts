import { FIRST_WITH_PSA } from '../../addons/pod-security.ts';
import { formatShellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { getValueAt, POD_SECURITY_LEVELS, type PodSecurityLevel } from '../../model/spec.ts';
import { findFailureCause } from '../commands.ts';
import { StepError } from '../errors.ts';
import { type ApplyCommand, formatClaimCommand } from './collisions.ts';
import type { LabelEntry } from './inventory.ts';
import {
  formatObjectName,
  getFindingLocation,
  getUid,
  isNamespace,
  LAST_APPLIED,
  type ResourceObject,
} from './objects.ts';
import type { ClusterScan, ScannedItem } from './scan.ts';

export const ENFORCE_LABEL = 'pod-security.kubernetes.io/enforce';
const MODE_LABEL = /^pod-security\.kubernetes\.io\/(enforce|audit|warn)$/;
const FIELDS = ['labels', 'annotations'] as const;

/** The labels and annotations that the folder writes on namespaces that already existed. */
export interface LabelPlan {
  /** Every label that the folder owns after this run. */
  entries: LabelEntry[];
  /** The labels whose value the namespace does not have yet. */
  writes: LabelEntry[];
  /** By namespace, the enforced Pod Security level that stays although the folder asks for a looser one. */
  keptLevels: Map<string, PodSecurityLevel>;
  findings: Finding[];
}

export function toLevel(text: string | undefined): PodSecurityLevel | undefined {
  return POD_SECURITY_LEVELS.find((level) => level === text);
}

export function isLooserLevel(a: string | undefined, b: string | undefined): boolean {
  return (
    POD_SECURITY_LEVELS.indexOf(toLevel(a) ?? 'privileged') < POD_SECURITY_LEVELS.indexOf(toLevel(b) ?? 'privileged')
  );
}

export function isSameLabel(a: LabelEntry, b: LabelEntry): boolean {
  return a.uid === b.uid && a.field === b.field && a.key === b.key;
}

/** Rejections by admission plugins that run after Pod Security, which therefore has admitted the pod. */
const LATER_REJECTION = /denied (the )?request|exceeded quota|failed quota/;

/**
 * The Pod Security level of an unlabelled namespace is set in the API server's config, which no API exposes. A dry run
 * of a pod that violates both baseline and restricted makes the server name the level.
 */
export async function probePodSecurityLevel(
  { api, minor }: Pick<ClusterScan, 'api' | 'minor'>,
  namespace: string,
): Promise<PodSecurityLevel> {
  if (minor < FIRST_WITH_PSA) return 'privileged';
  const spec = { hostPID: true, containers: [{ name: 'probe', image: 'probe.invalid/never-pulled' }] };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { generateName: 'kubeusher-probe-' }, spec };
  const argv = ['create', '--raw', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, '-f', '-'];
  const result = await api.tryCall(argv, JSON.stringify(pod));
  const level = toLevel(/\bviolates PodSecurity "(\w+):/.exec(result.stderr)?.[1]);
  if (level !== undefined || result.exitCode === 0 || LATER_REJECTION.test(result.stderr)) return level ?? 'privileged';
  throw new StepError(
    `The Pod Security level of the namespace ${namespace} is unknown: ${findFailureCause({ argv }, result)}`,
  );
}

async function planNamespace(
  scan: ClusterScan,
  item: ScannedItem,
  live: ResourceObject,
  apply: ApplyCommand,
  plan: LabelPlan,
): Promise<void> {
  const { ref, object, source } = item;
  const { name: namespace } = ref;
  const read = (field: string, key: string): string | undefined => {
    const value = getValueAt(live.metadata, field, key);
    return typeof value === 'string' ? value : undefined;
  };
  // If the folder built the cluster, it owns the initial namespaces.
  const isBuiltIn = !scan.isExisting && /^(default|kube-(system|public|node-lease))$/.test(namespace);
  const wanted = FIELDS.flatMap((field) =>
    Object.entries(object.metadata[field] ?? {}).map(([key, value]): LabelEntry => {
      const entry = { namespace, uid: getUid(live), field, key, value, source: source.step.id };
      const ownedLabel = scan.confirmed.labels.find((other) => isSameLabel(other, entry));
      return ownedLabel === undefined ? { ...entry, previous: read(field, key) } : { ...ownedLabel, ...entry };
    }),
  ).filter(({ key, value }) => key !== LAST_APPLIED && typeof value === 'string');

  const enforce = wanted.find(({ key }) => key === ENFORCE_LABEL);
  if (enforce !== undefined && !isBuiltIn && read('labels', ENFORCE_LABEL) === undefined) {
    // No level is stricter than restricted, so it is safe to write even if the default is unknown.
    const assumeRestricted = (error: unknown): PodSecurityLevel | Promise<never> =>
      enforce.value === 'restricted' && error instanceof StepError ? 'restricted' : Promise.reject(error);
    enforce.serverDefault = await probePodSecurityLevel(scan, namespace).catch(assumeRestricted);
  }
  const minimumLevel = isBuiltIn ? undefined : toLevel(enforce?.previous ?? enforce?.serverDefault);
  if (minimumLevel !== undefined && isLooserLevel(enforce?.value, minimumLevel)) {
    plan.keptLevels.set(namespace, minimumLevel);
    const lower = ['label', '--overwrite', 'namespace', namespace, `${ENFORCE_LABEL}=${enforce?.value}`];
    plan.findings.push({
      id: 'level-kept',
      severity: 'warning',
      message: `The namespace ${namespace} enforces ${minimumLevel}, and keeps that level although this folder asks for ${enforce?.value}.`,
      fix: `kubeusher never lowers a Pod Security level that it did not set. To lower it yourself:\n$ ${formatShellLine([...scan.api.userKubectl, ...lower])}`,
      ...getFindingLocation(ref),
    });
  }

  for (const entry of wanted) {
    const { field, key, previous } = entry;
    const isMode = field === 'labels' && MODE_LABEL.test(key);
    if (isMode && !isBuiltIn) {
      if (
        isLooserLevel(entry.value, previous ?? minimumLevel) ||
        (previous === undefined && entry.value === 'privileged')
      ) {
        // The folder may have raised the level earlier. It lowers it no further than the previous value.
        if (previous === undefined || read(field, key) === previous) continue;
        entry.value = previous;
      }
    } else if (key === `${ENFORCE_LABEL}-version` && previous === undefined && enforce?.previous !== undefined) {
      // An older policy version would loosen the level that the namespace already had.
      continue;
    } else if (!isMode && (previous ?? entry.value) !== entry.value) {
      const mayOverwrite = scan.choices.claims.includes(formatObjectName(ref)) || previous !== read(field, key);
      if (!mayOverwrite) {
        plan.findings.push({
          id: 'foreign-object',
          severity: 'error',
          message: `The namespace ${namespace} has a different value for ${key} in its ${field}, which this folder did not write.`,
          fix: `Remove that key from your manifest. To overwrite the value until destroy restores it:\n${formatClaimCommand(apply, [formatObjectName(ref)])}`,
          ...getFindingLocation(ref),
        });
        continue;
      }
    }
    if (entry.value !== read(field, key)) plan.writes.push(entry);
    if (entry.value !== previous) plan.entries.push(entry);
  }
}

/**
 * On a namespace that already existed, the folder writes individual labels, and never lowers the Pod Security level.
 */
export async function planLabels(scan: ClusterScan, apply: ApplyCommand): Promise<LabelPlan> {
  const plan: LabelPlan = { entries: [], writes: [], keptLevels: new Map(), findings: [] };
  for (const item of scan.items)
    if (item.ownership === 'shared' && item.live !== undefined && isNamespace(item.ref))
      await planNamespace(scan, item, item.live, apply, plan);
  // Where two manifests label the same namespace, the later one wins, as it would with kubectl.
  const isLast = (entry: LabelEntry, all: readonly LabelEntry[]): boolean =>
    all.findLast((other) => isSameLabel(other, entry)) === entry;
  const decided = [...plan.entries, ...plan.writes.filter((entry) => !plan.entries.includes(entry))];
  return {
    ...plan,
    entries: plan.entries.filter((entry) => isLast(entry, decided)),
    writes: plan.writes.filter((entry) => isLast(entry, decided)),
  };
}

/** Builds the kubectl arguments that set these labels, or remove those whose value is `undefined`. */
export function buildLabelCommands(changes: readonly (Omit<LabelEntry, 'value'> & { value?: string })[]): string[][] {
  const commands = new Map<string, string[]>();
  for (const { namespace, field, key, value } of changes) {
    const head = [field === 'labels' ? 'label' : 'annotate', '--overwrite', 'namespace', namespace];
    commands.set(head.join(), [
      ...(commands.get(head.join()) ?? head),
      value === undefined ? `${key}-` : `${key}=${value}`,
    ]);
  }
  return [...commands.values()];
}
