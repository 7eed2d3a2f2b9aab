import type { KeyPath } from '../../model/spec.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import type { Upgrade } from './migration.ts';

/** Other kinds may give the same names another type, and a definition's schema only describes them. */
const BUILT_IN = /^(v1$|(apps|batch|extensions|policy|autoscaling)\/|(?!apiextensions\.)[a-z.]+\.k8s\.io\/)/;
const FREE_FORM = /^\/data\/.*\/|\/opaque\/parameters\//;

/** These match JSON pointers. In a map of text, the keys are text too. */
const TEXT_MAPS = /\/(metadata\/(labels|annotations)|matchLabels|nodeSelector|volumeAttributes)\/[^/]*$/;
const TEXT_MAPS_BY_KIND: ReadonlyMap<string, RegExp> = new Map([
  ['Service', /^\/spec\/selector\/[^/]*$/],
  ['ReplicationController', /^\/spec\/selector\/[^/]*$/],
  ['ConfigMap', /^\/data\/[^/]*$/],
  ['Secret', /^\/stringData\/[^/]*$/],
  ['StorageClass', /^\/parameters\/[^/]*$/],
]);
const TEXT_FIELDS = [
  /\/match(Expressions|LabelExpressions|Fields)\/\d+\/values\/\d+$/,
  /\/(env|tolerations|sysctls|httpHeaders|dnsConfig\/options)\/\d+\/value$/,
  /([cC]ontainers\/\d+|\/exec)\/(command|args)\/\d+$/,
];

function needsText(kind: string, path: KeyPath): boolean {
  const pointer = path.map((key) => `/${String(key).replaceAll('/', '~1')}`).join('');
  const isText =
    TEXT_MAPS.test(pointer) ||
    TEXT_MAPS_BY_KIND.get(kind)?.test(pointer) === true ||
    TEXT_FIELDS.some((pattern) => pattern.test(pointer));
  return isText && !FREE_FORM.test(pointer);
}

/** Kubernetes refuses a boolean or a number where it needs text, and makes a key such as `on` into `true`. */
export function quoteStrings(upgrade: Upgrade, object: KubeObject): void {
  const { root, kind, apiVersion } = object;
  // A list's items are objects of their own.
  const scope = BUILT_IN.test(apiVersion) && !kind.endsWith('List') ? root : root.at('metadata');
  for (const { at, isKey } of scope.nonStrings()) {
    if (!needsText(kind, at.path.slice(root.path.length))) continue;
    const value = isKey ? at.keyValue : at.value;
    // Through an alias it may have been quoted already.
    if (typeof value !== 'boolean' && typeof value !== 'number') continue;
    if (isKey) at.quoteKey();
    else at.quote();
    const message = isKey
      ? `Kubernetes reads the key ${at.path.at(-1)} as ${value}.`
      : `Kubernetes needs text here, and reads this as a ${typeof value}.`;
    upgrade.changed('non-string-yaml-value', object, at, message, 'It is now in quotes.');
  }
}
