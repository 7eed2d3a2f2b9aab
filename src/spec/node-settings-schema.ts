import * as z from 'zod/mini';
import { splitTaint, TAINT_EFFECTS, toTaintId } from '../model/taint.ts';
import { joinWords } from '../util/text.ts';
import { toSchema } from './field-schema.ts';
import { type FieldParser, isDnsName } from './fields.ts';

const WORD = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const WORD_RULE = 'up to 63 letters, digits, hyphens, underscores and dots, with a letter or digit at each end';
const KEY_FIX = `For the key, use ${WORD_RULE}. It may follow a domain and a slash.`;
const VALUE_FIX = `For the value, use ${WORD_RULE}.`;

/** The kubelet and the node controller write these again, and the pods of the cluster itself are placed by them. */
const KUBELET_LABEL = /^(beta\.)?kubernetes\.io\/(hostname|os|arch)$/;
const CONTROLLER_TAINT = /^node\.(cloudprovider\.)?kubernetes\.io\//;

function isKey(text: string): boolean {
  const [name = '', domain, ...rest] = text.split('/').reverse();
  return WORD.test(name) && (domain === undefined || isDnsName(domain)) && rest.length === 0;
}

const isValue = (text: string): boolean => text === '' || WORD.test(text);

export const parseTaint: FieldParser = (text) => {
  const { key, value = '', effect: typedEffect } = splitTaint(text);
  const effect = TAINT_EFFECTS.find((known) => known.toLowerCase() === typedEffect.toLowerCase());
  if (effect === undefined)
    return { fix: `Use key=value:Effect or key:Effect, where the effect is ${joinWords(TAINT_EFFECTS, 'or')}.` };
  if (!isKey(key)) return { fix: KEY_FIX };
  if (!isValue(value)) return { fix: VALUE_FIX };
  if (CONTROLLER_TAINT.test(key)) return { fix: 'Kubernetes sets and removes this taint itself. Use another key.' };
  return { value: `${key}${value === '' ? '' : `=${value}`}:${effect}` };
};

export const taintsSchema = z.array(toSchema(parseTaint)).check((context) => {
  const ids = context.value.map((taint) => toTaintId(String(taint)));
  const index = ids.findIndex((id, at) => ids.indexOf(id) < at);
  const message = 'A node can have only one taint with this key and this effect.';
  if (index >= 0) context.issues.push({ code: 'custom', message, path: [index], input: context.value[index] });
});

/** An unquoted `true` or `1` is meant as text, and a key with nothing after it has the empty value. */
const labelValue = z.pipe(
  z.unknown(),
  z.transform((input, context) => {
    const text = input === null ? '' : typeof input === 'object' ? undefined : String(input);
    if (text !== undefined && isValue(text)) return text;
    context.issues.push({ code: 'custom', message: VALUE_FIX, input });
    return z.NEVER;
  }),
);

export const labelsSchema = z.record(z.string(), labelValue).check((context) => {
  const key = Object.keys(context.value).find((candidate) => !isKey(candidate) || KUBELET_LABEL.test(candidate));
  if (key === undefined) return;
  const message = isKey(key) ? 'The kubelet sets this label itself. Use another key.' : KEY_FIX;
  context.issues.push({ code: 'custom', message, path: [key], input: key });
});
