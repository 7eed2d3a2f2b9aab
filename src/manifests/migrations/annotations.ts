import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import { findPod, listPodContainers } from '../workloads.ts';
import type { Upgrade } from './migration.ts';

interface Annotation {
  object: KubeObject;
  /** The pod or Service that has the annotation. */
  parent: Cursor;
  /** The container name that the pattern captured. */
  container: string | undefined;
  value: string;
}

interface Replacement {
  pattern: RegExp;
  field: string;
  /**
   * `dueIn` is the first target minor that replaces the annotation, and `since` the first minor that accepts the field.
   */
  dueIn: number;
  since(object: KubeObject): number;
  /** Sets the field, and returns whether the annotation could be converted. */
  write(annotation: Annotation): boolean;
}

function createProfileWriter(field: string): Replacement['write'] {
  return ({ parent, container, value }) => {
    const owner =
      container === undefined
        ? parent.at('spec')
        : listPodContainers(parent).find((candidate) => candidate.at('name').text === container);
    const local = /^localhost\/(.+)/.exec(value)?.[1];
    const type = local
      ? 'Localhost'
      : /^(runtime|docker)\/default$/.test(value)
        ? 'RuntimeDefault'
        : value === 'unconfined' && 'Unconfined';
    if (owner === undefined || !type) return false;
    owner.at('securityContext', field).setDefault({ type, localhostProfile: local });
    return true;
  };
}

function writeSysctls({ parent, value }: Annotation): boolean {
  const sysctls = parent.at('spec', 'securityContext', 'sysctls');
  const settings = value
    .split(',')
    .filter(Boolean)
    .map((setting) => /^\s*([^=]+)=(.*)$/.exec(setting));
  if (settings.includes(null)) return false;
  for (const [, name, setting] of settings as RegExpExecArray[]) {
    if (!sysctls.items().some((item) => item.at('name').text === name)) sysctls.append({ name, value: setting });
  }
  return true;
}

const POD_REPLACEMENTS: readonly Replacement[] = [
  {
    pattern: /^scheduler\.alpha\.kubernetes\.io\/critical-pod$/,
    field: 'priorityClassName',
    dueIn: 16,
    // Before 1.17 only kube-system could use these classes.
    since: ({ namespace }) => (namespace === 'kube-system' ? 11 : 17),
    write({ object, parent }): boolean {
      parent
        .at('spec', 'priorityClassName')
        .setDefault(object.kind === 'DaemonSet' ? 'system-node-critical' : 'system-cluster-critical');
      return true;
    },
  },
  {
    pattern: /^security\.alpha\.kubernetes\.io\/(?:unsafe-)?sysctls$/,
    field: 'securityContext.sysctls',
    dueIn: 11,
    since: () => 11,
    write: writeSysctls,
  },
  {
    pattern:
      /^(?:seccomp\.security\.alpha\.kubernetes\.io\/pod|container\.seccomp\.security\.alpha\.kubernetes\.io\/(.+))$/,
    field: 'securityContext.seccompProfile',
    // The annotations work until 1.26, but Pod Security admission reads only the field.
    dueIn: 25,
    since: () => 19,
    write: createProfileWriter('seccompProfile'),
  },
  {
    pattern: /^container\.apparmor\.security\.beta\.kubernetes\.io\/(.+)$/,
    field: 'securityContext.appArmorProfile',
    dueIn: 30,
    since: () => 30,
    write: createProfileWriter('appArmorProfile'),
  },
];

/**
 * Every Kubernetes version that can be upgraded ignores these annotations, so setting the field would change the pods.
 */
const IGNORED: readonly { pattern: RegExp; field: string }[] = [
  { pattern: /^pod\.(alpha|beta)\.kubernetes\.io\/init-containers$/, field: 'initContainers' },
  { pattern: /^pod\.beta\.kubernetes\.io\/hostname$/, field: 'hostname' },
  { pattern: /^pod\.beta\.kubernetes\.io\/subdomain$/, field: 'subdomain' },
  { pattern: /^scheduler\.alpha\.kubernetes\.io\/affinity$/, field: 'affinity' },
  { pattern: /^scheduler\.alpha\.kubernetes\.io\/tolerations$/, field: 'tolerations' },
];

const SERVICE_REPLACEMENTS: readonly Replacement[] = [
  {
    pattern: /^service\.alpha\.kubernetes\.io\/tolerate-unready-endpoints$/,
    field: 'publishNotReadyAddresses',
    dueIn: 24,
    since: () => 11,
    write({ parent, value }): boolean {
      const isOn = /^(1|t|true)$/i.test(value);
      if (isOn) parent.at('spec', 'publishNotReadyAddresses').setDefault(true);
      return isOn || /^(0|f|false)$/i.test(value);
    },
  },
];

function reportIgnored(upgrade: Upgrade, object: KubeObject, at: Cursor, key: string): void {
  const field = IGNORED.find(({ pattern }) => pattern.test(key))?.field;
  if (field === undefined) return;
  const fix = `If the pods need this setting, put it in spec.${field}. Then delete the annotation.`;
  upgrade.report('warning', 'annotation-outdated', object, at, `Kubernetes ignores the annotation ${key}.`, fix);
}

/** Replaces the annotations of a pod or a Service that Kubernetes now has a field for. */
export function replaceAnnotations(upgrade: Upgrade, object: KubeObject): void {
  const isService = object.kind === 'Service' && object.apiVersion === 'v1';
  const replacements = isService ? SERVICE_REPLACEMENTS : POD_REPLACEMENTS;
  const parent = isService ? object.root : findPod(object);
  const annotations = parent?.at('metadata', 'annotations');
  if (parent === undefined || annotations === undefined) return;
  for (const key of annotations.keys()) {
    const at = annotations.at(key);
    reportIgnored(upgrade, object, at, key);
    const replacement = replacements.find(({ pattern, dueIn }) => dueIn <= upgrade.target.to && pattern.test(key));
    if (replacement === undefined) continue;
    const { pattern, field, since, write } = replacement;
    if (!upgrade.checkAvailable(since(object), object, at, `Setting the field ${field}`)) continue;
    const message = `Kubernetes has replaced the annotation ${key} with ${field}.`;
    // In a patch, a null deletes the base's annotation.
    if (
      (upgrade.partial.has(object) && !at.isSet) ||
      !write({ object, parent, container: pattern.exec(key)?.[1], value: at.text ?? '' })
    ) {
      upgrade.report(
        'warning',
        'annotation-outdated',
        object,
        at,
        message,
        "The annotation's value cannot be converted, or its container was not found. Set the field manually.",
      );
      continue;
    }
    at.remove();
    if (annotations.keys().length === 0) annotations.remove();
    upgrade.reportChange(
      'annotation-outdated',
      object,
      at,
      `Replaced the annotation ${key} with ${field}.`,
      'The annotation is deprecated.',
    );
  }
}
