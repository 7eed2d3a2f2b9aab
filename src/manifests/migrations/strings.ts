import type { KeyPath } from '../../model/spec.ts';
import type { KubeObject } from '../edit/manifest-file.ts';
import type { Upgrade } from './migration.ts';

/** Other kinds may use the same field names with other types, and a CRD's schema only describes such fields. */
const BUILT_IN = /^(v1$|(apps|batch|extensions|policy|autoscaling)\/|(?!apiextensions\.)[a-z.]+\.k8s\.io\/)/;
const FREE_FORM = /^\/data\/.*\/|\/opaque\/parameters\//;

/** These patterns match JSON pointers. In a map of strings, the keys must be strings too. */
const STRING_MAPS = /\/(metadata\/(labels|annotations)|matchLabels|nodeSelector|volumeAttributes)\/[^/]*$/;
const STRING_MAPS_BY_KIND: ReadonlyMap<string, RegExp> = new Map([
  ['Service', /^\/spec\/selector\/[^/]*$/],
  ['ReplicationController', /^\/spec\/selector\/[^/]*$/],
  ['ConfigMap', /^\/data\/[^/]*$/],
  ['Secret', /^\/stringData\/[^/]*$/],
  ['StorageClass', /^\/parameters\/[^/]*$/],
]);
const STRING_FIELDS = [
  /\/match(Expressions|LabelExpressions|Fields)\/\d+\/values\/\d+$/,
  /\/(env|tolerations|sysctls|httpHeaders|dnsConfig\/options)\/\d+\/value$/,
  /([cC]ontainers\/\d+|\/exec)\/(command|args)\/\d+$/,
];

function needsString(kind: string, path: KeyPath): boolean {
  const pointer = path.map((key) => `/${String(key).replaceAll('/', '~1')}`).join('');
  const isString =
    STRING_MAPS.test(pointer) ||
    STRING_MAPS_BY_KIND.get(kind)?.test(pointer) === true ||
    STRING_FIELDS.some((pattern) => pattern.test(pointer));
  return isString && !FREE_FORM.test(pointer);
}

/** Kubernetes rejects a boolean or a number where it needs a string, and turns a key such as `on` into `true`. */
export function quoteStrings(upgrade: Upgrade, object: KubeObject): void {
  const { root, kind, apiVersion } = object;
  // The items of a list are handled as separate objects.
  const scope = BUILT_IN.test(apiVersion) && !kind.endsWith('List') ? root : root.at('metadata');
  for (const { at, isKey } of scope.listNonStrings()) {
    if (!needsString(kind, at.path.slice(root.path.length))) continue;
    const value = isKey ? at.keyValue : at.value;
    // The value may already have been quoted through an alias.
    if (typeof value !== 'boolean' && typeof value !== 'number') continue;
    if (isKey) at.quoteKey();
    else at.quote();
    const message = isKey ? `Quoted the key ${at.path.at(-1)}.` : `Quoted a ${typeof value}.`;
    const reason = isKey
      ? `Without quotes, Kubernetes reads it as ${value}.`
      : 'Kubernetes needs a string in that field.';
    upgrade.reportChange('non-string-yaml-value', object, at, message, reason);
  }
}
