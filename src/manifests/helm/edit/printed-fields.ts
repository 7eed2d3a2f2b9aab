import { isDeepStrictEqual } from 'node:util';
import { getValueAt, isMap } from '../../../model/spec.ts';
import { isTruthy } from '../go-template/functions.ts';
import { type DocumentLine, joinPath } from '../render/documents.ts';
import { hasPlaceholder } from '../render/placeholders.ts';
import { SourceLines } from '../render/source-lines.ts';
import type { ChartContext, TemplateReview } from '../review-template.ts';

/** What the conversion of an old type depends on. */
interface ConversionInput {
  /** Matches the old API version and the kind. */
  type: RegExp;
  /** The maps and lists whose contents it reads. The root is the empty path. */
  paths: RegExp;
  /** Text that shows that such contents would have to be converted. */
  words: RegExp;
  /** The single values that get an old default if they are empty. */
  defaulted?: RegExp;
}

const WORKLOAD_WORDS = /[sS]trategy|\b(selector|template)"?:/;
const ANY_TEXT = /\S/;

const INPUTS: readonly ConversionInput[] = [
  {
    type: / Ingress$/,
    paths: /^(spec(\.backend|\.rules(\.http(\.paths(\.backend)?)?)?)?)?$/,
    words: /backend"?:|service(Name|Port)/,
    defaulted: /\.pathType$/,
  },
  {
    type: /^extensions\/.* Deployment$/,
    paths: /^(spec(\.strategy(\.rollingUpdate)?)?)?$/,
    words: WORKLOAD_WORDS,
    defaulted: /\.rollingUpdate\.max/,
  },
  {
    type: /^extensions\/.* DaemonSet$|^apps\/v1beta1 StatefulSet$/,
    paths: /^(spec(\.updateStrategy)?)?$/,
    words: WORKLOAD_WORDS,
    defaulted: /updateStrategy\.type$/,
  },
  { type: /\/v1beta1 (Deployment|ReplicaSet)$/, paths: /^(spec)?$/, words: /\b(selector|template)"?:/ },
  {
    type: /v2beta1 HorizontalPodAutoscaler$/,
    paths: /^(spec(\.metrics(\.\w+)?)?)?$/,
    words: /target(Average|Value)|metricName/,
  },
  {
    type: / CustomResourceDefinition$/,
    paths: /^(spec(\.(versions|validation|subresources|additionalPrinterColumns|conversion).*)?)?$/,
    words: /\b(spec|schema|openAPIV3Schema|served|JSONPath|status|scale|properties|type|\w+ClientConfig)"?:/,
  },
  {
    type: /WebhookConfiguration$/,
    paths: /^(webhooks)?$/,
    words: /clientConfig/,
    defaulted: /^webhooks\.(failurePolicy|matchPolicy|timeoutSeconds)$/,
  },
  {
    type: / (EndpointSlice|PriorityLevelConfiguration|CertificateSigningRequest|Resource\w+)$/,
    paths: /^(?!metadata)/,
    words: ANY_TEXT,
  },
];

const BUDGET_SELECTOR = / PodDisruptionBudget spec\.selector(\.matchLabels)?$/;

const findInput = (type: string): ConversionInput | undefined => INPUTS.find((input) => input.type.test(type));

/** Whether the conversion of this type reads what is directly below the path. */
export const isConvertedPath = (type: string, path: string): boolean => findInput(type)?.paths.test(path) === true;

/** A part of an object that its conversion depends on, but that an action prints from the values or a helper. */
export interface PrintedField {
  line: number;
  path: string;
  /** The object's old API version and its kind. */
  type: string;
  /** Names what prints it, such as "the value ingress.paths". */
  subject: string;
  /** Why the object cannot be converted even with the default values. It follows the subject and "which". */
  obstacle: string | undefined;
}

type Verdict = Pick<PrintedField, 'subject' | 'obstacle'>;

interface Place {
  type: string;
  path: string;
  /** Whether it is in a branch that its object can do without. */
  isOptional: boolean;
}

/** Whether the value is a workload's strategy, and its conversion adds none of the old defaults to it. */
function isCompleteStrategy({ upgradeDocument }: ChartContext, { type, path }: Place, value: unknown): boolean {
  const [[apiVersion, kind], [, key = '', inner]] = [type.split(' '), path.split('.')];
  const strategy = inner === undefined ? value : { [inner]: value };
  const { text } = upgradeDocument(JSON.stringify({ apiVersion, kind, spec: { [key]: strategy } }));
  return isMap(value) && isDeepStrictEqual(getValueAt(JSON.parse(text), 'spec', key), strategy);
}

/** Judges an action that prints keys. Returns `undefined` if neither it nor any values can matter. */
function judgeStructure(context: ChartContext, place: Place, line: DocumentLine): Verdict | undefined {
  const { chart, placeholders } = context;
  const [source, values] = [line.inclusion?.source ?? placeholders.restore(line.text), line.inclusion?.values ?? []];
  const helpers = chart.expandHelpers(source);
  const names = values.map(({ valuesKey }) => valuesKey?.join('.'));
  const subject = names.length > 0 ? `the value ${names.join(' or ')}` : helpers.length > 0 ? 'a helper' : 'a value';
  const defaults = values.map(({ value }) => value).filter(isTruthy);
  if (BUDGET_SELECTOR.test(`${place.type} ${place.path}`)) {
    const isEmpty = defaults.length === 0 && !place.isOptional && line.text !== '';
    return names.length === 0
      ? undefined
      : { subject, obstacle: isEmpty ? 'is empty, which selects every pod in policy/v1' : undefined };
  }
  if (/[sS]trategy/.test(place.path)) {
    const isRight =
      names.length > 0 &&
      (defaults.length === 0 ? place.isOptional : defaults.every((value) => isCompleteStrategy(context, place, value)));
    return { subject, obstacle: isRight ? undefined : 'would need the old rollout defaults' };
  }
  if (names.length === 0 && helpers.includes(undefined)) return { subject, obstacle: 'is not in the chart' };
  // Where it is not known which values are printed, as in a range, any of them may be.
  const printsUnknown =
    names.length === 0 && (helpers.length === 0 || helpers.some((text = '') => /\b(toYaml|toJson|tpl)\b/.test(text)));
  const contents = [
    ...helpers,
    JSON.stringify(printsUnknown ? (chart.defaults ?? '') : defaults).replace(/^\[\]$/, ''),
  ];
  const hasOldFields = contents.some((text) => findInput(place.type)?.words.test(text ?? ''));
  if (hasOldFields) return { subject, obstacle: 'has fields that must be converted with it' };
  return names.length > 0 || helpers.length === 0 ? { subject, obstacle: undefined } : undefined;
}

/** Judges a single value that used to get a default. Returns `undefined` if it is known not to be empty. */
function judgeDefaulted(
  { placeholders }: ChartContext,
  { path }: Place,
  { text, line }: DocumentLine,
  source: SourceLines,
): Verdict | undefined {
  const [, pipeline = ''] =
    /:\s+["']?\{\{-?\s*([^|}]*?)\s*(\|\s*(s?quote|int)\s*)?-?\}\}["']?\s*$/.exec(placeholders.restore(text)) ?? [];
  const { block, branch = 0 } = source.listEnclosures(line).at(-1) ?? {};
  const { keyword, head } = block?.branches[branch] ?? {};
  const isGuarded = pipeline === '.' ? keyword === 'with' : head?.body.includes(pipeline) && keyword === 'if';
  const results = placeholders.listResults(text);
  if (
    !/^[$.]\S*$/.test(pipeline) ||
    isGuarded ||
    results.every((result) => result && result.value !== null && result.value !== '')
  )
    return undefined;
  // A missing path type is rejected, which the user notices. The other defaults would change without a sign.
  const isHarmless = path.endsWith('pathType') && results.includes(undefined);
  return { subject: pipeline, obstacle: isHarmless ? undefined : 'may be empty, and would then lose its old default' };
}

export function listPrintedFields(context: ChartContext, { template, variants }: TemplateReview): PrintedField[] {
  const printsKeys = ({ text, key }: DocumentLine): boolean =>
    hasPlaceholder(key ?? '') || /\{\{.*\bto(Yaml|Json)\b/.test(context.placeholders.restore(text));
  const fields = new Map<number, PrintedField>();
  const seen = new Set<number | undefined>();
  for (const { document, movedType: type, kindLine } of variants.flatMap(({ reviewed }) => reviewed)) {
    if (type === undefined) continue;
    // An action that is the only entry of its map is in both lists, and only has a text in the first.
    for (const line of [...document.lines, ...document.inclusions].filter(({ line: index }) => !fields.has(index))) {
      const path = joinPath(line.parent.path, hasPlaceholder(line.key ?? '') ? undefined : line.key);
      const place = { type, path, isOptional: seen.has(kindLine) };
      const isRead = isConvertedPath(type, path) || BUDGET_SELECTOR.test(`${type} ${path}`);
      const verdict =
        isRead && (line.inclusion !== undefined || printsKeys(line))
          ? judgeStructure(context, place, line)
          : findInput(type)?.defaulted?.test(path) && judgeDefaulted(context, place, line, SourceLines.of(template));
      if (verdict && !fields.has(line.line)) fields.set(line.line, { line: line.line, path, type, ...verdict });
    }
    seen.add(kindLine);
  }
  return [...fields.values()];
}
