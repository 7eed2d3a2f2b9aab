import { resolve } from 'node:path';
import type { Finding } from '../../model/finding.ts';
import type { ChartContents } from '../../model/step.ts';
import { locateKey, locateSpecKey } from '../folder/locate-key.ts';
import { hideOutputSecrets } from '../log.ts';

export const CHART_UNUSABLE = 'chart-unusable';

/** Helm's first line about a value that a chart's schema refuses, in the wording from 3.18 and in the one before. */
const SCHEMA_ERROR =
  /specifications of the schema.*?^- (?:at '\/?(?<pointer>[^']*)'|(?<field>\S+)): (?<cause>[^\n]*)/ms;
/** A template's own refusal, through `required` or `fail`. */
const TEMPLATE_REFUSAL = /execution error at \([^)]*\): (?<cause>.*)/;

/** Turns helm's error into a finding with the line of the user's value, if the chart has refused their values. */
export function reportBadValue(folder: string, contents: ChartContents, stderr: string): Finding | undefined {
  const { pointer, field, cause } = (SCHEMA_ERROR.exec(stderr) ?? TEMPLATE_REFUSAL.exec(stderr))?.groups ?? {};
  if (cause === undefined || contents.specKey === undefined) return undefined;
  const unknownKey = /additional propert\w+ '?([\w.-]+)/i.exec(cause)?.[1] ?? [];
  const keys = [pointer?.split('/') ?? field?.split('.') ?? [], unknownKey]
    .flat()
    .filter((key) => key !== '' && key !== '(root)');
  const path = keys.map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  const ownFile = contents.values.findLast((file) => !/^helm\/[^/]+\.(own-)?values\.yaml$/.test(file));
  const place =
    ownFile === undefined
      ? locateSpecKey(folder, [...contents.specKey, 'values', ...path])
      : locateKey(resolve(folder, ownFile), path);
  return {
    id: CHART_UNUSABLE,
    severity: 'error',
    message: `The chart ${contents.name} refuses ${keys.length === 0 ? 'its values' : `the value ${keys.join('.')}`}: ${hideOutputSecrets(cause).trim().slice(0, 300)}`,
    fix: 'Correct the values. helm show values lists the ones that a chart has.',
    ...place,
  };
}
