import { shellLine } from '../../../model/command.ts';
import { LEVELS, type Level } from '../../../model/spec.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import { auditWorkloads, groupedBy, levelOf } from '../../pod-security/audit.ts';
import { readPod } from '../../pod-security/check.ts';
import { Field } from '../../pod-security/field.ts';
import { violationsOf } from '../../pod-security/verdict.ts';
import type { Workload } from '../../pod-security/workload.ts';
import { builtWorkloads, unauditedReplacements } from '../kustomize/built-workloads.ts';
import type { Family } from '../kustomize/families.ts';
import type { Upgrade } from '../migration.ts';
import { admits } from './admits.ts';
import { grantsIn, policiesFor } from './rbac.ts';
import { isPatchOf, namespaceOf, PSP_REMOVED, patchesOf, wholeObjectsOf } from './scope.ts';

const PREFIX = 'pod-security.kubernetes.io/';
const MODES = ['enforce', 'audit', 'warn'];
const OPENSHIFT_SYNC = 'security.openshift.io/scc.podSecurityLabelSync';

/** A namespace as far as the files show it. */
interface Contents {
  name: string;
  workloads: Workload[];
  level: Level;
}

/** The label's value, whether the object or a patch gives it. */
function labelOf(upgrade: Upgrade, namespace: KubeObject, key: string): string | undefined {
  const forms = [namespace, ...patchesOf(upgrade, namespace)];
  return forms.map(({ root }) => root.at('metadata', 'labels', key).text).find(Boolean);
}

const isLooser = (level: Level, other: string | undefined): boolean =>
  LEVELS.indexOf(level) < LEVELS.indexOf(other as Level);

/** Whether each pod that fails `baseline` may use a policy of the input that admits it. */
function isAllowedByPolicies(upgrade: Upgrade, workloads: readonly Workload[]): boolean {
  const { to } = upgrade.target;
  const policies = wholeObjectsOf(upgrade, 'PodSecurityPolicy');
  if (policies.length === 0) return false;
  const grants = grantsIn(upgrade, [...new Set(policies.map(({ name }) => name))]);
  const isAllowed = (object: KubeObject, value: unknown): boolean => {
    const pod = readPod(value);
    const usable = policiesFor(upgrade, grants, object, pod.spec);
    return policies.some(({ name, root }) => usable.includes(name) && admits(new Field(root.value), pod));
  };
  return workloads
    .filter(({ violations }) => violations('baseline', to).length > 0)
    .every(
      ({ object, pod, isPart, builtPods = [] }) =>
        !isPart &&
        [pod.value, ...builtPods].every(
          (value) => violationsOf(value, 'baseline', to).length === 0 || isAllowed(object, value),
        ),
    );
}

/** Why the labels would open the namespace further than the user has asked for, if they would. */
function findObjection(upgrade: Upgrade, { level, workloads }: Contents, specLevel?: Level): string | undefined {
  const { enforce } = upgrade.target;
  if (enforce === true) return undefined;
  if (isLooser(level, specLevel)) return `that is below the spec's level, ${specLevel}`;
  if (level !== 'privileged') return undefined;
  if (enforce === false) return '--no-enforce is given';
  return isAllowedByPolicies(upgrade, workloads) ? undefined : 'no PodSecurityPolicy in these files allowed them';
}

function modesFor({ target }: Upgrade, level: Level, isLabelled: boolean): string[] {
  const enforces = target.enforce || (level === 'privileged' && !isLabelled);
  return MODES.filter((mode) => enforces || mode !== 'enforce');
}

/** OpenShift sets the labels itself, from its own constraints, unless it is told not to. */
function keepFromOpenShift(upgrade: Upgrade, namespace: KubeObject): void {
  const sync = namespace.root.at('metadata', 'labels', OPENSHIFT_SYNC);
  if (sync.text === 'true') {
    const message = 'OpenShift will overwrite the Pod Security labels.';
    upgrade.report('warning', 'namespace-labels-synced', namespace, sync, message, `Set ${OPENSHIFT_SYNC} to "false".`);
  } else if (sync.value !== 'false' && (!sync.isSet || sync.value === false)) {
    sync.set('false');
    const fix = 'It keeps OpenShift from overwriting the Pod Security labels.';
    upgrade.changed('namespace-labelled', namespace, sync, `Set ${OPENSHIFT_SYNC} to "false".`, fix);
  }
}

function isOpenShift({ name, root }: KubeObject): boolean {
  const keys = ['labels', 'annotations'].flatMap((key) => root.at('metadata', key).keys());
  return name.startsWith('openshift-') || keys.some((key) => /(^|\.)openshift\.io\//.test(key));
}

function writeLabels(upgrade: Upgrade, namespace: KubeObject, name: string, level: Level, modes: string[]): void {
  const labels = namespace.root.at('metadata', 'labels');
  for (const mode of modes) labels.at(PREFIX + mode).set(level);
  const message = `Labelled namespace ${name} ${level} for ${modes.join(', ')}.`;
  const fix =
    'Its workloads in these files pass that level; kubeusher audit says what holds them back from a stricter one.';
  upgrade.changed('namespace-labelled', namespace, labels, message, fix);
  const specLevel = upgrade.target.findSpecLevel?.(namespace.file.path);
  if (!isLooser(level, specLevel)) return;
  const warning = `With --enforce, namespace ${name} now enforces ${level}, which is below the spec's level, ${specLevel}.`;
  const advice = `To keep it at ${specLevel}, change its workloads and remove these labels.`;
  upgrade.report('warning', 'namespace-level-lowered', namespace, labels, warning, advice);
}

/** Says whether it wrote a label. */
function addLabels(upgrade: Upgrade, namespace: KubeObject, contents: Contents, hadPolicies: boolean): boolean {
  const { name, level } = contents;
  const existing = (mode: string): string | undefined => labelOf(upgrade, namespace, PREFIX + mode);
  const isLabelled = MODES.some(existing);
  // `warn` follows a stricter `enforce`, so a looser label would silence it.
  if (isLooser(level, existing('enforce')) || (isLabelled && !hadPolicies)) return false;
  const modes = modesFor(upgrade, level, isLabelled).filter((mode) => existing(mode) === undefined);
  if (modes.length === 0) return false;
  const objection = findObjection(upgrade, contents, upgrade.target.findSpecLevel?.(namespace.file.path));
  if (objection === undefined) {
    writeLabels(upgrade, namespace, name, level, modes);
  } else if (existing('enforce') === undefined) {
    const message = `The workloads in namespace ${name} need the level ${level}, but it gets no label, since ${objection}. A stricter default level will refuse their pods.`;
    const fix = 'Change the workloads as kubeusher audit says, or run upgrade with --enforce to write that level.';
    upgrade.report('warning', 'namespace-not-labelled', namespace, namespace.root, message, fix);
  }
  return objection === undefined;
}

/** The second step after `--no-enforce`, when the policies are gone: the level that only warned is enforced. */
function enforceWarnedLevel(upgrade: Upgrade, namespace: KubeObject, { name, workloads }: Contents): boolean {
  const level = LEVELS.find((one) => one === labelOf(upgrade, namespace, `${PREFIX}warn`));
  if (level === undefined || level === 'privileged' || name === 'kube-system') return false;
  if (labelOf(upgrade, namespace, `${PREFIX}enforce`) !== undefined) return false;
  if (isLooser(levelOf(workloads, upgrade.target.to), level)) {
    const message = `Namespace ${name} warns at the level ${level}, but does not enforce it, since its workloads fail it.`;
    const fix = `Change them as kubeusher audit --level ${level} says, and upgrade again.`;
    upgrade.report('warning', 'namespace-not-labelled', namespace, namespace.root, message, fix);
    return false;
  }
  writeLabels(upgrade, namespace, name, level, ['enforce']);
  return true;
}

function reportRefusals(upgrade: Upgrade, namespace: KubeObject, { name, workloads }: Contents): void {
  const enforced = LEVELS.find((level) => level === labelOf(upgrade, namespace, `${PREFIX}enforce`));
  if (enforced === undefined) return;
  const pinned = /^v1\.(\d+)$/.exec(labelOf(upgrade, namespace, `${PREFIX}enforce-version`) ?? '')?.[1];
  const minor = Math.min(Number(pinned ?? upgrade.target.to), upgrade.target.to);
  for (const refusal of auditWorkloads(workloads, enforced, minor)) {
    const message = `Namespace ${name} keeps its label, under which ${refusal.message}`;
    upgrade.findings.push({ ...refusal, severity: 'warning', message, namespace: name });
  }
}

function reportAbsent(upgrade: Upgrade, { name, level, workloads }: Contents): void {
  const telling = workloads.find(({ violations }) => violations('baseline', upgrade.target.to).length > 0);
  const { object } = telling ?? (workloads[0] as Workload);
  const labels = modesFor(upgrade, level, false).map((mode) => `${PREFIX}${mode}=${level}`);
  const verdict = level === 'privileged' ? 'need the level privileged' : `pass the level ${level}`;
  const message = `The workloads in namespace ${name} ${verdict}, but these files hold no Namespace object to label.`;
  const fix = `Unless it is exempt or labelled, run:\n$ ${shellLine(['kubectl', 'label', 'namespace', name, ...labels])}`;
  upgrade.report('warning', 'namespace-not-labelled', object, object.root, message, fix);
}

function workloadsByNamespace(upgrade: Upgrade, families: readonly Family[]): Map<string, Workload[]> {
  const isPatch = (object: KubeObject): boolean => upgrade.partial.has(object);
  // A base may also be applied by itself, and a label must not keep its pods out.
  const all = builtWorkloads(upgrade.objects, families, { isPatch, trustsOverlays: false });
  const whole = all.filter(({ isPart }) => !isPart);
  // A part can show that a level fails, never that it passes.
  const telling = all.filter(({ isPart, violations }) => !isPart || violations('restricted', upgrade.target.to)[0]);
  return groupedBy(telling, ({ object, isPart }) => {
    const base = isPart ? whole.find((workload) => isPatchOf(object, workload.object)) : undefined;
    return namespaceOf(upgrade, base?.object ?? object);
  });
}

/** Every field that `baseline` limits has one of these words in its path. Judging all pods is a tenth of a run. */
function mayFailBaseline({ pod, builtPods }: Workload): boolean {
  return builtPods !== undefined || /host|securityContext|security\.(alpha|beta)|\\/.test(pod.document.original);
}

/** With no policies to replace, only `--enforce` labels a namespace. */
export function labelNamespaces(upgrade: Upgrade, families: readonly Family[] = []): void {
  const { to, enforce, skips } = upgrade.target;
  if (to < PSP_REMOVED || skips === 'policy-migration') return;
  const hadPolicies = wholeObjectsOf(upgrade, 'PodSecurityPolicy').length > 0;
  if (hadPolicies) upgrade.findings.push(...unauditedReplacements(families));
  const declared = groupedBy(wholeObjectsOf(upgrade, 'Namespace'), (object) => namespaceOf(upgrade, object));
  const inhabited = workloadsByNamespace(upgrade, families);
  const usesOpenShift = upgrade.objects.some(({ apiVersion }) => apiVersion.includes('.openshift.io/'));
  for (const [name, workloads] of inhabited) {
    const contents = {
      name,
      workloads,
      level: levelOf(hadPolicies ? workloads : workloads.filter(mayFailBaseline), to),
    };
    const isWanted = contents.level === 'privileged' || (hadPolicies && name !== 'kube-system');
    if (isWanted && !declared.has(name)) reportAbsent(upgrade, contents);
    for (const namespace of declared.get(name) ?? []) {
      reportRefusals(upgrade, namespace, contents);
      const isChanged =
        (isWanted && addLabels(upgrade, namespace, contents, hadPolicies)) ||
        (enforce === true && !hadPolicies && enforceWarnedLevel(upgrade, namespace, contents));
      if (isChanged && (usesOpenShift || isOpenShift(namespace))) keepFromOpenShift(upgrade, namespace);
    }
  }
  for (const namespace of hadPolicies ? [...declared.values()].flat() : []) {
    const name = namespaceOf(upgrade, namespace);
    if (inhabited.has(name) || name === 'kube-system' || labelOf(upgrade, namespace, `${PREFIX}enforce`)) continue;
    const message = `These files hold no workload of namespace ${name}, so nothing shows which level it can take.`;
    const trial = shellLine(['kubectl', 'label', '--dry-run=server', 'namespace', name, `${PREFIX}enforce=restricted`]);
    const fix = `Ask the cluster:\n$ ${trial}`;
    upgrade.report('warning', 'namespace-not-labelled', namespace, namespace.root, message, fix);
  }
}
