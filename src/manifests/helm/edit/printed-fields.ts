import { isDeepStrictEqual } from 'node:util';
import { getValueAt, isMap } from '../../../model/spec.ts';
import { isTruthy } from '../go-template/functions.ts';
import { type DocumentLine, joinPath, type RenderedDocument } from '../render/documents.ts';
import { hasPlaceholder } from '../render/placeholders.ts';
import type { ChartContext, TemplateReview } from '../review-template.ts';
import { EditRefusal } from './refusal.ts';

/** For each old type, the maps and lists whose contents decide how it is converted. The root is the empty path. */
const CONVERTED_PATHS: readonly [type: RegExp, paths: RegExp][] = [
  [/ Ingress$/, /^(spec(\.backend|\.rules(\.http(\.paths(\.backend)?)?)?)?)?$/],
  [/^extensions\/.* Deployment$/, /^(spec(\.strategy(\.rollingUpdate)?)?)?$/],
  [/^extensions\/.* DaemonSet$|^apps\/v1beta1 StatefulSet$/, /^(spec(\.updateStrategy)?)?$/],
  [/\/v1beta1 (Deployment|ReplicaSet)$/, /^(spec)?$/],
  [/v2beta1 HorizontalPodAutoscaler$/, /^(spec(\.metrics(\.\w+)?)?)?$/],
  [
    / CustomResourceDefinition$/,
    /^(spec(\.(versions|validation|subresources|additionalPrinterColumns|conversion).*)?)?$/,
  ],
  [/WebhookConfiguration$/, /^(webhooks)?$/],
  [/ (EndpointSlice|PriorityLevelConfiguration|CertificateSigningRequest|Resource\w+)$/, /^(?!metadata)/],
];

/** Whether the conversion of this type reads what is directly below the path. */
export function isConvertedPath(type: string, path: string): boolean {
  return CONVERTED_PATHS.find(([pattern]) => pattern.test(type))?.[1].test(path) === true;
}

/** A part of an object that its conversion depends on, but that an action prints. */
export interface PrintedField {
  line: number;
  path: string;
  /** The object's old API version and its kind. */
  type: string;
  isInHelper: boolean;
  /** The key of the values that it comes from, if the action names one. */
  valuesKey: string | undefined;
  /** Whether the default values print nothing there that would have to be converted. */
  isRightByDefault: boolean;
}

/** Whether the value is a workload's strategy, and its conversion adds none of the old defaults to it. */
function isCompleteStrategy({ upgradeDocument }: ChartContext, type: string, path: string, value: unknown): boolean {
  const [apiVersion, kind] = type.split(' ');
  const key = /^spec\.(strategy|updateStrategy)$/.exec(path)?.[1];
  if (key === undefined || !isMap(value)) return false;
  const { text } = upgradeDocument(JSON.stringify({ apiVersion, kind, spec: { [key]: value } }));
  return isDeepStrictEqual(getValueAt(JSON.parse(text), 'spec', key), value);
}

export function listPrintedFields(context: ChartContext, { variants }: TemplateReview): PrintedField[] {
  const printsStructure = ({ text }: DocumentLine): boolean =>
    /\{\{.*\bto(Yaml|Json)\b/.test(context.placeholders.restore(text));
  const fields = new Map<number, PrintedField>();
  const seen = new Set<number | undefined>();
  for (const { helper, reviewed } of variants) {
    for (const { document, movedType: type, kindLine } of reviewed) {
      if (type === undefined) continue;
      for (const { line, parent, key, inclusion } of [
        ...document.inclusions,
        ...document.lines.filter(printsStructure),
      ]) {
        const [path, values] = [joinPath(parent.path, key), inclusion?.values];
        // An empty strategy that is always printed still needs the old defaults.
        const isOptional = seen.has(kindLine) || !/[sS]trategy/.test(path);
        const isRightByDefault =
          values !== undefined &&
          (isTruthy(values.value) ? isCompleteStrategy(context, type, path, values.value) : isOptional);
        const valuesKey = values?.valuesKey?.join('.');
        if (isConvertedPath(type, path) && !fields.has(line))
          fields.set(line, { line, path, type, isInHelper: helper !== undefined, valuesKey, isRightByDefault });
      }
      seen.add(kindLine);
    }
  }
  return [...fields.values()];
}

/** The old rollout defaults fit only one kind and one type of strategy, and the values may choose another. */
export function refuseComputedStrategy({ lines, text }: RenderedDocument, upgraded: string): void {
  const origins = lines.find(({ key, parent }) => key === 'kind' && parent.path === '')?.origins ?? [];
  const countDefaults = (yaml: string): number => yaml.split(/maxSurge:|maxUnavailable:|OnDelete/).length;
  if (countDefaults(upgraded) === countDefaults(text)) return;
  if (origins.some((origin) => 'valuesKey' in origin))
    throw new EditRefusal('the values choose its kind, and each kind has other rollout defaults');
  const isComputed = lines.some(
    (line) => line.key === 'type' && line.parent.path === 'spec.strategy' && hasPlaceholder(line.text),
  );
  if (isComputed && upgraded.includes('rollingUpdate:') && !text.includes('rollingUpdate:'))
    throw new EditRefusal('the values choose its strategy, and only a rolling update may get the old defaults');
}
