import type { Chart } from '../chart.ts';
import type { DocumentLine } from '../render/documents.ts';
import type { Result } from '../render/evaluate.ts';
import { hasPlaceholder, type Placeholders } from '../render/placeholders.ts';
import { EditRefusal } from './refusal.ts';

const BLOCK_PORT = /(?<=^\s*)name: +(["']?)([\w-]+)\1/g;
const FLOW_PORT = /(?<=port: \{)name: +(["']?)([\w-]+)\1/g;
const ACTION = /^\{\{\s*(.*?)(?:\s*\|\s*s?quote)?(?:\s+-|\s*)\}\}$/;

/** A value that the chart also prints as the port of a Service or a container can only be a number. */
function isAlwaysNumber({ templates }: Chart, result: Result | undefined): boolean {
  if (result === undefined || !/^\d+$/.test(String(result.value))) return false;
  if (result.dependsOn !== 'values') return true;
  const use = new RegExp(
    `[\\s-](port|containerPort): +\\{\\{-? *\\$?\\.Values\\.${result.valuesKey?.join('\\.')}( *\\| *int)? *-?\\}\\}`,
  );
  return result.valuesKey !== undefined && templates.some(({ text }) => use.test(text));
}

/** Returns the key and the value of a port that has a placeholder. If the values decide, the text chooses the key. */
function formatPort(chart: Chart, placeholders: Placeholders, quote: string, value: string): string {
  const source = placeholders.restore(value);
  const isChoice = /\{\{-?\s*(if|with)\b/.test(source);
  const choices = isChoice
    ? source.split(/\{\{-?\s*(?:if|else|end)\b.*?\}\}/).flatMap((part) => part.trim() || [])
    : [];
  const hasLetters = /\D/.test(source.replace(/\{\{.*\}\}/s, ''));
  if (hasLetters || (isChoice && choices.every((choice) => /^\d*[a-z][\w-]*$/.test(choice))))
    return `name: ${quote}${source}${quote}`;
  if (isChoice && choices.every((choice) => /^\d+$/.test(choice))) return `number: ${source}`;
  const pipeline =
    source.lastIndexOf('{{') === 0 ? ACTION.exec(source)?.[1]?.replace(/^template\b/, 'include') : undefined;
  if (pipeline === undefined)
    throw new EditRefusal('it cannot be told whether the port of a backend is a number or a name');
  const isNumber =
    /\|\s*int(64)?$|^int(64)?\s/.test(pipeline) ||
    placeholders.listResults(value).every((result) => isAlwaysNumber(chart, result));
  // A helper often prints white space around its value.
  const tested = /^(include|tpl)\b/.test(pipeline) ? `${pipeline} | trim` : pipeline;
  const key = isNumber
    ? 'number'
    : `{{ if int ${/\s/.test(tested) ? `(${tested})` : tested} }}number{{ else }}name{{ end }}`;
  return `${key}: ${source.replace(/\s*\|\s*s?quote(?=\s*-?\}\}$)/, '')}`;
}

/**
 * v1 has one key for a port's number and another for its name, and the conversion takes a placeholder for a name. This
 * returns the text of a converted line with the right keys.
 */
export function choosePortKeys(chart: Chart, placeholders: Placeholders, { text, parent }: DocumentLine): string {
  const isPortLine = /[bB]ackend\.service\.port$/.test(parent.path);
  return text.replace(isPortLine ? BLOCK_PORT : FLOW_PORT, (entry, quote: string, value: string) =>
    // Three braces in a row would open an action too early.
    hasPlaceholder(value)
      ? formatPort(chart, placeholders, quote, value).replace(/^\{/, isPortLine ? '{' : ' {')
      : entry,
  );
}
