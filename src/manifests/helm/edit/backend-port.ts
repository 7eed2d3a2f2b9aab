import type { Chart } from '../chart.ts';
import type { Result } from '../render/evaluate.ts';
import type { Placeholders } from '../render/placeholders.ts';
import { EditRefusal } from './refusal.ts';

const PORT_LINE = /^(\s*)name:\s+(["']?)(.*?)\2(\s+#.*)?\s*$/;
const ACTION = /^\{\{\s*(.*?)(?:\s*\|\s*s?quote)?\s*\}\}$/;

/** A value that the chart also prints as the port of a Service or a container can only be a number. */
function isAlwaysNumber({ templates }: Chart, result: Result | undefined): boolean {
  if (result === undefined || !/^\d+$/.test(String(result.value))) return false;
  if (result.dependsOn !== 'values') return true;
  const use = new RegExp(
    `[\\s-](port|containerPort): +\\{\\{-? *\\$?\\.Values\\.${result.valuesKey?.join('\\.')}( *\\| *int)? *-?\\}\\}`,
  );
  return result.valuesKey !== undefined && templates.some(({ text }) => use.test(text));
}

/**
 * v1 has one key for a port's number and another for its name. This takes the line `name: …` of a port that has a
 * placeholder, and returns the template's line with the right key. If the values decide, the line chooses it.
 */
export function formatBackendPort(chart: Chart, placeholders: Placeholders, line: string): string {
  const [, indent = '', , value = '', comment = ''] = PORT_LINE.exec(line) ?? [];
  const source = placeholders.restore(value);
  const fixedText = source.replace(/\{\{.*\}\}/s, '');
  const isChoice = /\{\{-?\s*(if|with)\b/.test(source);
  if (/\D/.test(fixedText)) return placeholders.restore(line);
  const choices = isChoice
    ? source.split(/\{\{-?\s*(?:if|else|end)\b.*?\}\}/).flatMap((part) => part.trim() || [])
    : [];
  if (isChoice && choices.every((choice) => /^\d*[a-z][\w-]*$/.test(choice))) return placeholders.restore(line);
  const written = (key: string, text: string): string => `${indent}${key}: ${text}${placeholders.restore(comment)}`;
  if (isChoice && choices.every((choice) => /^\d+$/.test(choice))) return written('number', source);
  const pipeline =
    source.lastIndexOf('{{') === 0 ? ACTION.exec(source)?.[1]?.replace(/^template\b/, 'include') : undefined;
  if (pipeline === undefined)
    throw new EditRefusal('it cannot be told whether the port of a backend is a number or a name');
  const isNumber =
    /\|\s*int(64)?$|^int(64)?\s/.test(pipeline) ||
    placeholders.listResults(value).every((result) => isAlwaysNumber(chart, result));
  const operand = /\s/.test(pipeline) ? `(${pipeline})` : pipeline;
  const printed = /quote/.test(source) ? `{{ ${pipeline} }}` : source;
  return written(isNumber ? 'number' : `{{ if int ${operand} }}number{{ else }}name{{ end }}`, printed);
}
