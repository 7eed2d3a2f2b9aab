import type { Cursor } from '../edit/cursor.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import { containersOf, podOf } from '../workloads.ts';
import type { Upgrade } from './migration.ts';

interface Annotation {
  object: KubeObject;
  /** The pod or the Service. */
  holder: Cursor;
  /** What the pattern captured: a container's name. */
  container: string | undefined;
  value: string;
}

interface Replacement {
  pattern: RegExp;
  field: string;
  /** The first target for which it is replaced, and the first minor that takes the field. */
  dueIn: number;
  since(object: KubeObject): number;
  /** Says whether the field now holds what the annotation said. */
  write(annotation: Annotation): boolean;
}

function profileWriter(field: string): Replacement['write'] {
  return ({ holder, container, value }) => {
    const owner =
      container === undefined
        ? holder.at('spec')
        : containersOf(holder).find((one) => one.at('name').text === container);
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

function writeSysctls({ holder, value }: Annotation): boolean {
  const sysctls = holder.at('spec', 'securityContext', 'sysctls');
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
    write({ object, holder }): boolean {
      holder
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
    // They work until 1.26, but Pod Security admission reads only the field.
    dueIn: 25,
    since: () => 19,
    write: profileWriter('seccompProfile'),
  },
  {
    pattern: /^container\.apparmor\.security\.beta\.kubernetes\.io\/(.+)$/,
    field: 'securityContext.appArmorProfile',
    dueIn: 30,
    since: () => 30,
    write: profileWriter('appArmorProfile'),
  },
];

/** No server that can be upgraded acts on these, so setting the field would change what runs. */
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
    write({ holder, value }): boolean {
      const isOn = /^(1|t|true)$/i.test(value);
      if (isOn) holder.at('spec', 'publishNotReadyAddresses').setDefault(true);
      return isOn || /^(0|f|false)$/i.test(value);
    },
  },
];

function reportIgnored(upgrade: Upgrade, object: KubeObject, at: Cursor, key: string): void {
  const field = IGNORED.find(({ pattern }) => pattern.test(key))?.field;
  if (field === undefined) return;
  const fix = `If the pods need what it says, put that in spec.${field}. Then delete it.`;
  upgrade.report('warning', 'annotation-outdated', object, at, `Kubernetes ignores the annotation ${key}.`, fix);
}

/** A pod's or a Service's annotations that Kubernetes has given a field. */
export function replaceAnnotations(upgrade: Upgrade, object: KubeObject): void {
  const isService = object.kind === 'Service' && object.apiVersion === 'v1';
  const replacements = isService ? SERVICE_REPLACEMENTS : POD_REPLACEMENTS;
  const holder = isService ? object.root : podOf(object);
  const annotations = holder?.at('metadata', 'annotations');
  if (holder === undefined || annotations === undefined) return;
  for (const key of annotations.keys()) {
    const at = annotations.at(key);
    reportIgnored(upgrade, object, at, key);
    const replacement = replacements.find(({ pattern, dueIn }) => dueIn <= upgrade.target.to && pattern.test(key));
    if (replacement === undefined) continue;
    const { pattern, field, since, write } = replacement;
    if (!upgrade.isDue(since(object), object, at, `The field ${field}`)) continue;
    const message = `The annotation ${key} has given way to ${field}.`;
    // In a patch, a null takes the base's annotation away.
    if (
      (upgrade.partial.has(object) && !at.isSet) ||
      !write({ object, holder, container: pattern.exec(key)?.[1], value: at.text ?? '' })
    ) {
      upgrade.report(
        'warning',
        'annotation-outdated',
        object,
        at,
        message,
        'Its value or its container is not one that can be carried over: set the field by hand.',
      );
      continue;
    }
    at.remove();
    if (annotations.keys().length === 0) annotations.remove();
    upgrade.changed('annotation-outdated', object, at, message, 'The field is set instead.');
  }
}
