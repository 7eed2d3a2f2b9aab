import { FIRST_WITH_PSA } from '../../addons/pod-security.ts';
import { shellLine } from '../../model/command.ts';
import type { Finding } from '../../model/finding.ts';
import { LEVELS, type Level, valueAt } from '../../model/spec.ts';
import { complaintOf } from '../commands.ts';
import { StepError } from '../errors.ts';
import { type ApplyCommand, formatClaim } from './collisions.ts';
import type { LabelEntry } from './inventory.ts';
import { formatName, getUid, isNamespace, LAST_APPLIED, locateFinding, type Resource } from './objects.ts';
import type { Item, Survey } from './survey.ts';

export const ENFORCE = 'pod-security.kubernetes.io/enforce';
const MODE = /^pod-security\.kubernetes\.io\/(enforce|audit|warn)$/;
const FIELDS = ['labels', 'annotations'] as const;

/** What the folder writes on the namespaces that were there before. */
export interface LabelPlan {
  /** Every label that is the folder's after this run. */
  entries: LabelEntry[];
  /** Those of them that the namespace does not have yet. */
  writes: LabelEntry[];
  /** By namespace, an enforced level that stays although the folder asks for a looser one. */
  keptLevels: Map<string, Level>;
  findings: Finding[];
}

export function toLevel(text: string | undefined): Level | undefined {
  return LEVELS.find((level) => level === text);
}

export function isLooser(a: string | undefined, b: string | undefined): boolean {
  return LEVELS.indexOf(toLevel(a) ?? 'privileged') < LEVELS.indexOf(toLevel(b) ?? 'privileged');
}

export function isSameLabel(a: LabelEntry, b: LabelEntry): boolean {
  return a.uid === b.uid && a.field === b.field && a.key === b.key;
}

/** Admission plugins that come after Pod Security, and so speak only once it has let the pod pass. */
const LATER_REFUSAL = /denied (the )?request|exceeded quota|failed quota/;

/**
 * The level of a namespace with no label is in the API server's own config, which no API shows. A dry run of a pod
 * that fails every level makes the server name it.
 */
export async function probeLevel({ api, minor }: Pick<Survey, 'api' | 'minor'>, namespace: string): Promise<Level> {
  if (minor < FIRST_WITH_PSA) return 'privileged';
  const spec = { hostPID: true, containers: [{ name: 'probe', image: 'probe.invalid/never-pulled' }] };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { generateName: 'kubeusher-probe-' }, spec };
  const argv = ['create', '--raw', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, '-f', '-'];
  const result = await api.attempt(argv, JSON.stringify(pod));
  const level = toLevel(/\bviolates PodSecurity "(\w+):/.exec(result.stderr)?.[1]);
  if (level !== undefined || result.exitCode === 0 || LATER_REFUSAL.test(result.stderr)) return level ?? 'privileged';
  throw new StepError(
    `The Pod Security level of the namespace ${namespace} is unknown: ${complaintOf({ argv }, result)}`,
  );
}

async function planNamespace(
  survey: Survey,
  item: Item,
  live: Resource,
  apply: ApplyCommand,
  plan: LabelPlan,
): Promise<void> {
  const { ref, object, source } = item;
  const { name: namespace } = ref;
  const read = (field: string, key: string): string | undefined => {
    const value = valueAt(live.metadata, field, key);
    return typeof value === 'string' ? value : undefined;
  };
  // A cluster's first namespaces are the folder's own where it built the cluster.
  const isBuiltIn = !survey.isExisting && /^(default|kube-(system|public|node-lease))$/.test(namespace);
  const wanted = FIELDS.flatMap((field) =>
    Object.entries(object.metadata[field] ?? {}).map(([key, value]): LabelEntry => {
      const entry = { namespace, uid: getUid(live), field, key, value, source: source.step.id };
      const held = survey.held.labels.find((one) => isSameLabel(one, entry));
      return held === undefined ? { ...entry, previous: read(field, key) } : { ...held, ...entry };
    }),
  ).filter(({ key, value }) => key !== LAST_APPLIED && typeof value === 'string');

  const enforce = wanted.find(({ key }) => key === ENFORCE);
  if (enforce !== undefined && !isBuiltIn && read('labels', ENFORCE) === undefined) {
    // Nothing is stricter than restricted, so that may be written where the default is unknown.
    const assume = (error: unknown): Level | Promise<never> =>
      enforce.value === 'restricted' && error instanceof StepError ? 'restricted' : Promise.reject(error);
    enforce.serverDefault = await probeLevel(survey, namespace).catch(assume);
  }
  const floor = isBuiltIn ? undefined : toLevel(enforce?.previous ?? enforce?.serverDefault);
  if (floor !== undefined && isLooser(enforce?.value, floor)) {
    plan.keptLevels.set(namespace, floor);
    const lower = ['label', '--overwrite', 'namespace', namespace, `${ENFORCE}=${enforce?.value}`];
    plan.findings.push({
      id: 'level-kept',
      severity: 'warning',
      message: `The namespace ${namespace} enforces ${floor}, and keeps that level although this folder asks for ${enforce?.value}.`,
      fix: `kubeusher never lowers a level that it did not set. To lower it yourself:\n$ ${shellLine([...survey.api.userKubectl, ...lower])}`,
      ...locateFinding(ref),
    });
  }

  for (const entry of wanted) {
    const { field, key, previous } = entry;
    const isMode = field === 'labels' && MODE.test(key);
    if (isMode && !isBuiltIn) {
      if (isLooser(entry.value, previous ?? floor) || (previous === undefined && entry.value === 'privileged')) {
        // The folder may have raised it earlier, and now goes back as far as it may.
        if (previous === undefined || read(field, key) === previous) continue;
        entry.value = previous;
      }
    } else if (key === `${ENFORCE}-version` && previous === undefined && enforce?.previous !== undefined) {
      // An older policy version would loosen the level that was there.
      continue;
    } else if (!isMode && (previous ?? entry.value) !== entry.value) {
      const isAgreed = survey.choices.claims.includes(formatName(ref)) || previous !== read(field, key);
      if (!isAgreed) {
        plan.findings.push({
          id: 'foreign-object',
          severity: 'error',
          message: `The namespace ${namespace} has another value for ${key} among its ${field}, which this folder did not write.`,
          fix: `Take that key out of your manifest. To overwrite it until destroy puts it back:\n${formatClaim(apply, [formatName(ref)])}`,
          ...locateFinding(ref),
        });
        continue;
      }
    }
    if (entry.value !== read(field, key)) plan.writes.push(entry);
    if (entry.value !== previous) plan.entries.push(entry);
  }
}

/** On a namespace that was there before, the folder writes single labels, and never a looser Pod Security level. */
export async function planLabels(survey: Survey, apply: ApplyCommand): Promise<LabelPlan> {
  const plan: LabelPlan = { entries: [], writes: [], keptLevels: new Map(), findings: [] };
  for (const item of survey.items)
    if (item.ownership === 'shared' && item.live !== undefined && isNamespace(item.ref))
      await planNamespace(survey, item, item.live, apply, plan);
  // Where two manifests label the same namespace, the later one wins, as it would with kubectl.
  const isLast = (entry: LabelEntry, all: readonly LabelEntry[]): boolean =>
    all.findLast((one) => isSameLabel(one, entry)) === entry;
  const decided = [...plan.entries, ...plan.writes.filter((entry) => !plan.entries.includes(entry))];
  return {
    ...plan,
    entries: plan.entries.filter((entry) => isLast(entry, decided)),
    writes: plan.writes.filter((entry) => isLast(entry, decided)),
  };
}

/** kubectl's arguments that set these labels, or with `undefined` remove them. */
export function formatLabelCommands(changes: readonly (Omit<LabelEntry, 'value'> & { value?: string })[]): string[][] {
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
