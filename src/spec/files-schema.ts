// The spec's `files`.
import { posix } from 'node:path';
import * as z from 'zod/mini';
import { toSchema } from './field-schema.ts';
import { type FieldParser, parsePath, parseRole } from './fields.ts';

const parseNodePath: FieldParser = (text) =>
  /^\/[^\p{C}\p{Zl}\p{Zp}]*[^\p{C}\p{Zl}\p{Zp}/]$/u.test(text) && !/\/\.\.?(\/|$)/.test(text)
    ? { value: posix.normalize(text) }
    : { fix: "Use the file's full path on the node, such as /etc/kubernetes/audit.yaml." };

const parseMode: FieldParser = (text) => {
  const digits = /^(?:0o?)?([4-7][0-7]{2})$/.exec(text)?.[1];
  return digits === undefined ? { fix: 'Use an octal mode, such as 0644.' } : { value: `0${digits}` };
};

export const fileSchema = z.strictObject({
  from: toSchema(parsePath),
  to: toSchema(parseNodePath),
  role: z.optional(toSchema(parseRole)),
  mode: z.optional(toSchema(parseMode)),
});

export const filesSchema = z.array(fileSchema).check(({ value, issues }) => {
  const index = (issues.length > 0 ? [] : value).findIndex(({ to, role }, at) =>
    value.slice(0, at).some((other) => other.to === to && (other.role ?? role) === (role ?? other.role)),
  );
  const message = 'An earlier entry has this path too. Give each file its own path, or its own role.';
  if (index >= 0) issues.push({ code: 'custom', message, path: [index, 'to'], input: value[index]?.to });
});
