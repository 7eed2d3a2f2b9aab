// The spec's `addons`, `charts` and `mounts`.
import * as z from 'zod/mini';
import {
  type AddonName,
  type AddonSettings,
  type ChartSpec,
  type ChartValues,
  isMap,
  isRemoteChart,
  listOptionalAddons,
  POD_SECURITY_LEVELS,
} from '../model/spec.ts';
import { toSchema } from './field-schema.ts';
import { type FieldParser, makeChoiceParser, makeLabelParser, parsePath } from './fields.ts';

const MAX_RELEASE_NAME = 53;
const PLAIN_URL = /^(https?|oci):\/\/[\w.:[\]-]+(\/[\w./~%+-]*)?$/;
const LOGIN_FIX =
  'Leave the login out. For an oci:// address, run helm registry login. Otherwise use helm pull and a path.';

const valuesSchema = z.pipe(
  z.unknown(),
  z.transform((input, context): ChartValues => {
    if (isMap(input)) return input;
    const result = typeof input === 'string' ? parsePath(input.trim()) : undefined;
    // Helm splits the argument of --values at commas, and downloads a URL.
    if (result !== undefined && 'value' in result && !/[,"]|^-|^\w+:\/\//.test(result.value)) return result.value;
    const message = result && 'fix' in result ? result.fix : 'Write keys with values, or the path of one values file.';
    context.issues.push({ code: 'custom', message, input });
    return z.NEVER;
  }),
);

/** A single item stands for a list of one. */
const wrapInList = z.transform((input: unknown): unknown => (typeof input === 'string' ? [input] : input));

export function makeAddonsSchema(addons: readonly AddonName[]): z.ZodMiniType<Record<string, AddonSettings>> {
  const entries = listOptionalAddons(addons).map(({ name, options = {} }) => {
    const lists = Object.entries(options).map(([key, { parseItem }]) => [
      key,
      z.optional(z.pipe(wrapInList, z.array(toSchema(parseItem)))),
    ]);
    return [name, z.optional(z.strictObject({ ...Object.fromEntries(lists), values: z.optional(valuesSchema) }))];
  });
  // The keys come from the list of add-ons, so the compiler cannot see what they hold.
  return z.strictObject(Object.fromEntries(entries)) as z.ZodMiniType<Record<string, AddonSettings>>;
}

const parseChartSource: FieldParser = (text) => {
  if (!/^\w+:\/\//.test(text)) return parsePath(text);
  if (/^\w+:\/\/[^/]*@/.test(text)) return { fix: LOGIN_FIX };
  if (!text.startsWith('oci://'))
    return { fix: "Put the repository's URL under repository, and the chart's name here." };
  return PLAIN_URL.test(text)
    ? { value: text.replace(/\/+$/, '') }
    : { fix: 'Use oci://registry/path/chart. A tag belongs under version.' };
};

const parseRepository: FieldParser = (text) => {
  if (/[@?]/.test(text)) return { fix: LOGIN_FIX };
  return PLAIN_URL.test(text) ? { value: text } : { fix: 'Use an http, https or oci URL.' };
};

/** Helm reads anything shorter as a range, which would lock nothing. */
export const parseChartVersion: FieldParser = (text) =>
  /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(text) ? { value: text } : { fix: 'Use a full version, such as 1.2.3.' };

export const chartSchema = z.strictObject({
  name: toSchema(makeLabelParser(MAX_RELEASE_NAME)),
  chart: toSchema(parseChartSource),
  repository: z.optional(toSchema(parseRepository)),
  version: z.optional(toSchema(parseChartVersion)),
  namespace: z.optional(toSchema(makeLabelParser(63))),
  values: z.optional(valuesSchema),
  podSecurity: z.optional(toSchema(makeChoiceParser(POD_SECURITY_LEVELS))),
});

function findChartMistake(chart: ChartSpec, earlier: readonly ChartSpec[]): [keyof ChartSpec, string] | undefined {
  if (earlier.some(({ name }) => name === chart.name)) return ['name', 'Give each chart its own name.'];
  if (chart.repository !== undefined && !/^\w[\w.-]*$/.test(chart.chart))
    return ['chart', "With repository, use only the chart's name."];
  return chart.version === undefined || isRemoteChart(chart)
    ? undefined
    : ['version', 'A chart on disk has its version in Chart.yaml. For a remote chart, add repository.'];
}

export const chartsSchema = z.array(chartSchema).check(({ value, issues }) => {
  for (const [index, chart] of issues.length > 0 ? [] : value.entries()) {
    const [key, message] = findChartMistake(chart, value.slice(0, index)) ?? [];
    if (key !== undefined) issues.push({ code: 'custom', message, path: [index, key], input: chart[key] });
  }
});

/** kind passes the path to the engine's `--volume`, which ends it at a colon. */
export const parseMountPath: FieldParser = (text) =>
  text.includes(':') ? { fix: 'Use the path of a folder on this machine, without a colon.' } : parsePath(text);

export const mountSchema = z.strictObject({ name: toSchema(makeLabelParser(53)), path: toSchema(parseMountPath) });

export const mountsSchema = z.array(mountSchema).check(({ value, issues }) => {
  const index = value.findIndex(({ name }, at) => value.slice(0, at).some((other) => other.name === name));
  const message = 'Give each mount its own name.';
  if (index >= 0) issues.push({ code: 'custom', message, path: [index, 'name'], input: value[index]?.name });
});
