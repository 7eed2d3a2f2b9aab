import type { Cursor } from '../../edit/cursor.ts';
import type { KubeObject } from '../../edit/manifest-file.ts';
import type { Conversion } from '../apis/conversion.ts';
import { choosePortKey, convertBackend, convertIngressSpec, convertPath, convertRule } from '../apis/ingress.ts';

/** Fields that a conversion moves, by kind, as JSON pointers or dotted paths. */
const MOVED_FIELDS: Record<string, RegExp> = {
  CustomResourceDefinition:
    /spec[./](version\b|validation|subresources|additionalPrinterColumns|preserveUnknownFields|conversion([./](webhookClientConfig|conversionReviewVersions)|$))/,
  HorizontalPodAutoscaler: /spec[./]metrics/,
  Ingress: /spec[./]backend|serviceName|servicePort/,
  EndpointSlice: /topology/,
  PriorityLevelConfiguration: /assuredConcurrencyShares/,
  MutatingWebhookConfiguration: /^\/webhooks(\/[\d-]+)?$/,
  ValidatingWebhookConfiguration: /^\/webhooks(\/[\d-]+)?$/,
};

export function reachesMovedField(kind: string, path: string): boolean {
  return Object.hasOwn(MOVED_FIELDS, kind) && MOVED_FIELDS[kind]?.test(path) === true;
}

/** Finds a field in a merge patch for a CRD that v1 merges into `spec.versions`. */
export function findMergedField({ kind, root }: KubeObject): { at: Cursor; message: string } | undefined {
  const keys = kind === 'CustomResourceDefinition' ? root.at('spec').keys() : [];
  const key = keys.find((candidate) =>
    /^(versions?|validation|subresources|additionalPrinterColumns)$/.test(candidate),
  );
  if (key === undefined) return undefined;
  return {
    at: root.at('spec', key),
    message: `This patches spec.${key}, which the upgrade merges into spec.versions.`,
  };
}

const INGRESS_VALUES: [RegExp, (value: Cursor, warn: Conversion['warn']) => void][] = [
  [/^\/spec$/, convertIngressSpec],
  [/\/backend$/, convertBackend],
  [/\/paths\/[\d-]+$/, convertPath],
  [/\/paths$/, (paths, warn) => paths.items().forEach((path) => void convertPath(path, warn))],
  [
    /\/http$/,
    (http, warn) =>
      http
        .at('paths')
        .items()
        .forEach((path) => void convertPath(path, warn)),
  ],
  [/\/rules\/[\d-]+$/, convertRule],
  [/\/rules$/, (rules, warn) => rules.items().forEach((rule) => void convertRule(rule, warn))],
];

/** Converts one operation of a JSON patch for an Ingress that has moved to v1. */
export function convertIngressOperation(operation: Cursor, warn: Conversion['warn']): void {
  const [path, value] = [operation.at('path').text ?? '', operation.at('value')];
  INGRESS_VALUES.find(([pattern]) => pattern.test(path))?.[1](value, warn);
  if (path.endsWith('/servicePort') && value.isSet) {
    // The whole port is replaced, since the base may have a name where the patch has a number.
    value.set({ [choosePortKey(value)]: choosePortKey(value) === 'number' ? Number(value.text) : value.text });
  }
  for (const at of [operation.at('path'), operation.at('from')].filter(({ isSet }) => isSet)) {
    at.set(
      (at.text ?? '')
        .replace(/^\/spec\/backend/, '/spec/defaultBackend')
        .replace(/\/serviceName$/, '/service/name')
        .replace(/\/servicePort$/, '/service/port'),
    );
  }
}
